"""All the guilds of a process: their shared database, memory budget and group commits."""

from __future__ import annotations

import asyncio
import gc
import logging
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random
from typing import NoReturn, TypeVar

from bot.brain.guild import Guild
from bot.brain.inbox import Inbox
from bot.brain.mind import Budget
from bot.brain.tasks import uninterrupted
from bot.errors import UnavailableError
from bot.store import guilds
from bot.store.database import Database
from bot.store.guilds import Shape
from bot.store.ledger import Ledger, Removed

T = TypeVar("T")
log = logging.getLogger(__name__)

_COMMIT_EVERY = 0.25
_TIDY_EVERY = 1.0
_ALLOCATIONS_PER_COLLECTION = 50_000
"""Learning and loading make many lists and no cycles: Python's default spends a tenth on them."""
_MAX_WAITING = 200_000
"""Events kept in memory while the database cannot be written, before the bot gives up."""


class Brain:
    def __init__(self, database: Database, memory_mb: int, rng: Random) -> None:
        self.database = database
        self.budget = Budget(memory_mb << 20)
        self.rng = rng
        self._writing = asyncio.Lock()
        """Held from the start of a commit until the guilds in memory reflect it."""
        self._guilds: dict[int, Guild] = {}
        self._unscrubbed = False

    @classmethod
    @asynccontextmanager
    async def open(
        cls, path: Path | None, key: str = "", *, memory_mb: int, rng: Random
    ) -> AsyncIterator[Brain]:
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        async with Database.open(path, key) as database:
            self = cls(database, memory_mb, rng)
            await self.refresh()
            try:
                yield self
            finally:
                await self.flush()
                await self._scrub()

    def guild(self, guild_id: int) -> Guild:
        if guild_id not in self._guilds:
            self._guilds[guild_id] = Guild(self, guild_id)
        return self._guilds[guild_id]

    async def refresh(self) -> None:
        """Take over what other processes have changed."""

        def changed(db: sqlite3.Connection) -> dict[int, tuple[int, Shape]]:
            stored = guilds.revisions(db)
            return {
                id_: (stored.get(id_, 0), guilds.shape(Ledger(db, id_)))
                for id_ in stored.keys() | known.keys()
                if stored.get(id_, 0) != known.get(id_, 0)
            }

        async with self._writing:
            known = {guild.id: guild.revision for guild in self._guilds.values()}
            for guild_id, (revision, shape) in (await self.database.read(changed)).items():
                guild = self.guild(guild_id)
                guild.revision, (guild.settings, guild.places) = revision, shape
                guild.mind.drop()

    async def flush(self, some: Sequence[Guild] | None = None) -> None:
        """Commit the inboxes of some guilds, or of all."""
        if some is None:
            some = [guild for guild in self._guilds.values() if guild.inbox or guild.committing]
        if some:
            await self.commit(some, lambda _: None)

    async def commit(self, some: Sequence[Guild], work: Callable[[Ledger], T]) -> list[T]:
        """For each guild, store its inbox and run `work`, all in one transaction."""
        return await uninterrupted(self._commit(some, work))

    async def _commit(self, some: Sequence[Guild], work: Callable[[Ledger], T]) -> list[T]:
        def apply(db: sqlite3.Connection, guild: Guild) -> tuple[T, Ledger, bool, Shape | None]:
            ledger = Ledger(db, guild.id, create=True)
            in_step = ledger.revision == guild.revision
            guild.committing.store(ledger)
            result = work(ledger)
            ledger.finish()
            shape = guilds.shape(ledger) if ledger.reshaped or not in_step else None
            return result, ledger, in_step and not ledger.wiped, shape

        async with self._writing:
            for guild in some:
                guild.committing, guild.inbox = guild.inbox, Inbox()
            try:
                done = await self.database.write(lambda db: [apply(db, guild) for guild in some])
            except BaseException:
                for guild in some:
                    guild.inbox.put_back(guild.committing)
                raise
            finally:
                for guild in some:
                    guild.committing = Inbox()
            for guild, (_, ledger, patchable, shape) in zip(some, done, strict=True):
                guild.revision = ledger.revision
                guild.settings, guild.places = shape or (guild.settings, guild.places)
                guild.mind.note(ledger.changes)
                if not patchable:
                    guild.mind.drop()
                erased = any(isinstance(change, Removed) for change in ledger.changes)
                self._unscrubbed |= erased or ledger.wiped
        return [result for result, *_ in done]

    async def keep_committing(self) -> NoReturn:
        """Commit live events, and clear erased text out of the write-ahead log."""
        self._unscrubbed = True  # the last run may have been killed before it could
        failing = False
        while True:
            await asyncio.sleep(_COMMIT_EVERY)
            try:
                await self.flush()
                await self._scrub()
            except UnavailableError as error:
                if sum(len(guild.inbox) for guild in self._guilds.values()) > _MAX_WAITING:
                    raise
                if not failing:
                    log.error("%s New messages wait in memory until then.", error)
                failing = True
            else:
                if failing:
                    log.info("The database can be written again.")
                failing = False

    async def keep_tidy(self) -> NoReturn:
        """Notice other processes' changes, and keep the loaded indexes compact."""
        while True:
            await asyncio.sleep(_TIDY_EVERY)
            await self.refresh()
            for mind in list(self.budget.loaded):
                await mind.tidy()

    async def _scrub(self) -> None:
        if self._unscrubbed:
            self._unscrubbed = False
            done = False
            try:
                done = await self.database.scrub()
            finally:
                self._unscrubbed |= not done
