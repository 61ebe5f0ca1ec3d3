"""One suffix array, seen through a mask over its messages."""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from bot.chain.chains import Chains, Mask, Numbers, Words
from bot.chain.suffixes import Suffixes

_FIRST_LOOK = 16
_VIEWS_KEPT = 8
_COMPARED = 6
"""Up to this many origins, comparing with each is quicker than looking each message up."""
_NARROW = 100_000
"""A scope of up to this many words is quicker to sort afresh than to pick out of a large part."""
_COMMON = 500
"""The followers of a context with this many occurrences are worth remembering."""


class Scope(NamedTuple):
    """The messages that may be drawn on: those in these origins, by this author if one is given."""

    origins: frozenset[int]
    author: int | None = None


class Tally(NamedTuple):
    """Keys in ascending order, and how often each occurs."""

    keys: Words
    counts: Numbers

    @classmethod
    def of(cls, keys: Words) -> Tally:
        """Twice as quick as `np.unique` on the small, nearly sorted arrays that come here."""
        keys = np.sort(keys, kind="stable")
        is_edge = np.ones(len(keys) + 1, np.bool_)
        is_edge[1:-1] = keys[1:] != keys[:-1]
        (edges,) = is_edge.nonzero()
        return cls(keys[edges[:-1]], edges[1:] - edges[:-1])

    def plus(self, other: Tally) -> Tally:
        if not len(self.keys) or not len(other.keys):
            return self if len(self.keys) else other
        at = self.keys.searchsorted(other.keys)
        known = self.keys.take(at, mode="clip") == other.keys
        counts = self.counts.copy()
        counts[at[known]] += other.counts[known]
        if known.all():
            return Tally(self.keys, counts)
        return Tally(
            np.insert(self.keys, at[~known], other.keys[~known]),
            np.insert(counts, at[~known], other.counts[~known]),
        )

    def get(self, key: int) -> int:
        at = bisect_left(self.keys.data, key)
        return int(self.counts[at]) if at < len(self.keys) and self.keys[at] == key else 0


NONE = Tally.of(np.empty(0, np.uint32))


class Part:
    """Immutable, apart from its caches. A mask of `None` shows every message."""

    def __init__(self, suffixes: Suffixes, mask: Mask | None = None) -> None:
        self.suffixes = suffixes
        self.chains = suffixes.chains
        self.mask = mask
        self.messages = len(self.chains) if mask is None else int(np.count_nonzero(mask))
        self._views: dict[Scope, Part | None] = {}
        self._followers: dict[tuple[int, ...], Tally] = {}
        self._remembered_bytes = 0

    @property
    def size(self) -> int:
        """Positions, shown or not."""
        return len(self.suffixes.order)

    @property
    def nbytes(self) -> int:
        return self.suffixes.nbytes + self._own_bytes

    @property
    def _own_bytes(self) -> int:
        views = [view for view in list(self._views.values()) if view]
        return (
            (0 if self.mask is None else self.mask.nbytes)
            + self._remembered_bytes
            + sum(v._own_bytes if v.suffixes is self.suffixes else v.nbytes for v in views)
        )

    def rows(self) -> Numbers:
        return np.arange(self.messages) if self.mask is None else np.flatnonzero(self.mask)

    def pieces(self) -> Iterator[Chains]:
        return self.chains.pieces(self.rows())

    def shows(self, position: int) -> bool:
        return self.mask is None or bool(self.mask[self.suffixes.row_at(position)])

    def shows_any(self, positions: Sequence[int]) -> bool:
        """Looks at ever longer stretches, as the answer is usually near the start."""
        done = _FIRST_LOOK
        found = any(map(self.shows, positions[:done]))
        while not found and done < len(positions):
            found = bool(len(self.shown(positions[done : done * 16])))
            done *= 16
        return found

    def shown(self, positions: Sequence[int] | Words) -> Words:
        some = np.asarray(positions, np.uint32)
        return some if self.mask is None else some[self.mask[self.chains.rows_at(some)]]

    def without(self, ids: Numbers) -> Part:
        rows = self.suffixes.rows_of(ids)
        if not len(rows):
            return self
        mask = np.ones(len(self.chains), np.bool_) if self.mask is None else self.mask.copy()
        mask[rows] = False
        return Part(self.suffixes, mask)

    def within(self, scope: Scope) -> Part | None:
        """The messages in scope, or `None` if there are none."""
        scope = Scope(scope.origins & self.suffixes.origins, scope.author)
        if not scope.origins:
            return None
        if scope == Scope(self.suffixes.origins):
            return self
        view = self._views.pop(scope) if scope in self._views else self._narrowed(scope)
        self._views[scope] = view
        if len(self._views) > _VIEWS_KEPT:
            del self._views[next(iter(self._views))]
        return view

    def _narrowed(self, scope: Scope) -> Part | None:
        if scope.author is None and len(scope.origins) <= _COMPARED:
            mask = reduce(np.logical_or, (self.chains.origins == it for it in scope.origins))
        elif scope.author is None:
            allowed = np.zeros(max(self.suffixes.origins) + 1, np.bool_)
            allowed[list(scope.origins)] = True
            mask = allowed[self.chains.origins]
        else:
            mask = self.chains.authors == scope.author
            rows = np.flatnonzero(mask)
            mask[rows] = np.isin(self.chains.origins[rows], list(scope.origins))
        view = Part(self.suffixes, mask if self.mask is None else mask & self.mask)
        if not view.messages:
            return None
        few = min(_NARROW, self.size // 8)
        if view.messages * self.size < few * len(self.chains):  # going by the average length
            chains = self.chains.take(view.rows())
            return Part(Suffixes(chains, self.suffixes.key_of, self.suffixes.depth))
        return view

    def followers(self, context: tuple[int, ...]) -> Tally:
        """The keys that follow the context. After the empty context, that is all of them."""
        if context in self._followers:
            return self._followers[context]
        if not context:
            return self._remember(context, self._census())
        if not (positions := self.suffixes.find(context)):
            return NONE
        tally = Tally.of(self.suffixes.keys_at(self.shown(positions) + len(context)))
        return self._remember(context, tally) if len(positions) >= _COMMON else tally

    def _remember(self, context: tuple[int, ...], tally: Tally) -> Tally:
        self._followers[context] = tally
        self._remembered_bytes += sys.getsizeof(tally.keys) + sys.getsizeof(tally.counts)
        return tally

    def _census(self) -> Tally:
        keys, counts = self.suffixes.keys, self.suffixes.counts
        if self.mask is None:
            return Tally(keys, counts)
        # Count whichever side of the mask is smaller.
        mostly_shown = self.messages > len(self.chains) // 2
        side = np.zeros(len(self.suffixes.key_of), np.int64)
        for piece in self.chains.pieces(np.flatnonzero(self.mask ^ mostly_shown)):
            np.add.at(side, self.suffixes.key_of[piece.words[1:]], 1)
        counts = counts - side[keys] if mostly_shown else side[keys]
        return Tally(keys[counts > 0], counts[counts > 0])
