from random import Random

import pytest

from bot.message import Message

LINK = "https://tenor.com/view/cat-gif-1"


@pytest.mark.parametrize("share", [0, 0.1, 0.4])
async def test_it_answers_with_a_gif_about_as_often_as_members_do(pupil, chatter, share):
    rng, server = Random(1), pupil.server
    await pupil.learn()
    await server.switch_media(True)
    for number, line in enumerate(chatter * 2):
        text = LINK if rng.random() < share else line
        server.hear(Message(text, next(pupil.ids), 1, author_id=number % 3 + 1))
    await server.settle()
    prompts = [" ".join(line.split()[1:5]) for line in chatter[::2]]
    found = [await server.instead_of_words(server.origins, prompt, 0) for prompt in prompts]
    assert sum(map(bool, found)) / len(found) == pytest.approx(share, rel=0.4)
