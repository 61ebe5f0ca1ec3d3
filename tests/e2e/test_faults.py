"""What goes wrong with Discord and with the database. The bot recovers, or stops and says why."""

import asyncio
import json
import math
import re
from contextlib import closing

import pytest
from filelock import FileLock

from bot.store.connection import APPLICATION_ID, connect, prepare
from tests.e2e.mirror import another_program, finished, learn, lines, mirrored, stored
from tests.loopback import UsualServer, until


async def learning(server, bot, **options):
    """Start a bot, and wait until it has learned #general."""
    history = server.general.seed(lines(150), server.alice)
    await bot.start(**options)
    await learn(server, server.general)
    await finished(server, server.general)
    return history


def wreck_table(path, table):
    """Overwrite a table's first page, as a failing disk might, and give what was written."""
    with another_program(path) as db:
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
        ((size,),) = db.execute("PRAGMA page_size")
        # The write makes other connections drop their cached pages.
        db.execute("UPDATE guilds SET left_at = left_at + 1")
        db.execute("UPDATE guilds SET left_at = left_at - 1")
        assert db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    rubbish = b"rubbish!" * (size // 8)
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(rubbish)
    return rubbish


async def test_history_outlasts_errors_and_dropped_connections(discord, server, bot):
    faults, general = discord.faults, server.general
    channels = [server.guild.add_channel(f"c{n}", only=[server.me.role]) for n in range(5)]
    for channel in channels:
        channel.seed(lines(350, channel.name), server.alice)
    thread = channels[4].add_thread("archived", archived=True)
    thread.seed(lines(5), server.alice)
    planned = [
        faults.fail(429, channel=channels[0], after=1, times=2),
        faults.fail(500, channel=channels[1], after=1),
        faults.fail(503, channel=channels[2], after=2),
        faults.drop(channel=channels[3], after=2),
        faults.fail(503, "archived_threads", channel=channels[4]),
    ]
    await bot.start()
    await learn(server, *channels)
    await mirrored(bot, *channels, thread)
    assert all(fault.struck == fault.times for fault in planned)
    assert "Reference" not in bot.log

    # Stopping a channel in the midst of a global limit must not leave all requests held up.
    faults.limit_globally(1.5, channel=general)
    await learn(server, general)
    await bot.wait_for_log("Global rate limit")
    await server.admin.slash(general, "markov-admin stop", channel=general)
    general.seed(lines(5), server.alice)
    await learn(server, general)
    await mirrored(bot, *channels, thread, general)


async def test_the_gateway_may_break_repeat_and_reorder(discord, server, bot):
    general, alice, gateway = server.general, server.alice, discord.gateway
    history = await learning(server, bot)

    def busy_minute(word):
        history.pop().delete()
        history.pop().edit(f"{word} edit of an old one")
        general.post(alice, f"{word} message that stays")
        general.post(alice, f"{word} first thought").edit(f"{word} second thought")
        general.post(alice, f"{word} regret").delete()

    discord.requests.clear()
    async with gateway.interrupted():
        busy_minute("replayed")
    await mirrored(bot, general)
    assert (gateway.identifies, gateway.resumes) == (1, 1)

    for word in ("repeated", "reordered"):
        with getattr(gateway, word)():
            busy_minute(word)
        await discord.settle()
        await mirrored(bot, general)
    assert not discord.requested("history")

    async with gateway.interrupted():
        general.hide()
        busy_minute("hidden")
        general.show()
    await mirrored(bot, general)

    async with gateway.interrupted(resume=False):
        busy_minute("missed")
    general.post(alice, "the first of a new session")
    await mirrored(bot, general)
    assert gateway.identifies == 2

    server.guild.begin_outage()
    with gateway.lost():
        busy_minute("outage")
    server.guild.end_outage()
    await mirrored(bot, general)


async def test_a_full_disk_delays_messages_and_loses_none(discord, server, bot):
    general, other = server.general, server.bot_commands
    await learning(server, bot, file_limit=1 << 30)
    other.seed(lines(250, "other"), server.alice)
    held = discord.faults.hold(channel=other, after=1)
    await learn(server, other)
    await held.reached()

    bot.set_file_limit(1)
    held.release()
    general.post(server.alice, "said while the disk was full")
    assert "free space" in await bot.wait_for_log("wait in memory")
    await bot.wait_for_log(f"History of {other.id} waits")
    assert not (await server.bob.slash(general, "markov")).ephemeral
    refusal = await server.bob.slash(general, "markov-me optout")
    assert "disk is full" in refusal.text

    bot.set_file_limit(None)
    await mirrored(bot, general, other)
    assert await bot.stop() == 0


async def test_a_locked_database_delays_messages_and_loses_none(server, bot):
    await learning(server, bot)
    with another_program(bot.database) as db:
        db.execute("BEGIN IMMEDIATE")
        live = server.general.post(server.alice, "said while it was locked")
        await bot.wait_for_log("is locked by another program")
        assert live.id not in stored(bot, server.guild)
    await mirrored(bot, server.general)


@pytest.mark.parametrize("finder", ["a live message", "history"])
async def test_damage_in_mid_run_stops_the_bot(discord, server, bot, finder):
    await learning(server, bot)
    server.general.seed(["words for history to find"], server.alice)
    held = discord.faults.hold()
    await server.admin.slash(server.general, "markov-admin rescan")
    await held.reached()
    with FileLock(f"{bot.database}.lock"):  # between two of the bot's writes
        rubbish = wreck_table(bot.database, "authors")

    if finder == "history":
        held.release()
    else:
        server.general.post(server.alice, "words that need the table")
    assert await bot.wait() == 78
    assert "is damaged, and was left as it is: restore a backup." in bot.lines[-1]
    assert "Traceback" not in bot.log
    assert rubbish in bot.database_bytes()


async def test_doctor_finds_damage_that_the_bot_has_not_met(bot):
    with closing(connect(bot.database, "")) as db:
        prepare(db, bot.database)
    wreck_table(bot.database, "authors")
    doctor = await bot.cli("doctor")
    assert doctor.returncode == 78
    assert "is damaged" in doctor.stderr


def corrupt(path):
    path.write_bytes(b"what a failing disk left behind " * 500)


def foreign(path):
    with another_program(path) as db:
        db.execute("CREATE TABLE recipes (name)")


def newer(path):
    with another_program(path) as db:
        db.execute("CREATE TABLE guilds (slot)")
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("make", "advice"),
    [(corrupt, "restore a backup"), (foreign, "another program's"), (newer, "upgrade this one")],
)
async def test_a_database_that_cannot_be_used_is_left_alone(discord, bot, make, advice):
    make(bot.database)
    before = bot.database_bytes()
    await bot.start(ready=False)
    assert await bot.wait() == 78
    (sentence,) = bot.lines
    assert advice in sentence
    assert str(bot.database) in sentence
    assert bot.database_bytes() == before
    assert not discord.requests


