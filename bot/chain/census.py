"""How often keys occur among the messages shown, without keeping a count for every key."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from bot.chain import deadline
from bot.chain.arrays import Mask, Numbers, Offsets, look_up, spread, steps
from bot.chain.segment import Segment
from bot.chain.tally import Tally

_COMMON = 64
"""A key that occurs less often than this, masked or not, is counted when it is asked for."""
_LONG_RUN = 2_000
"""Positions in a row that are quicker to read as a slice."""


def count(segment: Segment, key: int) -> int:
    if (number := segment.keys.find(key)) is None:
        return 0
    low, high = segment.suffixes.bounds.data[number : number + 2]
    if not segment.masked:
        return high - low
    if high - low >= _COMMON:
        return _common(segment).get(key)
    return sum(map(segment.shows, segment.suffixes.order_at[low:high]))


def counts(segments: Sequence[Segment], keys: Numbers) -> Numbers:
    total = np.zeros(len(keys), np.int64)
    for segment in segments:
        numbers, known = look_up(segment.keys.hashes, keys)
        total[known] += _counts(segment, numbers[known])
    return total


def whole(segment: Segment) -> Tally:
    """Every key's count. This is as large as the lexicon, so it is for small segments."""
    return segment.recall("census", lambda: _tally(segment, least=1))


def distinct(segments: Sequence[Segment]) -> int:
    """The number of different keys. Each segment adds those that no earlier one has."""

    def new_in(segment: Segment, earlier: Sequence[Segment]) -> int:
        keys = _tally(segment, least=1).keys
        for other in earlier:
            deadline.check()
            keys = keys[counts([other], keys) == 0]
        return len(keys)

    return sum(
        it.recall(("new", *(s.token for s in segments[:n])), lambda: new_in(it, segments[:n]))  # noqa: B023
        for n, it in enumerate(segments)
    )


def commonest(segments: Sequence[Segment], prefix: str = "") -> Iterator[Tally]:
    """The keys with a prefix, in bands of falling counts. Few callers need more than the first."""
    size = sum(segment.size for segment in segments)
    limits = [size + 1, *(least for shift in (12, 15, 18, 21) if (least := size >> shift) > 1), 1]
    for most, least in pairwise(limits):
        deadline.check()
        # To reach a count in all, a key must reach its share of that count in some segment.
        likely = (
            it.keys.hashes[it.keys.starting(prefix, _reaching(it, least * it.size / size))]
            for it in segments
        )
        keys = Tally.of(np.concatenate(list(likely))).keys
        found = counts(segments, keys)
        in_band = (found >= least) & (found < most)
        yield Tally(keys[in_band], found[in_band])


def _reaching(segment: Segment, least: float) -> Offsets:
    """The numbers of the keys that occur so often, masked or not."""
    bounds, ranked = segment.suffixes.bounds.data, segment.suffixes.commonest
    return ranked[: bisect_left(ranked.data, True, key=lambda n: bounds[n + 1] - bounds[n] < least)]


def _counts(segment: Segment, numbers: Numbers) -> Numbers:
    suffixes = segment.suffixes
    found = (suffixes.bounds[numbers + 1] - suffixes.bounds[numbers]).astype(np.int64)
    if not segment.masked:
        return found
    common, rare = np.flatnonzero(found >= _COMMON), np.flatnonzero(found < _COMMON)
    if len(common):
        tally = _common(segment)
        at, shown = look_up(tally.keys, segment.keys.hashes[numbers[common]])
        found[common] = 0
        found[common[shown]] = tally.counts[at[shown]]
    for some, offsets in spread(suffixes.bounds, numbers[rare]):
        shown_before = np.append(0, segment.showing(suffixes.order[offsets]).cumsum())
        found[rare[some]] = np.diff(shown_before[found[rare[some]].cumsum()], prepend=0)
    return found


def _common(segment: Segment) -> Tally:
    return segment.recall("common", lambda: _tally(segment, least=_COMMON))


def _tally(segment: Segment, least: int) -> Tally:
    """The keys shown, of those that occur `least` times, masked or not."""
    every = np.diff(segment.suffixes.bounds).astype(np.int64)
    shown = every
    if segment.masked:  # count whichever side of the mask is smaller
        mostly_shown = segment.size > len(segment.suffixes.order) // 2
        side = _count_rows(segment, segment.mask() ^ mostly_shown)
        shown = every - side if mostly_shown else side
    kept = (every >= least) & (shown > 0)
    return Tally(segment.keys.hashes[kept], shown[kept])


def _count_rows(segment: Segment, chosen: Mask) -> Numbers:
    messages = segment.messages
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    starts = messages.starts[edges]
    runs = np.arange(0, len(edges), 2)
    is_long = starts[runs + 1] - starts[runs] >= _LONG_RUN
    words = np.zeros(len(messages.lexicon.words), np.int64)
    for run in runs[is_long]:
        stretch = messages.words[starts[run] : starts[run + 1]]
        for some in steps(len(stretch)):
            np.add.at(words, stretch[some], 1)
    for _, positions in spread(starts, runs[~is_long]):
        np.add.at(words, messages.words[positions], 1)
    keys = np.zeros(len(segment.keys), np.int64)
    np.add.at(keys, messages.lexicon.folds_to, words)
    return keys
