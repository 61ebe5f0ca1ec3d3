"""Choosing an answer to what someone said."""

from collections.abc import Sequence

import numpy as np

from bot.chain.index import Index
from bot.chain.lexicon import key_of
from bot.speech.drafting import Draft, Saying, adopt
from bot.speech.generation import Request, compose
from bot.speech.visible import Visible
from bot.text import split

REPLY = Request(position="anywhere")

_REPLY_DRAFTS = 4
_COMMON_SHARE = 0.001


def reply(visible: Visible, prompt: str, prompt_id: int = 0) -> Saying:
    """Build on the prompt's most telling word. The prompt, if learned, is not drawn on."""
    index = visible.index.without(np.array([prompt_id]))
    voices = [index if index.messages else visible.index]
    asked = [key_of(word) for word in split(prompt)]
    telling = _most_telling(visible, index, asked)
    drafts: list[Draft] = []
    for key in telling[:3]:
        for _ in range(_REPLY_DRAFTS):
            if draft := compose(visible, voices, (key,), REPLY, avoid=asked):
                drafts.append(draft)
            if not draft or not draft.merit.original:
                break
        if any(draft.merit.original for draft in drafts):
            break
    best = max(drafts, key=lambda d: (d.merit, len({*telling} & {*d.walk.keys})), default=None)
    if not best:
        return adopt(visible, compose(visible, voices, (), REPLY, avoid=asked), ())
    return adopt(visible, best, (next(key for key in telling if key in best.walk.keys),))


def _most_telling(visible: Visible, index: Index, keys: Sequence[int]) -> list[int]:
    """The known keys, rarest first, but uncommon plain words before numbers, paths and marks."""
    common = index.words * _COMMON_SHARE
    counts = {key: count for key in keys if (count := index.count(key))}
    words = {key: index.name(key) for key in counts}

    def rank(key: int) -> tuple[bool, bool, int, int]:
        word = words[key]
        plain = word.isalpha() and counts[key] < common
        return not plain, not word[0].isalnum(), counts[key], -len(word)

    return sorted((key for key in counts if not visible.blocklist.blocks(words[key])), key=rank)
