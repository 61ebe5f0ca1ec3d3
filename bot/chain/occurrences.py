"""Where a run of keys occurs, and exact sampling from that across masked segments."""

from collections.abc import Sequence
from random import Random

import numpy as np

from bot.chain.arrays import Offsets
from bot.chain.segment import Segment

Occurrence = tuple[Segment, int]
"""A position in a segment."""

_GUESSES = 6
_FIRST_LOOK = 16


class Occurrences:
    """Guessing across all segments at once, and discarding masked guesses, favours none."""

    def __init__(self, found: list[tuple[Segment, Sequence[int]]]) -> None:
        self._found = [(segment, positions) for segment, positions in found if len(positions)]
        self._total = sum([len(positions) for _, positions in self._found])

    def exist(self) -> bool:
        return any(
            any(map(segment.shows, positions[:_FIRST_LOOK]))
            or any(map(len, segment.scan(positions[_FIRST_LOOK:], _FIRST_LOOK**2)))
            for segment, positions in self._found
        )

    def pick(self, rng: Random) -> Occurrence | None:
        """One shown occurrence, each as likely as any other."""
        for _ in range(min(_GUESSES, self._total)):
            number = int(rng.random() * self._total)
            for segment, positions in self._found:
                if number < len(positions):
                    if segment.shows(positions[number]):
                        return segment, positions[number]
                    break
                number -= len(positions)
        return next(((segment, int(some[0])) for segment, some in self.sample(1, rng)), None)

    def sample(self, count: int, rng: Random) -> list[tuple[Segment, Offsets]]:
        """`count` different shown occurrences, or all if there are fewer, by segment."""
        if not self._total:
            return []
        guesses = count * 2 + 64
        while guesses * 4 < self._total:
            hits = _choose(self._found, guesses, rng)
            hits = [(segment, segment.among(positions)) for segment, positions in hits]
            if sum(len(positions) for _, positions in hits) >= count:
                return _choose(hits, count, rng)
            guesses *= 8
        shown = [
            (segment, np.concatenate(list(segment.scan(positions))))
            for segment, positions in self._found
        ]
        self._found = [(segment, positions.data) for segment, positions in shown if len(positions)]
        self._total = sum(len(positions) for _, positions in self._found)
        return _choose(self._found, count, rng)


def _choose(
    found: Sequence[tuple[Segment, Sequence[int] | Offsets]], count: int, rng: Random
) -> list[tuple[Segment, Offsets]]:
    total = sum(len(positions) for _, positions in found)
    if count < total:
        numbers = np.random.default_rng(rng.getrandbits(64)).choice(total, count, replace=False)
    else:
        numbers = np.arange(total)
    chosen = []
    for segment, positions in found:
        if len(here := numbers[(numbers >= 0) & (numbers < len(positions))]):
            chosen.append((segment, np.asarray(positions, np.uint32)[here]))
        numbers -= len(positions)
    return chosen
