"""The real messages that a new one is made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import log
from random import Random
from typing import NamedTuple

from bot.chain.index import Index, Row
from bot.chain.lexicon import BOUNDARY, MARK
from bot.chain.segment import Segment
from bot.chain.walk import Position
from bot.speech.splicing.habits import COMMON, Habits
from bot.speech.splicing.sampling import different
from bot.text import Ending

_KEPT = 7
_HANDY_LENGTH = 8
_NEARBY = 12
"""Messages on either side of one that are taken to be the same conversation."""

_CROPPED = (-0.4, -0.7, -1.1, -1.25)
"""By the words of its clause that a passage lacks."""
_AT_THE_WRONG_END = -0.6
_AFTER_A_RARE_WORD = -0.15


class Passage(NamedTuple):
    """A real message, or a stretch of one."""

    segment: Segment
    span: range
    keep: range = range(0)
    """The positions that must stay. Past the span's end, they keep that end from growing."""
    bonus: float = 0.0
    """How much it is preferred, on the scale of a splice's score."""

    @classmethod
    def of(cls, message: Row, bonus: float = 0.0) -> Passage:
        return cls(message.segment, message.positions, bonus=bonus)

    @property
    def message(self) -> Row:
        return Row.at(self.segment, self.span.start)


def conversation(message: Row) -> Iterator[Row]:
    """What else its author wrote there and then."""
    segment, number = message
    columns = segment.messages.columns
    authors, origins = columns.authors.data, columns.origins.data
    for row in range(max(number - _NEARBY, 0), min(number + _NEARBY + 1, len(authors))):
        same = authors[row] == authors[number] and origins[row] == origins[number]
        if same and row != number and segment.shows_row(row):
            yield Row(segment, row)


def passages_with(
    voices: Sequence[Index], seed: Sequence[int], position: Position, rng: Random
) -> list[Passage]:
    """A few passages that have the seed in that position, by preference whole messages."""
    at_edge = {"start": [(BOUNDARY, *seed)], "end": [(*seed, BOUNDARY)], "anywhere": []}[position]
    passages = []
    for voice in voices:
        habits = Habits.of(voice)
        places = dict.fromkeys(
            (segment, at + (run[0] == BOUNDARY))
            for run in (*at_edge, seed)
            for segment, at in different(voice, run, rng)
        )
        found = [_around(*place, len(seed), position, habits) for place in places]
        found.sort(
            key=lambda it: abs(log(len(it.span) / _HANDY_LENGTH)) / 4 - it.bonus + rng.random() / 2
        )
        passages += found[: _KEPT // len(voices)]
    return passages


def _around(segment: Segment, at: int, size: int, position: Position, habits: Habits) -> Passage:
    keep, whole = range(at, at + size), Row.at(segment, at).positions
    if position == "start" and at > whole.start:
        lacks = _until_a_break(segment, range(at - 1, whole.start - 1, -1))
        bonus = _CROPPED[lacks]
        if lacks:  # such as the second half of a name, or the last word of a sentence
            bonus += _AFTER_A_RARE_WORD * (habits.surprise(segment.key_at(at - 1)) - COMMON)
            bonus += _AT_THE_WRONG_END * _ends_a_clause(segment, keep[-1])
        return Passage(segment, range(at, whole.stop), keep, bonus)
    if position == "end":
        lacks = _until_a_break(segment, range(keep[-1], whole[-1]))
        bonus = _CROPPED[lacks] if keep.stop < whole.stop else 0.0
        return Passage(segment, range(whole.start, keep.stop), range(at, keep.stop + 1), bonus)
    return Passage(segment, whole, keep)


def _until_a_break(segment: Segment, positions: range) -> int:
    near = positions[: len(_CROPPED) - 1]
    return next((n for n, at in enumerate(near) if _ends_a_clause(segment, at)), len(near))


def _ends_a_clause(segment: Segment, position: int) -> bool:
    return segment.ending_at(position) >= Ending.PAUSE or bool(segment.key_at(position) & MARK)
