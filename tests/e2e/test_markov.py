"""`/markov`: its options, alone and together, and its autocomplete."""

from itertools import product

from tests.e2e import chatter
from tests.e2e.chatter import ALICE_ONLY, BOB_ONLY, MARKER, admin, assert_no_leak, refusal, said


async def test_options_combine_and_keep_to_the_audience(server, bot):
    await chatter.start(server, bot)

    async def markov(**options):
        return await server.bob.slash(server.bot_commands, "markov", **options)

    hellos = [await markov(seed="hello") for _ in range(10)]
    assert {said(reply)[0] for reply in hellos} == {"hello"}
    assert len({reply.content for reply in hellos}) > 5
    real = {line.lower() for line in chatter.ALICE + chatter.BOB}
    assert not real & {reply.content.lower() for reply in hellos}
    assert hellos[0].buttons == ["Again", "Sources"]

    for position, order, words in product(["start", "anywhere", "end"], [1, 2, 4], [3, 300]):
        text = said(await markov(seed="LOVE!", position=position, order=order, words=words))
        assert "love" in {"start": text[:1], "anywhere": text, "end": text[-1:]}[position]
        assert len(text) <= words

    # "tonight" only ever ends messages, so by default the message grows around it.
    grown = said(await markov(seed="tonight"))
    assert len(grown) > 1
    assert "tonight" in grown

    single = await markov(words=1)
    assert len(said(single)) == 1
    assert "too few words" in single.content

    assert "unknown" in refusal(await markov(seed="zxqv"))
    assert "“pizza”" in refusal(await markov(seed="piza"))
    for seed in (MARKER, MARKER[:-1]):
        assert "unknown" in refusal(await server.admin.slash(server.general, "markov", seed=seed))
    assert MARKER in said(await server.admin.slash(server.staff, "markov", seed=MARKER))

    assert not hellos[0].tts
    server.general.overwrite(server.verified, send_tts_messages=True)
    server.bot_commands.overwrite(server.verified, send_tts_messages=False)
    assert (await server.bob.slash(server.general, "markov", tts=True)).tts
    assert "Send Text-to-Speech Messages" in refusal(await markov(tts=True))
    assert_no_leak(server)


async def test_nobody_dictates_words_or_breaks_a_message(server, bot):
    await chatter.start(server, bot)

    async def markov(**options):
        return await server.bob.slash(server.general, "markov", **options)

    partly = await markov(seed=f"ban the mods, we love {MARKER}")
    assert "we love" in " ".join(said(partly))
    assert "only “we love”" in partly.content
    assert "mods" not in partly.text
    assert "only “hello friends”" in (await markov(seed="hello friends we", words=2)).content

    for seed in ("**", "```", "@everyone", "<@1>", "x" * 500, "'; DROP TABLE words"):
        assert "unknown" in refusal(await markov(seed=seed))
    for seed in ("||hello||", "# hello", "hello\nfriends", "hello " * 83):
        assert said(await markov(seed=seed))[0] == "hello"

    long_words = [f"{'ab' * 7}{letter}" for letter in "cdefghijklmnop"]
    server.general.post(server.bob, " ".join(long_words * 17))
    reply = await markov(
        seed=" ".join(long_words * 2) + " zxqv", words=300, order=1, user=server.bob
    )
    assert said(reply)[:28] == long_words * 2
    assert "only part of that seed" in reply.content
    assert len(reply.content) <= 2000
    assert not reply.followups

    await admin(server, "block", phrase="pizza")
    await admin(server, "block", phrase="we love")
    assert "unknown" in refusal(await markov(seed="pizza"))
    assert "pizza" not in refusal(await markov(seed="piza"))
    for _ in range(15):
        text = " ".join(said(await markov(seed="we")))
        assert "pizza" not in text
        assert "we love" not in text
    assert_no_leak(server)


async def test_imitation_needs_consent_and_combines_with_channel_and_seed(server, bot):
    alice, bob, room = server.alice, server.bob, server.bot_commands
    garden = server.guild.add_channel("garden", only=[server.verified, server.me.role])
    garden.seed(["we love roses in june", "they love tulips in may"], alice)
    garden.seed(["you love weeds in winter"], bob)
    await chatter.start(server, bot)
    await chatter.learn(server, garden, 3)

    assert "/markov-me imitation" in refusal(await bob.slash(room, "markov", user=alice))
    assert alice.mention in refusal(await bob.slash(room, "markov", user=bob, with_=alice))
    assert "bots" in refusal(await bob.slash(room, "markov", user=server.music_bot))
    own = await alice.slash(room, "markov", user=alice)
    assert f"Imitating {alice.mention}." in own.content
    assert own.author is server.me
    assert "has not agreed" in refusal(await bob.press(own, "Again"))

    await alice.slash(room, "markov-me imitation", allow=True)
    blends = []
    for _ in range(8):
        assert not BOB_ONLY & set(said(await bob.slash(room, "markov", user=alice)))
        narrow = said(await bob.slash(room, "markov", user=alice, channel=garden, seed="love"))
        assert "love" in narrow
        assert set(narrow) <= {"we", "they", "love", "roses", "tulips", "in", "june", "may"}
        blend = await bob.slash(room, "markov", with_=alice)
        assert f"Imitating {bob.mention} and {alice.mention}." in blend.content
        blends.append(set(said(blend)))
    assert sum(bool(words & ALICE_ONLY and words & BOB_ONLY) for words in blends) >= 6
    unknown = refusal(await bob.slash(room, "markov", user=alice, seed="coffee", channel=garden))
    assert f"only at messages by {alice.mention} in {garden.mention}" in unknown
    assert "as `user`" in refusal(await bob.slash(room, "markov", seed=alice.mention))

    # The admin has only written in #staff.
    assert "no messages" in refusal(await server.admin.slash(room, "markov", user=server.admin))
    for channel in (server.staff, room):
        notice = refusal(await server.admin.slash(room, "markov", channel=channel))
        assert f"nothing from {channel.mention}" in notice

    await alice.slash(room, "markov-me imitation", allow=False)
    assert "has not agreed" in refusal(await bob.press(blend, "Again"))
    assert_no_leak(server)


