"""Walks that leave a message for one word at a time, so that its frame and its ending survive.

A detour takes a word that another message has between the same two neighbours. It goes unnoticed
if that word keeps the same company, all over the server, as the one that it replaces.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.chain.arrays import Floats, Numbers
from bot.chain.index import Index
from bot.chain.lexicon import BOUNDARY, MARK
from bot.chain.occurrences import Occurrence
from bot.chain.originality import NEAR_COPY, may_share
from bot.chain.segment import Segment
from bot.speech.splicing.habits import Habits
from bot.speech.splicing.likeness import likeness
from bot.speech.splicing.passages import Passage
from bot.speech.splicing.sampling import spaced
from bot.text import Ending

WEIGHTS = {
    "detour": -6.0,
    "likeness": 4.9,
    "same suffix": 0.5,
    "wider context": 0.22,
    "uses there": 0.15,
    "surprise of the neighbours": 0.08,
    "surprise of the commoner word": 0.28,
    "words differ in surprise": -0.12,
    "says a word twice": -0.8,
}
_KEPT_WHOLE = -0.3
"""Puts these scores on one scale with those of crossings."""

_LONGEST = 20
_SEARCHED = 256
_WEIGHED = 40
_WAYS = 3
_AROUND = np.arange(-2, 3)
_OLD = 2


class Detour(NamedTuple):
    score: float
    leaves: int
    """The position that it replaces."""
    through: Occurrence


class Route(NamedTuple):
    score: float
    passage: Passage
    steps: list[Occurrence]


def routes(
    voice: Index, passages: Sequence[Passage], lengths: range, rng: Random
) -> Iterator[Route]:
    """The best few for each passage that has enough good detours."""
    passages = [it for passage in passages if (it := _finished(passage, lengths))]
    found = _detours(voice, passages, rng)
    for number, passage in enumerate(passages):
        segment, span, _, _ = passage
        words = [at for at in span if not segment.key_at(at) & MARK]
        needed = len(words) - int(NEAR_COPY * len(words))
        ways = combinations(found[number][: needed + _WAYS], needed)
        for way in islice((it for it in ways if _is_spread(it, words)), _WAYS):
            through = {detour.leaves: detour.through for detour in way}
            score = _KEPT_WHOLE + sum(detour.score for detour in way)
            yield Route(score, passage, [through.get(at, (segment, at)) for at in span])


def _finished(passage: Passage, lengths: range) -> Passage | None:
    """The passage, or else as many of its sentences as are short enough."""
    segment, span, keep, _ = passage
    allowed = span[: min(lengths.stop - 1, _LONGEST)]
    words = [at for at in allowed if not segment.key_at(at) & MARK]
    if len(words) < lengths.start:
        return None
    for last in reversed(range(words[lengths.start - 1], allowed.stop)):
        if last == span[-1] or (last + 1 >= keep.stop and segment.ending_at(last) >= Ending.STOP):
            return passage._replace(span=range(span.start, last + 1))
    return None


def _is_spread(way: Sequence[Detour], words: list[int]) -> bool:
    """Whether the detours leave each other's neighbours in place, and no run too long."""
    places = sorted(words.index(detour.leaves) for detour in way)
    runs = [after - before - 1 for before, after in pairwise([-1, *places, len(words)])]
    return all(runs[1:-1]) and max(runs) <= may_share(len(words))


def _detours(voice: Index, passages: Sequence[Passage], rng: Random) -> dict[int, list[Detour]]:
    """For each passage's number, the best detour from each of its words, best first."""
    best: defaultdict[int, list[Detour]] = defaultdict(list)
    gaps = [gap for number, passage in enumerate(passages) for gap in _gaps(number, passage)]
    if not (options := _Options.fill(gaps, voice, rng)):
        return best
    scores = _weigh(traits(options, gaps, voice))
    chosen = (-scores).argsort(kind="stable")[:_WEIGHED]
    options, scores = options.take(chosen), scores[chosen]
    scores += WEIGHTS["likeness"] * likeness(
        voice, options.old[:, _OLD], options.new[:, _OLD], rng
    ).mean(axis=1)
    for option in range(len(scores)):
        gap = gaps[options.gaps[option]]
        through = options.segments[option], options.positions.item(option)
        old, new = _letters((passages[gap.passage].segment, gap.position)), _letters(through)
        if not _is_respelling(old, new):
            score = scores.item(option) + WEIGHTS["same suffix"] * (old[-2:] == new[-2:])
            best[gap.passage].append(Detour(score, gap.position, through))
    for number, found in best.items():
        by_gap = {it.leaves: it for it in sorted(found, key=lambda it: it.score)}
        best[number] = sorted(by_gap.values(), key=lambda it: -it.score)
    return best


class _Gap(NamedTuple):
    """A word that might be replaced."""

    passage: int
    position: int
    keys: tuple[int, ...]
    """Its own, and two on either side."""
    endings: tuple[int, int]
    """Of the word before it, and its own."""
    said: frozenset[int]


