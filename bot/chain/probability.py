"""How likely a sequence is, by interpolated Witten–Bell smoothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import log

from bot.chain import deadline
from bot.chain.index import Index
from bot.chain.tally import Tally

_LeftOut = Mapping[tuple[int, ...], Counter[int]]


class Model:
    """Each context trusts its own counts in proportion to how rarely it met a new follower."""

    def __init__(self, index: Index, order: int) -> None:
        self._index = index
        self._order = order
        self._followers: dict[tuple[int, ...], tuple[Tally, int]] = {}

    def log_probabilities(self, keys: Sequence[int], own: Sequence[int] = ()) -> list[float]:
        """The natural log for each key after the first.

        `own` is a stored message, with its boundaries, whose counts are left out.
        """
        deadline.check()
        left_out: _LeftOut = defaultdict(Counter)
        for at in range(1, len(own)):
            for start in range(max(at - self._order, 0), at + 1):
                left_out[tuple(own[start:at])][own[at]] += 1
        return [
            log(self._probability(tuple(keys[max(at - self._order, 0) : at]), keys[at], left_out))
            for at in range(1, len(keys))
        ]

    def _probability(self, context: tuple[int, ...], key: int, left_out: _LeftOut) -> float:
        probability = 1.0
        for start in range(len(context), -1, -1):
            tally, total = self._after(context[start:])
            count, distinct = tally.get(key), len(tally.keys)
            if own := left_out.get(context[start:]):
                count, total = count - own[key], total - own.total()
                distinct -= sum(tally.get(other) == uses for other, uses in own.items())
            if total <= 0:
                break
            if start == len(context):
                probability = 1 / (
                    distinct + 1
                )  # uniform over the known keys, and one for all others
            probability = (count + distinct * probability) / (total + distinct)
        return probability

    def _after(self, context: tuple[int, ...]) -> tuple[Tally, int]:
        if context not in self._followers:
            tally = self._index.followers(context)
            self._followers[context] = tally, int(tally.counts.sum())
        return self._followers[context]
