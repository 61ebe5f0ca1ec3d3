"""Text reaches only those who could read it where it was written."""

import pytest

from tests.e2e.markers import CHAT, admin, learn, saying, says
from tests.loopback import UsualServer, until


async def test_the_usual_server(server, bot):
    general, staff, boss = server.general, server.staff, server.admin
    general.seed([*CHAT, saying("wombat")], server.alice, server.bob)
    await bot.start()

    reply = await learn(server, general)
    why = (
        f"it could reach members with only {server.staff_role.mention}, who cannot see the original"
    )
    assert f"Text from {general.mention} stays out of {staff.mention}: {why}." in reply.content
    assert server.bot_commands.mention not in reply.content
    assert await says(server.alice, server.bot_commands, "wombat")
    assert await says(server.alice, server.bot_commands.add_thread("games"), "wombat")

    moderator = server.guild.add_member("moderator", server.guild.add_role("Helper"))
    staff.overwrite(moderator.roles[0], view_channel=True)
    refusal = await moderator.slash(staff, "markov")
    assert refusal.ephemeral
    assert "Manage Server" in refusal.content
    assert general.mention not in refusal.content
    assert not refusal.buttons

    explanation = await boss.slash(staff, "markov")
    assert explanation.ephemeral
    assert f"Text from {general.mention} stays out of this channel: {why}." in explanation.content
    assert "share:audience" in (await boss.press(explanation, "Share #general everywhere")).content
    assert await says(boss, staff, "wombat")
    assert "shared everywhere" in (await admin(server, "status")).text

    await learn(server, general, share="audience")
    assert not await says(boss, staff, "wombat")


async def test_staff_text_shows_on_no_public_path(discord, server, bot):
    public, boss = server.bot_commands, server.admin
    server.general.seed(CHAT, server.alice, server.bob)
    server.staff.seed(["we love жаргон a lot", "cake жаргон жаргон"] * 20, boss)
    await bot.start()
    await learn(server, server.general, server.staff)
    assert await says(boss, server.staff, "жаргон")

    assert "unknown" in (await boss.slash(public, "markov", seed="жаргон")).content
    assert not (await boss.autocomplete(public, "markov", seed="жар")).choices
    assert "**4 messages**" in (await boss.slash(public, "markov-stats")).text
    for command, options in [
        ("markov", {"seed": "жаргом"}),
        ("markov", {"seed": "we love", "order": 1}),
        ("markov", {"channel": server.staff}),
        ("markov", {"user": boss}),
        ("markov-letters", {"length": 1000, "order": 1}),
        ("markov-graph", {"word": "love"}),
        ("markov-admin status", {}),
    ]:
        await boss.slash(public, command, **options)
    prompt = public.post(boss, f"{server.me.mention} жаргон")
    await discord.settle()
    assert prompt.replies
    assert not [message for message in public.sent if "ж" in message.text.lower()]


async def test_permissions_are_judged_at_the_moment_of_use(server, bot):
    general, target, guild = server.general, server.bot_commands, server.guild
    general.seed([*CHAT, saying("wombat")], server.alice, server.bob)
    await bot.start()
    await learn(server, general)

    async def flows():
        return await says(server.admin, target, "wombat")

    async def reason():
        return (await server.admin.slash(target, "markov")).content

    guest = guild.add_role("Guest")
    assert await flows()
    target.overwrite(guest, view_channel=True)
    assert guest.mention in await reason()
    guest.edit(view_channel=True)  # of no use in #general, which denies @everyone
    assert not await flows()
    guest.delete()
    assert await flows()

    general.overwrite(server.muted, read_message_history=False)
    assert server.muted.mention in await reason()
    assert "Read Message History" in await reason()
    general.overwrite(server.muted, read_message_history=None)
    assert await flows()

    general.overwrite(server.bob, view_channel=False)
    assert not await flows()
    assert server.bob.mention in await reason()
    general.overwrite(server.bob, view_channel=None)
    assert await flows()

    general.hide()
    assert "I need View Channel" in await reason()
    general.show()
    assert await flows()


