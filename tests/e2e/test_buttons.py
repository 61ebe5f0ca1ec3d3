"""Again and Sources, on a generated message."""

import re

from tests.e2e import chatter
from tests.e2e.chatter import BOB_ONLY, MARKER, admin, assert_no_leak, refusal, said
from tests.loopback import until


def links(reply):
    return re.findall(r"https://\S+", refusal(reply))


async def test_buttons_work_for_strangers_after_a_restart(server, bot):
    learned = {message.url: message for message in await chatter.start(server, bot)}
    alice, bob, room = server.alice, server.bob, server.bot_commands
    await alice.slash(room, "markov-me imitation", allow=True)
    post = await alice.slash(room, "markov", seed="tonight", position="end", words=8, user=alice)
    before = links(await alice.press(post, "Sources"))
    await bot.restart()

    again = post
    for _ in range(5):
        again = await bob.press(again, "Again")
        assert said(again)[-1] == "tonight"
        assert len(said(again)) <= 8
        assert not BOB_ONLY & set(said(again))
        assert f"Imitating {alice.mention}" in again.content
    assert links(await bob.press(post, "Sources")) == before
    assert len(before) > 1
    assert set(said(post)) <= set(" ".join(learned[url].content for url in before).lower().split())

    bob.set_roles(server.verified, server.muted)
    assert "send messages" in refusal(await bob.press(post, "Again"))

    learned[before[0]].delete()
    fewer = await bob.press(post, "Sources")
    assert links(fewer) == before[1:]
    assert f"from {len(before)} messages" in fewer.content
    assert "1 since forgotten" in fewer.content
    await alice.slash(room, "markov-me optout")
    assert "forgotten" in refusal(await bob.press(post, "Sources"))
    assert not links(await bob.press(post, "Sources"))
    assert_no_leak(server)


async def test_buttons_follow_later_blocks_erasures_and_permissions(server, bot):
    await chatter.start(server, bot)
    alice, room = server.alice, server.bot_commands

    pizza = await alice.slash(room, "markov", seed="pizza")
    await admin(server, "block", phrase="pizza")
    notice = refusal(await alice.press(pizza, "Again"))
    assert "pizza" not in notice
    assert "</markov:" in notice

    rare = server.general.post(alice, "zebras love tea")
    zebras = await alice.slash(room, "markov", seed="zebras")
    rare.delete()
    assert "</markov:" in refusal(await alice.press(zebras, "Again"))

    await admin(server, "learn", channel=server.staff, share="everywhere")
    shared = await alice.slash(room, "markov", seed=MARKER, channel=server.staff)
    assert links(await alice.press(shared, "Sources"))
    await admin(server, "learn", channel=server.staff, share="audience")
    assert not links(await alice.press(shared, "Sources"))
    assert MARKER not in refusal(await alice.press(shared, "Again"))

    warning = await admin(server, "reset")
    await server.admin.press(warning, "Erase everything")
    await until(lambda: "All erased" in warning.content)
    assert "</markov:" in refusal(await alice.press(pizza, "Again"))


async def test_a_button_from_another_version_gets_an_answer(server, bot):
    await chatter.start(server, bot)
    post = await server.alice.slash(server.general, "markov")
    again = next(it for it in post.components if it["label"] == "Again")
    assert again["custom_id"].removeprefix("again:").isdecimal()  # as 1.0.0 posted them
    for custom_id in ("retired:1", "again:x", "again"):
        again["custom_id"] = custom_id
        assert "no longer works" in refusal(await server.bob.press(post, "Again"))
    assert "ERROR" not in bot.log
