"""A depth-limited suffix array: every position, sorted by the keys that start there."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bot.chain.arrays import Numbers, Offsets, arrays_in, spread, steps
from bot.chain.lexicon import BOUNDARY, MARK
from bot.chain.messages import Messages
from bot.chain.sorting import sorted_positions

_FEW = 7


@dataclass(eq=False)
class Suffixes:
    """Finds the occurrences of any context of up to `depth` keys by binary search.

    It is immutable, and nothing but arrays, which may be in memory or mapped from a file.
    """

    messages: Messages
    depth: int
    order: Offsets
    bounds: Offsets
    """Where in `order` each key's positions begin."""
    commonest: Offsets
    """The keys' numbers, by how often they occur."""
    boundary_bits: Offsets
    """A bit for each position, set at the boundaries."""
    rows_before: Offsets
    """The boundaries before each 32 positions."""
    by_id: Offsets
    """The rows in the order of their ids."""
    by_answer: Offsets
    """The rows that are replies, in the order of the ids that they answer."""
    origin_starts: Offsets
    """Where each origin's run of rows begins, and where the last ends."""
    unmarked_rows: Offsets
    """The messages that have a mark in mid-run."""
    unmarked: Suffixes | None
    """Those without their marks, to judge originality by."""

    def __post_init__(self) -> None:
        # Single elements are several times quicker to read outside NumPy.
        self.order_at = self.order.data
        self.word_at = self.messages.words.data
        self.folds_to = self.messages.lexicon.folds_to.data
        self._bounds = self.bounds.data
        self._bits, self._before = self.boundary_bits.data, self.rows_before.data

    @classmethod
    def of(cls, messages: Messages, depth: int, *, marks: bool = True) -> Suffixes:
        """The messages must be `ordered`."""
        rows, unmarked = _unmarked(messages) if marks else (np.empty(0), None)
        order, bounds = sorted_positions(messages, depth)
        packed = np.packbits(messages.words == BOUNDARY, bitorder="little")
        bits = np.append(packed, np.zeros(-len(packed) % 4, np.uint8)).view(np.uint32)
        counts = np.bitwise_count(bits)
        ids, origins, _, answers = messages.columns
        replies = np.flatnonzero(answers)
        is_edge = np.concatenate([[True], origins[1:] != origins[:-1], [True]])
        return cls(
            messages,
            depth,
            order,
            bounds,
            commonest=np.diff(bounds).argsort()[::-1].astype(np.uint32),
            boundary_bits=bits,
            rows_before=counts.cumsum(dtype=np.uint32) - counts,
            by_id=ids.argsort(kind="stable").astype(np.uint32),
            by_answer=replies[answers[replies].argsort(kind="stable")].astype(np.uint32),
            origin_starts=np.flatnonzero(is_edge).astype(np.uint32),
            unmarked_rows=rows.astype(np.uint32),
            unmarked=cls.of(unmarked, depth, marks=False) if unmarked else None,
        )

    @cached_property
    def nbytes(self) -> int:
        return sum({id(array): array.nbytes for array in arrays_in(self).values()}.values())

    def span(self, context: Sequence[int]) -> range:
        """The stretch of `order` whose positions start with some keys, given by their numbers."""
        low, high = self._bounds[context[0]], self._bounds[context[0] + 1]
        order, words, folds_to = self.order_at, self.word_at, self.folds_to

        def key_after(position: int) -> int:
            return folds_to[words[position + offset]]

        for offset in range(1, len(context)):
            key = context[offset]
            low = bisect_left(order, key, low, high, key=key_after)
            if low + _FEW < high and key_after(order[low + _FEW]) != key:
                high = low + _FEW  # most contexts are rare, which saves half the search
            high = bisect_right(order, key, low, high, key=key_after)
            if low == high:
                break
        return range(low, high)

    def narrowed(
        self, low: Numbers, high: Numbers, offset: int, numbers: Numbers
    ) -> tuple[Numbers, Numbers]:
        """A step of `span` for many at once: the part of each that has a key at an offset."""
        wanted = np.concatenate([numbers, numbers + 1])
        at, left = np.tile(low, 2), np.tile(high - low, 2)
        while len(searching := left.nonzero()[0]):
            half = left[searching] >> 1
            middle = at[searching] + half
            is_before = self.messages.keys_at(self.order[middle] + offset) < wanted[searching]
            at[searching] += is_before * (half + 1)
            left[searching] = np.where(is_before, left[searching] - half - 1, half)
        return at[: len(low)], at[len(low) :]

    def row_at(self, position: int) -> int:
        """The row that a position lies in, by counting the boundaries up to it."""
        block = position >> 5
        ahead = (self._bits[block] & (2 << (position & 31)) - 1).bit_count()
        return self._before[block] + ahead - 1

    def rows_at(self, positions: Offsets | Numbers) -> Offsets:
        blocks = (positions >> 5).astype(np.intp, copy=False)
        shifts = (31 - (positions & 31)).astype(np.uint32, copy=False)
        ahead = np.bitwise_count(self.boundary_bits[blocks] << shifts)
        rows: Offsets = self.rows_before[blocks] + ahead - 1
        return rows

    def rows_with(self, column: Numbers, sorter: Offsets, value: int) -> Sequence[int]:
        """The rows that have a value, given `by_id` or `by_answer` with its column."""
        rows, at = sorter.data, column.data.__getitem__
        low = bisect_left(rows, value, key=at)
        return rows[low : bisect_right(rows, value, low, key=at)]


def _unmarked(messages: Messages) -> tuple[Numbers, Messages | None]:
    lexicon, words = messages.lexicon, messages.words
    is_mark = (lexicon.keys.hashes & MARK).astype(np.bool_)[lexicon.folds_to]
    interrupted = np.zeros(len(messages), np.bool_)
    for some in steps(len(words)):
        marks = np.flatnonzero(is_mark.take(words[some])) + some.start
        inner = marks[(words[marks - 1] != BOUNDARY) & (words[marks + 1] != BOUNDARY)]
        interrupted[messages.starts.searchsorted(inner.astype(np.uint32)) - 1] = True
    if not len(rows := np.flatnonzero(interrupted)):
        return rows, None
    copies = (words[positions] for _, positions in spread(messages.starts, rows))
    kept = np.concatenate([*(copy[~is_mark[copy]] for copy in copies), words[-1:]])
    return rows, Messages.numbered(messages.columns.take(rows), lexicon, kept)