async def test_age_restricted_text_stays_so_even_when_shared(server, bot):
    viewers = [server.verified, server.me.role]
    adults = server.guild.add_channel("adults", nsfw=True, only=viewers)
    late = server.guild.add_channel("late", nsfw=True, only=viewers)
    adults.add_thread("more").seed([saying("wombat")], server.alice)
    server.general.seed(CHAT, server.bob)
    await bot.start()
    await learn(server, server.general)

    reply = await learn(server, adults, share="everywhere")
    assert "it is age-restricted" in reply.content
    assert not reply.buttons
    assert await says(server.alice, late, "wombat")
    assert await says(server.alice, late, "cake")
    assert not await says(server.alice, server.general, "wombat")
    assert not await says(server.alice, server.general.add_thread("aside"), "wombat")
    late.set_nsfw(False)
    assert not await says(server.alice, late, "wombat")


async def test_no_word_crosses_between_servers(discord, server, bot):
    other = UsualServer(discord, "Another server")
    server.general.seed(["we all love wombat"], server.alice)
    other.general.seed(["we all love quokka"], other.alice)
    await bot.start()
    for each in (server, other):
        await learn(each, each.general, share="everywhere")

    for each, own, foreign in ((server, "wombat", "quokka"), (other, "quokka", "wombat")):
        assert not await says(each.bob, each.general, foreign)
        assert own in (await each.bob.slash(each.general, "markov", seed="we all love")).content


async def test_private_threads_are_never_learned(server, bot):
    secret = server.general.add_thread("secret", private=True)
    secret.seed([saying("wombat")], server.alice)
    server.general.add_thread("old", private=True, archived=True).seed([saying("quokka")])
    server.general.add_thread("open", archived=True).seed([saying("numbat")], server.alice)
    await bot.start()
    await learn(server, server.general)

    secret.post(server.alice, saying("axolotl"))
    secret.post(server.alice, "hello").edit(saying("pangolin"))
    assert await says(server.alice, secret, "numbat")
    for marker in ("wombat", "quokka", "axolotl", "pangolin"):
        assert not await says(server.alice, secret, marker)
        assert marker.encode() not in bot.database_bytes()


async def test_only_an_admin_who_reads_a_channel_shares_it(server, bot):
    guild, boss = server.guild, server.admin
    board_role = guild.add_role("Board")
    board = guild.add_channel("takeover-plans", only=[board_role, server.me.role])
    board.seed([saying("wombat")])
    await bot.start()

    assert (
        "Only an admin who can read"
        in (await admin(server, "learn", channel=board, share="everywhere")).content
    )
    reply = await learn(server, board, history=False)
    for each in (reply, await admin(server, "status")):
        assert "takeover-plans" not in each.text

    # Its new messages are shared, which must not let an outsider publish its past.
    await guild.owner.slash(
        board, "markov-admin learn", channel=board, history=False, share="everywhere"
    )
    assert "Only an admin who can read" in (await learn(server, board)).content
    await admin(server, "stop", channel=board)
    await learn(server, board)
    assert await says(guild.owner, board, "wombat")
    assert not await says(boss, server.general, "wombat")


async def test_a_share_button_is_checked_when_it_is_pressed(server, bot):
    staff, boss, label = server.staff, server.admin, "Share #staff everywhere"
    staff.seed([saying("wombat")], boss)
    await bot.start()
    offer = await learn(server, staff)
    await bot.restart()

    boss.set_roles(server.verified)
    assert "Manage Server" in (await boss.press(offer, label)).content
    boss.set_roles(server.verified, server.guild.add_role("Manager", manage_guild=True))
    assert "Only an admin who can read" in (await boss.press(offer, label)).content
    assert not await says(boss, server.general, "wombat")

    boss.set_roles(server.verified, server.staff_role)
    await admin(server, "stop", channel=staff, forget=True)
    assert "I keep nothing" in (await boss.press(offer, label)).content
    await learn(server, staff)
    assert not await says(boss, server.general, "wombat")

    shared = await boss.press(offer, label)
    assert await says(server.alice, server.general, "wombat")
    await boss.press(shared, "Undo")
    assert not await says(server.alice, server.general, "wombat")


