"""A guild's messages: adding, erasing and reading them. `learning` decides which."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from itertools import repeat

import numpy as np

from bot.chain.chains import Chains
from bot.message import Message
from bot.store import words
from bot.store.transaction import AMONG, Added, Removed, Transaction, listed
from bot.text import join

PAGE = 10_000
LAST_ID = 2**63 - 1

_WITH_TEXT = "chains c JOIN texts t ON t.id = c.text WHERE guild = ?1"
_GAP = bytes(4)


def add(
    tx: Transaction, ids: list[int], origins: list[int], authors: list[int], texts: list[list[str]]
) -> None:
    first_word = tx.next_word
    word_ids, spellings = words.acquire(tx, texts)
    chains = Chains.of(ids, origins, authors, word_ids)
    bounds = chains.starts.astype(np.int64) * len(_GAP)
    blobs = tx.append_texts(
        word_ids.astype("<u4").tobytes(), bounds[:-1] + len(_GAP), np.diff(bounds) - len(_GAP)
    )
    tx.insert("chains", repeat(tx.slot), ids, origins, authors, blobs)
    tx.changes.append(Added(chains, first_word, spellings))


def erase(tx: Transaction, ids: Sequence[int]) -> int:
    """Erase those of the messages that are stored, and say how many that was."""
    erased, used = array("q"), bytearray()
    for start in range(0, len(ids), PAGE):
        some = listed(ids[start : start + PAGE])
        if rows := tx.run(f"SELECT c.id, bytes FROM {_WITH_TEXT} AND c.id {AMONG}", some):
            tx.run(f"DELETE FROM chains WHERE guild = ?1 AND id {AMONG}", some)
            erased.extend(id_ for id_, _ in rows)
            used += b"".join(blob for _, blob in rows)
    if erased:
        words.release(tx, np.frombuffer(used, "<u4"))
        tx.changes.append(Removed(np.asarray(erased)))
    return len(erased)


def locate(tx: Transaction, ids: Sequence[int]) -> dict[int, int]:
    """The origin of each of the messages that is stored."""
    sql = (
        "SELECT c.id, place FROM json_each(?2) j CROSS JOIN chains c ON guild = ?1 AND c.id = value"
    )
    return dict(tx.run(sql, listed(ids)))


def ids_in(
    tx: Transaction, origins: Collection[int], low: int = -LAST_ID, high: int = LAST_ID
) -> list[int]:
    rows = tx.run(
        "SELECT id FROM chains INDEXED BY chains_by_place"
        f" WHERE guild = ?1 AND place {AMONG} AND id BETWEEN ? AND ?",
        listed(origins),
        low,
        high,
    )
    return [id_ for (id_,) in rows]


def ids_by(tx: Transaction, author: int) -> list[int]:
    rows = tx.run("SELECT id FROM chains WHERE guild = ?1 AND author = ?", author)
    return [id_ for (id_,) in rows]


def extent(tx: Transaction, origin: int) -> tuple[int, int]:
    """The oldest and newest Discord ids in an origin, or zeros."""
    where = "FROM chains INDEXED BY chains_by_place WHERE guild = ?1 AND place = ?2 AND id > 0"
    ((oldest, newest),) = tx.run(
        f"SELECT (SELECT min(id) {where}), (SELECT max(id) {where})", origin
    )
    return oldest or 0, newest or 0


def counts(tx: Transaction) -> dict[int, int]:
    """Messages per origin."""
    return dict(tx.run("SELECT place, count(*) FROM chains WHERE guild = ?1 GROUP BY place"))


def page(tx: Transaction, high: int) -> Chains | None:
    """The newest messages with ids up to `high`, newest first."""
    rows = tx.run(
        f"SELECT c.id, place, author, bytes FROM {_WITH_TEXT} AND c.id <= ?"
        f" ORDER BY c.id DESC LIMIT {PAGE}",
        high,
    )
    if not rows:
        return None
    ids, origins, authors, blobs = zip(*rows, strict=True)
    return Chains.of(ids, origins, authors, np.frombuffer(_GAP.join([b"", *blobs, b""]), "<u4"))


def messages(tx: Transaction, author: int | None = None) -> Iterator[Message]:
    """Messages as cleaned text, oldest first."""
    rows = tx.db.execute(
        f"SELECT c.id, place, author, bytes FROM {_WITH_TEXT} AND (?2 IS NULL OR author = ?2)"
        " ORDER BY c.id",
        [tx.slot, author],
    )
    while some := rows.fetchmany(PAGE):
        texts = words.spell(tx, [row[3] for row in some])
        for (id_, origin, author_id, _), text in zip(some, texts, strict=True):
            yield Message(join(text), id_, author_id=author_id, origin=origin)
