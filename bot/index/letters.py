"""The letter chain: the same index as for words, over code points and a gap."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from bot.chain.chains import BOUNDARY, PIECE, Chains, Numbers, Words
from bot.chain.index import Index
from bot.chain.part import Scope
from bot.index.vocabulary import Vocabulary
from bot.text import letters

GAP = ord(" ")
MAX_ORDER = 6
WINDOW = 5_000_000
"""The chain is built from this many of the newest letters, and rebuilt when a tenth is new."""

_SCOPES_KEPT = 2


@dataclass(frozen=True)
class LetterIndexes:
    """The letter chains of the scopes last asked about, kept up to date."""

    by_scope: dict[Scope, Index] = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        return sum(index.nbytes for index in self.by_scope.values())

    def get(self, scope: Scope, words: Index, vocabulary: Vocabulary) -> Index:
        """`words` is the word index within that scope."""
        index = self.by_scope.pop(scope, None)
        if index is None:
            index = _plus(Index(MAX_ORDER), Chains.join(_newest(words, vocabulary)))
        self.by_scope[scope] = index
        if len(self.by_scope) > _SCOPES_KEPT:
            del self.by_scope[next(iter(self.by_scope))]
        return index

    def plus(self, chains: Chains, vocabulary: Vocabulary) -> LetterIndexes:
        grown = {}
        for scope, before in self.by_scope.items():
            rows = np.flatnonzero(np.isin(chains.origins, list(scope.origins)))
            index = _plus(before, _Speller(vocabulary)(chains.take(rows)))
            if sum(part.size for part in index.parts) <= WINDOW * 1.1:
                grown[scope] = index
        return LetterIndexes(grown)

    def without(self, ids: Numbers) -> LetterIndexes:
        return LetterIndexes({scope: index.without(ids) for scope, index in self.by_scope.items()})


class _Speller(dict[int, str]):
    """Turns chains of words into chains of letters, with a gap before and after each word."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__({BOUNDARY: f"{chr(BOUNDARY)} "})
        self._vocabulary = vocabulary

    def __missing__(self, key: int) -> str:
        spelled = letters(self._vocabulary.keys[key])
        return self.setdefault(key, spelled and f"{spelled} ")

    def __call__(self, chains: Chains) -> Chains:
        text = "".join(map(self.__getitem__, self._vocabulary.key_of[chains.words].tolist()))
        points = np.frombuffer(text[:-1].encode("utf-32-le"), "<u4")
        spelled = Chains.of(chains.ids, chains.origins, chains.authors, points)
        return spelled.take(np.flatnonzero(np.diff(spelled.starts) > 2))


def _newest(words: Index, vocabulary: Vocabulary) -> Iterator[Chains]:
    """The newest messages whose letters fill the window."""
    speller = _Speller(vocabulary)
    shown = [(part.chains, part.rows()) for part in words.parts]
    shown_ids = [chains.ids[rows] for chains, rows in shown]
    ids = np.sort(np.concatenate(shown_ids))[::-1]
    left = WINDOW
    for first in range(0, len(ids), PIECE):
        newest, oldest = ids[first : first + PIECE][[0, -1]]
        piece = Chains.join(
            [
                chains.take(rows[(here >= oldest) & (here <= newest)])
                for (chains, rows), here in zip(shown, shown_ids, strict=True)
            ]
        )
        spelled = speller(piece)
        rows = spelled.ids.argsort()[::-1]
        yield spelled.take(rows[spelled.sizes(rows).cumsum() <= left])
        left -= len(spelled.words) - 1
        if left <= 0:
            return


def _plus(index: Index, chains: Chains) -> Index:
    """A letter is its own key."""
    highest = max([int(chains.words.max()), *(len(p.suffixes.key_of) - 1 for p in index.parts)])
    key_of: Words = np.arange(highest + 1, dtype=np.uint32)
    return index.plus(chains, key_of)