async def test_a_new_server_is_told_the_next_step_until_five_messages_answer(server, bot):
    general, alice = server.general, server.alice
    await bot.start()
    for command in ("markov", "markov-letters", "markov-graph", "markov-stats", "markov-quiz"):
        assert "/markov-admin setup" in refusal(await alice.slash(general, command))
    assert "/markov-admin setup" in refusal(await alice.slash(general, "markov", channel=general))
    assert (await alice.autocomplete(general, "markov", seed="a")).choices == []

    await chatter.learn(server, general, 0)
    general.post(alice, "!play song")
    general.post(alice, "webhooks love noise", webhook=True)
    general.post(server.me, "bots love noise")
    assert "Chat a little" in refusal(await alice.slash(general, "markov"))

    general.post(alice, "we love cake")
    only = await alice.slash(general, "markov")
    assert said(only) == ["we", "love", "cake"]
    assert "little to mix for that" in only.content
    assert "with that seed" in (await alice.slash(general, "markov", seed="we")).content
    for text in ("they love rain", "you want cake", "cats want naps", "we want rain"):
        general.post(alice, text)
    assert "-#" not in (await alice.slash(general, "markov")).content

    general.post(alice, "zebras love stripes")
    assert said(await alice.slash(general, "markov", seed="zebras"))[:2] == ["zebras", "love"]
    for seed in ("song", "webhooks", "noise"):
        assert "unknown" in refusal(await alice.slash(general, "markov", seed=seed))

    thread = general.add_thread("birds")
    thread.post(alice, "herons love fish")
    thread.archive()
    here = general.add_thread("here")
    assert said(await alice.slash(here, "markov", channel=thread)) == ["herons", "love", "fish"]


async def test_autocomplete_offers_what_may_be_said_commonest_first(server, bot):
    await chatter.start(server, bot)

    async def offered(typed, channel=server.general):
        return (await server.admin.autocomplete(channel, "markov", seed=typed)).choices

    assert await offered("h") == ["hello", "home", "honestly"]
    assert await offered("Hello fr") == ["Hello friends"]
    assert set(await offered("hello ")) == {"hello friends", "hello again"}
    assert len(await offered("")) == 25
    assert MARKER in await offered("", server.staff)
    one_word = await server.bob.autocomplete(server.general, "markov-graph", word="hello ")
    assert one_word.choices == ["hello"]
    for typed in ("", " ", "love "):
        assert MARKER not in " ".join(await offered(typed))
    for typed in ("q", "zxqv ", "**", "hello " * 80, "x" * 500):
        assert await offered(typed) == []

    await admin(server, "block", phrase="hello friends")
    await admin(server, "block", phrase="home")
    assert await offered("h") == ["hello", "honestly"]
    assert await offered("hello ") == ["hello again"]

    server.general.post(server.bob, tag := str(server.guild.add_emoji("kekw")))
    emoji = await server.bob.autocomplete(server.general, "markov", seed="kek")
    assert (emoji.choice_names, emoji.choices) == ([":kekw:"], [tag])


async def test_each_member_has_one_cooldown_for_all_commands(server, bot):
    bot.environment["MARKOV_COOLDOWN"] = 600
    await chatter.start(server, bot)
    alice, bob, room = server.alice, server.bob, server.general

    assert "has not agreed" in refusal(await alice.slash(room, "markov", user=bob))
    first = await alice.slash(room, "markov")
    assert said(first)
    for command in ("markov", "markov-letters", "markov-graph", "markov-stats", "markov-quiz"):
        assert "Try again in" in refusal(await alice.slash(room, command))
    assert "Try again in" in refusal(await alice.press(first, "Again"))
    assert "Stitched" in (await alice.press(first, "Sources")).content
    assert said(await bob.press(first, "Again"))

    await admin(server, "settings", cooldown=0)
    assert said(await alice.slash(room, "markov"))
