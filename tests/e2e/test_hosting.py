"""Starting, stopping, checking, backing up and sharding, as a host does them."""

import asyncio
import os
import stat

import pytest
from filelock import FileLock

from tests.e2e.mirror import another_program, finished, learn, lines, mirrored, said, stored
from tests.loopback import UsualServer, until


async def refusal(bot):
    """The one sentence of a bot that will not run."""
    await bot.start(ready=False)
    assert await bot.wait() == 78
    (sentence,) = bot.lines
    return sentence


@pytest.mark.parametrize(
    ("token", "cause"), [(None, "No token"), ("wrong", "rejected"), ("wröng\n…", "rejected")]
)
async def test_a_missing_or_bad_token_is_named(discord, make_bot, token, cause):
    sentence = await refusal(make_bot(DISCORD_TOKEN=token))
    assert cause in sentence
    assert "set DISCORD_TOKEN" in sentence
    assert discord.gateway.identifies == 0


async def test_a_missing_intent_is_named_without_connecting(discord, bot):
    discord.application.message_content = False
    assert "Message Content intent is off: switch it on" in await refusal(bot)
    assert discord.gateway.identifies == 0


async def test_an_unwritable_data_folder_is_named(make_bot, tmp_path):
    (tmp_path / "data").touch()  # permissions would not stop root, but a file in the way does
    sentence = await refusal(make_bot(MARKOV_DATABASE=tmp_path / "data" / "markov.db"))
    assert str(tmp_path / "data") in sentence
    assert f"chown -R {os.getuid()}:{os.getgid()}" in sentence
    assert "Docker bind mount" in sentence


@pytest.mark.parametrize(("code", "cause"), [(4004, "rejected the token"), (4014, "intent is off")])
async def test_a_token_or_intent_withdrawn_in_mid_run_stops_the_bot(discord, bot, code, cause):
    await bot.start()
    await discord.gateway.disconnect(code)
    assert await bot.wait() == 78
    assert cause in bot.lines[-1]
    assert discord.gateway.identifies == 1


async def test_an_outage_at_the_start_is_not_blamed_on_the_host(discord, bot):
    discord.faults.fail(503, "me")
    await bot.start(ready=False)
    assert await bot.wait() == 1
    assert "check the network" in bot.log


async def test_sigterm_commits_what_is_pending(discord, server, bot):
    general = server.general
    await bot.start()
    assert "oauth2/authorize" in await bot.wait_for_log("Invite link")
    await learn(server, general)
    await finished(server, general)
    with FileLock(f"{bot.database}.lock"):  # no commit gets its turn
        for text in lines(50):
            general.post(server.alice, text)
        await discord.settle()
        general.post(server.alice, "behind the commit that waits")
        await discord.settle()
        assert stored(bot, server.guild) == {}
        stopping = asyncio.create_task(bot.stop())
        await bot.wait_for_log("Stopping")
    assert await stopping == 0
    assert stored(bot, server.guild) == said(general)
    assert discord.application.token not in bot.log
    assert "goes here" not in bot.log


async def test_sigterm_is_clean_at_each_stage_of_starting(discord, bot):
    with FileLock(f"{bot.database}.lock"):  # it cannot finish opening the database
        await bot.start(ready=False)
        await until(bot.database.exists)
        stopping = asyncio.create_task(bot.stop())
        await asyncio.sleep(0)
    assert await stopping == 0

    for route in ("me", "commands"):
        held = discord.faults.hold(route)
        await bot.start(ready=False)
        await held.reached()
        assert await bot.stop() == 0
        held.release()
    assert not any("ERROR" in line or "Traceback" in line for line in bot.lines)


async def test_health_follows_the_gateway(discord, bot):
    async def health():
        return (await bot.cli("health")).returncode

    async def unhealthy():
        return await health() == 1

    heartbeat = bot.folder / "markov.db.alive"
    await bot.start()
    await until(heartbeat.exists)
    assert await health() == 0

    await bot.kill()
    discord.skip(minutes=2)
    assert await unhealthy()

    discord.skip(minutes=-2)
    await bot.start()
    await until(heartbeat.exists)
    async with discord.gateway.interrupted():
        await until(unhealthy)
    await until(heartbeat.exists)
    assert await bot.stop() == 0
    assert not heartbeat.exists()