def _gaps(number: int, passage: Passage) -> Iterator[_Gap]:
    segment, span, keep, _ = passage
    keys = (BOUNDARY, BOUNDARY, *map(segment.key_at, span), BOUNDARY, BOUNDARY)
    endings, said = (Ending.NONE, *map(segment.ending_at, span)), frozenset(keys)
    for place, at in enumerate(span):
        if at not in keep and not keys[place + _OLD] & MARK:
            yield _Gap(number, at, keys[place:][:5], (endings[place], endings[place + 1]), said)


class _Options(NamedTuple):
    """One row for each gap and each key that was found to fit it."""

    gaps: Numbers
    segments: NDArray[np.object_]
    positions: Numbers
    old: Numbers
    """The gap's keys."""
    new: Numbers
    """The keys around the position."""
    uses: Numbers

    @classmethod
    def fill(cls, gaps: Sequence[_Gap], voice: Index, rng: Random) -> _Options | None:
        """Looks beside the occurrences of each gap's rarer neighbour."""
        habits = Habits.of(voice)
        found: defaultdict[Segment, list[tuple[Sequence[int], int, int]]] = defaultdict(list)
        for number, gap in enumerate(gaps):
            way = 1 if habits.surprise(gap.keys[1]) >= habits.surprise(gap.keys[3]) else -1
            for segment, some in spaced(voice.segments, [gap.keys[_OLD - way]], _SEARCHED, rng):
                found[segment].append((some, number, way))
        if not found:
            return None
        keys, endings = np.array([it.keys for it in gaps]), np.array([it.endings for it in gaps])
        parts = [cls._fitting(segment, some, keys, endings) for segment, some in found.items()]
        every = cls._make(map(np.concatenate, zip(*parts, strict=True)))
        every = every.take((-(every.old == every.new).sum(axis=1)).argsort(kind="stable"))
        _, firsts, uses = np.unique(
            every.new[:, _OLD] + every.gaps, return_index=True, return_counts=True
        )
        return every.take(firsts)._replace(uses=uses) if len(uses) else None

    @classmethod
    def _fitting(
        cls,
        segment: Segment,
        found: Sequence[tuple[Sequence[int], int, int]],
        keys: Numbers,
        endings: Numbers,
    ) -> _Options:
        sizes = [len(some) for some, _, _ in found]
        gaps, ways = np.array([it[1:] for it in found]).T.repeat(sizes, axis=1)
        positions = np.concatenate([some for some, _, _ in found], dtype=np.int64) + ways
        (fit,) = (segment.keys_at(positions + ways) == keys[gaps, _OLD + ways]).nonzero()
        gaps, positions = gaps[fit], positions[fit]
        old, new = keys[gaps], segment.keys_at(positions[:, None] + _AROUND)
        word = new[:, _OLD]
        is_other = (word != old[:, _OLD]) & (word != BOUNDARY) & (word & MARK == 0)
        is_other &= (segment.endings_at(positions[:, None] - (1, 0)) == endings[gaps]).all(axis=1)
        options = cls(gaps, np.full(len(gaps), segment), positions, old, new, np.ones_like(gaps))
        return options.take(is_other.nonzero()[0])

    def take(self, chosen: Numbers) -> _Options:
        return _Options._make(column[chosen] for column in self)


def traits(options: _Options, gaps: Sequence[_Gap], voice: Index) -> dict[str, NDArray[Any]]:
    """All but likeness, which costs too much to work out for every option."""
    habits, old, new = Habits.of(voice), options.old, options.new
    around, word = habits.surprises(old), habits.surprises(new[:, _OLD])
    pairs = zip(options.gaps.tolist(), new[:, _OLD].tolist(), strict=True)
    return {
        "detour": np.ones(len(old)),
        "wider context": ((old == new)[:, ::4] & (old[:, 1::2] != BOUNDARY)).sum(axis=1),
        "uses there": np.log(options.uses),
        "surprise of the neighbours": np.minimum(around[:, 1::2], 8).sum(axis=1),
        "surprise of the commoner word": np.minimum(around[:, _OLD], word).clip(max=7),
        "words differ in surprise": np.abs(around[:, _OLD] - word),
        "says a word twice": np.array([key in gaps[gap].said for gap, key in pairs]),
    }


def _weigh(found: dict[str, NDArray[Any]]) -> Floats:
    scores: Floats = np.array([WEIGHTS[it] for it in found]) @ np.array([*found.values()])
    return scores


def _letters(word: Occurrence) -> str:
    segment, position = word
    return "".join(filter(str.isalnum, segment.word_at(position).casefold())) or " "


def _is_respelling(old: str, new: str) -> bool:
    """Whether the two are nearly one word, so that nothing new is said, or a form goes wrong."""
    short, long = sorted((old, new), key=len)
    return sorted(short) == sorted(long) or (len(short) > 3 and long.startswith(short[:-1]))
