"""Discord gives all deleted accounts one id, which hides who had opted out."""

from tests.e2e.markers import admin, assert_gone, assert_kept, export_of, learn, saying
from tests.loopback.members import User

DELETED = User(456226577798135808, "Deleted User")


async def test_a_deleted_account_is_never_learned(server, bot):
    general, ghost = server.general, server.guild.add_member(DELETED, server.verified)
    general.seed([(ghost, saying("wombat")), (server.alice, saying("quokka"))])
    file = export_of(*server.bot_commands.seed([saying("axolotl")], ghost))
    await bot.start()
    await learn(server, general)
    general.post(ghost, saying("numbat"))
    assert ": 0 learned" in (await admin(server, "import", file=file)).content

    await assert_kept(server, bot, "quokka")
    await assert_gone(server, bot, "wombat", "axolotl", "numbat")
