"""Work on the file as a whole: checking, compacting, backing up and encrypting."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from bot.errors import HostError, Reason, RefusedError
from bot.replacing import replacing
from bot.store.connection import connect, driver, explained, look_first, pragma, prepare
from bot.store.journal import index_folder

_BLANK = "bytes = zeroblob(length(bytes))"
_WORTH_COMPACTING = 8 << 20

# Deleting rows would move the others, and leave copies of them if the vacuum is then cut short.
# The last row stays, so that its serial is not used again.
_DROP_BLANKS = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE kept AS
        SELECT * FROM texts WHERE NOT {_BLANK} OR serial = (SELECT max(serial) FROM texts);
    DELETE FROM texts;
    INSERT INTO texts SELECT * FROM kept ORDER BY rowid;
    DROP TABLE kept;
"""


def is_sound(db: sqlite3.Connection) -> bool:
    return bool(pragma(db, "integrity_check(1)") == "ok")


def compact(db: sqlite3.Connection) -> None:
    """Give back erased text's space and unused pages, once over 8 MiB and a third of all text."""
    ((blank, total),) = db.execute(
        f"SELECT total(length(bytes)) FILTER (WHERE {_BLANK}), total(length(bytes)) FROM texts"
    )
    unused = pragma(db, "freelist_count") * int(pragma(db, "page_size"))  # text in SQLCipher
    if blank + unused > max(total / 3, _WORTH_COMPACTING):
        # SQLCipher would hold the copy in memory. Nothing here sorts, and it encrypts all else.
        db.execute("PRAGMA temp_store = FILE")
        try:
            with db:
                db.executescript(_DROP_BLANKS)
            db.execute("VACUUM")
        finally:
            db.execute("PRAGMA temp_store = DEFAULT")


def require_other_file(path: Path, target: Path) -> None:
    """Refuse to write a copy over the database at `path`, or over its log."""
    if target.resolve() in {Path(f"{path.resolve()}{end}") for end in ("", "-wal", "-shm")}:
        raise RefusedError(Reason.OWN_DATABASE, path=target)


def backup(path: Path, key: str, target: Path) -> None:
    """Write a consistent copy, encrypted with the same key. Writers are not held up."""
    require_other_file(path, target)
    with explained(path, key):
        look_first(path, key)
        with closing(connect(path, key)) as db, replacing(target) as copy:
            db.execute("VACUUM INTO ?", [str(copy.resolve())])


def encrypt(path: Path, key: str) -> None:
    """Replace a plain database with an encrypted copy."""
    with path.open("rb") as file:
        if file.read(6) != b"SQLite":
            raise HostError(f"{path} is already encrypted, or is not a database.")
    with (
        explained(path, key),
        replacing(path) as copy,
        closing(driver(key).connect(path, isolation_level=None)) as db,
    ):
        prepare(db, path)
        try:
            db.execute("PRAGMA journal_mode = DELETE")
        except db.OperationalError as error:
            if "locked" in str(error):  # for as long as another process has the file open
                raise HostError(f"{path} is in use: stop the bot, then encrypt it.") from None
            raise
        db.execute("ATTACH ? AS encrypted KEY ?", [str(copy), key])
        db.execute("SELECT sqlcipher_export('encrypted')").fetchall()
        for field in ("application_id", "user_version"):
            db.execute(f"PRAGMA encrypted.{field} = {pragma(db, field)}")
        db.execute("DELETE FROM encrypted.index_files")
        shutil.rmtree(index_folder(path), ignore_errors=True)
