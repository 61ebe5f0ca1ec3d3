"""A depth-limited suffix array: every position, sorted by the keys that start there."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bot.chain.chains import Chains, Numbers, Words

_SLICE = 1 << 20
_BUCKETS = 16
_FEW = 7


class Suffixes:
    """Finds the occurrences of any context of up to `depth` keys by binary search. Immutable."""

    def __init__(self, chains: Chains, key_of: Words, depth: int) -> None:
        self.chains = chains
        self.key_of = key_of
        self.depth = depth
        self.keys, self.counts, self.order = _sort(chains.words, key_of, depth)
        self.by_id = chains.ids.argsort(kind="stable")
        self.origins = frozenset(np.unique(chains.origins).tolist())
        # A step reads single elements, which is several times quicker outside NumPy.
        self.word_at = chains.words.data
        self.key_at = key_of.data
        self._order = self.order.data
        self._bits, self._before = (each.data for each in chains.boundaries)
        self._keys = self.keys.data
        self._bounds = np.append(0, self.counts.cumsum()).data

    @property
    def nbytes(self) -> int:
        arrays = (self.order, self.by_id, self.chains.starts, self.keys, self.counts, self._bounds)
        return sum(each.nbytes for each in (self.chains, self._bits, self._before, *arrays))

    def _span(self, context: Sequence[int]) -> tuple[int, int]:
        """The stretch of `order` whose positions start with the context."""
        first = bisect_left(self._keys, context[0])
        if first == len(self._keys) or self._keys[first] != context[0]:
            return 0, 0
        low, high = self._bounds[first], self._bounds[first + 1]
        order, words, key_of = self._order, self.word_at, self.key_at

        def key_after(position: int) -> int:
            return key_of[words[position + offset]]

        for offset in range(1, len(context)):
            key = context[offset]
            low = bisect_left(order, key, low, high, key=key_after)
            if low + _FEW < high and key_after(order[low + _FEW]) != key:
                high = low + _FEW  # most contexts are rare, which saves half the search
            high = bisect_right(order, key, low, high, key=key_after)
            if low == high:
                break
        return low, high

    def find(self, run: Sequence[int]) -> Sequence[int]:
        """Every position where a run of any length occurs."""
        low, high = self._span(run[: self.depth])
        positions: Sequence[int] = self._order[low:high]
        for offset in range(self.depth, len(run)):
            key = run[offset]
            if len(positions) > _FEW:
                many = np.asarray(positions)
                positions = many[self.keys_at(many + offset) == key].data
            elif positions:
                positions = [
                    at for at in positions if self.key_at[self.word_at[at + offset]] == key
                ]
        return positions

    def keys_at(self, positions: Words | Numbers) -> Words:
        return self.key_of[self.chains.words[positions]]

    def row_at(self, position: int) -> int:
        """`Chains.rows_at` for one position."""
        block = position >> 5
        return self._before[block] + (self._bits[block] & (2 << (position & 31)) - 1).bit_count()

    def rows_of(self, ids: Numbers) -> Numbers:
        """The rows of those messages that are here."""
        found = self.chains.ids.searchsorted(ids, sorter=self.by_id)
        rows = self.by_id.take(found, mode="clip")
        present: Numbers = rows[self.chains.ids[rows] == ids]
        return present


def _sort(words: Words, key_of: Words, depth: int) -> tuple[Words, Numbers, Words]:
    """The keys in use, how often each occurs, and the sorted positions.

    Large inputs are sorted in buckets of first keys, which keeps the scratch memory small.
    """
    size = len(words) - 1
    if size <= _SLICE // 16:
        keys, counts = np.unique(key_of[words[:size]], return_counts=True)
        return keys, counts, _sort_bucket(np.arange(size), words, key_of, depth)

    slices = [slice(start, min(start + _SLICE, size)) for start in range(0, size, _SLICE)]
    counts = np.zeros(len(key_of), np.int64)
    for part in slices:
        counts += np.bincount(key_of[words[part]], minlength=len(key_of))
    before = np.append(0, counts.cumsum())
    bucket_of_key = before * _BUCKETS // size
    firsts = before[bucket_of_key.searchsorted(np.arange(_BUCKETS))]
    bucket_of = bucket_of_key.astype(np.uint8)[key_of]
    buckets = np.concatenate([bucket_of[words[part]] for part in slices])
    order = np.empty(size, np.uint32)

    def sort(bucket: int) -> None:
        positions = _sort_bucket(np.flatnonzero(buckets == bucket), words, key_of, depth)
        order[firsts[bucket] : firsts[bucket] + len(positions)] = positions

    with ThreadPoolExecutor(2) as pool:  # NumPy lets go of the GIL
        list(pool.map(sort, range(_BUCKETS)))
    used = np.flatnonzero(counts)
    return used.astype(np.uint32), counts[used], order


def _sort_bucket(positions: Numbers, words: Words, key_of: Words, depth: int) -> Words:
    """Radix sort, last key first, with as many keys in each 64-bit pass as fit.

    Sorting keys packed above the current rank is stable, and far quicker than `argsort`.
    """
    key_bits = len(key_of).bit_length()
    rank_bits = len(positions).bit_length()
    at_once = (63 - rank_bits) // key_bits
    for end in range(depth, 0, -at_once):
        packed = np.zeros(len(positions), np.int64)
        for offset in range(max(end - at_once, 0), end):
            packed <<= key_bits
            packed |= key_of.take(words.take(positions + offset, mode="clip"))
        packed <<= rank_bits
        packed |= np.arange(len(positions))
        packed.sort()
        packed &= (1 << rank_bits) - 1
        positions = positions[packed]
    return positions.astype(np.uint32)