async def test_a_spoiler_channel_is_held_back_even_when_shared(server, bot):
    viewers = [server.verified, server.me.role]
    finale, theories = (server.guild.add_channel(name, only=viewers) for name in "ab")
    finale.set_spoiler(True)
    finale.add_thread("more").seed([saying("wombat")], server.alice)
    await bot.start()

    reply = await learn(server, finale, share="everywhere")
    assert not await says(server.alice, theories, "wombat")
    assert "spoiler channel" in reply.content
    assert await says(server.alice, finale, "wombat")
    theories.set_spoiler(True)
    assert await says(server.alice, theories, "wombat")
    finale.set_spoiler(False)
    assert await says(server.alice, server.general, "wombat")


async def test_a_hidden_channel_is_known_by_its_flag_and_not_its_name(server, bot):
    server.general.name = "___hidden___"
    server.general.seed([saying("quokka")], server.alice)
    server.staff.seed([saying("wombat")], server.admin)
    await bot.start()
    await learn(server, server.general, server.staff)

    everyone = {"id": str(server.guild.id), "type": 0, "allow": str(1 << 10), "deny": "0"}
    server.staff.disguise = {"name": "secret", "permission_overwrites": [everyone]}
    server.staff.hide()
    for _ in range(2):
        assert not await says(server.alice, server.bot_commands, "wombat")
        assert await says(server.alice, server.bot_commands, "quokka")
        assert "I need View Channel" in (await admin(server, "status", channel=server.staff)).text
        await bot.restart()


@pytest.mark.parametrize(
    ("kind", "permission", "name"),
    [("text", "read_message_history", "Read Message History"), ("voice", "connect", "Connect")],
)
async def test_whoever_asks_must_be_able_to_read_the_history(server, bot, kind, permission, name):
    alice, bob = server.alice, server.bob
    room = server.guild.add_channel("room", kind, only=[server.verified, server.me.role])
    room.overwrite(bob, **{permission: False})
    room.seed([saying("wombat")], alice)
    server.general.seed(CHAT, alice)
    await bot.start()
    await learn(server, room)

    post = await alice.slash(room, "markov", seed="wombat")
    assert "wombat" in post.content
    assert not (await bob.autocomplete(room, "markov", seed="wom")).choices
    for command in ("markov", "markov-stats", "markov-letters", "markov-graph", "markov-quiz"):
        assert name in (await bob.slash(room, command)).content
    assert name in (await bob.menu(post, "Score this message")).content
    assert name in (await bob.press(post, "Again")).content
    assert "discord.com" not in (await bob.press(post, "Sources")).content
    prompt = room.post(bob, f"{server.me.mention} night")
    assert name in (await until(lambda: prompt.replies))[0].content

    await learn(server, server.general)
    assert await says(bob, room, "cake")
    assert not await says(bob, room, "wombat")
    if kind == "text":
        assert not await says(bob, room.add_thread("aside"), "wombat")


async def test_a_refusal_does_not_tell_whether_a_hidden_channel_has_messages(server, bot):
    async def refusals():
        prompt = server.bot_commands.post(server.alice, f"{server.me.mention} hi")
        (answer,) = await until(lambda: prompt.replies)
        return answer.content, (await server.alice.slash(server.bot_commands, "markov")).content

    await bot.start()
    await learn(server, server.staff)
    before = await refusals()
    server.staff.post(server.admin, saying("wombat"))
    assert await says(server.admin, server.staff, "wombat")
    assert await refusals() == before

    await learn(server, server.general)
    assert all("Chat a little" in text for text in await refusals())
