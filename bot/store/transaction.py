"""One guild's rows during one transaction."""

import sqlite3
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

import msgspec

from bot.settings import Settings

AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests membership of a list of integers of any length, passed through `listed`."""

_ROWS_PER_INSERT = (4096, 256, 16, 1)
"""A statement for every length would crowd the others out of the cache."""


class Transaction:
    def __init__(self, db: sqlite3.Connection, guild_id: int, *, create: bool = False) -> None:
        self.db = db
        self.in_arrears = False
        """Whether it has left messages for `members.erase_arrears`."""
        self.reshaped = False
        """Whether the guild's settings or origins changed."""
        self.changed = False
        """Whether its messages changed, or the files that index them."""
        self.erased = False
        self.news: list[str] = []
        """For the log, once this is committed: ids and counts, and no text."""
        self.outdated: list[tuple[int, int, str, int]] = []
        """The index files that held an erased message, each with the erasures before that."""
        # Erasures count from the slot, so that those of a guild that was erased whole never match.
        query = "SELECT slot, revision, max(erasures, slot << 32), settings FROM guilds WHERE id=?"
        found = db.execute(query, [guild_id]).fetchall()
        if create and not found:
            db.execute("INSERT INTO guilds (id) VALUES (?)", [guild_id])
            found = db.execute(query, [guild_id]).fetchall()
        self.slot: int
        self.revision: int
        self.erasures: int
        self.slot, self.revision, self.erasures, settings = found[0] if found else (0, 0, 0, "{}")
        self.settings = msgspec.json.decode(settings, type=Settings)

    def run(self, sql: str, *parameters: object) -> list[Any]:
        """Run a statement whose first parameter, `?1`, is the guild."""
        return self.db.execute(sql, (self.slot, *parameters)).fetchall()

    def insert(self, table: str, *columns: Iterable[object], verb: str = "INSERT") -> None:
        """Insert rows given as columns. Many to a statement is twice as quick as `executemany`."""
        values = chain.from_iterable(zip(*columns, strict=False))
        row = f"({','.join('?' * len(columns))})"
        while some := list(islice(values, _ROWS_PER_INSERT[0] * len(columns))):
            for rows in _ROWS_PER_INSERT:
                while len(some) >= (size := rows * len(columns)):
                    sql = f"{verb} INTO {table} VALUES {','.join([row] * rows)}"
                    self.db.execute(sql, some[:size])
                    del some[:size]

    def tell_erased(self, count: int, cause: str) -> int:
        """Gives the count back."""
        self.news.append(f"{cause}; {count} message(s) erased")
        return count

    def save_settings(self) -> None:
        document = msgspec.json.encode(self.settings).decode()
        self.run("UPDATE guilds SET settings = ?2 WHERE slot = ?1", document)
        self.reshaped = True

    def finish(self) -> None:
        """Mark the guild as changed, if it is."""
        if self.changed or self.reshaped:
            self.revision += 1
            sql = "UPDATE guilds SET revision = ?2, erasures = ?3 WHERE slot = ?1"
            self.run(sql, self.revision, self.erasures)


def listed(numbers: Iterable[int]) -> str:
    return msgspec.json.encode(list(numbers)).decode()
