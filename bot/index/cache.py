"""One server's index: opened on demand, caught up before each use, improved in between."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from bot.chain.index import Index
from bot.chain.segment import Segment
from bot.errors import HostError, UserError
from bot.index import stretches
from bot.index.budget import Budget
from bot.index.fitting import BYTES_PER_WORD, Fit
from bot.index.stretches import News, Stretch
from bot.index.workshop import Workshop, is_large
from bot.store import learned
from bot.store.transaction import Transaction
from bot.tasks import uninterrupted

T = TypeVar("T")
log = logging.getLogger(__name__)

_OVERHEAD = 16_000
"""Bytes of Python objects for each stretch, which count with thousands of servers."""
_REST = 10
"""Past a first burst, rewriting files after erasures takes one part in this many of the time."""
_BURST_SECONDS = 30
_POLL_SECONDS = 0.25


class IndexCache:
    def __init__(self, workshop: Workshop, budget: Budget, guild_id: int) -> None:
        self._workshop = workshop
        self._budget = budget
        self._guild_id = guild_id
        self._lock = asyncio.Lock()
        self._stretches: list[Stretch] = []
        self._rescued: list[Stretch] = []
        """Mapped from files that have been struck off since the last look at the store."""
        self._stale = True
        self._whole = True
        """As of the last look at the store: between two looks, the stretches may have gaps."""
        self._upkeep: asyncio.Task[None] | None = None
        self._closed = False
        self._rested_at = 0.0
        """When the time that rewriting has taken will have been made up for."""
        self.erasures_under_way = 0
        self.wanted = 0
        self._fit = Fit()

    @property
    def over_budget(self) -> bool:
        """Whether it is known to hold only the newest messages."""
        return self._fit.is_short

    @property
    def _segments(self) -> list[Segment]:
        return [stretch.segment for stretch in self._stretches if stretch.segment]

    @property
    def busy(self) -> bool:
        return self._lock.locked() or self._upkeep is not None

    def drop(self) -> None:
        self._stretches, self._stale = [], True
        self._budget.release(self)

    def forget(self, limit: int) -> int:
        for keep in (4, 2, 1, 0):
            if (remembered := sum(segment.remembered for segment in self._segments)) <= limit:
                return remembered
            for segment in self._segments:
                segment.forget(keep)
        return 0

    async def close(self) -> None:
        self._closed = True
        if self._upkeep:
            self._upkeep.cancel()
            await asyncio.wait([self._upkeep])

    def outdate(self, *, at_once: bool = False) -> None:
        """The store has changed. `at_once` lets go of any file that another process has removed."""
        self._stale = True
        if at_once and any(stretch.file for stretch in self._stretches):
            self._tend()

    @contextmanager
    def amid_erasure(self) -> Iterator[None]:
        """While one goes on in batches, a file that is written would be outdated at once."""
        self.erasures_under_way += 1
        try:
            yield
        finally:
            self.erasures_under_way -= 1

    async def rescue(self, tx: Transaction) -> None:
        """Map the files that an erasure has outdated before they go: they are quick to filter."""
        if not (tx.outdated and (folder := self._workshop.folder)):
            return
        rescued, mapped = [], {stretch.file for stretch in self._stretches}
        for low, high, name, erasures in tx.outdated:
            if name not in mapped and (segment := await asyncio.to_thread(folder.open, name)):
                rescued.append(Stretch(low, high, erasures, segment))
        self._rescued += rescued
        self._stale = True
        self._tend()

    async def use(self, work: Callable[[Index], T]) -> T:
        """Run `work` in a worker thread, on an index with every change committed so far.

        While older messages are still being read, a refusal may be for want of them, and so waits.
        """
        try:
            return await self._use(work)
        except UserError:
            if self._whole:
                raise
        await self.complete()
        return await self._use(work)

    async def complete(self) -> None:
        """Wait until it has every message."""
        await self._use(id)
        while not self._whole and (upkeep := self._upkeep):
            await asyncio.wait([upkeep], timeout=0.05)
            if upkeep.done():
                upkeep.result()

    async def prepare(self) -> None:
        """After a bulk change, write the files that the next use would have to wait for."""
        _, words = await self._workshop.read(self._guild_id, learned.size)
        if self._stretches or (self._workshop.folder and is_large(words * BYTES_PER_WORD)):
            self._rested_at = 0
            await self._use(id)
            if self._upkeep:
                await asyncio.shield(self._upkeep)

    async def _use(self, work: Callable[[Index], T]) -> T:
        """A caller that gives up leaves the queue, but what has started runs to its end."""
        await self._lock.acquire()
        return await uninterrupted(self._use_locked(work))

    async def _use_locked(self, work: Callable[[Index], T]) -> T:
        def answer(news: News | None) -> T:
            if news:
                self._stretches = news.apply()
                self._whole = all(stretch.whole for stretch in self._stretches)
            return work(Index.of(self._segments))

        try:
            return await self._workshop.answer(partial(answer, await self._news()))
        except BaseException as error:
            self._stale |= isinstance(error, HostError) or not isinstance(error, UserError)
            raise
        finally:
            self._budget.charge(self, self._private_bytes())
            self._lock.release()
            if self._next_run(rested=True):
                self._tend()

    def _private_bytes(self) -> int:
        return _OVERHEAD + sum(
            _OVERHEAD + (0 if it.file else it.nbytes) for it in self._stretches if it.segment
        )

    async def _news(self) -> News | None:
        known, folder, fit = self._stretches, self._workshop.folder, self._fit
        share = self._budget.share(self)
        filled = sum(stretch.nbytes for stretch in known) / share
        misfits = not folder and fit.is_off(filled, whole=self._whole)
        if not (self._stale or misfits):
            return None
        known = known + [it for it in self._rescued if not any(map(it.overlaps, known))]
        self._stale, self._rescued = False, []

        def look(tx: Transaction) -> News:
            if not folder:
                self._refit(tx, share, afresh=misfits or not known)
            return stretches.look(tx, [] if misfits else known, folder, fit.floor)

        return await self._workshop.read(self._guild_id, look)

    def _refit(self, tx: Transaction, share: int, *, afresh: bool) -> None:
        fit = self._fit
        if afresh:
            fit.start_afresh(tx, share, self._segments)
        else:
            fit.measure(tx)
        if afresh and fit.is_short:
            log.warning("Guild %d exceeds memory_mb: using its newest messages", self._guild_id)
        self.wanted = fit.wanted if is_large(fit.wanted) or fit.wanted > share else 0

    def _next_run(self, *, rested: bool) -> Sequence[Stretch]:
        """What to rebuild next, most urgent first."""
        unstored = [it for it in self._stretches if self._workshop.would_store(it)]
        unmasked = [it for it in unstored if it.segment and not it.segment.masked]
        if gap := next((it for it in self._stretches if not it.whole), None):
            # An import keeps making gaps, and what lies before them must not wait for its end.
            return [it for it in unmasked if it.low < gap.low][:1] or [gap]
        run = stretches.due_to_merge(self._stretches, self._workshop.largest)
        # Listed files come back at the next look, unless another takes their place.
        if run and (self._workshop.can_store or not any(stretch.file for stretch in run)):
            return run
        return (unstored if rested else unmasked)[:1]

    def _tend(self) -> None:
        if not (self._upkeep or self._closed):
            self._upkeep = asyncio.create_task(self._keep_up())
            self._upkeep.add_done_callback(self._log_failure)

    async def _keep_up(self) -> None:
        try:
            while await self._is_due():
                began = time.monotonic()
                rested = self._rested_at < began + _BURST_SECONDS * _REST
                if run := self._next_run(rested=rested):
                    floor = self._fit.floor
                    better = await self._workshop.rebuild(self._guild_id, run, floor)
                    async with self._lock:
                        if floor == self._fit.floor and self._stretches:
                            self._stretches = stretches.replaced(self._stretches, better)
                        self._stale = True
                    if run[0].whole:
                        took = time.monotonic() - began
                        self._rested_at = max(self._rested_at, began) + took * _REST
                    del run, better
                else:
                    await asyncio.sleep(_POLL_SECONDS)
        finally:
            self._upkeep = None

    async def _is_due(self) -> bool:
        while self.erasures_under_way:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
        await self._use(id)
        return bool(self._next_run(rested=True))

    def _log_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("The index of guild %d could not be built", self._guild_id, exc_info=error)
