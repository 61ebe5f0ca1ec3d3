"""How typical a text is of the messages in scope."""

from bisect import bisect_left
from collections.abc import Sequence
from math import fsum
from random import Random
from statistics import fmean
from typing import NamedTuple

from bot.chain.chains import BOUNDARY
from bot.chain.index import Index
from bot.chain.probability import Model
from bot.errors import UserError
from bot.index.corpus import Baseline
from bot.index.letters import GAP
from bot.speech.babbling import letters_of
from bot.speech.visible import Visible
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


def score(visible: Visible, text: str) -> Score:
    if len(text) > MAX_TEXT:
        raise UserError(f"A text to score can be at most {MAX_TEXT:,} characters long.")
    words = split(text)
    if not words:
        raise UserError("There are no words in that to score.")
    keys = [BOUNDARY, *map(visible.vocabulary.find, words), BOUNDARY]
    stored = visible.index.holds(keys)
    steps = Model(visible.index, _WORD_ORDER).log_probabilities(keys, keys if stored else ())
    surprise = fold(words[steps.index(min(steps[:-1]))])
    return Score(
        Likelihood.of(steps),
        _by_letters(visible.letters, text, stored)
        if letters_of(text) and visible.letters.messages
        else None,
        "" if visible.blocklist.blocks(surprise) else surprise,
    )


def rank(visible: Visible, text: str) -> tuple[Score, float]:
    """The score, and the share of messages that are less likely than the text, word for word."""
    found = score(visible, text)
    scores = _baseline(visible).scores
    return found, bisect_left(scores, found.words.per_step) / len(scores)


def _by_letters(index: Index, text: str, stored: bool) -> Likelihood:
    points = [GAP, *map(ord, letters_of(text)), GAP]
    message = [BOUNDARY, *points, BOUNDARY]
    own = message if stored and index.holds(message) else ()
    return Likelihood.of(Model(index, _LETTER_ORDER).log_probabilities(points, own))


def _baseline(visible: Visible) -> Baseline:
    """Kept until a message in the sample is forgotten, or the scope's size moves by a tenth."""
    baselines, population = visible.corpus.baselines, visible.index.messages
    baseline = baselines.get(visible.scope)
    if not baseline or abs(population - baseline.population) > baseline.population / 10:
        sample = visible.index.sample(_SAMPLE, Random(population))
        model = Model(visible.index, _WORD_ORDER)
        scores = []
        for row in range(len(sample)):
            keys = visible.vocabulary.key_of[[BOUNDARY, *sample.message(row), BOUNDARY]].tolist()
            scores.append(fmean(model.log_probabilities(keys, own=keys)))
        if len(baselines) >= _BASELINES_KEPT:
            del baselines[next(iter(baselines))]
        baseline = baselines[visible.scope] = Baseline(sample.ids, sorted(scores), population)
    return baseline
