"""Opening the file: encryption, the schema's version, and SQLite's errors in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from types import ModuleType
from typing import Any

from bot.errors import HostError, UnavailableError
from bot.store import upgrading

APPLICATION_ID = int.from_bytes(b"Mrkv")
WAIT_SECONDS = 5

_FAULTS = {
    "locked": (UnavailableError, "is locked by another program: close that program"),
    "disk is full": (UnavailableError, "cannot grow because the disk is full: free some space"),
    "disk I/O": (UnavailableError, "cannot be written: check the disk and its free space"),
    "malformed": (HostError, "is damaged, and was left as it is: restore a backup"),
    "not a database": (
        HostError,
        "cannot be read, and was left as it is: check MARKOV_DATABASE_KEY (a database that is not"
        " yet encrypted needs `markov-bot encrypt`), or restore a backup",
    ),
}


def driver(key: str) -> ModuleType:
    if not key:
        return sqlite3
    try:
        import sqlcipher3
    except ImportError:
        raise HostError(
            "MARKOV_DATABASE_KEY is set, but SQLCipher is missing: install markov-bot with its"
            ' extra, as in `pip install ".[encryption]"`.'
        ) from None
    module: ModuleType = sqlcipher3
    return module


@contextmanager
def explained(path: Path | None, key: str) -> Iterator[None]:
    """Turn the faults that a host can fix into one sentence each."""
    try:
        yield
    except driver(key).DatabaseError as error:
        for symptom, (kind, sentence) in _FAULTS.items():
            if symptom in str(error):
                raise kind(f"The database {path} {sentence}.") from error
        if path and ("readonly" in str(error) or "unable to open" in str(error)):
            raise unwritable(path) from error
        raise


def unwritable(path: Path) -> HostError:
    owner = f"{os.getuid()}:{os.getgid()}" if hasattr(os, "getuid") else "USER"
    return HostError(
        f"Cannot write {path}: give its folder to this user with `chown -R {owner} FOLDER` (for a"
        " Docker bind mount, on the host), or point MARKOV_DATABASE somewhere else."
    )


def connect(path: Path | None, key: str, mode: str = "rwc") -> sqlite3.Connection:
    """Without a path, the database is in memory."""
    address = f"{path.resolve().as_uri()}?mode={mode}" if path else ":memory:"
    db: sqlite3.Connection = driver(key).connect(
        address, uri=True, timeout=WAIT_SECONDS, isolation_level=None
    )
    if key:
        db.execute("PRAGMA cipher_log_level = NONE")
        quoted = key.replace("'", "''")  # a pragma takes no parameters
        db.execute(f"PRAGMA key = '{quoted}'")
    return db


def look_first(path: Path, key: str) -> None:
    """Refuse a file read-only if it has a log, which closing any other connection would merge."""
    if Path(f"{path.resolve()}-wal").exists():
        with closing(connect(path, key, "ro")) as db:
            _version(db, path)


def _migrations() -> list[Traversable]:
    return sorted((files(__package__) / "migrations").iterdir(), key=lambda file: file.name)


def _version(db: sqlite3.Connection, path: Path | None) -> int:
    """How many migrations the file has had, if it is one that this program may change."""
    version: int = pragma(db, "user_version")
    empty = not db.execute("SELECT 1 FROM sqlite_master").fetchall()
    if not empty and pragma(db, "application_id") != APPLICATION_ID:
        raise HostError(f"{path} is another program's database: point MARKOV_DATABASE elsewhere.")
    if version > len(_migrations()):
        raise HostError(f"The database {path} is from a newer markov-bot: upgrade this one.")
    return version


def prepare(db: sqlite3.Connection, path: Path | None) -> None:
    """Check that the file is ours before changing a byte, then bring it up to date."""
    version = _version(db, path)
    if path and pragma(db, "journal_mode = WAL") != "wal":
        raise HostError(f"The disk of {path} cannot keep a write-ahead log: use a local disk.")
    for setting in ("secure_delete = ON", "synchronous = NORMAL", "cache_size = -24000"):
        db.execute(f"PRAGMA {setting}")
    upgrading.provide(db)
    for number, migration in enumerate(_migrations()[version:], start=version + 1):
        db.executescript(
            f"BEGIN IMMEDIATE; {migration.read_text('utf-8')}\n"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}; COMMIT;"
        )


def pragma(db: sqlite3.Connection, statement: str) -> Any:
    return db.execute(f"PRAGMA {statement}").fetchall()[0][0]
