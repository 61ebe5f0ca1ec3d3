"""How typical a text is of the messages in scope."""

from bisect import bisect_left
from collections.abc import Sequence
from math import fsum
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bot.chain.index import Index
from bot.chain.lexicon import BOUNDARY, hashed, key_of
from bot.chain.probability import Model
from bot.errors import Reason, RefusedError
from bot.speech import recent
from bot.speech.babbling import letters_of
from bot.speech.recent import GAP
from bot.speech.visible import Visible
from bot.text import fold, split

MAX_TEXT = 4_000

_WORD_ORDER = 2
_LETTER_ORDER = 3
_SAMPLE = 128
_WORDS_SCORED = 100
"""Of each message in the sample."""


class Likelihood(NamedTuple):
    """Natural logs."""

    log_probability: float
    per_step: float

    @classmethod
    def of(cls, steps: Sequence[float]) -> "Likelihood":
        return cls(fsum(steps), fsum(steps) / max(len(steps), 1))


class _Baseline(NamedTuple):
    """The sorted scores of a sample of messages, and how many there were to sample from."""

    ids: list[int]
    scores: list[float]
    population: int


class Score(NamedTuple):
    words: Likelihood
    letters: Likelihood | None
    surprise: str
    """The least expected word; empty if it may not be shown."""


def score(visible: Visible, text: str) -> Score:
    if len(text) > MAX_TEXT:
        raise RefusedError(Reason.LONG_TEXT, limit=MAX_TEXT)
    words = split(text)
    if not words:
        raise RefusedError(Reason.NO_WORDS)
    index, keys = recent.words(visible), [BOUNDARY, *map(key_of, words), BOUNDARY]
    stored = index.holds(keys)
    steps = Model(index, _WORD_ORDER).log_probabilities(keys, keys if stored else ())
    surprise = fold(words[steps.index(min(steps[:-1]))])
    spelled = recent.as_letters(visible)
    return Score(
        Likelihood.of(steps),
        _by_letters(spelled, text, stored) if letters_of(text) and spelled.messages else None,
        "" if visible.blocklist.blocks(surprise) else surprise,
    )


def rank(visible: Visible, text: str) -> tuple[Score, float]:
    """The score, and the share of messages that are less likely than the text, word for word."""
    found = score(visible, text)
    scores = _baseline(visible).scores
    return found, bisect_left(scores, found.words.per_step) / len(scores)


def _by_letters(index: Index, text: str, stored: bool) -> Likelihood:
    points = list(map(hashed, GAP + letters_of(text) + GAP))
    message = [BOUNDARY, *points, BOUNDARY]
    own = message if stored and index.holds(message) else ()
    return Likelihood.of(Model(index, _LETTER_ORDER).log_probabilities(points, own))


def _baseline(visible: Visible) -> _Baseline:
    """Kept until a message in the sample is forgotten, or their number moves by a tenth."""
    index = recent.words(visible)
    baseline: _Baseline | None = visible.notes.kept.get("baseline")
    steady = baseline and abs(index.messages - baseline.population) <= baseline.population / 10
    if baseline and steady and all(map(index.message, baseline.ids)):
        return baseline
    every = np.sort(np.concatenate([it.messages.columns.ids[it.rows()] for it in index.segments]))
    ids, model, scores = every[:: len(every) // _SAMPLE + 1].tolist(), Model(index, _WORD_ORDER), []
    for row in filter(None, map(index.message, ids)):
        keys = [BOUNDARY, *row.keys, BOUNDARY][:_WORDS_SCORED]
        scores.append(fmean(model.log_probabilities(keys, own=keys)))
    visible.notes.kept["baseline"] = baseline = _Baseline(ids, sorted(scores), index.messages)
    return baseline
