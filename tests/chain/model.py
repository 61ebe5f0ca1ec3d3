"""An index beside the plain lists that it must agree with."""

from collections import Counter

import numpy as np

from bot.chain.chains import Chains
from bot.chain.index import Index

KEY_OF = np.array([0, 1, 2, 3, 4, 5, 1, 2], np.uint32)
"""Words 6 and 7 are other spellings of 1 and 2."""


def chains(rows):
    """`rows` maps an id to an origin, an author and words."""
    words = [0, *(word for _, _, message in rows.values() for word in (*message, 0))]
    return Chains.of(list(rows), *([row[i] for row in rows.values()] for i in (0, 1)), words)


def index_of(messages, key_of=KEY_OF, depth=4):
    return Index(depth).plus(chains({n: (1, 1, it) for n, it in enumerate(messages)}), key_of)


def random_rows(rng, ids):
    return {
        id_: (rng.randint(1, 3), rng.randint(1, 9), rng.choices(range(1, 8), k=rng.randint(1, 7)))
        for id_ in ids
    }


def grown(rng, sizes=(3000, 60, 5)):
    """An index of several parts, each with some messages removed, and the rows that survive."""
    index, rows, first = Index(4), {}, 0
    for size in sizes:
        added = random_rows(rng, rng.sample(range(first, first + size), size))
        index, rows, first = index.plus(chains(added), KEY_OF), rows | added, first + size
        removed = rng.sample(sorted(rows), size // 6)
        index = index.without(np.array([*removed, -5]))
        rows = {id_: row for id_, row in rows.items() if id_ not in set(removed)}
    return index, rows


def neighbours(rows, context, way=1):
    """The true weights of the edges out of a context, or into it."""
    found = Counter()
    for _, _, words in rows.values():
        keys = [0, *KEY_OF[words].tolist(), 0][::way]
        for at in range(len(keys) - len(context)):
            if tuple(keys[at : at + len(context)]) == tuple(context)[::way]:
                found[keys[at + len(context)]] += 1
    return found


def as_counter(tally):
    return Counter(dict(zip(tally.keys.tolist(), tally.counts.tolist(), strict=True)))


def assert_drawn_from(seen, weights):
    """Each count is within five standard deviations of what the weights predict."""
    assert seen.keys() <= weights.keys()
    for outcome, weight in weights.items():
        chance = weight / weights.total()
        expected = chance * seen.total()
        assert abs(seen[outcome] - expected) <= 5 * (expected * (1 - chance)) ** 0.5 + 1, outcome
