"""The setup panel, in a large server with a gate."""

import asyncio

import pytest

from tests.e2e.chatter import refusal, said
from tests.e2e.gated import enlarge, notices
from tests.e2e.markers import admin, caught_up, learn, saying, says, whole
from tests.loopback import until

SPEAKING = 1
SHORT = 700
"""Characters as they are sent, where a channel takes 21 and a command about 40."""


@pytest.fixture(autouse=True)
def _large(server):
    enlarge(server)


async def set_up(server, *learned, speaking=()):
    panel = await admin(server, "setup")
    await server.admin.select(panel, *learned)
    await server.admin.select(panel, *speaking, menu=SPEAKING)
    await caught_up(server)
    return panel


async def test_four_steps_from_the_invitation_to_a_first_post(discord, server, bot):
    boss, room = server.admin, server.bot_commands
    server.guild.leave()
    await bot.start()
    server.guild.join()
    (greeting,) = await until(lambda: server.general.sent)
    assert "answer when mentioned" in greeting.content
    assert "Manage Server" in refusal(await server.alice.press(greeting, "Set up"))

    panel = await boss.press(greeting, "Set up")
    await boss.select(panel, server.community, server.hobbies)
    await boss.select(panel, room, menu=SPEAKING)
    await boss.press(panel, "Say something")

    (post,) = room.sent
    assert said(post)
    assert post.url in panel.text
    assert "Stitched from" in (await server.bob.menu(post, "Show sources")).content
    assert "stays out" not in panel.text
    (notice,) = notices(server)
    assert notice.channel is server.general
    assert f"{server.community.mention} and {server.hobbies.mention}" in notice.content
    assert [it for it in discord.sent if it.ephemeral and it.components] == [panel.message]


async def test_routine_answers_are_short(discord, server, bot):
    general, room = server.general, server.bot_commands
    general.overwrite(server.bob, view_channel=False)
    await bot.start()
    panel = await admin(server, "setup")
    lengths = {}

    async def measure(name, answer):
        lengths[name] = len(whole(await answer))

    await measure("pick", server.admin.select(panel, server.community, server.hobbies))
    await measure("status while reading", admin(server, "status"))
    await measure("speak", server.admin.select(panel, room, menu=SPEAKING))
    await caught_up(server)
    for command, options in [
        ("replies", {"chance": 1, "channel": server.hobbies}),
        ("mute", {"minutes": 5, "channel": general}),
        ("block", {"phrase": "darn, heck, frak*"}),
        ("unblock", {"phrase": "heck"}),
        *((name, {}) for name in ("setup", "status", "settings", "rescan")),
        *(
            (name, {"channel": channel})
            for name in ("status", "stop", "learn")
            for channel in (server.community, general)
        ),
    ]:
        await measure(f"{command} {options}", admin(server, command, **options))
    await measure("help", server.admin.slash(general, "markov-help"))
    await measure("markov", server.admin.slash(room, "markov"))
    assert max(lengths.values()) <= SHORT, lengths


async def test_the_panel_shows_todays_choices_and_changes_them(server, bot):
    boss, room, hobbies = server.admin, server.bot_commands, server.hobbies
    stage = server.guild.add_channel("stage", "stage_voice", only=[server.verified, server.me.role])
    stage.seed([saying("quokka")], server.alice)
    await bot.start()
    first = await set_up(server, hobbies, stage, speaking=[room])
    await boss.choose(first, "Now and then")
    assert "only join in where" in first.text
    assert await says(server.alice, room, "quokka")
    await bot.restart()

    panel = await admin(server, "setup")
    assert panel.picked == [[hobbies.id, stage.id], [room.id], ["Now and then"]]
    await learn(server, server.general)  # as another admin might, while the panel is open
    await boss.select(panel, stage)
    await boss.select(panel, menu=SPEAKING)
    await boss.choose(panel, "Never")
    assert panel.picked == [[stage.id, server.general.id], [], ["Never"]]
    settings = (await admin(server, "settings")).text
    assert "Channels: 2\n" in settings
    assert "may post · ignores mentions · 0% unprompted" in settings
    assert room.mention not in settings


async def test_one_press_lets_text_into_just_the_channels_where_it_speaks(server, bot):
    boss, general, room = server.admin, server.general, server.bot_commands
    general.overwrite(server.bob, view_channel=False)
    server.staff.seed([saying("quokka")], boss)
    await bot.start()
    panel = await set_up(server, server.community, server.staff, speaking=[room])
    first, second = [line for line in panel.text.splitlines() if "stays out" in line]
    assert all(it.mention in first for it in (general, room, server.bob))
    assert server.staff.mention in second
    assert "everywhere" not in " ".join(panel.buttons)
    assert len(panel.text) <= SHORT

    await bot.restart()
    await boss.press(panel, "Let #general in")
    assert server.bob.mention not in panel.text
    await boss.select(panel, menu=SPEAKING)
    assert await says(server.alice, room, "wombat")
    assert await says(server.alice, room.add_thread("aside"), "wombat")
    assert not await says(server.alice, room, "quokka")
    assert not await says(boss, server.gate, "wombat")
    assert (
        f"Shared with {room.mention}: {general.mention}" in (await admin(server, "settings")).text
    )

    await learn(server, general, share="audience")
    assert not await says(server.alice, room, "wombat")


