"""A server's messages: adding, erasing and reading them. `learning` decides which."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from msgspec.json import decode, encode

from bot.chain.messages import Columns
from bot.message import Message
from bot.store import journal
from bot.store.transaction import AMONG, Transaction, listed
from bot.text import join
from bot.text.media import MARK

LAST_ID = 2**63 - 1
PAGE_BYTES = 1_200_000
"""Pages are measured by their text, as a message may be one word or a thousand."""

_USUAL_BYTES = 64
"""Of a message. However short they are, a page has no more than would fit at this size."""
_AT_ONCE = 5_000
_COLUMNS = "m.id, origin, author, answers, serial, bytes"
_BY_ID = "FROM json_each(?2) j CROSS JOIN messages m ON guild = ?1 AND m.id = j.value"
_BY_ORIGIN = f"FROM messages m INDEXED BY messages_by_origin WHERE guild = ?1 AND origin {AMONG}"
_WITH_TEXT = "CROSS JOIN texts USING (serial)"
_JOINED = "CAST(group_concat(bytes, char(10, 10)) AS BLOB)"
_BLANKED = "bytes = zeroblob(length(bytes))"


class Page(NamedTuple):
    columns: Columns
    texts: list[bytes]
    """As `add` was given them, in UTF-8."""
    reached: int | None
    """The last serial that was read, unless that was all."""


def add(tx: Transaction, messages: Sequence[Message], origins: list[int], texts: list[str]) -> None:
    """Each text has a word on each line, and then any references to media. No line is empty."""
    joined = "\n\n".join(["", *texts, ""]).encode()
    data = np.frombuffer(joined, np.uint8)
    feeds = np.flatnonzero(data == ord("\n"))
    gaps = np.flatnonzero(np.diff(feeds) == 1)  # the pairs of line feeds around the texts
    assert len(gaps) == len(texts) + 1
    starts, ends = feeds[gaps[:-1] + 1] + 1, feeds[gaps[1:]]
    places = starts << 26 | ends - starts
    lines, has_only_media = np.diff(gaps) - 1, data[starts] == ord(MARK)
    words = (lines - has_only_media).tolist()
    ((first,),) = tx.db.execute("SELECT coalesce(max(serial), 0) + 1 FROM texts")
    tx.db.execute(  # one statement for all is several times quicker than one for each
        "INSERT INTO texts SELECT ?1 + key, substr(?2, (value >> 26) + 1, value & 0x3FFFFFF)"
        " FROM json_each(?3)",
        [first, joined, listed(places.tolist())],
    )
    authors = [message.author_id for message in messages]
    tx.insert(
        "messages",
        repeat(tx.slot),
        range(first, first + len(texts)),
        [message.id for message in messages],
        origins,
        authors,
        [message.reply_to for message in messages],
        words,
    )
    _count(tx, +1, origins, authors, words)
    tx.changed = True


def erase(tx: Transaction, ids: Sequence[int]) -> int:
    """Erase those of the messages that are stored, and say how many that was."""
    batches = (sorted(set(ids[start : start + _AT_ONCE])) for start in range(0, len(ids), _AT_ONCE))
    return sum(len(_erase(tx, _BY_ID, listed(batch))[0]) for batch in batches)


def erase_next(
    tx: Transaction, after: int, condition: str, *parameters: object
) -> tuple[list[int], int | None]:
    """Erase a batch of the messages that meet a condition, `after` a serial.

    Gives their ids, and the serial to go on from unless that was all.
    """
    source = f"FROM messages m WHERE guild = ?1 AND serial > ? AND {condition} ORDER BY serial"
    ids, serials = _erase(tx, f"{source} LIMIT {_AT_ONCE}", after, *parameters)
    return ids, serials[-1] if len(ids) == _AT_ONCE else None


def erase_from(tx: Transaction, origins: Collection[int]) -> list[int]:
    """Erase a batch of the messages from some origins, and give their ids."""
    return _erase(tx, f"{_BY_ORIGIN} LIMIT {_AT_ONCE}", listed(origins))[0]


def _erase(tx: Transaction, source: str, *parameters: object) -> tuple[list[int], list[int]]:
    """Gives the ids, and the serials in order."""
    ids, serials, *counted = _gather(tx, "m.id, serial, origin, author, words", source, *parameters)
    if ids:
        serials.sort()
        tx.db.execute(f"UPDATE texts SET {_BLANKED} WHERE serial {AMONG}", [listed(serials)])
        tx.run(f"DELETE FROM messages WHERE guild = ?1 AND serial {AMONG}", listed(serials))
        _count(tx, -1, *counted)
        journal.record_erasure(tx, ids, serials)
    return ids, serials


def _gather(tx: Transaction, columns: str, source: str, *parameters: object) -> list[list[Any]]:
    """Some rows as columns. SQLite gathers them, as after each row Python would await the GIL."""
    names = re.findall(r"(\w+)(?:,|$)", columns)
    lists = (_JOINED if name == "bytes" else f"json_group_array({name})" for name in names)
    (found,) = tx.run(f"SELECT {', '.join(lists)} FROM (SELECT {columns} {source})", *parameters)
    return [
        (gathered.split(b"\n\n") if gathered else []) if name == "bytes" else decode(gathered)
        for name, gathered in zip(names, found, strict=True)
    ]


def fill_in(tx: Transaction, details: Mapping[int, tuple[int, str]]) -> None:
    """Give stored messages the reply link, and the references to media, that they lack."""

    def filled(id_: int, answers: int, text: str) -> tuple[int, str]:
        link, references = details[id_]
        return answers or link, text if MARK in text else text + references

    _amend(tx, list(details), filled)


def erase_media(tx: Transaction) -> None:
    holding = f"FROM messages {_WITH_TEXT} WHERE guild = ?1 AND instr(bytes, ?)"
    (ids,) = _gather(tx, "id", holding, MARK.encode())
    _amend(tx, ids, lambda _, answers, text: (answers, text.split(MARK)[0]))


def _amend(
    tx: Transaction, ids: Sequence[int], change: Callable[[int, int, str], tuple[int, str]]
) -> None:
    """Store messages anew, as that is the only change that an index can follow."""
    for start in range(0, len(ids), _AT_ONCE):
        changed, kept = [], []
        batch = listed(ids[start : start + _AT_ONCE])
        columns = _gather(tx, _COLUMNS, f"{_BY_ID} {_WITH_TEXT}", batch)
        for id_, origin, author, answers, _, stored in zip(*columns, strict=True):
            link, amended = change(id_, answers, text := stored.decode())
            if (link, amended) != (answers, text):
                changed.append(id_)
                if amended:
                    message = Message("", id_, author_id=author, reply_to=link)
                    kept.append((message, origin, amended))
        erase(tx, changed)
        if kept:
            add(tx, *map(list, zip(*kept, strict=True)))


def erase_all(tx: Transaction) -> None:
    tx.run(
        f"UPDATE texts SET {_BLANKED}"
        " WHERE serial IN (SELECT serial FROM messages WHERE guild = ?1)"
    )
    for table in ("messages", "authors"):
        tx.run(f"DELETE FROM {table} WHERE guild = ?1")
    journal.record_wipe(tx)


def _count(
    tx: Transaction, way: int, origins: Sequence[int], authors: Sequence[int], words: Sequence[int]
) -> None:
    totals = dict.fromkeys(origins, 0)
    for origin, count in zip(origins, words, strict=True):
        totals[origin] += count
    tx.db.executemany(
        "UPDATE origins SET messages = messages + ?, words = words + ? WHERE id = ?",
        [(count * way, totals[origin] * way, origin) for origin, count in Counter(origins).items()],
    )
    by_author = dict(sorted(Counter(authors).items()))
    tx.run(
        "INSERT INTO authors SELECT ?1, CAST(key AS INTEGER), value * ?3 FROM json_each(?2)"
        " WHERE true ON CONFLICT DO UPDATE SET messages = messages + excluded.messages",
        encode(by_author).decode(),
        way,
    )
    if way < 0:
        sql = f"DELETE FROM authors WHERE guild = ?1 AND id {AMONG} AND NOT messages"
        tx.run(sql, listed(by_author))


def locate(tx: Transaction, ids: Sequence[int]) -> dict[int, int]:
    """The origin of each of the messages that is stored."""
    return dict(tx.run(f"SELECT m.id, origin {_BY_ID}", listed(ids)))


def ids_in(
    tx: Transaction, origins: Collection[int], low: int = -LAST_ID, high: int = LAST_ID
) -> list[int]:
    return _gather(tx, "id", f"{_BY_ORIGIN} AND id BETWEEN ? AND ?", listed(origins), low, high)[0]


def count_by(tx: Transaction, author: int) -> int:
    rows = tx.run("SELECT messages FROM authors WHERE guild = ?1 AND id = ?", author)
    return sum(count for (count,) in rows)


def extent(tx: Transaction, origin: int) -> tuple[int, int]:
    """The oldest and newest Discord ids from an origin, or zeros."""
    where = "FROM messages INDEXED BY messages_by_origin WHERE guild=?1 AND origin=?2 AND id > 0"
    ((oldest, newest),) = tx.run(
        f"SELECT (SELECT min(id) {where}), (SELECT max(id) {where})", origin
    )
    return oldest or 0, newest or 0


def counts(tx: Transaction) -> dict[int, int]:
    """Messages per origin."""
    return dict(tx.run("SELECT id, messages FROM origins WHERE guild = ?1 AND messages"))


def size(tx: Transaction) -> tuple[int, int]:
    """Messages and words."""
    ((messages, words),) = tx.run("SELECT sum(messages), sum(words) FROM origins WHERE guild = ?1")
    return messages or 0, words or 0


def floor_of(tx: Transaction, words: float) -> int:
    """The id from which on there are about so many words, each message counting for one more."""
    stride = size(tx)[0] // _AT_ONCE | 1
    sample = tx.db.execute(
        "SELECT id, words FROM messages INDEXED BY messages_by_id"
        " WHERE guild = ? AND serial % ? = 0 ORDER BY id DESC",
        [tx.slot, stride],
    )
    with closing(sample):
        id_ = -LAST_ID
        while words > 0 and (row := sample.fetchone()):
            id_, words = row[0], words - (row[1] + 1) * stride
        return id_


def page(tx: Transaction, low: int, high: int, floor: int, *, newest: bool = False) -> Page:
    """The first messages, or the newest, with `low < serial <= high` and ids from `floor` on."""
    by, order = ("INDEXED BY messages_by_id", "id DESC") if newest else ("", "serial")
    source = (
        f"FROM messages m {by} {_WITH_TEXT} WHERE guild = ?1 AND serial > ? AND serial <= ?"
        f" AND {'id' if newest else '+id'} >= ? ORDER BY {order} LIMIT ?"
    )
    most = PAGE_BYTES // _USUAL_BYTES + 1
    (sizes,) = _gather(tx, "length(bytes) AS size", source, low, high, floor, most)
    count = min(int(np.cumsum(sizes).searchsorted(PAGE_BYTES)) + 1, most)
    *columns, serials, texts = _gather(tx, _COLUMNS, source, low, high, floor, count)
    is_all = count >= len(sizes) and len(sizes) < most
    return Page(Columns.of(*columns), texts, None if is_all else max(serials))


def messages(tx: Transaction, author: int | None = None) -> Iterator[Message]:
    """Messages as cleaned text, oldest first."""
    rows: Iterator[Any] = tx.db.execute(
        f"SELECT {_COLUMNS} FROM messages m {_WITH_TEXT} WHERE guild = ?1"
        + (" AND ?2 IS NULL ORDER BY id" if author is None else " AND author = ?2 ORDER BY +id"),
        [tx.slot, author],
    )
    for id_, origin, author_id, answers, _, text in rows:
        words, *media = text.decode().split(MARK)
        yield Message(
            join(words.split("\n")),
            id_,
            author_id=author_id,
            origin=origin,
            reply_to=answers,
            media=tuple(media),
        )
