"""Messages as flat arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bot.chain.arrays import Numbers, Offsets, running_total, spread, stacked
from bot.chain.lexicon import BOUNDARY, Lexicon
from bot.chain.spellings import Spellings
from bot.text import fold


class Columns(NamedTuple):
    """What is known of each message besides its words."""

    ids: Numbers
    origins: Offsets
    authors: Numbers
    answers: Numbers
    """The id of the message that it replies to, or zero."""

    @classmethod
    def of(
        cls, ids: ArrayLike, origins: ArrayLike, authors: ArrayLike, answers: ArrayLike
    ) -> Columns:
        return cls(
            np.asarray(ids, np.int64),
            np.asarray(origins, np.uint32),
            np.asarray(authors, np.int64),
            np.asarray(answers, np.int64),
        )

    def take(self, rows: Numbers | Offsets) -> Columns:
        return Columns._make(column[rows] for column in self)


@dataclass(eq=False)
class Messages:
    """One row a message, and all their words end to end with a boundary around each."""

    columns: Columns
    lexicon: Lexicon
    words: Offsets
    """Numbers in the lexicon. An offset in this array is a *position*."""
    starts: Offsets
    """The position of the boundary before each row, and of the last one."""

    @classmethod
    def of(
        cls, columns: Columns, spellings: Spellings, folding: Callable[[str], str] = fold
    ) -> Messages:
        lexicon, renumbered = Lexicon.of(spellings.different, folding)
        return cls.numbered(columns, lexicon, renumbered[spellings.numbers])

    @classmethod
    def numbered(cls, columns: Columns, lexicon: Lexicon, words: Offsets) -> Messages:
        return cls(columns, lexicon, words, np.flatnonzero(words == BOUNDARY).astype(np.uint32))

    @classmethod
    def join(cls, chosen: Sequence[tuple[Messages, Numbers | Offsets]]) -> Messages:
        """Some rows of each, `ordered`, with no trace of the other rows."""
        lexicon, numbers = Lexicon.join(
            [messages.lexicon for messages, _ in chosen],
            [messages.word_counts(rows, boundaries=1) > 0 for messages, rows in chosen],
        )
        return cls._gathered(chosen, lexicon, numbers)

    def ordered(self) -> Messages:
        """By origin and then by id: a scope is a few runs of rows, and a conversation reads on."""
        every_row = np.arange(len(self), dtype=np.uint32)
        same_numbers = np.arange(len(self.lexicon.words), dtype=np.uint32)
        return self._gathered([(self, every_row)], self.lexicon, [same_numbers])

    @classmethod
    def _gathered(
        cls,
        chosen: Sequence[tuple[Messages, Numbers | Offsets]],
        lexicon: Lexicon,
        numbers: Sequence[Offsets],
    ) -> Messages:
        """`numbers` gives, for each of the chosen, its words' places in the lexicon."""
        columns = Columns._make(stacked(it.columns.take(rows) for it, rows in chosen))
        order = np.lexsort((columns.ids, columns.origins))
        columns = columns.take(order)
        starts = running_total(np.concatenate([it.sizes(rows) for it, rows in chosen])[order])
        new_rows = np.empty(len(order), np.uint32)
        new_rows[order] = np.arange(len(order))
        words = np.zeros(starts[-1] + 1, np.uint32)
        for (messages, rows), renumbered in zip(chosen, numbers, strict=True):
            targets, new_rows = new_rows[: len(rows)], new_rows[len(rows) :]
            moves = zip(spread(messages.starts, rows), spread(starts, targets), strict=True)
            for (_, old), (_, new) in moves:
                words[new] = renumbered[messages.words[old]]
        return cls(columns, lexicon, words, starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def sizes(self, rows: Numbers | Offsets) -> Offsets:
        """The positions that each row takes up: its words and one boundary."""
        return self.starts[rows + 1] - self.starts[rows]

    def first_positions(self, rows: Numbers, width: int) -> Numbers:
        """Of each row's first words. Its closing boundary fills the rest."""
        positions: Numbers = self.starts[rows, None] + np.arange(1, width + 1)
        return positions.clip(max=self.starts[rows + 1, None])

    def keys_at(self, positions: Numbers | Offsets) -> Offsets:
        """The numbers that the keys at these positions have in the lexicon."""
        return self.lexicon.folds_to.take(self.words.take(positions, mode="clip"), mode="clip")

    def word_counts(self, rows: Numbers | Offsets, boundaries: int = 0) -> Numbers:
        """How often these rows use each word of the lexicon."""
        counts = np.zeros(len(self.lexicon.words), np.int64)
        counts[BOUNDARY] = boundaries
        for _, positions in spread(self.starts, rows):
            np.add.at(counts, self.words[positions], 1)
        return counts
