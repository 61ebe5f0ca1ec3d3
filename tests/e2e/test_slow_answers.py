"""An answer that takes long is deferred, and still ends up as public or private as it should."""

import asyncio

from filelock import FileLock

from tests.e2e import chatter
from tests.e2e.chatter import MARKER, assert_no_leak, refusal, said
from tests.loopback import until


async def test_deferred_answers_keep_their_visibility_buttons_and_voice(server, bot):
    learned = await chatter.start(server, bot)
    bob, room = server.bob, server.bot_commands
    room.overwrite(server.verified, send_tts_messages=True)
    count = len(room.sent)

    # No answer is given before a deletion is committed, and that waits for this lock.
    with FileLock(f"{bot.database}.lock"):
        learned[0].delete()
        answers = asyncio.gather(
            bob.slash(room, "markov", seed="hello"),
            bob.slash(room, "markov", seed="hello", tts=True),
            bob.slash(room, "markov", seed=MARKER),
            bob.slash(room, "markov-score", text="hello"),
            bob.slash(room, "markov-quiz"),
        )
        await until(lambda: sum(message.loading for message in room.sent) == 5)
    plain, spoken, unknown, score, quiz = await answers

    assert all(reply.deferred for reply in (plain, spoken, unknown, score, quiz))
    assert said(plain)[0] == said(spoken)[0] == "hello"
    assert plain.buttons == spoken.buttons == ["Again", "Sources"]
    assert (plain.tts, spoken.tts) == (False, True)
    assert "unknown" in refusal(unknown)
    assert "typical" in refusal(score)
    await bob.press(quiz, "Reveal")
    assert "It was" in quiz.content
    assert len(room.sent) == count + 5
    assert not any(message.loading for message in room.sent)
    assert_no_leak(server)
