"""Whatever happens to a guild, its chain is that of the surviving messages learned afresh."""

import asyncio
import shutil
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from bot.chain import index
from bot.message import Message
from bot.servers.registry import Servers
from bot.store import channels, learned, members, words

TEXTS = st.lists(st.sampled_from(["a", "A,", "b", "c", "dé", "😀", "e"]), max_size=5).map(" ".join)
IDS = st.integers(1, 25)


def edges(visible):
    """Every weighted path of up to five keys in the word chain, and of two in the letter chain."""
    found = {}

    def descend(index, name, context, depth):
        for key, count in zip(*index.followers(context), strict=True):
            path = (*context, int(key))
            found[index.depth, *map(name, path)] = int(count)
            if len(path) < depth and (key or not context):
                descend(index, name, path, depth)

    descend(visible.index, visible.vocabulary.keys.__getitem__, (), 5)
    descend(
        visible.corpus.letters.get(visible.scope, visible.index, visible.vocabulary), chr, (), 2
    )
    unmarked = visible.corpus.unmarked
    return found, {int(id_) for part in unmarked.parts for id_ in part.chains.ids[part.rows()]}


async def chain_of(guild):
    await guild.settle()
    stored = await guild.read(lambda tx: {m.id: m.text for m in learned.messages(tx)})
    vocabulary = set(await guild.read(words.spellings, 1, 10_000)) - {""}
    chain = await guild.think(guild.origins, edges) if stored else None
    return stored, vocabulary, await guild.read(words.total), chain


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        self.current = {}
        self.sent = []
        self.deleted, self.opted_out = set(), set()
        # With no merging on the spot, parts pile up until the `merge` rule.
        self.quick_merge, index._QUICK_MERGE = index._QUICK_MERGE, 0
        self.restart()
        self.runner.run(self.server.write(channels.start, [1], 0, None))

    def teardown(self):
        index._QUICK_MERGE = self.quick_merge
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
            merging = asyncio.create_task(self.server.cache.tidy())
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
        uses = Counter(word for message in survivors for word in message.text.split())
        assert found[:3] == ({m.id: m.text for m in survivors if m.text}, set(uses), uses.total())


TestLife = Life.TestCase
TestLife.settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=12, stateful_step_count=20
)
