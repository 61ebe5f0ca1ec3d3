"""The textbook model: one stream of lower-case words, at order 1, with no originality check."""

import re
from collections.abc import Iterable
from random import Random

import numpy as np

from bot.chain.chains import BOUNDARY, Chains
from bot.chain.index import Index
from bot.chain.probability import UNKNOWN
from bot.chain.walk import Walker
from bot.errors import UserError
from bot.index.corpus import NothingLearnedError
from bot.speech.generation import Saying
from bot.speech.lookup import Neighbours, UnknownWordError

_REMOVED = re.compile(r"[^\w\s-]|_")


class Classic:
    def __init__(self, texts: Iterable[str], rng: Random) -> None:
        self._ids = ids = {"": BOUNDARY}
        stream = [ids.setdefault(word, len(ids)) for text in texts for word in _words(text)]
        if not stream:
            raise NothingLearnedError
        self._stream = stream
        self._words = list(ids)
        chains = Chains.of([1], [0], [0], [BOUNDARY, *stream, BOUNDARY])
        self._index = Index(depth=1).plus(chains, np.arange(len(ids), dtype=np.uint32))
        self._walker = Walker([self._index], rng)
        self._rng = rng

    def say(self, seed: str, length: int) -> Saying:
        walk = self._known(seed) if seed.strip() else [self._rng.choice(self._stream)]
        last = self._stream[-1]
        dead_end = last if self._index.followers([last]).counts.sum() == 1 else None
        while len(walk) < length and walk[-1] != dead_end:
            found = self._walker.pick((walk[-1],))
            assert found
            if word := self._stream[found[1] : found[1] + 1]:  # nothing follows the stream's end
                walk += word
        text = " ".join(self._words[word] for word in walk[:length]).capitalize()
        return Saying(text, original=None, sources=[], seed=[])

    def neighbours(self, word: str) -> Neighbours:
        key, *others = self._known(word)
        if others:
            raise UserError("Give exactly one word.")
        before = [
            (self._words[other], self._next(other)[self._words[key]])
            for other in self._index.predecessors(key).keys.tolist()
            if other not in (BOUNDARY, key)
        ]
        edges = (
            sorted(side, key=lambda edge: -edge[1]) for side in (before, self._next(key).items())
        )
        return Neighbours(self._words[key], *edges)

    def _next(self, key: int) -> dict[str, float]:
        keys, counts = self._index.followers([key])
        keys, counts = keys[keys != BOUNDARY], counts[keys != BOUNDARY]
        words = (self._words[following] for following in keys)
        return dict(zip(words, (counts / counts.sum()).tolist(), strict=True))

    def _known(self, text: str) -> list[int]:
        keys = [self._ids.get(word, UNKNOWN) for word in _words(text)]
        if not keys or UNKNOWN in keys:
            raise UnknownWordError([])
        return keys


def _words(text: str) -> list[str]:
    return _REMOVED.sub("", text.lower()).split()
