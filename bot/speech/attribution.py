"""Which words of a post came from which message, worked out again from the two texts."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from bot.chain import deadline
from bot.chain.lexicon import key_of
from bot.speech.visible import Visible
from bot.text import join, split

_TELLING = 3
"""Beside a longer run, a shorter one than this is shared by chance."""


def credit(visible: Visible, post: str, sources: Sequence[int]) -> dict[int, str]:
    """The runs of the post that each message holds. Words at a joint belong to both sides."""
    words = split(post)
    keys, found = list(map(key_of, words)), {}
    for row in filter(None, map(visible.index.message, sources)):
        if deadline.is_late():
            break
        runs = SequenceMatcher(None, keys, row.keys).get_matching_blocks()
        least = max(min(max(run.size for run in runs), _TELLING), 1)
        text = " … ".join(join(words[at : at + size]) for at, _, size in runs if size >= least)
        if text and not visible.blocklist.blocks(text):
            found[row.id] = text
    return found
