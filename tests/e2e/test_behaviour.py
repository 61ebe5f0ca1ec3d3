"""Where and when the bot posts, and the settings that say so."""

from tests.e2e import chatter
from tests.e2e.chatter import admin, refusal, said
from tests.e2e.test_conversation import answer, assert_unanswered


def category_with_room(server):
    category = server.guild.add_channel("Games", "category", only=[server.verified, server.me.role])
    return category, server.guild.add_channel("vent", category=category)


async def test_where_it_may_not_speak_commands_answer_privately(server, bot):
    category, vent = category_with_room(server)
    await chatter.start(server, bot)
    alice, general, room, me = server.alice, server.general, server.bot_commands, server.me.mention
    old = await alice.slash(general, "markov")
    await admin(server, "speak", allowed=False)
    assert "I keep quiet here" in refusal(await alice.slash(general, "markov"))
    for channel in (room, server.staff):
        await admin(server, "speak", allowed=True, channel=channel)

    commands = ("markov", "markov-letters", "markov-stats", "markov-graph", "markov-quiz")
    for reply in [
        await alice.press(old, "Again"),
        *[await alice.slash(general, it) for it in commands],
    ]:
        assert reply.ephemeral
        assert f"I post in {room.mention}." in reply.text
    await assert_unanswered(server, general.post(alice, f"{me} tea"))
    assert said(await alice.slash(room.add_thread("aside"), "markov"))

    await admin(server, "speak", allowed=True, channel=category)
    assert said(await alice.slash(vent, "markov"))
    await admin(server, "speak", allowed=False, channel=vent)
    assert (await alice.slash(vent, "markov")).ephemeral


async def test_unprompted_replies_come_only_where_it_learns_or_has_a_chance(server, bot):
    bot.environment["MARKOV_REPLY_COOLDOWN"] = 0
    category, vent = category_with_room(server)
    await chatter.start(server, bot)
    alice, me = server.alice, server.me.mention

    assert "only in channels that I learn from" in refusal(
        await admin(server, "replies", chance=100)
    )
    assert said(await answer(server, server.general, "tea"))
    await assert_unanswered(server, vent.post(alice, "tea"))
    assert said(await answer(server, vent, f"{me} tea"))

    await admin(server, "replies", chance=100, channel=category)
    assert said(await answer(server, vent.add_thread("aside"), "tea"))
    await admin(server, "mute", minutes=5, channel=category)
    assert "still muted" in refusal(await admin(server, "mute", minutes=0, channel=vent))
    await assert_unanswered(server, vent.post(alice, f"{me} tea"))
    assert said(await answer(server, server.general, "tea"))


async def test_settings_shows_everything_that_is_set(server, bot):
    category, vent = category_with_room(server)
    await bot.start()
    await admin(server, "learn", channel=category, share="everywhere")
    await admin(server, "stop", channel=vent)
    await admin(server, "speak", allowed=False, channel=server.general)
    await admin(server, "replies", chance=2.5, mentions=False, channel=category)
    await admin(server, "mute", minutes=5, channel=vent)
    await admin(server, "block", phrase="darn, frak*")
    await admin(server, "ignore", user=server.bob)
    await admin(server, "settings", filter="off", order=2, cooldown=7, ignore_prefixes="pls")
    await bot.restart()

    shown = (await admin(server, "settings")).text
    for fact in (
        f"New channels of: {category.mention}",
        f"Stopped: {vent.mention}",
        f"Shared everywhere: {vent.mention}",
        f"{server.general.mention}: may not post",
        f"{category.mention}: ignores mentions · 2.5% unprompted",
        f"{vent.mention}: muted until <t:",
        f"Ignored members: {server.bob.mention}",
        *(r"darn and frak\*", "Filter: off", "Order: 2", "7 s", "prefixes: pls", "opt-out"),
    ):
        assert fact in shown

    await admin(server, "block", phrase=",".join(f"{'word ' * 35}{n}" for n in range(30)))
    assert "Blocked phrases: 32" in (await admin(server, "settings")).text


async def test_the_servers_order_is_the_default(server, bot):
    """Only at order 1 can a walk cross between these two, which share no more than a word."""
    server.general.seed(["cats chase the red ball", "dogs bury the old bone"], server.alice)
    await bot.start()
    await chatter.learn(server, server.general, 2)

    async def crosses(**options):
        posts = [await server.bob.slash(server.general, "markov", **options) for _ in range(4)]
        return any(
            {"cats", "bone"} <= set(said(it)) or {"dogs", "ball"} <= set(said(it)) for it in posts
        )

    await admin(server, "settings", order=3)
    assert not await crosses()
    assert await crosses(order=1)
    await admin(server, "settings", order=1)
    assert await crosses()
    assert "Order: automatic" in (await admin(server, "settings", order=0)).text
