"""A walk that has been weighed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bot.chain.occurrences import Occurrence
from bot.chain.walk import Walk


@dataclass(kw_only=True)
class Splice(Walk):
    score: float
    uses: Sequence[int]
    """Fingerprints of the messages that it leans on, which should then be left alone a while."""

    @classmethod
    def of(cls, steps: list[Occurrence], score: float, uses: Sequence[int]) -> Splice:
        return cls([segment.key_at(at) for segment, at in steps], steps, score=score, uses=uses)
