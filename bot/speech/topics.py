"""The words that say something about a server, found with no list of any language's words.

Grammar is spread evenly through talk, while a subject comes in bursts. Where there is too little
talk to show that, longer words and those that can end a message are the better guess.
"""

from itertools import islice

import numpy as np

from bot.chain import deadline
from bot.chain.arrays import Numbers, spread
from bot.chain.index import Index
from bot.chain.lexicon import BOUNDARY, MARK
from bot.speech import recent
from bot.speech.visible import Visible
from bot.text import letters

_CANDIDATES = 2_000
_STRETCH = 200
"""Words in a stretch of talk."""
_FEWEST_STRETCHES = 10
_CHANCE_BURST = 0.2
_EVERYWHERE = 0.75
"""A word in so many of the stretches has no room to show a burst."""
_GUESS_WEIGHT = 0.04
_GRAMMAR_SHARE = 0.4
"""In any language, the few words that make up so much of all text are mostly grammar."""
_SHORT, _LONG = 3, 8


def topics(visible: Visible, count: int) -> list[tuple[str, int]]:
    """The most telling words of recent talk, best first, each with its number of uses."""
    window = recent.words(visible)
    talk = _talk(window)
    keys, numbers, uses = np.unique(talk, return_inverse=True, return_counts=True)
    deadline.check()
    is_boundary = talk == BOUNDARY
    messages = _units_holding(numbers, is_boundary.cumsum())
    deadline.check()
    size = min(_STRETCH, len(talk) // _FEWEST_STRETCHES + 1)
    stretches = _units_holding(numbers, np.arange(len(talk)) // size)
    # How many messages would reach that many stretches, were they scattered at random.
    every = len(talk) / size + 1
    burst = np.log(messages / (-every * np.log1p(-stretches / every)))
    burst[stretches > every * _EVERYWHERE] = 0
    last = np.bincount(numbers[np.roll(is_boundary, -1)], minlength=len(keys))
    ends = np.minimum(last / uses / is_boundary.mean(), 1)

    uses[(keys == BOUNDARY) | (keys & MARK > 0)] = 0
    scored, grammar = [], uses.sum() * _GRAMMAR_SHARE
    for n in np.argsort(-uses, kind="stable")[: min(_CANDIDATES, np.count_nonzero(uses))]:
        word, is_common = window.name(key := int(keys[n])), grammar > 0
        grammar -= uses[n]
        is_long = len(word) > _SHORT
        if word[0].isalpha() and " " not in letters(word) and (is_long or not is_common):
            length = min(len(word.encode()), _LONG)
            guess = (length / _LONG) ** 2 * (is_long + 2 * ends[n] * (length > 2)) * _GUESS_WEIGHT
            if merit := (max(burst[n] - _CHANCE_BURST, 0) + guess) * (0.4 if is_common else 1):
                scored.append((-merit * stretches[n] ** 0.5, word, key))
    allowed = (it for it in sorted(scored) if not visible.blocklist.blocks(it[1], whole=True))
    return [(word, visible.index.count(key)) for _, word, key in islice(allowed, count)]


def _talk(index: Index) -> Numbers:
    """All keys in the order in which each origin had them, with a boundary before each message."""
    keys, ids, origins = [], [], []
    for segment in index.segments:
        messages, rows = segment.messages, segment.rows()
        keys += [
            segment.keys.hashes[messages.keys_at(positions)]
            for _, positions in spread(messages.starts, rows)
        ]
        ids.append(messages.columns.ids[rows].repeat(messages.sizes(rows)))
        origins.append(messages.columns.origins[rows].repeat(messages.sizes(rows)))
    return np.concatenate(keys)[np.lexsort((np.concatenate(ids), np.concatenate(origins)))]


def _units_holding(numbers: Numbers, units: Numbers) -> Numbers:
    """For each word's number, how many different messages or stretches it occurs in."""
    pairs = np.sort(numbers << 32 | units)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32)
