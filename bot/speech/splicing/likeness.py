"""Which words play the same part, going by the company that they keep."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np

from bot.chain.arrays import Floats, Numbers
from bot.chain.index import Index
from bot.chain.segment import Segment
from bot.speech.splicing.sampling import spaced

_COMPANY = 128
"""The occurrences of a word whose neighbours are counted."""
_BINS = 256


def likeness(voice: Index, ours: Numbers, theirs: Numbers, rng: Random) -> Floats:
    """How alike the words are that stand before and after two keys, from 0 to 1."""
    keys, which = np.unique(np.append(ours, theirs), return_inverse=True)
    found: defaultdict[Segment, list[tuple[Sequence[int], int]]] = defaultdict(list)
    for number, key in enumerate(keys.tolist()):
        for segment, some in spaced(voice.segments, [key], _COMPANY, rng):
            found[segment].append((some, number))
    company = np.zeros(len(keys) * 2 * _BINS, np.float32)
    for segment, samples in found.items():
        positions = np.concatenate([it for it, _ in samples], dtype=np.int64)
        rows = np.array([it for _, it in samples]).repeat([len(it) for it, _ in samples])
        for side, way in enumerate((-1, 1)):
            bins = segment.keys_at(positions + way) >> 1 & _BINS - 1
            company += np.bincount((2 * rows + side) * _BINS + bins, minlength=len(company))
    counts = company.reshape(len(keys), -1)
    # A key that was seen once would otherwise be just like any that has those two neighbours.
    shares = np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + 8))
    alike: Floats = (shares[which[: len(ours)]] * shares[which[len(ours) :]]).sum(axis=1)
    return alike
