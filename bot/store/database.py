"""The process's two connections: one for all writes and checkpoints, and one for quick reads."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

import aiosqlite
from filelock import FileLock, Timeout

from bot.errors import UnavailableError
from bot.store.connection import (
    WAIT_SECONDS,
    connect,
    explained,
    look_first,
    pragma,
    prepare,
    unwritable,
)

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

_TURN_SECONDS = 120
_CHECKPOINT_PAGES = 4_000
"""A large erasure switches this off for its own commit."""


class _Connection(aiosqlite.Connection):
    async def run(self, work: Work[T]) -> T:
        """One trip to the thread for a whole transaction, which cancelling cannot cut in half."""
        result: T = await self._execute(work, self._conn)  # type: ignore[no-untyped-call]
        return result


class Database:
    def __init__(self, path: Path | None, key: str) -> None:
        self.path = path
        self.encrypted = bool(key)
        self._key = key
        self._connection = partial(_Connection, partial(connect, path, key), 64)
        self._writer = self._connection()
        self._reader = self._connection() if path else self._writer
        self._lock = FileLock(f"{path}.lock") if path else None

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path | None, key: str = "") -> AsyncIterator[Database]:
        """Open or create the file. Without a path, the database is in memory."""
        self = cls(path, key)
        async with AsyncExitStack() as stack:
            with explained(path, key):
                if path:
                    _create(path)
                    look_first(path, key)
                await stack.enter_async_context(self._writer)
                await self.maintain(partial(prepare, path=path))
                if path:
                    await stack.enter_async_context(self._reader)
            yield self

    async def read(self, work: Work[T], *, apart: bool = False) -> T:
        """Run `work` on one consistent view of the data; if `apart`, on a connection of its own."""
        with explained(self.path, self._key):
            if apart and self.path:
                async with (reader := self._connection()):
                    return await reader.run(partial(_transaction, "DEFERRED", work))
            return await self._reader.run(partial(_transaction, "DEFERRED", work))

    async def write(self, work: Work[T]) -> T:
        """Run `work` in one transaction: all of it is committed, or none."""
        return await self.maintain(partial(_transaction, "IMMEDIATE", work))

    async def maintain(self, work: Work[T]) -> T:
        """Run `work` on the writing connection, outside a transaction."""

        def in_turn(db: sqlite3.Connection) -> T:
            with self._turn():
                try:
                    return work(db)
                finally:
                    db.execute(f"PRAGMA wal_autocheckpoint = {_CHECKPOINT_PAGES}")

        with explained(self.path, self._key):
            return await self._writer.run(in_turn)

    async def scrub(self) -> bool:
        """Empty the write-ahead log, which holds erased text. False if a reader is in the way."""
        return not await self.maintain(_truncate_log)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Processes take turns, as SQLite before 3.51.3 may fault if two write and checkpoint."""
        try:
            lock = self._lock
            turn = lock.acquire(_TURN_SECONDS, poll_interval=0.005) if lock else nullcontext()
        except Timeout:
            raise UnavailableError(
                f"The database {self.path} is locked by another markov-bot: let that one finish."
            ) from None
        except OSError as error:
            assert self.path
            raise unwritable(self.path) from error
        with turn:
            yield


def _create(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise unwritable(path) from error
    if not os.access(path, os.W_OK):  # SQLite would open it for reading, and only fail later
        raise unwritable(path)


def _truncate_log(db: sqlite3.Connection) -> int:
    """Every write waits while this does, so it gives up quickly on a long reader."""
    pragma(db, "busy_timeout = 50")
    try:
        return int(pragma(db, "wal_checkpoint(TRUNCATE)"))
    finally:
        pragma(db, f"busy_timeout = {WAIT_SECONDS * 1000}")


def _transaction(kind: str, work: Work[T], db: sqlite3.Connection) -> T:
    db.execute(f"BEGIN {kind}")
    try:
        result = work(db)
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")
    return result
