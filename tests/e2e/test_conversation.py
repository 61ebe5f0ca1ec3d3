"""Answers to mentions and replies, and unprompted ones."""

from tests.e2e import chatter
from tests.e2e.chatter import MARKER, admin, assert_no_leak, said
from tests.loopback import until


async def answer(server, channel, text, **options):
    message = channel.post(server.alice, text, **options)
    (reply,) = await until(lambda: message.replies)
    return reply


async def assert_unanswered(server, *messages):
    """A later command queues behind any answer that the bot is still making."""
    await server.admin.slash(server.staff, "markov-stats")
    await server.guild.discord.settle()
    assert not [reply for message in messages for reply in message.replies]


async def test_it_answers_when_spoken_to(server, bot):
    await chatter.start(server, bot)
    me, room = server.me.mention, server.bot_commands

    first = await answer(server, room, f"{me} what zxqv pizza?")
    assert "pizza" in said(first)
    assert not first.buttons
    assert f"/{server.general.id}/" in (await server.bob.menu(first, "Show sources")).text
    assert "violins" in said(await answer(server, room, "we and violins", reply_to=first))
    assert "drums" in said(await answer(server, room, f"{server.me.role.mention} drums"))
    assert "tea" in said(await answer(server, room.add_thread("aside"), f"{me} tea"))
    for prompt in ("", "zxqv", MARKER, "x " * 900):
        assert said(await answer(server, room, f"{me} {prompt}"))
    assert MARKER in said(await answer(server, server.staff, f"{me} {MARKER}"))

    await admin(server, "block", phrase="pizza")
    for _ in range(5):
        assert "pizza" not in said(await answer(server, room, f"{me} pizza at home"))

    await assert_unanswered(
        server,
        room.post(server.music_bot, f"{me} hello"),
        room.post(server.music_bot, "hello", reply_to=first),
        room.post(server.alice, f"{me} hello", webhook=True),
        room.post(server.alice, "@everyone hello"),
        room.post(server.alice, "hello"),
    )
    assert_no_leak(server)


async def test_a_small_server_gets_answers_that_neither_echo_nor_notify(server, bot):
    me, general = server.me.mention, server.general
    await bot.start()
    assert "/markov-admin setup" in (await answer(server, general, f"{me} hi")).content
    await chatter.learn(server, general, 0)
    assert "Chat a little" in (await answer(server, general, f"{me} hi")).content

    general.post(server.bob, "we love pizza")
    general.post(server.bob, "they love rain")
    assert "pizza" in said(await answer(server, general, f"{me} what about pizza tonight?"))
    for _ in range(5):
        assert said(await answer(server, general, f"{me} we love rain")) != ["we", "love", "rain"]

    pings = f"{server.bob.mention} {server.verified.mention} @everyone"
    general.post(server.bob, f"wake {pings} now")
    spoken = await answer(server, general, f"{me} wake")
    asked = await server.alice.slash(general, "markov", seed="wake")
    for reply in (spoken, asked, await server.alice.press(asked, "Again")):
        assert pings in reply.content
        assert not any(reply.allowed_mentions.values())


async def test_unprompted_replies_follow_chance_mute_and_channel(server, bot):
    bot.environment["MARKOV_REPLY_COOLDOWN"] = 0
    await chatter.start(server, bot)
    me, alice, general, room = server.me.mention, server.alice, server.general, server.bot_commands

    await admin(server, "replies", chance=100)
    await admin(server, "replies", chance=100, channel=room)
    assert "pizza" in said(await answer(server, room, "pizza?"))
    await admin(server, "block", phrase="coffee")
    for text in ("coffee", MARKER):
        assert text not in said(await answer(server, room, text))
    await assert_unanswered(server, room.post(alice, "!play song"), room.post(alice, "||tea||"))

    # The bounds fail by chance less than once in a million runs.
    assert "0.2%" in (await admin(server, "replies", chance=0.2, channel=room)).content
    rare = [room.post(alice, "tea") for _ in range(100)]
    await assert_unanswered(server)
    assert sum(bool(message.replies) for message in rare) < 8

    await admin(server, "replies", chance=20, channel=room)
    await admin(server, "mute", minutes=5, channel=general)
    some = [room.post(alice, "tea") for _ in range(100)]
    muted = [general.post(alice, text) for text in ("tea", f"{me} tea")]
    await until(lambda: sum(bool(message.replies) for message in some) > 1)
    await assert_unanswered(server, *muted, general.add_thread("aside").post(alice, f"{me} tea"))
    assert sum(bool(message.replies) for message in some) < 50
    assert said(await alice.slash(general, "markov"))

    await admin(server, "mute", minutes=0, channel=general)
    assert said(await answer(server, general, "tea"))
    await admin(server, "replies", chance=0, mentions=False, channel=general)
    await assert_unanswered(server, general.post(alice, f"{me} tea"))
    assert said(await answer(server, room, f"{me} tea"))
    assert_no_leak(server)


async def test_a_mute_ends_and_the_cooldown_spares_mentions(discord, server, bot):
    bot.environment["MARKOV_REPLY_COOLDOWN"] = 600
    await chatter.start(server, bot)
    me, alice, room = server.me.mention, server.alice, server.bot_commands
    await admin(server, "replies", chance=100)
    await admin(server, "replies", chance=100, channel=room)
    await admin(server, "mute", minutes=60)
    await assert_unanswered(server, room.post(alice, f"{me} tea"))

    discord.skip(hours=2)
    await bot.restart()
    assert said(await answer(server, room, "tea"))
    await assert_unanswered(server, room.post(alice, "tea"))
    assert said(await answer(server, room, f"{me} tea"))
    assert said(await answer(server, server.general, "tea"))


async def test_it_copes_with_lost_permissions_and_automod(discord, server, bot):
    await chatter.start(server, bot)
    prompt, alice, room = f"{server.me.mention} tea", server.alice, server.bot_commands
    thread = room.add_thread("aside")

    refused = discord.faults.automod()
    blocked = room.post(alice, prompt)
    await refused.reached()
    assert "tea" in said(await answer(server, room, prompt))
    assert not blocked.replies

    room.overwrite(server.me, read_message_history=False)
    count = len(room.sent)
    room.post(alice, prompt)
    (unlinked,) = await until(lambda: room.sent[count:])
    assert "tea" in said(unlinked)
    assert unlinked.reply_to is None

    room.overwrite(server.me, send_messages=False, send_messages_in_threads=False)
    attempts = len(discord.requested("send"))
    await assert_unanswered(server, room.post(alice, prompt), thread.post(alice, prompt))
    assert len(discord.requested("send")) == attempts
    assert "Traceback" not in bot.log


async def test_a_flood_of_mentions_gets_a_few_answers_and_then_silence(server, bot):
    await chatter.start(server, bot)
    await admin(server, "settings", cooldown=600)
    prompt, room = f"{server.me.mention} tea", server.bot_commands

    flood = [room.post(server.bob, prompt) for _ in range(100)]
    assert said(await answer(server, room, prompt))
    await assert_unanswered(server)
    assert 3 <= sum(len(message.replies) for message in flood) <= 5
    assert said(await server.bob.slash(room, "markov"))
