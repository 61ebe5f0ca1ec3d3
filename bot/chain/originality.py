"""Whether a walk says something new.

It does if its longest run of words shared with any one message is at most 15 words, and at most
70% of its length. Emoji and bare punctuation are *marks*: they are walked like words, but neither
count as words nor interrupt a run.
"""

from collections.abc import Sequence

import numpy as np

from bot.chain.chains import BOUNDARY, Chains, Mask
from bot.chain.index import Index
from bot.chain.walk import Walk

MAX_SHARED = 15
_MAX_FRACTION = 0.7


def unmarked(chains: Chains, is_mark: Mask) -> Chains:
    """The messages that have a mark in mid-run, with their marks taken out."""
    words = chains.words
    marks = np.flatnonzero(is_mark[words])
    inner = marks[(words[marks - 1] != BOUNDARY) & (words[marks + 1] != BOUNDARY)]
    some = chains.take(np.unique(chains.rows_at(inner)))
    return Chains(some.ids, some.origins, some.authors, some.words[~is_mark[some.words]])


def is_original(walk: Walk, indexes: Sequence[Index], is_mark: Mask) -> bool:
    """`indexes` holds all the messages, and their `unmarked` copies."""
    marks = is_mark.data
    keys = [key for key in walk.keys if not marks[key]]
    allowed = min(MAX_SHARED, round(_MAX_FRACTION * len(keys)))
    if len(keys) < 2 or _longest_copy(walk, marks) > allowed:
        return False
    runs = (keys[start : start + allowed + 1] for start in range(len(keys) - allowed))
    return not any(index.holds(run) for run in runs for index in indexes)


def _longest_copy(walk: Walk, marks: memoryview) -> int:
    """Most failures were read off one message, which shows without a search."""
    longest = copied = 0
    expected = None
    for key, (part, position) in zip(walk.keys, walk.steps, strict=True):
        copied = (copied if (part, position) == expected else 0) + (not marks[key])
        longest = max(longest, copied)
        expected = part, position + 1
    return longest
