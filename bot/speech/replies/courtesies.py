"""What a formula gets: the server's custom, or a greeting back."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from bot.chain.arrays import Mask, Numbers
from bot.chain.lexicon import MARK
from bot.speech.replies.formulas import Formula
from bot.speech.replies.lines import Clauses, Lines, digest, unpadded
from bot.speech.replies.phrasebook import Phrasebook
from bot.speech.replies.ranking import UNSEEN_ANSWERS
from bot.speech.replies.reactions import LONGEST_STOCK, STOCK_MEMBERS, Reaction
from bot.speech.replies.totals import Doubles

_LEAST_LIFT = 3
"""How many times likelier a custom is after its formula than after any message."""
_CONVINCING = 2.5
"""This and the next are in log odds."""
_GREETING_BACK = 3.0


def courtesies(found: Sequence[Formula], book: Phrasebook, rng: Random) -> list[Reaction]:
    """In a random order that favours the best. Each has yet to prove a stock phrase."""
    drawn = [
        (worth[at] * rng.uniform(0.6, 1), unpadded(phrases.keys[at]))
        for formula in found
        for phrases, worth in _offers(formula, book)
        for at in np.flatnonzero((worth > 0) & (phrases.sizes <= LONGEST_STOCK))
    ]
    return [Reaction([], keys, asks=False) for _, keys in sorted(drawn, reverse=True)]


def _offers(formula: Formula, book: Phrasebook) -> Iterator[tuple[Clauses, Doubles]]:
    """Phrases, and what each is worth."""
    phrases, members = _openings(formula.answers)
    use = book.clauses(digest(phrases.keys))
    chances = _LEAST_LIFT * len(formula.answers.keys)
    bar = chances * (use.answers + 0.5) / (book.answers + UNSEEN_ANSWERS)
    evidence = members * np.log(members / bar) - members + bar
    is_custom = (members > np.maximum(bar, 2)) & (evidence > _CONVINCING)
    # A word such as "lol" is tacked on to anything, and so is no answer to "sorry".
    anywhere = book.words(phrases.keys[:, 0]).times / book.messages
    is_custom &= use.is_by(STOCK_MEMBERS) & ((phrases.sizes > 1) | (members > chances * anywhere))
    yield phrases, evidence * (is_custom & ~_is_emoji(phrases))

    if formula.is_greeting:
        phrases, members = _openings(formula.variants)
        is_same_kind = (phrases.keys == formula.word).any(axis=1) & (members > 2)
        yield phrases, _GREETING_BACK * is_same_kind * members**0.1


def _openings(lines: Lines) -> tuple[Clauses, Numbers]:
    """Each different first clause, and how many members wrote it."""
    clauses, sources = lines.clauses([])
    first = np.flatnonzero(clauses.keys[:, 0] == lines.keys[sources, 0])
    digests = digest(clauses.keys[first])
    _, once = np.unique(digests + lines.authors[sources[first]], return_index=True)
    _, examples, members = np.unique(digests[once], return_index=True, return_counts=True)
    return clauses.take(first[once[examples]]), members


def _is_emoji(phrases: Clauses) -> Mask:
    is_emoji: Mask = (phrases.keys[:, 0] & MARK == MARK) & ~phrases.asks
    return is_emoji
