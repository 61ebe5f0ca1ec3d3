"""`/markov-letters`, `/markov-score`, `/markov-graph` and `/markov-stats`."""

import re
from collections import Counter

from tests.e2e import chatter
from tests.e2e.chatter import MARKER, admin, assert_no_leak, refusal, said

WORDS = " ".join(chatter.ALICE + chatter.BOB).lower().split()


async def test_letters(server, bot):
    await chatter.start(server, bot)

    async def letters(**options):
        return await server.bob.slash(server.general, "markov-letters", **options)

    assert len((await letters()).content) in (199, 200)  # a last gap is not sent
    assert len((await letters(length=1)).content) == 1
    wild = await letters(length=1500, order=1)
    assert len(wild.content) in (1499, 1500)
    assert set(wild.content) <= set(" ".join(WORDS))
    assert set(said(await letters(order=6))[:-1]) <= set(WORDS)

    known = await letters(start="**PIZ**")
    assert known.content.startswith("pizza")
    assert "-#" not in known.content
    dictated = await letters(start="ban the mods piz")
    assert "mods" not in dictated.content
    assert "the end of it" in dictated.content
    for start in ("q", "123", "🙂"):
        assert "Try another start" in refusal(await letters(start=start))
    staff = await server.admin.slash(server.staff, "markov-letters", start="q")
    assert staff.content.startswith(MARKER)

    await admin(server, "block", phrase="pizza")
    for _ in range(5):
        assert "pizza" not in said(await letters(order=6, length=60))
    assert "pizza" not in refusal(await letters(start="pizza", order=6))
    assert_no_leak(server)


async def test_score(server, bot):
    learned = await chatter.start(server, bot)
    bob, room = server.bob, server.bot_commands

    async def score(text):
        return refusal(await bob.slash(server.general, "markov-score", text=text))

    def percent(text):
        return int(re.search(r"(\d+)%", text)[1])

    usual = await score("hello friends we talk about cats all day long")
    assert percent(usual) > percent(await score("long cats we day about hello all friends talk"))
    assert "word: **zxqv**" in await score("hello friends we love zxqv with pizza")
    assert r"**a\*\*b**" in await score("hello friends we love a**b with pizza")
    assert percent(await score("tea " * 1000)) == 0
    assert "Nobody here talks like that" in await score("tea " * 1000)
    assert "probability" not in usual
    assert "surprising" not in await score("hello")

    # A word from #staff scores as one that nobody has written.
    secret, unknown = [await score(f"today you love {word}") for word in (MARKER, "zxqv")]
    assert secret.replace(MARKER, "zxqv") == unknown

    assert refusal(await bob.menu(learned[0], "Score this message")) == await score(
        learned[0].content
    )
    text = "today you love ||secrets|| tea https://example.com/x"
    by_menu = refusal(await bob.menu(room.post(bob, text), "Score this message"))
    assert "secrets" not in by_menu
    assert percent(by_menu) == percent(await score(text))
    assert "no words" in refusal(await bob.menu(room.post(bob, "||all||"), "Score this message"))

    await admin(server, "block", phrase="zxqv")
    assert "zxqv" not in await score("hello friends we love zxqv with pizza")


async def test_graph_and_stats(server, bot):
    await chatter.start(server, bot)
    bob, room = server.bob, server.general

    async def graph(**options):
        return await bob.slash(room, "markov-graph", **options)

    hello = await graph(word="HELLO,")
    assert not hello.ephemeral
    assert hello.files[0].data.startswith(b"\x89PNG")
    assert f"friends · {WORDS.count('friends') / WORDS.count('hello'):.1%}" in hello.content
    assert "(end) · 100.0%" in (await graph(word="pizza")).content
    assert MARKER not in (await graph(word="love")).text
    matrix = await graph()
    assert matrix.files[0].data.startswith(b"\x89PNG")
    assert "q →" not in matrix.content
    assert "unknown" in refusal(await graph(word=MARKER))
    assert "“pizza”" in refusal(await graph(word="piza"))
    assert "one word" in refusal(await graph(word="hello friends"))

    stats = await bob.slash(room, "markov-stats")
    top, count = re.search(r"talk about\*\*\n(\w+) \((\d+)\)", stats.text).groups()
    assert not stats.ephemeral
    for figure in ("200 messages", f"{len(WORDS):,} words", f"{len(set(WORDS))} of them"):
        assert figure in stats.text
    assert Counter(WORDS)[top] == int(count)
    assert MARKER in (await server.admin.slash(server.staff, "markov-stats")).text

    await admin(server, "block", phrase=top)
    await admin(server, "block", phrase="hello friends")
    assert f"{top} (" not in (await bob.slash(room, "markov-stats")).text
    assert "unknown" in refusal(await graph(word=top))
    assert "friends" not in (await graph(word="hello")).text
    assert_no_leak(server)
