"""How typical a text is of the messages in scope."""

from bisect import bisect_left
from collections.abc import Sequence
from math import fsum
from random import Random
from statistics import fmean
from typing import NamedTuple

from bot.brain.corpus import Baseline, View
from bot.brain.letters import letters_of
from bot.brain.spelling import GAP
from bot.chain.chains import BOUNDARY
from bot.chain.index import Index
from bot.chain.probability import Model
from bot.errors import UserError
from bot.text import fold, split

MAX_TEXT = 4_000

_WORD_ORDER = 2
_LETTER_ORDER = 3
_SAMPLE = 200
_BASELINES_KEPT = 8


class Likelihood(NamedTuple):
    """Natural logs."""

    log_probability: float
    per_step: float

    @classmethod
    def of(cls, steps: Sequence[float]) -> "Likelihood":
        return cls(fsum(steps), fsum(steps) / max(len(steps), 1))


class Score(NamedTuple):
    words: Likelihood
    letters: Likelihood | None
    surprise: str
    """The least expected word; empty if it may not be shown."""


def score(view: View, text: str) -> Score:
    if len(text) > MAX_TEXT:
        raise UserError(f"A text to score can be at most {MAX_TEXT:,} characters long.")
    words = split(text)
    if not words:
        raise UserError("There are no words in that to score.")
    keys = [BOUNDARY, *map(view.vocabulary.find, words), BOUNDARY]
    stored = view.index.holds(keys)
    steps = Model(view.index, _WORD_ORDER).log_probabilities(keys, keys if stored else ())
    surprise = fold(words[steps.index(min(steps[:-1]))])
    return Score(
        Likelihood.of(steps),
        _by_letters(view.letters, text, stored)
        if letters_of(text) and view.letters.messages
        else None,
        "" if view.blocklist.blocks(surprise) else surprise,
    )


def rank(view: View, text: str) -> tuple[Score, float]:
    """The score, and the share of messages that are less likely than the text, word for word."""
    found = score(view, text)
    scores = _baseline(view).scores
    return found, bisect_left(scores, found.words.per_step) / len(scores)


def _by_letters(index: Index, text: str, stored: bool) -> Likelihood:
    points = [GAP, *map(ord, letters_of(text)), GAP]
    message = [BOUNDARY, *points, BOUNDARY]
    own = message if stored and index.holds(message) else ()
    return Likelihood.of(Model(index, _LETTER_ORDER).log_probabilities(points, own))


def _baseline(view: View) -> Baseline:
    """Kept until a message in the sample is forgotten, or the scope's size moves by a tenth."""
    baselines, population = view.corpus.baselines, view.index.messages
    baseline = baselines.get(view.scope)
    if not baseline or abs(population - baseline.population) > baseline.population / 10:
        sample = view.index.sample(_SAMPLE, Random(population))
        model = Model(view.index, _WORD_ORDER)
        scores = []
        for row in range(len(sample)):
            keys = view.vocabulary.key_of[[BOUNDARY, *sample.message(row), BOUNDARY]].tolist()
            scores.append(fmean(model.log_probabilities(keys, own=keys)))
        if len(baselines) >= _BASELINES_KEPT:
            del baselines[next(iter(baselines))]
        baseline = baselines[view.scope] = Baseline(sample.ids, sorted(scores), population)
    return baseline
