"""From stored rows to a segment.

Each reference to media gets a row of its own, with its message's id and words, on a *shelf*: an
origin that no scope of text includes. So it is found, hidden and forgotten just as text is.
"""

from collections.abc import Sequence
from itertools import compress, count, repeat
from operator import contains

import numpy as np

from bot import tuning
from bot.chain import spellings
from bot.chain.arrays import nbytes, stacked
from bot.chain.messages import Columns, Messages
from bot.chain.segment import Segment
from bot.chain.spellings import Spellings
from bot.chain.suffixes import Suffixes
from bot.store.learned import Page
from bot.store.members import DELETED_USER
from bot.text.media import MARK, Kind, words_in
from bot.text.numbers import suspects, without_numbers

DEPTH = 4

_WORDS_WITH_MEDIA = 50
_BYTES_PER_SPELLING = 30
"""Besides its text, which is there twice: as a word and as a key."""
_GIVE_BACK_FROM = 16 << 20


class Builder:
    def __init__(self, pages: Sequence[Page] = ()) -> None:
        self._columns: list[Columns] = []
        self._words: list[Spellings] = []
        for page in pages:
            self.add(page)

    def add(self, page: Page) -> None:
        columns, texts = _with_shelves(page)
        # An earlier release stored the messages of deleted accounts.
        kept = np.fromiter(map(bool, texts), np.bool_) & (columns.authors != DELETED_USER)
        if kept.any():
            self._columns.append(columns.take(np.flatnonzero(kept)))
            self._words.append(spellings.of(compress(texts, kept.tolist())))

    def has_room(self, size: int) -> bool:
        """Whether the segment would take fewer bytes than that, roughly."""
        if self._expected() >= size:  # but that counts the common words once for each page
            self._words = [spellings.join(self._words)]
        return self._expected() < size

    def finish(self) -> Segment | None:
        return segment_of(self._messages().ordered()) if self._words else None

    def _expected(self) -> int:
        return sum(map(nbytes, self._columns)) + sum(
            it.numbers.nbytes * 5 // 2 + 2 * len(it.different) + _BYTES_PER_SPELLING * it.kinds
            for it in self._words
        )

    def _messages(self) -> Messages:
        columns, words = Columns._make(stacked(self._columns)), spellings.join(self._words)
        self._columns, self._words = [], []
        _tidy_after(words)
        return Messages.of(columns, words)


def segment_of(messages: Messages) -> Segment:
    _tidy_after(messages)
    return Segment(Suffixes.of(messages, DEPTH))


def _tidy_after(joined: Spellings | Messages) -> None:
    """Or what a large join has freed would add to the peak of the next step."""
    if nbytes(joined) > _GIVE_BACK_FROM:
        tuning.give_back_scratch()


def _with_shelves(page: Page) -> tuple[Columns, list[bytes]]:
    """A row for each message's words, less any private numbers, and then one for each reference."""
    texts, origins = page.texts.copy(), page.columns.origins
    rows, shelves = [], []
    with_media = compress(count(), map(contains, texts, repeat(ord(MARK))))
    for row in sorted({*suspects(texts), *with_media}):
        stored, *references = texts[row].decode().split(MARK)
        words = without_numbers(stored)
        texts[row] = words.encode()
        for reference in references:
            about = words.split("\n")[:_WORDS_WITH_MEDIA] if words else []
            texts.append("\n".join([reference, *words_in(reference), *about]).encode())
            rows.append(row)
            shelves.append(Kind.of(reference).shelf(origins.item(row)))
    columns = page.columns.take(np.append(np.arange(len(origins)), np.array(rows, np.int64)))
    columns.origins[len(origins) :] = shelves
    return columns, texts
