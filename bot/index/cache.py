"""A guild's corpus as a cache of the store: loaded on demand, patched, merged and dropped."""

import asyncio
import ctypes
import logging
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from bot.chain.chains import Joiner
from bot.index.corpus import Corpus
from bot.index.vocabulary import Vocabulary
from bot.store import learned, words
from bot.store.database import Database
from bot.store.transaction import Change, Removed, Transaction
from bot.tasks import uninterrupted

T = TypeVar("T")
log = logging.getLogger(__name__)

_WORDS_PER_PAGE = 20_000
_BYTES_PER_STORED_BYTE = 2.6
"""What messages take once indexed, with their vocabulary and room to grow, over their arrays."""
_BYTES_PER_MERGED_WORD = 16
_BACKLOG = 25
_WORTH_TRIMMING = 4 << 20


class Budget:
    """Keeps the loaded guilds within a number of bytes, dropping the least recently used."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.loaded: dict[IndexCache, int] = {}

    def charge(self, cache: "IndexCache", nbytes: int) -> None:
        self.loaded.pop(cache, None)
        self.loaded[cache] = nbytes
        while sum(self.loaded.values()) > self.limit and len(self.loaded) > 1:
            next(iter(self.loaded)).drop()


class IndexCache:
    def __init__(self, database: Database, guild_id: int, budget: Budget) -> None:
        self._database = database
        self._guild_id = guild_id
        self._budget = budget
        self._lock = asyncio.Lock()
        self._corpus: Corpus | None = None
        self._dropped = False
        self._loaded_bytes = 0
        self._pending: list[Change] | None = None
        """Committed since the corpus was last patched; `None` while no corpus is wanted."""
        self._since_merge: list[Change] | None = None

    @property
    def partial(self) -> bool:
        """Whether the guild is known to be too large for the budget."""
        return self._corpus is not None and not self._corpus.whole

    def note(self, changes: Sequence[Change]) -> None:
        for backlog in (self._pending, self._since_merge):
            if backlog is not None:
                backlog.extend(changes)

    def drop(self) -> None:
        """Free the corpus. A use that is under way still gets the erasures."""
        self._corpus = self._since_merge = None
        self._dropped = True
        self._budget.loaded.pop(self, None)
        if not self._lock.locked():
            self._pending = None

    async def use(self, work: Callable[[Corpus], T]) -> T:
        """Run `work` in a worker thread, on a corpus with every change noted so far.

        A caller that gives up leaves the queue, but what has started runs to its end.
        """
        await self._lock.acquire()
        return await uninterrupted(self._use(work))

    async def _use(self, work: Callable[[Corpus], T]) -> T:
        try:
            return await asyncio.to_thread(work, await self._current())
        finally:
            self._lock.release()
            if self._corpus:
                self._budget.charge(self, self._corpus.nbytes)
            else:
                self.drop()

    async def _current(self) -> Corpus:
        corpus, self._corpus, self._dropped = self._corpus, None, False
        if not corpus:
            self._pending, self._since_merge = [], None
            corpus = await self._load()
        changes, self._pending = self._pending or [], []
        if self._dropped:  # additions may now use words that another process stored
            changes = [change for change in changes if isinstance(change, Removed)]
        if changes:
            corpus = await asyncio.to_thread(corpus.after, changes)
        self._corpus = None if self._dropped else corpus
        return corpus

    async def tidy(self) -> None:
        """Patch a long backlog in, and merge parts while the old ones go on answering."""
        if self._corpus and len(self._pending or ()) > _BACKLOG:
            await self.use(lambda _: None)
        if not self._corpus or self._lock.locked():
            return
        if self._budget.loaded.get(self, 0) > max(self._budget.limit, self._loaded_bytes) * 1.25:
            self.drop()  # it has outgrown the budget; the next load takes what fits
            return
        # Old and new parts are held at once, so a part that is much of the budget stays as it is.
        limit = self._budget.limit // 4 // _BYTES_PER_MERGED_WORD
        if not self._corpus.untidy(limit):
            return
        since = self._since_merge = list(self._pending or ())
        merged = await asyncio.to_thread(self._corpus.merged, limit)
        async with self._lock:
            if self._since_merge is since:
                self._corpus, self._pending, self._since_merge = merged, since, None
        await _give_back_scratch(merged)

    async def _load(self) -> Corpus:
        """Read page by page, as one long transaction would keep erased text in the WAL.

        What is committed meanwhile is pending, and patching it in afterwards makes all exact.
        """
        joiner = Joiner()
        high, needed, whole = learned.LAST_ID, 0, True
        while page := await self._read(learned.page, high):
            if needed and needed + page.nbytes * _BYTES_PER_STORED_BYTE > self._budget.limit:
                whole = False
                log.warning("Guild %d exceeds memory_mb: using its newest messages", self._guild_id)
                break
            joiner.add(page)
            needed += int(page.nbytes * _BYTES_PER_STORED_BYTE)
            high = int(page.ids[-1]) - 1
            self._budget.charge(self, needed)

        vocabulary = Vocabulary()
        while spellings := await self._read(words.spellings, len(vocabulary), _WORDS_PER_PAGE):
            await asyncio.to_thread(vocabulary.extend, len(vocabulary), spellings)

        corpus = await asyncio.to_thread(Corpus(vocabulary, whole=whole).plus, joiner.finish())
        self._loaded_bytes = corpus.nbytes
        await _give_back_scratch(corpus)
        return corpus

    async def _read(self, work: Callable[..., T], *arguments: int) -> T:
        return await self._database.read(
            lambda db: work(Transaction(db, self._guild_id), *arguments)
        )


async def _give_back_scratch(corpus: Corpus) -> None:
    """glibc keeps what a sort has freed, a fifth of the index's size, unless it is asked."""
    if corpus.nbytes <= _WORTH_TRIMMING or sys.platform != "linux":
        return
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        await asyncio.to_thread(trim, 0)
