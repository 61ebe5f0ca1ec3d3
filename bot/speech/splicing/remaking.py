"""A new message from given real ones: one of them, with a new head, a new tail or new words."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np

from bot.chain import deadline
from bot.chain.index import Index
from bot.chain.segment import Segment
from bot.speech.splicing.crossings import Joints, Table, width_for
from bot.speech.splicing.cuts import Cuts, Gatherer
from bot.speech.splicing.detours import routes
from bot.speech.splicing.passages import Passage, conversation
from bot.speech.splicing.sampling import fingerprint
from bot.speech.splicing.splice import Splice
from bot.speech.splicing.wishes import SHORTEST, Effort, Wish

_EFFORT = Effort(cuts=1_500, joints=6_000, weighed=256, compared=28)
"""More gains little: what limits the result is how few passages there are."""
_PER_PHRASE = 128
_LONGEST_PHRASE = 3
_BEATS_DETOURS = -1.3
"""Detours are seldom much better than this, and are not looked for until they are needed."""


class _OurCut(NamedTuple):
    position: int
    start: int
    stop: int
    as_head: bool
    as_tail: bool
    bonus: float


def remake(
    voices: Sequence[Index],
    passages: Sequence[Passage],
    rng: Random,
    limit: int,
    worn: Collection[int] = (),
    shortest: int = SHORTEST,
) -> Iterator[Splice]:
    """Splices of at most `limit` words, the best early. The `worn` are used less readily."""
    wish = Wish.draw(voices, limit, worn, rng)
    kept = max((len(passage.keep) for passage in passages), default=0)
    wish = replace(wish, length=max(wish.length, 1.5 * kept))
    lengths = range(min(shortest, limit), min(int(wish.length * 1.5) + 3, limit) + 1)
    crossings = _crossings(voices, passages, lengths, wish)
    for splice in crossings:
        if splice.score < _BEATS_DETOURS:
            crossings = chain([splice], crossings)
            break
        yield splice
    detours = [] if wish.blend else _detours(voices[0], passages, lengths, wish)
    yield from heapq.merge(crossings, detours, key=lambda splice: -splice.score)


def _crossings(
    voices: Sequence[Index], passages: Sequence[Passage], lengths: range, wish: Wish
) -> Iterator[Splice]:
    gatherer, width = Gatherer(voices, wish.rng), width_for(lengths)
    ours: defaultdict[Segment, list[_OurCut]] = defaultdict(list)
    for passage in passages:
        deadline.check()
        for other in conversation(passage.message):
            if len(other.positions) < 2 * width:
                gatherer.add_message(other)
        for cut in _cuts(passage, width):
            ours[passage.segment].append(cut)
            before = range(cut.start, cut.position)[-_LONGEST_PHRASE:]
            phrase = tuple(map(passage.segment.key_at, before))
            # The last two words come first. If they are common, add one; if rare, drop one.
            plenty = gatherer.add_phrase(phrase[-2:], _PER_PHRASE) > _PER_PHRASE // 2
            gatherer.add_phrase(phrase if plenty else phrase[-1:], _PER_PHRASE)
    if not ours or not (theirs := gatherer.read(_EFFORT.cuts, width)):
        return
    places = {segment: np.array([cut[:3] for cut in cuts]) for segment, cuts in ours.items()}
    read = [Cuts.read(segment, it[:, 0], width, spans=it[:, 1:]) for segment, it in places.items()]
    table = Table(Cuts.join(read + theirs), wish.habits)
    roles = np.array([cut[3:] for cuts in ours.values() for cut in cuts], np.float32)
    as_head, as_tail, bonuses = np.pad(roles, ((0, len(table.words) - len(roles)), (0, 0))).T
    is_theirs = np.arange(len(bonuses)) >= len(roles)
    both_ways = (
        table.joints(as_head > 0, is_theirs, lengths, _EFFORT.joints, wish.rng),
        table.joints(is_theirs, as_tail > 0, lengths, _EFFORT.joints, wish.rng),
    )
    joints = Joints._make(map(np.concatenate, zip(*both_ways, strict=True)))
    yield from wish.best(table, joints, bonuses, _EFFORT)


def _cuts(passage: Passage, width: int) -> Iterator[_OurCut]:
    """Those with a side that is short enough, and has all that must stay."""
    _, span, keep, bonus = passage
    for at in range(span.start + 1, span.stop + 1):
        as_head = 1 < at - span.start < width and at >= keep.stop
        as_tail = 0 < span.stop - at < width and (not keep or at <= keep.start)
        if as_head or as_tail:
            yield _OurCut(at, span.start, span.stop, as_head, as_tail, bonus)


def _detours(voice: Index, passages: Sequence[Passage], lengths: range, wish: Wish) -> list[Splice]:
    splices = []
    for score, passage, steps in routes(voice, passages, lengths, wish.rng):
        used = fingerprint(passage.message)
        liking = passage.bonus + wish.liking(used, len(steps))
        splices.append(Splice.of(steps, score + liking, [used]))
    return sorted(splices, key=lambda splice: -splice.score)
