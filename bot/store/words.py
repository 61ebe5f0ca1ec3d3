"""A guild's words. Each counts its uses, and is erased with the last message that holds it.

Ids are looked up inside each transaction and never cached, as another process may erase them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat

import numpy as np
from xxhash import xxh3_64_intdigest

from bot.chain.chains import BOUNDARY, Numbers, Words
from bot.store.transaction import AMONG, Transaction, listed

_PAGE = 20_000


def acquire(tx: Transaction, messages: Sequence[list[str]]) -> tuple[Words, list[str]]:
    """The messages as word ids between boundaries, and the spellings that are new."""
    numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {"": BOUNDARY})
    flat = [""]
    for message in messages:
        flat += message
        flat.append("")
    local = np.fromiter(map(numbers.__getitem__, flat), np.intp, len(flat))
    spellings = list(numbers)[1:]
    uses = np.bincount(local)[1:]
    encoded = list(map(str.encode, spellings))
    hashes = np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64, len(encoded)).view(np.int64)

    by_hash = hashes.argsort()  # SQLite reads and writes its index twice as fast in order
    ids = np.zeros(len(hashes), np.int64)
    ids[by_hash] = _look_up(tx, hashes[by_hash])
    old, new = np.flatnonzero(ids), by_hash[ids[by_hash] == 0]
    _count(tx, ids[old], uses[old])
    ids[new] = np.arange(len(new)) + tx.next_word
    tx.next_word += len(new)
    sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
    texts = tx.append_texts(b"".join(encoded), (sizes.cumsum() - sizes)[new], sizes[new])
    columns = ids[new].tolist(), hashes[new].tolist(), texts, uses[new].tolist()
    tx.insert("words", repeat(tx.slot), *columns)
    words = np.append(BOUNDARY, ids).astype(np.uint32)[local]
    return words, [spellings[number] for number in new.tolist()]


def release(tx: Transaction, words: Words) -> None:
    """Count these uses off, and erase the words that have none left."""
    ids, uses = np.unique(words, return_counts=True)
    for first in range(0, len(ids), _PAGE):
        some = slice(first, first + _PAGE)
        _count(tx, ids[some], -uses[some])
        sql = f"DELETE FROM words WHERE guild = ?1 AND id {AMONG} AND uses = 0"
        tx.run(sql, listed(ids[some].tolist()))


def spellings(tx: Transaction, first: int, limit: int) -> list[str]:
    """Up to `limit` words from id `first` on. An erased word is empty."""
    page = [""] * min(limit, tx.next_word - first)
    for id_, spelling in tx.run(
        "SELECT w.id - ?2, CAST(bytes AS TEXT) FROM words w JOIN texts t ON t.id = w.text"
        " WHERE guild = ?1 AND w.id >= ?2 AND w.id < ?3",
        first,
        first + limit,
    ):
        page[id_] = spelling
    return page


def spell(tx: Transaction, messages: Sequence[bytes]) -> list[list[str]]:
    """Stored messages as words."""
    chains = [np.frombuffer(message, "<u4").tolist() for message in messages]
    spelling = dict(
        tx.run(
            "SELECT w.id, CAST(bytes AS TEXT) FROM words w JOIN texts t ON t.id = w.text"
            f" WHERE guild = ?1 AND w.id {AMONG}",
            listed(set().union(*chains)),
        )
    )
    return [[spelling[word] for word in chain] for chain in chains]


def total(tx: Transaction) -> int:
    return int(tx.run("SELECT total(uses) FROM words WHERE guild = ?1")[0][0])


def _look_up(tx: Transaction, hashes: Numbers) -> Numbers:
    """The id for each hash, or zero."""
    found = tx.run(
        "SELECT j.key, w.id FROM json_each(?2) j"
        " CROSS JOIN words w ON w.guild = ?1 AND w.hash = j.value",
        listed(hashes.tolist()),
    )
    ids = np.zeros(len(hashes), np.int64)
    ids[[row[0] for row in found]] = [row[1] for row in found]
    return ids


def _count(tx: Transaction, ids: Numbers | Words, uses: Numbers) -> None:
    """Most words share one of a few counts, so one statement serves many."""
    groups = defaultdict(list)
    for id_, amount in zip(ids.tolist(), uses.tolist(), strict=True):
        groups[amount].append(id_)
    tx.db.executemany(
        f"UPDATE words SET uses = uses + ? WHERE guild = ? AND id {AMONG}",
        [(amount, tx.slot, listed(group)) for amount, group in groups.items()],
    )
