"""Messages as flat arrays."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

BOUNDARY = 0
"""The word, and the key, that stands before and after every message."""

Words = NDArray[np.uint32]
Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

PIECE = 20_000
"""Messages handled in one vector operation, so that its temporary arrays stay small."""


@dataclass(frozen=True, eq=False)
class Chains:
    """One row a message, and all their words end to end with a boundary around each."""

    ids: Numbers
    origins: NDArray[np.uint32]
    authors: Numbers
    words: Words

    @classmethod
    def of(cls, ids: ArrayLike, origins: ArrayLike, authors: ArrayLike, words: ArrayLike) -> Chains:
        return cls(
            np.asarray(ids, np.int64),
            np.asarray(origins, np.uint32),
            np.asarray(authors, np.int64),
            np.asarray(words, np.uint32),
        )

    @classmethod
    def join(cls, pieces: Iterable[Chains]) -> Chains:
        joiner = Joiner()
        for piece in pieces:
            joiner.add(piece)
        return joiner.finish()

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def nbytes(self) -> int:
        return self.ids.nbytes + self.origins.nbytes + self.authors.nbytes + self.words.nbytes

    @cached_property
    def starts(self) -> Words:
        """The position of the boundary before each row, and of the last one."""
        return np.flatnonzero(self.words == BOUNDARY).astype(np.uint32)

    def sizes(self, rows: Numbers) -> Numbers:
        """The positions that each row takes up: its words and one boundary."""
        return self.starts[rows + 1].astype(np.int64) - self.starts[rows]

    def message(self, row: int) -> list[int]:
        words: list[int] = self.words[self.starts[row] + 1 : self.starts[row + 1]].tolist()
        return words

    def take(self, rows: Numbers) -> Chains:
        return Chains.join(self.pieces(rows))

    def pieces(self, rows: Numbers) -> Iterator[Chains]:
        """Copy out the rows, in the order given, a piece at a time."""
        for first in range(0, len(rows), PIECE):
            some = rows[first : first + PIECE]
            sizes = self.sizes(some)
            ends = sizes.cumsum()
            positions = np.arange(ends[-1]) + np.repeat(self.starts[some] - (ends - sizes), sizes)
            words = np.append(self.words[positions], np.uint32(BOUNDARY))
            yield Chains(self.ids[some], self.origins[some], self.authors[some], words)

    def rows_at(self, positions: Words | Numbers) -> Numbers:
        """The row that each position lies in, by counting the boundaries up to it."""
        bits, before = self.boundaries
        blocks = (positions >> 5).astype(np.intp)
        shifts = (31 - (positions & 31)).astype(np.uint32, copy=False)
        rows: Numbers = before[blocks] + np.bitwise_count(bits[blocks] << shifts)
        return rows

    @cached_property
    def boundaries(self) -> tuple[Words, Numbers]:
        """A bit for each boundary, and the row that is open before each block of 32 bits."""
        packed = np.packbits(self.words == BOUNDARY, bitorder="little")
        bits = np.append(packed, np.zeros(-len(packed) % 4, np.uint8)).view(np.uint32)
        counts = np.bitwise_count(bits).astype(np.int64)
        return bits, counts.cumsum() - counts - 1


class Joiner:
    """Gathers pieces in buffers that grow in place, so that nothing large is held twice."""

    def __init__(self) -> None:
        self._buffers = array("q"), array("I"), array("q"), array("I", [BOUNDARY])

    def add(self, piece: Chains) -> None:
        columns: tuple[NDArray[Any], ...] = piece.ids, piece.origins, piece.authors, piece.words[1:]
        for buffer, column in zip(self._buffers, columns, strict=True):
            buffer.frombytes(column.tobytes())

    def finish(self) -> Chains:
        return Chains.of(*self._buffers)
