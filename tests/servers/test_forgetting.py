"""Whatever happens to a guild, its chain is that of the surviving messages learned afresh."""

import asyncio
import shutil
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from bot.index import stretches, workshop
from bot.message import Message
from bot.servers.registry import Servers
from bot.speech import recent
from bot.store import channels, learned, members

TEXTS = st.lists(st.sampled_from(["a", "A,", "b", "c", "dé", "😀", "e"]), max_size=5).map(" ".join)
IDS = st.integers(1, 25)


def edges(visible):
    """Every weighted path of up to five keys in the word chain, and of two in the letter chain."""
    found = {}

    def descend(index, context, depth):
        for key, count in zip(*index.followers(context), strict=True):
            path = (*context, int(key))
            found[depth, *map(index.name, path)] = int(count)
            if len(path) < depth and (key or not context):
                descend(index, path, depth)

    descend(visible.index, (), 5)
    descend(recent.as_letters(visible), (), 2)
    return found, {row.id for row in visible.index.unmarked.sample(100, Random(1))}


async def chain_of(server):
    await server.settle()
    stored = await server.read(lambda tx: {m.id: m.text for m in learned.messages(tx)})
    await server.cache.complete()
    chain = await server.think(server.origins, edges) if stored else None
    return stored, await server.read(learned.size), chain


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        self.current = {}
        self.sent = []
        self.deleted, self.opted_out = set(), set()
        # Nothing is merged on the spot, a page is a few messages, and a few more are a file.
        self.patches = patches = pytest.MonkeyPatch()
        patches.setattr(stretches, "QUICK_MERGE", 0)
        patches.setattr(learned, "PAGE_BYTES", 100)
        patches.setattr(workshop, "STORED_FROM", 500)
        patches.setattr(workshop, "LARGEST", 1500)
        self.restart()
        self.runner.run(self.server.write(channels.start, [1], 0, None))

    def teardown(self):
        self.patches.undo()
        self.runner.run(self.stack.aclose())
        self.runner.close()
        shutil.rmtree(self.folder)

    @rule(posts=st.dictionaries(IDS, TEXTS, min_size=1, max_size=6))
    def learn_or_edit(self, posts):
        for id_, text in posts.items():
            edited = len(self.sent) if id_ in self.current else 0
            self.current[id_] = Message(text, id_, 1, author_id=id_ % 5 + 1, edited=edited)
            self.sent.append(self.current[id_])
            self.server.inbox.messages.append(self.current[id_])

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def repeat_an_old_event(self, data):
        self.server.inbox.messages += data.draw(st.lists(st.sampled_from(self.sent), max_size=4))

    @rule(ids=st.sets(IDS, max_size=3))
    def forget(self, ids):
        self.deleted |= ids
        self.server.inbox.deleted += ids

    @rule(author=st.integers(1, 2))
    def opt_out(self, author):
        self.opted_out.add(author)
        self.runner.run(self.server.write(members.change, author, 1000, choice="out"))

    @rule(posts=st.dictionaries(IDS, TEXTS, min_size=1, max_size=3))
    def merge_while_learning(self, posts):
        async def both():
            merging = asyncio.create_task(self.server.cache.prepare())
            self.learn_or_edit(posts)
            await chain_of(self.server)
            await merging

        self.runner.run(both())

    @rule()
    def restart(self):
        async def reopen():
            await self.stack.aclose()
            opening = Servers.open(self.folder / "markov.db", memory_mb=64, rng=Random(1))
            self.server = (await self.stack.enter_async_context(opening)).get(1)

        self.runner.run(reopen())

    @invariant()
    def is_as_if_learned_afresh(self):
        survivors = [
            Message(message.text, id_, 1)
            for id_, message in self.current.items()
            if id_ not in self.deleted and message.author_id not in self.opted_out
        ]

        async def afresh():
            async with Servers.open(None, memory_mb=64, rng=Random(1)) as servers:
                await servers.get(1).write(channels.start, [1], 0, None)
                servers.get(1).inbox.messages += survivors
                await servers.flush()
                return await chain_of(servers.get(1))

        found = self.runner.run(chain_of(self.server))
        assert found == self.runner.run(afresh())
        texts = {message.id: message.text for message in survivors if message.text}
        assert found[:2] == (texts, (len(texts), len(" ".join(texts.values()).split())))


TestLife = Life.TestCase
TestLife.settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=12, stateful_step_count=20
)
