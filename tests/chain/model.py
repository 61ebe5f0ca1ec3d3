"""An index beside the plain lists that it must agree with."""

from collections import Counter

import numpy as np

from bot.chain import spellings
from bot.chain.index import Index
from bot.chain.lexicon import BOUNDARY, key_of
from bot.chain.messages import Columns, Messages
from bot.chain.segment import Segment
from bot.chain.suffixes import Suffixes

WORDS = ["a", "b", "c", "d", "e", "A", "B,"]


def keys(text):
    """A caret or a dollar sign is a message's edge."""
    return [BOUNDARY if word in "^$" else key_of(word) for word in text.split()]


def segment_of(rows):
    """`rows` maps an id to an origin, an author and words. Each answers half its own id."""
    columns = (list(rows), *([row[i] for row in rows.values()] for i in (0, 1)))
    words = spellings.of("\n".join(message).encode() for *_, message in rows.values())
    messages = Messages.of(Columns.of(*columns, [id_ // 2 for id_ in rows]), words)
    return Segment(Suffixes.of(messages.ordered(), depth=4))


def index_of(texts):
    return Index.of([segment_of({n: (1, 1, text.split()) for n, text in enumerate(texts)})])


def random_rows(rng, ids, words=WORDS):
    return {
        id_: (rng.randint(1, 3), rng.randint(1, 9), rng.choices(words, k=rng.randint(1, 7)))
        for id_ in ids
    }


def grown(rng, sizes=(3000, 60, 5), words=WORDS):
    """An index of several segments, each with some messages removed, and the rows that survive."""
    index, rows, ids = Index(), {}, rng.sample(range(sum(sizes)), sum(sizes))
    for size in sizes:
        added, ids = random_rows(rng, ids[:size], words), ids[size:]
        index, rows = Index.of([*index.segments, segment_of(added)]), rows | added
        removed = set(rng.sample(sorted(rows), size // 6))
        index = index.without(np.array([*removed, -5]))
        rows = {id_: row for id_, row in rows.items() if id_ not in removed}
    return index, rows


def neighbours(rows, context, way=1):
    """The true weights of the edges out of a context, or into it."""
    found = Counter()
    for _, _, words in rows.values():
        chain = [BOUNDARY, *map(key_of, words), BOUNDARY][::way]
        for at in range(len(chain) - len(context)):
            if tuple(chain[at : at + len(context)]) == tuple(context)[::way]:
                found[chain[at + len(context)]] += 1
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
