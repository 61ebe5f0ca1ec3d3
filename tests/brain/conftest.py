from itertools import count
from random import Random

import pytest

from bot.brain import speech
from bot.brain.brain import Brain
from bot.message import Message
from bot.store import channels


class Pupil:
    """A guild that learns from channel 1, on a real database file."""

    def __init__(self, brain):
        self.brain = brain
        self.guild = brain.guild(1)
        self.ids = count(1000)

    async def learn(self, *texts, author=1):
        await self.guild.write(channels.start, [1], 0, None)
        messages = [Message(text, next(self.ids), 1, author_id=author) for text in texts]
        self.guild.inbox.messages += messages
        await self.brain.flush()
        return [message.id for message in messages]

    async def think(self, work, *arguments):
        await self.guild.settle()
        return await self.guild.think(self.guild.places, work, *arguments)

    async def say(self, seed="", **options):
        return await self.think(speech.say, speech.Request(seed, **options))

    async def texts(self, count, seed="", **options):
        return [(await self.say(seed, **options)).text for _ in range(count)]


@pytest.fixture
async def pupil(tmp_path):
    async with Brain.open(tmp_path / "markov.db", memory_mb=64, rng=Random(1)) as brain:
        yield Pupil(brain)


@pytest.fixture(scope="session")
def chatter():
    """500 different lines that share enough phrases to be mixed."""
    rng = Random(1)
    slots = [
        ["hello", "well", "today", "sadly", "maybe", "again"],
        ["we", "they", "my cats", "the neighbours", "some people"],
        ["really", "never", "often", "still", "only"],
        ["bake", "paint", "sell", "hide", "borrow", "count"],
        ["green", "tiny", "old", "loud", "wet"],
        ["boats", "cakes", "lamps", "socks", "maps"],
        ["tonight", "at home", "for fun", "in town", "on weekends"],
    ]
    lines = set()
    while len(lines) < 500:
        lines.add(" ".join(rng.choice(slot) for slot in slots))
    return sorted(lines)
