"""All that is in memory for one guild."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from bot.chain.chains import Chains, Numbers
from bot.chain.index import Index
from bot.chain.originality import unmarked
from bot.chain.part import Scope
from bot.errors import UserError
from bot.index.letters import LetterIndexes
from bot.index.vocabulary import Vocabulary
from bot.store.transaction import Added, Change

MAX_ORDER = 4

_OVERHEAD = 64_000
"""Bytes of Python objects, and of changes that wait, which count with thousands of guilds."""


class NothingLearnedError(UserError):
    def __init__(self) -> None:
        super().__init__("There are no messages to draw on.")


@dataclass(frozen=True)
class Baseline:
    """The sorted scores of a sample of messages, and how many there were to sample from."""

    ids: Numbers
    scores: list[float]
    population: int


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    index: Index = field(default_factory=lambda: Index(MAX_ORDER))
    unmarked: Index = field(default_factory=lambda: Index(MAX_ORDER))
    """For the originality check alone."""
    letters: LetterIndexes = field(default_factory=LetterIndexes)
    baselines: dict[Scope, Baseline] = field(default_factory=dict)
    whole: bool = True
    """False if only the newest messages fitted in memory."""

    @property
    def nbytes(self) -> int:
        held = (self.vocabulary, self.index, self.unmarked, self.letters)
        return _OVERHEAD + sum(each.nbytes for each in held)

    def untidy(self, limit: int) -> bool:
        return self.index.untidy(limit) or self.unmarked.untidy(limit)

    def merged(self, limit: int) -> Corpus:
        return replace(self, index=self.index.merged(limit), unmarked=self.unmarked.merged(limit))

    def after(self, changes: Sequence[Change]) -> Corpus:
        """Repeat what the store did. Repeating a change that is already here does no harm."""
        corpus = self
        for _, run in groupby(changes, type):
            added, ids = [], []
            for change in run:
                if isinstance(change, Added):
                    added.append(change)
                ids.append(change.chains.ids if isinstance(change, Added) else change.ids)
            corpus = corpus._without(np.concatenate(ids))
            if added:
                spellings = [spelling for change in added for spelling in change.spellings]
                self.vocabulary.extend(added[0].first_word, spellings)
                corpus = corpus.plus(Chains.join([change.chains for change in added]))
        return corpus

    def plus(self, chains: Chains) -> Corpus:
        vocabulary = self.vocabulary
        return replace(
            self,
            index=self.index.plus(chains, vocabulary.key_of),
            unmarked=self.unmarked.plus(unmarked(chains, vocabulary.is_mark), vocabulary.key_of),
            letters=self.letters.plus(chains, vocabulary),
        )

    def _without(self, ids: Numbers) -> Corpus:
        baselines = self.baselines.items()
        return replace(
            self,
            index=self.index.without(ids),
            unmarked=self.unmarked.without(ids),
            letters=self.letters.without(ids),
            baselines={
                scope: kept for scope, kept in baselines if not np.isin(kept.ids, ids).any()
            },
        )
