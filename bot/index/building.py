"""From stored rows to a segment."""

from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from bot.chain.arrays import nbytes
from bot.chain.messages import Messages
from bot.chain.segment import Segment
from bot.chain.suffixes import Suffixes
from bot.store.learned import Page
from bot.store.members import DELETED_USER
from bot.text import without_numbers

DEPTH = 4

_JOIN_FROM = 16 << 20
"""Bytes of pages. Each has its own copy of the common words, which joining them saves."""


class Builder:
    def __init__(self, pages: Sequence[Page] = ()) -> None:
        self._pieces: list[Messages] = []
        self.expected = 0
        """Roughly the bytes of the finished segment."""
        for page in pages:
            self.add(page)

    def add(self, page: Page) -> None:
        columns = page.columns
        # An earlier release stored private numbers, and the messages of deleted accounts.
        texts = list(map(without_numbers, page.texts))
        kept = np.fromiter(map(bool, texts), np.bool_) & (columns.authors != DELETED_USER)
        if kept.any():
            lines = (f"{text}\n".split("\n") for text in compress(texts, kept.tolist()))
            words = chain([""], chain.from_iterable(lines))
            self._pieces.append(Messages.of(columns.take(np.flatnonzero(kept)), words))
        if sum(map(nbytes, self._pieces[1:])) > _JOIN_FROM:
            self._pieces = [self._joined()]
        self.expected = sum(nbytes(piece) + piece.words.nbytes * 3 // 2 for piece in self._pieces)

    def finish(self) -> Segment | None:
        return Segment(Suffixes.of(self._joined(), DEPTH)) if self._pieces else None

    def _joined(self) -> Messages:
        pieces, self._pieces = self._pieces, []
        return Messages.join([(piece, np.arange(len(piece))) for piece in pieces])