async def test_doctor_checks_everything_without_connecting(discord, bot):
    well = await bot.cli("doctor")
    assert well.returncode == 0
    assert "ok  token\nok  Message Content intent\nInvite link: " in well.stdout

    discord.application.message_content = False
    ill = await bot.cli("doctor")
    assert ill.returncode == 78
    assert "ok  database: not encrypted" in ill.stdout
    assert "intent is off" in ill.stderr
    assert discord.gateway.identifies == 0


async def test_a_backup_taken_in_mid_history_can_be_run(discord, server, make_bot):
    bot, restored, general = make_bot(), make_bot(), server.general
    general.seed(lines(450), server.alice)
    held = discord.faults.hold(after=2)
    await bot.start()
    await learn(server, general)
    await held.reached()

    assert (await bot.cli("backup", restored.database)).returncode == 0
    assert stat.S_IMODE(restored.database.stat().st_mode) == 0o600
    with another_program(restored.database) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert len(stored(restored, server.guild)) == 199
    onto_itself = await bot.cli("backup", bot.database)
    assert onto_itself.returncode == 1
    assert "the database itself" in onto_itself.stderr

    held.release()
    await mirrored(bot, general)
    await bot.stop()
    await restored.start()
    await mirrored(restored, general)


async def test_shards_serve_their_own_guilds_and_a_guild_can_move(discord, server, make_bot):
    other = UsualServer(discord, "The second server")
    bots = [make_bot(MARKOV_SHARD_COUNT=2, MARKOV_SHARD_IDS=shard) for shard in (0, 1)]
    server.general.seed(lines(50, "apples"), server.alice)
    other.general.seed(lines(1500, "pears"), other.alice)
    await asyncio.gather(*(bot.start() for bot in bots))
    for bot, home, away in zip(bots, (server, other), (other, server), strict=True):
        assert "to 1 server(s)" in bot.log
        await learn(home, home.general)
        await mirrored(bot, home.general)
        await finished(home, home.general)
        assert stored(bot, away.guild) == {}

    staying, leaving = bots
    assert await asyncio.gather(*(bot.stop() for bot in bots)) == [0, 0]
    file, guild = staying.folder / "moved.jsonl", other.guild.id
    assert (await leaving.cli("export", "--guild", guild, "-o", file)).returncode == 0
    assert (await staying.cli("import", file, "--guild", guild)).returncode == 0
    other.general.post(other.alice, "said during the move")

    discord.requests.clear()
    staying.environment["MARKOV_SHARD_IDS"] = "0,1"
    await staying.start()
    await mirrored(staying, other.general)
    await finished(other, other.general)
    assert len(discord.requested("history", other.general)) == 10  # as after any restart
    assert stored(staying, server.guild) == said(server.general)
    reply = await other.bob.slash(other.general, "markov", seed="pears")
    assert reply.content.startswith("pears")


async def test_sigterm_during_a_reconnect_commits_and_exits(discord, server, bot):
    await bot.start()
    await learn(server, server.general)
    server.general.post(server.alice, "said just before")
    await discord.settle(quiet=0)
    discord.gateway.greets = False
    await discord.gateway.disconnect()
    await until(lambda: discord.gateway.ungreeted)

    assert await asyncio.wait_for(bot.stop(), 5) == 0
    assert stored(bot, server.guild) == said(server.general)
    assert "WARNING" not in bot.log


async def test_sigterm_does_not_wait_for_a_locked_database(discord, server, bot):
    await bot.start()
    await learn(server, server.general)
    with FileLock(f"{bot.database}.lock"):
        server.general.post(server.alice, "said while it was locked")
        await discord.settle()
        assert await asyncio.wait_for(bot.stop(), 5) == 1
    assert "Traceback" not in bot.log

    await bot.start()
    await mirrored(bot, server.general)
