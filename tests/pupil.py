from itertools import count
from random import Random

import pytest

from bot.message import Message
from bot.servers.registry import Servers
from bot.speech import generation
from bot.store import channels


class Pupil:
    """A guild that learns from channel 1, on a real database file."""

    def __init__(self, servers):
        self.servers = servers
        self.server = servers.get(1)
        self.ids = count(1000)

    async def learn(self, *texts, author=1):
        await self.server.write(channels.start, [1], 0, None)
        messages = [Message(text, next(self.ids), 1, author_id=author) for text in texts]
        self.server.inbox.messages += messages
        await self.servers.flush()
        return [message.id for message in messages]

    async def think(self, work, *arguments):
        await self.server.settle()
        return await self.server.think(self.server.origins, work, *arguments)

    async def say(self, seed="", **options):
        return await self.think(generation.say, generation.Request(seed, **options))

    async def texts(self, count, seed="", **options):
        return [(await self.say(seed, **options)).text for _ in range(count)]


@pytest.fixture
async def pupil(tmp_path):
    async with Servers.open(tmp_path / "markov.db", memory_mb=64, rng=Random(1)) as servers:
        yield Pupil(servers)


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
