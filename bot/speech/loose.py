"""Finding a seed's words as the server spells them: "été" for "ete", "회사에" for "회사"."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from bot.chain.index import Index
from bot.chain.lexicon import hashed, key_of
from bot.text import Blocklist, fold, loose
from bot.text.words import GLUE

_CONSIDERED = 25
_EMOJI_CONSIDERED = 2_000


def respelled(words: Sequence[str], voices: Sequence[Index], blocklist: Blocklist) -> list[str]:
    """The words, each that no voice has exactly replaced by the likeliest that it may mean."""

    def is_held(*run: str) -> bool:
        return any(voice.holds(list(map(key_of, run))) for voice in voices)

    @cache
    def meant_by(key: str) -> list[str]:
        return [
            name
            for form in loose.sought(key)
            for voice in voices
            for name, _ in islice(_found_under(voice, form), _CONSIDERED)
            if not blocklist.blocks(name)
        ]

    found = list(words)
    for at, word in enumerate(words):
        if is_held(word) or blocklist.blocks(word):
            continue
        before, after = found[max(at - 1, 0) : at], found[at + 1 : at + 2]
        fits = {
            name: bool(before and is_held(*before, name)) + bool(after and is_held(name, *after))
            for name in meant_by(fold(word))
        }
        if fits:
            found[at] = max(fits, key=fits.__getitem__) + GLUE * word.endswith(GLUE)
    return found


def custom_emoji(index: Index, prefix: str) -> Iterator[tuple[str, int]]:
    """Those whose names start so, with their counts, commonest first."""
    every = islice(_found_under(index, loose.ANY_EMOJI), _EMOJI_CONSIDERED)
    return (it for it in every if it[0].partition(":")[2].lower().startswith(prefix))


def _found_under(index: Index, form: str) -> Iterator[tuple[str, int]]:
    """The keys in scope that have a form, with their counts, commonest first."""
    listed = [segment.messages.lexicon.with_form(form) for segment in index.segments]
    keys = np.unique(np.concatenate([[hashed(form)], *listed]))
    counts = index.counts(keys)
    for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        name = index.name(int(keys[at]))
        if name == form or form in loose.forms(name):  # a form's hash is short, and may be shared
            yield name, int(counts[at])