async def test_letting_text_in_is_checked_and_lapses_like_any_share(discord, server, bot):
    boss, staff, room, guild = server.admin, server.staff, server.bot_commands, server.guild
    helper = guild.add_role("Helper")
    staff.overwrite(helper, view_channel=True)
    staff.seed([saying("quokka")], boss)
    await bot.start()
    panel = await set_up(server, staff, speaking=[room])

    boss.set_roles(server.verified, guild.add_role("Manager", manage_guild=True))
    assert "Only an admin who can read" in refusal(await boss.press(panel, "Let #staff in"))
    assert "Let #staff in" not in (await admin(server, "setup")).buttons
    boss.set_roles(server.verified, server.staff_role)
    await admin(server, "speak", allowed=True, channel=server.general)
    assert "changed" in refusal(await boss.press(panel, "Let #staff in"))
    assert not await says(boss, room, "quokka")

    await boss.press(await admin(server, "setup"), "Let #staff in")
    assert await says(server.alice, room, "quokka")
    assert await says(server.alice, server.general, "quokka")
    outsider = guild.add_member("outsider", *guild.roles[-1:], server.verified)
    more = await outsider.slash(room, "markov-admin learn", channel=staff)
    assert "Only an admin who can read" in refusal(more)

    staff.overwrite(helper, view_channel=None)
    await discord.settle(quiet=1)
    staff.overwrite(helper, view_channel=True)
    assert not await says(server.alice, room, "quokka")
    explanation = await boss.slash(room, "markov")
    assert "lapsed" in explanation.content
    await boss.press(explanation, "Let #staff in")
    assert await says(server.alice, room, "quokka")
    assert not await says(server.alice, server.general, "quokka")


async def test_when_most_text_is_kept_out_admins_and_members_are_told_why(server, bot):
    general, room, boss = server.general, server.bot_commands, server.admin
    general.overwrite(server.bob, view_channel=False)
    await bot.start()
    await learn(server, general)
    told = refusal(await server.alice.slash(room, "markov"))
    assert "not everyone here can read it" in told
    assert not any(text in told for text in ("setup", general.mention, server.bob.mention))

    room.seed([saying("quokka")], server.alice)
    await learn(server, room)
    by_member, by_admin = [await it.slash(room, "markov") for it in (server.alice, boss)]
    assert said(by_admin)
    (note,) = await until(lambda: by_admin.followups)
    assert server.bob.mention in refusal(note)
    assert not by_member.followups
    await boss.press(note, "Let #general in")
    assert await says(server.alice, room, "wombat")


async def test_a_first_message_with_nothing_to_say_names_the_next_step(server, bot):
    await bot.start()
    panel = await set_up(server, server.hobbies)
    assert "chat a little" in refusal(await server.admin.press(panel, "Say something"))
    assert "Say something" in panel.buttons


async def test_notices_go_where_all_readers_can_see_them(server, bot):
    boss, guild = server.admin, server.guild
    inner = guild.add_channel("inner", category=server.hobbies, only=[server.staff_role, guild.me])
    await bot.start()
    assert "cannot post" in refusal(
        await admin(server, "learn", channel=inner, notice=server.hobbies)
    )
    await admin(server, "learn", channel=server.hobbies, notice=server.bot_commands)
    assert {it.channel for it in notices(server)} == {server.bot_commands, inner}
    assert inner.mention not in server.bot_commands.sent[0].content

    panel = await admin(server, "setup")
    await boss.press(panel, "Notices")
    await boss.select(panel, server.hobbies, server.community)
    assert len(notices(server)) == 2 + 20


async def test_a_slow_change_still_happens_in_place(discord, server, bot):
    await bot.start()
    panel = await admin(server, "setup")
    held = discord.faults.hold("send")
    picking = asyncio.create_task(server.admin.select(panel, server.hobbies))
    await held.reached()
    await until(lambda: len(discord.requested("callback")) == 2)
    held.release()
    answer = await picking
    assert answer.deferred
    assert answer.message is panel.message
    assert panel.picked[0] == [server.hobbies.id]


async def test_the_panel_switches_pictures_and_tells_members_once(discord, server, bot):
    await bot.start()
    panel = await set_up(server, server.community, server.hobbies)
    told = len(server.general.sent)
    await server.admin.press(panel, "Pictures: off")
    assert "stickers: on" in (await admin(server, "settings")).text
    (notice,) = [it for it in server.general.sent[told:] if not it.ephemeral]
    assert "pictures" in notice.content
    assert sum(not it.ephemeral for it in discord.sent) == 2
    assert len(panel.text) <= SHORT

    await server.admin.press(panel, "Pictures: on")
    assert "Pictures: off" in panel.buttons
    assert "stickers: off" in (await admin(server, "settings")).text
