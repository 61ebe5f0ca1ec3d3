"""A server's index as stretches of serial numbers, and how they catch up with the store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bot.chain.arrays import Numbers
from bot.chain.messages import Messages
from bot.chain.segment import Segment
from bot.index.building import Builder, segment_of
from bot.index.files import Folder
from bot.store import journal, learned
from bot.store.learned import Page
from bot.store.transaction import Transaction

QUICK_MERGE = 500_000
"""A merge of up to this many bytes takes a few milliseconds, and is done on the spot."""

_GROWTH = 12
"""Each stretch is at least this many times the size of all that follow it, so they stay few."""
_BACKLOG = 12 << 20
"""Bytes of small stretches that may wait in memory behind one that is not whole."""


@dataclass(frozen=True)
class Stretch:
    """The messages with `low < serial <= high`, as they were after so many erasures."""

    low: int
    high: int
    erasures: int
    segment: Segment | None
    file: str = ""
    """The listed file that the segment is mapped from."""
    whole: bool = True
    """False if it has only the newest of those messages, to answer from until the rest are read."""

    @property
    def nbytes(self) -> int:
        return self.segment.nbytes if self.segment else 0

    def overlaps(self, other: Stretch) -> bool:
        return self.low < other.high and other.low < self.high


@dataclass
class News:
    """What one look at the store has shown. Reading it is quick; `apply` does the work."""

    erasures: int
    kept: list[tuple[Stretch, Numbers | None]] = field(default_factory=list)
    """Each with the ids that have been erased since."""
    read: list[tuple[Stretch, Page]] = field(default_factory=list)

    def apply(self) -> list[Stretch]:
        stretches = [replace(it, segment=Builder([page]).finish()) for it, page in self.read]
        for stretch, erased in self.kept:
            segment = stretch.segment
            if segment and erased is not None and len(erased):
                segment = segment.without(erased)
            segment = segment if segment and segment.shown else None
            stretches.append(replace(stretch, segment=segment, erasures=self.erasures))
        stretches.sort(key=lambda stretch: stretch.low)
        if run := due_to_merge(stretches, QUICK_MERGE):
            return replaced(stretches, merged(run))
        return stretches


def look(tx: Transaction, known: Sequence[Stretch], folder: Folder | None, floor: int) -> News:
    """Take every listed file, then what is known and still of use, and read what is left."""
    news, mapped = News(tx.erasures), {stretch.file: stretch.segment for stretch in known}
    for low, high, name in journal.files(tx) if folder else ():
        if folder and (segment := mapped.get(name) or folder.open(name)):
            news.kept.append((Stretch(low, high, tx.erasures, segment, name), None))
    listed = [stretch for stretch, _ in news.kept]
    for stretch in _without_backlog(known):
        if not any(map(stretch.overlaps, listed)):
            erased = journal.erased_since(tx, stretch.erasures, stretch.low, stretch.high)
            if erased is not None:
                news.kept.append((replace(stretch, file=""), erased))
    for low, high in _gaps([stretch for stretch, _ in news.kept], journal.last_serial(tx)):
        page = learned.page(tx, low, high, floor)
        gap = Stretch(low, high, tx.erasures, None, whole=page.reached is None)
        news.read.append(
            (gap, page if gap.whole else learned.page(tx, low, high, floor, newest=True))
        )
    return news


def _without_backlog(known: Sequence[Stretch]) -> list[Stretch]:
    """During an import each look adds a page, and reading them one by one never catches up.

    So the earliest gap with too much behind it is left out, with all that follows, and comes back
    as a single gap. Nothing is given up that is in a file or slow to read again.
    """
    ordered = sorted(known, key=lambda stretch: stretch.low)
    end, behind = len(ordered), 0
    for number, stretch in reversed(list(enumerate(ordered))):
        if stretch.file or (stretch.whole and stretch.nbytes > _BACKLOG):
            break
        if not stretch.whole and behind > _BACKLOG:
            end = number
        behind += stretch.nbytes
    return ordered[:end]


def _gaps(stretches: Sequence[Stretch], last: int) -> Iterator[tuple[int, int]]:
    reached = 0
    for low, high in [*sorted((it.low, it.high) for it in stretches), (last, last)]:
        if low > reached:
            yield reached, low
        reached = max(reached, high)


def due_to_merge(stretches: Sequence[Stretch], limit: float) -> Sequence[Stretch]:
    """The last run of neighbours that should become one, of at most `limit` bytes."""
    for end in range(len(stretches), 0, -1):
        first, later = end, 0
        for number in range(end - 1, -1, -1):
            stretch = stretches[number]
            apart = number < end - 1 and stretch.high != stretches[number + 1].low
            if apart or not stretch.whole or later + stretch.nbytes > limit:
                break
            segment = stretch.segment
            outgrown = number < end - 1 and stretch.nbytes < max(later * _GROWTH, QUICK_MERGE // 8)
            if outgrown or (segment and segment.shown < len(segment.messages) * 0.75):
                first = number
            later += stretch.nbytes
        if first < end:
            return stretches[first:end]
    return []


def merged(run: Sequence[Stretch]) -> Stretch:
    """One stretch for a run of them, with no trace of their erased messages."""
    segments = [stretch.segment for stretch in run if stretch.segment]
    segment = segments[0] if segments else None
    if segments[1:] or (segment and segment.masked):
        segment = segment_of(Messages.join([(it.messages, it.rows()) for it in segments]))
    return Stretch(run[0].low, run[-1].high, min(stretch.erasures for stretch in run), segment)


def replaced(stretches: Sequence[Stretch], new: Stretch) -> list[Stretch]:
    return sorted([new, *(it for it in stretches if not it.overlaps(new))], key=lambda it: it.low)
