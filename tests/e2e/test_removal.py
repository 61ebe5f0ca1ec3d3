"""A server that removes the bot is erased after seven days. Nothing else counts as removal."""

import json

import pytest

from tests.e2e.markers import admin, assert_kept, caught_up, learn, saying, says
from tests.loopback import UsualServer, until


@pytest.fixture
async def taught(server, bot):
    server.general.seed([saying("wombat")], server.alice)
    await bot.start()
    await learn(server, server.general)


async def days_later(discord, bot, days):
    """Let the running bot take in what happened, and start it again later."""
    await discord.settle()
    discord.skip(days=days)
    await bot.restart()
    await discord.settle()


def is_stored(bot, marker):
    return marker.encode() in bot.database_bytes()


@pytest.mark.usefixtures("taught")
async def test_removal_erases_after_seven_days(discord, server, bot):
    other = UsualServer(discord, "Another server")
    other.general.seed([saying("quokka")], other.alice)
    await learn(other, other.general)

    server.guild.leave()
    await days_later(discord, bot, 6)
    assert is_stored(bot, "wombat")
    await days_later(discord, bot, 1.1)
    await until(lambda: not is_stored(bot, "wombat"))
    listed = json.loads((await bot.cli("stats", "--json")).stdout)["guilds"]
    assert [row["guild"] for row in listed] == [str(other.guild.id)]
    await assert_kept(other, bot, "quokka")


@pytest.mark.usefixtures("taught")
async def test_an_invitation_back_cancels_it_and_a_removal_offline_counts(discord, server, bot):
    server.guild.leave()
    await days_later(discord, bot, 6)
    server.guild.join()
    await days_later(discord, bot, 8)
    await assert_kept(server, bot, "wombat")

    await bot.stop()
    server.guild.leave()
    await days_later(discord, bot, 30)  # the seven days start when the bot finds out
    assert is_stored(bot, "wombat")
    await days_later(discord, bot, 8)
    await until(lambda: not is_stored(bot, "wombat"))


@pytest.mark.usefixtures("taught")
async def test_an_outage_erases_nothing(discord, server, bot):
    server.guild.begin_outage()
    for _ in range(2):
        await days_later(discord, bot, 8)
    server.guild.end_outage()
    await discord.settle()
    await assert_kept(server, bot, "wombat")


async def test_lost_access_and_a_guild_that_was_only_imported_erase_nothing(discord, server, bot):
    server.general.seed([saying("wombat")], server.alice)
    server.bot_commands.add_thread("aside").seed([saying("quokka")], server.alice)
    (bot.folder / "book.txt").write_text(saying("axolotl"))
    assert (await bot.cli("import", "book.txt", "--guild", discord.next_id())).returncode == 0
    await bot.start()
    await learn(server, server.general, server.bot_commands)

    server.general.overwrite(server.me, read_message_history=False)
    server.bot_commands.hide()
    for _ in range(2):
        await days_later(discord, bot, 40)
    assert all(is_stored(bot, marker) for marker in ("wombat", "quokka", "axolotl"))
    server.general.overwrite(server.me, read_message_history=None)
    server.bot_commands.show()
    await caught_up(server)
    await assert_kept(server, bot, "wombat", "quokka")


@pytest.mark.usefixtures("taught")
@pytest.mark.parametrize("stranger", ["shard", "application"])
async def test_a_process_that_does_not_own_the_guild_erases_nothing(discord, server, bot, stranger):
    server.guild.leave()  # even so, it is for the owner to erase
    if stranger == "shard":
        bot.environment |= {"MARKOV_SHARD_COUNT": 2, "MARKOV_SHARD_IDS": 1 - server.guild.shard(2)}
    else:
        bot.environment["DISCORD_TOKEN"] = discord.add_application().token
    await days_later(discord, bot, 8)
    assert await bot.stop() == 0
    assert is_stored(bot, "wombat")


@pytest.mark.usefixtures("taught")
async def test_an_invitation_back_during_an_outage_cancels_it(discord, server, bot):
    server.guild.leave()
    await days_later(discord, bot, 6)
    server.guild.begin_outage()
    server.guild.join()
    server.guild.end_outage()
    await discord.settle()

    await bot.stop()
    server.guild.leave()  # a second removal has seven days of its own
    await days_later(discord, bot, 2)
    assert is_stored(bot, "wombat")

    unsure = discord.faults.fail(503, "guild")  # nothing is erased unless Discord confirms it
    await days_later(discord, bot, 8)
    assert unsure.struck
    assert is_stored(bot, "wombat")


async def test_what_protects_members_outlasts_a_removal(discord, server, bot):
    general, carol = server.general, server.guild.add_member("carol", server.verified)
    authors = [server.admin, server.alice, server.bob, carol, server.admin]
    markers = ["wombat", "quokka", "axolotl", "numbat", "pangolin"]
    *_, forgotten = general.seed(list(zip(authors, map(saying, markers), strict=True)))
    await bot.start()
    await learn(server, general)
    await server.alice.slash(general, "markov-me optout")
    await admin(server, "ignore", user=server.bob)
    await carol.slash(general, "markov-me optout")
    await carol.slash(general, "markov-me optin")
    await carol.slash(general, "markov-me imitation", allow=True)
    await server.admin.menu(forgotten, "Forget this message")

    async def remove_and_invite():
        server.guild.leave()
        await discord.settle()
        await days_later(discord, bot, 8)
        await until(lambda: not is_stored(bot, "wombat"))
        server.guild.join()
        await discord.settle()
        await learn(server, general)

    await remove_and_invite()
    general.post(server.alice, saying("quokka"))
    general.post(server.bob, saying("axolotl"))
    assert [it for it in markers if await says(carol, general, it)] == ["wombat"]
    assert "may not imitate" in (await carol.slash(general, "markov-me status")).content

    await server.admin.press(await admin(server, "settings", consent="opt-in"), "Erase and switch")
    await remove_and_invite()
    assert not await says(carol, general, "wombat")

    assert (await bot.cli("erase", "--guild", server.guild.id, "--yes")).returncode == 0
    await until(lambda: says_nothing_is_learned(server))
    await learn(server, general)
    await assert_kept(server, bot, *markers)


async def says_nothing_is_learned(server):
    return "not learning" in (await admin(server, "status")).content