async def test_a_crash_loop_cannot_spend_the_identifies(discord, bot):
    gateway = discord.gateway
    gateway.identifies_left = 40
    await bot.start(ready=False)
    assert "waiting 86400 s" in await bot.wait_for_log("Only 40 of today's identifies are left")
    await discord.settle()
    assert await bot.stop() == 0
    assert gateway.identifies == 0

    gateway.identifies_reset_after = 0.2
    await bot.start()
    assert gateway.identifies == 1


async def test_an_unexpected_error_has_one_reference_in_reply_and_log(server, bot):
    await learning(server, bot)
    with another_program(bot.database) as db:
        db.execute(
            "CREATE TRIGGER trap BEFORE INSERT ON members BEGIN SELECT raise(ABORT, 'quokka'); END"
        )
    reply = await server.bob.slash(server.general, "markov-me optout")
    assert reply.ephemeral
    code = re.search(r"reference `(\w+)`", reply.text)[1]
    assert "markov-me optout" in await bot.wait_for_log(f"Reference {code}")
    await bot.wait_for_log("IntegrityError")
    assert "quokka" not in bot.log + reply.text  # an error's own words may quote a member
    assert not (await server.bob.slash(server.general, "markov")).ephemeral


async def test_a_burst_of_role_updates_is_cheap_with_many_channels(discord, server, bot):
    guild = server.guild
    category = guild.add_channel("all", "category", only=[server.verified, server.me.role])
    channels = [guild.add_channel(f"c{n}", category=category) for n in range(490)]
    roles = [guild.add_role(f"r{n}") for n in range(245)]
    header = {"markov_bot_export": 1, "messages": 0, "members": [], "withdrawals": {}}
    stopped = {"channels": {it.id: {"learning": False} for it in channels}}
    header |= {"places": [], "cursors": [], "settings": stopped}
    (bot.folder / "setup.jsonl").write_text(json.dumps(header))
    await bot.cli("import", "setup.jsonl", "--guild", guild.id)
    discord.faults.hold("archived_threads", times=math.inf)
    await bot.start()

    async def cost(roles):
        """In processor time, which a busy machine does not stretch."""
        before = bot.processor_seconds
        for role in roles:
            guild.dispatch("GUILD_ROLE_UPDATE", {"role": role.payload()})
        await asyncio.gather(*(session.catch_up() for session in discord.gateway.connected))
        return bot.processor_seconds - before

    await cost(roles[:1])
    assert await cost([*roles, guild.everyone, server.me.role] * 4) < 1


async def test_one_servers_failing_batch_stops_no_other_and_still_erases(discord, server, bot):
    other = UsualServer(discord, "Another server")
    history = await learning(server, bot)
    await learn(other, other.general)
    with FileLock(f"{bot.database}.lock"), another_program(bot.database) as db:
        db.execute(
            f"CREATE TRIGGER fault BEFORE INSERT ON messages WHEN new.author = {server.bob.id}"
            " BEGIN SELECT raise(ABORT, 'injected'); END"
        )
        server.general.post(server.bob, "this cannot be stored")
        history[0].delete()
        history[1].edit("")
        other.general.post(other.alice, "this can be stored")
        await discord.settle()
    await mirrored(bot, other.general)
    await bot.wait_for_log(f"Guild {server.guild.id} could not store")
    await until(lambda: not {it.id for it in history[:2]} & stored(bot, server.guild).keys())

    later = server.general.post(server.alice, "and so can this")
    await until(lambda: later.id in stored(bot, server.guild))
    assert "cannot be stored" not in bot.log
    assert await bot.stop() == 0
