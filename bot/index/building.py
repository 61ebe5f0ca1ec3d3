"""From stored rows to a segment."""

from collections.abc import Sequence

import numpy as np

from bot.chain.arrays import nbytes
from bot.chain.messages import Columns, Messages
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
        for page in pages:
            self.add(page)

    @property
    def expected(self) -> int:
        """Roughly the bytes of the finished segment."""
        return sum(nbytes(piece) + piece.words.nbytes * 3 // 2 for piece in self._pieces)

    def add(self, page: Page) -> None:
        # An earlier release stored private numbers, and the messages of deleted accounts.
        texts = [
            without_numbers(text.decode()) if author != DELETED_USER else ""
            for _, _, author, _, text, _ in page.rows
        ]
        if rows := [row[:4] for row, text in zip(page.rows, texts, strict=True) if text]:
            words = "\n\n".join(filter(None, texts)).split("\n")
            self._pieces.append(Messages.of(Columns.of(*np.array(rows).T), ["", *words, ""]))
        if sum(map(nbytes, self._pieces[1:])) > _JOIN_FROM:
            self._pieces = [self._joined()]

    def finish(self) -> Segment | None:
        return Segment(Suffixes.of(self._joined(), DEPTH)) if self._pieces else None

    def _joined(self) -> Messages:
        pieces, self._pieces = self._pieces, []
        return Messages.join([(piece, np.arange(len(piece))) for piece in pieces])
