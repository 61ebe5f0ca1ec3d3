"""The position index: a large old part, smaller recent ones, and exact sampling across them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from random import Random

import numpy as np

from bot.chain.chains import Chains, Numbers, Words
from bot.chain.part import NONE, Part, Scope, Tally
from bot.chain.suffixes import Suffixes

Occurrence = tuple[Part, int]
"""A position in a part."""

_GROWTH = 16
"""Each part is at least this many times the size of all that follow it, so parts stay few."""
_QUICK_MERGE = 30_000
"""A merge of up to this many words takes a few milliseconds, and is done on the spot."""
_GUESSES = 6
_MANY_GUESSES = 256


@dataclass(frozen=True)
class Index:
    """Immutable: adding, removing, scoping and merging each give a new index over shared arrays."""

    depth: int
    parts: tuple[Part, ...] = ()

    @property
    def messages(self) -> int:
        return sum(part.messages for part in self.parts)

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self.parts)

    def plus(self, chains: Chains, key_of: Words) -> Index:
        """Add messages. `key_of` maps every word so far to its key."""
        if not len(chains):
            return self
        grown = self._with([*self.parts, Part(Suffixes(chains, key_of, self.depth))])
        return grown.merged(_QUICK_MERGE)

    def without(self, ids: Numbers) -> Index:
        return self._with([part.without(ids) for part in self.parts])

    def within(self, scope: Scope) -> Index:
        return self._with([part.within(scope) for part in self.parts])

    def _with(self, parts: Sequence[Part | None]) -> Index:
        return replace(self, parts=tuple(part for part in parts if part and part.messages))

    def untidy(self, limit: float = np.inf) -> bool:
        """Whether `merged` has work to do."""
        return self._merge_from(limit) < len(self.parts)

    def merged(self, limit: float = np.inf) -> Index:
        """Rebuild as one the recent parts that are due, if they hold at most `limit` words."""
        first = self._merge_from(limit)
        if first == len(self.parts):
            return self
        chains = Chains.join(piece for part in self.parts[first:] for piece in part.pieces())
        merged = Part(Suffixes(chains, self.parts[-1].suffixes.key_of, self.depth))
        return self._with([*self.parts[:first], merged])

    def _merge_from(self, limit: float) -> int:
        first, later = len(self.parts), 0
        for number, part in reversed(list(enumerate(self.parts))):
            if later + part.size > limit:
                break
            outgrown = later and part.size < max(later * _GROWTH, _QUICK_MERGE // 4)
            if outgrown or part.messages < len(part.chains) * 0.75:
                first = number
            later += part.size
        return first

    def occurrences(self, run: Sequence[int]) -> Occurrences:
        """Where a run of keys occurs. Boundaries may stand at its ends."""
        return Occurrences([(part, part.suffixes.find(run)) for part in self.parts])

    def holds(self, run: Sequence[int]) -> bool:
        return self.occurrences(run).exist()

    def followers(self, context: Sequence[int]) -> Tally:
        """The keys that follow a context, with the weight of each edge."""
        return _total([part.followers(tuple(context)) for part in self.parts])

    def predecessors(self, key: int) -> Tally:
        found = [(part.suffixes, part.shown(part.suffixes.find([key]))) for part in self.parts]
        return _total([Tally.of(suffixes.keys_at(positions - 1)) for suffixes, positions in found])

    def sample(self, count: int, rng: Random) -> Chains:
        """Up to `count` different messages, each as likely as any other."""
        chosen = np.array(rng.sample(range(self.messages), min(count, self.messages)), np.int64)
        pieces = []
        for part in self.parts:
            here = chosen[(chosen >= 0) & (chosen < part.messages)]
            pieces.append(part.chains.take(part.rows()[here]))
            chosen -= part.messages
        return Chains.join(pieces)


def _total(tallies: Sequence[Tally]) -> Tally:
    """Smallest first, so that the large one is copied once."""
    return reduce(lambda small, large: large.plus(small), reversed(tallies), NONE)


class Occurrences:
    """The positions of a run in each part. Some may turn out to be masked."""

    def __init__(self, stretches: list[tuple[Part, Sequence[int]]]) -> None:
        self._stretches = stretches
        self._total = sum([len(positions) for _, positions in stretches])

    def exist(self) -> bool:
        return any(part.shows_any(positions) for part, positions in self._stretches)

    def pick(self, rng: Random) -> Occurrence | None:
        """One shown occurrence, each as likely as any other.

        Guessing across all the parts at once, and discarding masked guesses, is exact. If a few
        guesses miss, try ever more in a vector step, until filtering them all is as quick.
        """
        for _ in range(min(_GUESSES, self._total)):
            part, position = self._at(int(rng.random() * self._total))
            if part.shows(position):
                return part, position
        guesses = _MANY_GUESSES
        while guesses * 4 < self._total:
            if found := self._guess_many(guesses, rng):
                return found
            guesses *= 8
        self._stretches = [(part, part.shown(found).data) for part, found in self._stretches]
        self._total = sum(len(positions) for _, positions in self._stretches)
        return self._at(rng.randrange(self._total)) if self._total else None

    def _at(self, number: int) -> Occurrence:
        for part, positions in self._stretches:
            if number < len(positions):
                return part, positions[number]
            number -= len(positions)
        raise IndexError(number)

    def _guess_many(self, count: int, rng: Random) -> Occurrence | None:
        guesses = np.frombuffer(rng.randbytes(8 * count), np.int64) % self._total
        hits = []
        for part, positions in self._stretches:
            here = guesses[(guesses >= 0) & (guesses < len(positions))]
            hits += [(part, hit) for hit in part.shown(np.asarray(positions)[here]).tolist()]
            guesses -= len(positions)
        return rng.choice(hits) if hits else None
