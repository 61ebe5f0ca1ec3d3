"""Where servers take turns to work on their indexes: to answer, and to read, merge and save."""

import asyncio
import logging
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from bot import tuning
from bot.errors import UnavailableError
from bot.index import files, stretches
from bot.index.building import Builder
from bot.index.files import Folder
from bot.index.stretches import Stretch
from bot.store import journal, learned
from bot.store.connection import unwritable
from bot.store.database import Database
from bot.store.journal import IndexFile
from bot.store.learned import Page
from bot.store.transaction import Transaction
from bot.tasks import ahead

T = TypeVar("T")
log = logging.getLogger(__name__)

STORED_FROM = 2 << 20
"""Bytes. A smaller stretch is read from the store in a moment, and most edits fall in it."""
LARGEST = 80 << 20
"""Bytes of a stretch, which bounds the memory of building it and the time of rewriting it."""

_BYTES_PER_BYTE = 3
"""What text usually takes once it is indexed."""
_RETRY_SECONDS = 300
_HEAD_START_SECONDS = 0.02


def is_large(nbytes: int) -> bool:
    return nbytes >= STORED_FROM


class Workshop:
    def __init__(self, database: Database, memory: int) -> None:
        self._database = database
        self._all_files = Folder(database.path) if database.path else None
        # SQLCipher cannot encrypt a mapped file, and Windows cannot remove one.
        stores = not database.encrypted and os.name == "posix"
        self.folder = self._all_files if stores else None
        self.largest = LARGEST if self.folder else min(LARGEST, memory // 4)
        self._turn = asyncio.Lock()
        self._starting = asyncio.Lock()
        self._retry_at = 0.0

    async def read(self, guild_id: int, work: Callable[[Transaction], T]) -> T:
        return await self._database.read(lambda db: work(Transaction(db, guild_id)))

    async def answer(self, question: Callable[[], T]) -> T:
        """Run it in a thread. Quick ones go one by one, as together they fight over the GIL."""
        async with self._starting:
            running = asyncio.ensure_future(asyncio.to_thread(question))
            await asyncio.wait([running], timeout=_HEAD_START_SECONDS)
        return await running

    @property
    def can_store(self) -> bool:
        return self.folder is not None and time.monotonic() >= self._retry_at

    def would_store(self, stretch: Stretch) -> bool:
        due = not stretch.file and stretch.whole and is_large(stretch.nbytes)
        return due and self.can_store

    async def rebuild(self, guild_id: int, run: Sequence[Stretch], floor: int) -> Stretch:
        """A better stretch for a run of them, or for the first part of one that is not whole."""
        async with self._turn:
            if run[0].whole:
                stretch = await asyncio.to_thread(stretches.merged, run)
            else:
                stretch = await self._read_on(guild_id, run[0], floor)
            if self.would_store(stretch):
                try:
                    stretch = await self._store(guild_id, stretch)
                except (OSError, UnavailableError) as error:
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
                    log.warning(
                        "The index of guild %d stays in memory for now: %s", guild_id, error
                    )
            if is_large(stretch.nbytes):
                await asyncio.to_thread(tuning.give_back_scratch)
            return stretch

    async def _read_on(self, guild_id: int, gap: Stretch, floor: int) -> Stretch:
        """Page by page, as one long transaction would keep erased text in the write-ahead log."""
        builder, reached, text, has_room = Builder(), gap.low, 0, True

        async def read() -> Page | None:
            nonlocal reached, text
            if reached == gap.high or not has_room or text * _BYTES_PER_BYTE >= self.largest:
                return None
            work = partial(learned.page, low=reached, high=gap.high, floor=floor)
            page = await self.read(guild_id, work)
            reached, text = page.reached or gap.high, text + sum(map(len, page.texts))
            return page

        async with ahead(read) as next_page:
            while page := await next_page():
                await asyncio.to_thread(builder.add, page)
                has_room = has_room and await asyncio.to_thread(builder.has_room, self.largest)
        return Stretch(gap.low, reached, gap.erasures, await asyncio.to_thread(builder.finish))

    async def _store(self, guild_id: int, stretch: Stretch) -> Stretch:
        """If a message was erased meanwhile, the file goes unlisted and lives on as a mapping."""
        folder, segment = self.folder, stretch.segment
        assert folder
        assert segment

        def enter(db: sqlite3.Connection) -> bool:
            tx = Transaction(db, guild_id)
            for other in journal.files(tx):
                if not folder.open(other.name):
                    journal.strike_off(tx, other)
            entry = IndexFile(stretch.low, stretch.high, name)
            listed = journal.list_file(tx, entry, stretch.erasures, segment.messages.columns.ids)
            tx.finish()
            return listed

        try:
            with await self._database.maintain(lambda _: folder.new_file()) as file:
                name = await asyncio.to_thread(files.write, file, segment.suffixes)
                if not (mapped := await asyncio.to_thread(folder.open, name)):
                    raise OSError("its file cannot be mapped")
                listed = await self._database.write(enter)
        finally:
            await self.sweep()
        return replace(stretch, segment=mapped, file=name if listed else "")

    async def sweep(self) -> None:
        """Remove the files that are no longer listed, among them all that hold erased text."""
        if self._all_files:
            try:
                await self._database.maintain(self._all_files.sweep)
            except PermissionError:  # going on would break the promise of erasure
                raise unwritable(self._all_files.path) from None
