"""A share is for a channel as it was: it lapses when the channel is made more private."""

import json

import pytest

from tests.e2e.markers import admin, export_of, learn, saying, says, whole
from tests.loopback import File, until


@pytest.fixture
def outside(server):
    """A channel that only a share lets #general's text into."""
    return server.guild.add_channel("outside", only=[server.guild.everyone])


async def is_shared(server, outside):
    return await says(server.guild.owner, outside, "wombat")


@pytest.mark.parametrize("online", [True, False])
@pytest.mark.parametrize("through", ["overwrite", "member", "role"])
async def test_a_share_lapses_and_says_why(discord, server, bot, outside, through, online):
    general, who = server.general, server.bob if through == "member" else server.verified
    server.guild.everyone.edit(read_message_history=False)
    for role in (server.verified, server.staff_role, server.me.role):
        role.edit(read_message_history=True)
    general.overwrite(server.staff_role, view_channel=True)
    general.seed([saying("wombat")], server.alice)
    await bot.start()
    await learn(server, general, share="everywhere")

    def let_in(allowed):
        if through == "role":
            who.edit(read_message_history=allowed)
        else:
            general.overwrite(who, view_channel=allowed)

    if not online:
        await bot.stop()
    let_in(False)
    if not online:
        await bot.start()
    await discord.settle(quiet=1)
    let_in(True)  # what was written meanwhile was not meant for everyone

    assert not await is_shared(server, outside)
    status = await admin(server, "status")
    for text in (whole(status), (await server.guild.owner.slash(outside, "markov")).content):
        (line,) = [line for line in text.splitlines() if "lapsed" in line]
        assert who.mention in line
        assert "shared everywhere" not in text
    await server.admin.press(status, "Share #general everywhere")
    assert await is_shared(server, outside)


async def test_a_share_survives_changes_that_shut_nobody_out(discord, server, bot, outside):
    general, guild = server.general, server.guild
    general.seed([saying("wombat")], server.alice)
    await bot.start()
    await learn(server, general, share="everywhere")

    general.overwrite(guild.add_role("Guest"), view_channel=True)
    general.overwrite(server.music_bot, view_channel=False)
    general.overwrite(server.bob, send_messages=False)
    server.muted.delete()
    general.hide()
    await discord.settle(quiet=1)
    general.show()
    await bot.restart()
    assert await is_shared(server, outside)


async def test_a_share_lapses_when_a_role_that_let_members_in_is_deleted(server, bot, outside):
    server.general.overwrite(guest := server.guild.add_role("Guest"), view_channel=True)
    server.general.seed([saying("wombat")], server.alice)
    await bot.start()
    await learn(server, server.general, share="everywhere")
    await bot.restart()
    assert await is_shared(server, outside)
    guest.delete()
    assert not await is_shared(server, outside)


async def test_a_shared_import_lapses_too(discord, server, bot, outside):
    file = export_of(*server.general.seed([saying("wombat")], server.alice))
    (bot.folder / file.name).write_bytes(file.data)
    guild = ("--guild", server.guild.id)
    await bot.start()
    await bot.cli("import", file.name, "--share", "everywhere", *guild)
    assert await is_shared(server, outside)
    export = (await bot.cli("export", *guild)).stdout

    server.general.overwrite(server.bob, view_channel=False)
    assert not await is_shared(server, outside)
    assert await says(server.alice, server.general, "wombat")
    assert "lapsed" in whole(await admin(server, "status"))

    await admin(server, "unimport", name=file.name)
    assert file.name not in (await bot.cli("export", *guild)).stdout
    await admin(server, "import", file=File("export.jsonl", export.encode()))
    assert not await is_shared(server, outside)
    await admin(server, "import", file=file, channel=server.general, share="everywhere")
    assert await is_shared(server, outside)


async def test_a_share_from_version_1_works_until_its_channel_changes(server, bot, outside):
    general = server.general
    (message,) = general.seed([saying("wombat")], server.alice)
    header = {"markov_bot_export": 1, "messages": 1, "members": [], "withdrawals": {}}
    header |= {"places": [[general.id, 0, "", False, True]], "cursors": []}
    header["settings"] = {"channels": {general.id: {"shared": True}}}
    row = {"id": message.id, "text": message.content, "place": 1}
    (bot.folder / "old.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(row)}\n")
    await bot.cli("import", "old.jsonl", "--guild", server.guild.id)
    await bot.start()

    await until(lambda: is_shared(server, outside))
    general.overwrite(server.bob, view_channel=False)
    assert not await is_shared(server, outside)
