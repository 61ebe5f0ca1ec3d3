"""What is wanted of a splice besides that it reads well: the right length, and variety."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import log
from random import Random
from typing import NamedTuple

import numpy as np

from bot.chain.arrays import Floats
from bot.chain.index import Index
from bot.speech.splicing.crossings import Joints, Table
from bot.speech.splicing.habits import Habits
from bot.speech.splicing.splice import Splice
from bot.speech.splicing.weighing import compare, weigh

SHORTEST = 5
_LONGEST_AIM = 24
_OFF_AIM = -0.75
_LUCK = 0.4
_WORN = -0.8
_OFFERED = 64


class Effort(NamedTuple):
    """How many get through each stage."""

    cuts: int
    joints: int
    weighed: int
    compared: int = 0

    def times(self, factor: float) -> Effort:
        return Effort._make(round(count * factor) for count in self)


@dataclass(frozen=True)
class Wish:
    voice: Index
    """The one whose habits count."""
    habits: Habits
    length: float
    worn: Counter[int]
    """Fingerprints of the messages that were lately used."""
    blend: bool
    """Whether the head and the tail must be by different authors."""
    rng: Random

    @classmethod
    def draw(cls, voices: Sequence[Index], limit: int, worn: Collection[int], rng: Random) -> Wish:
        habits = Habits.of(voice := rng.choice(voices))
        length = max(habits.length * rng.lognormvariate(-0.05, 0.25), SHORTEST)
        length = min(length, _LONGEST_AIM, limit)
        return cls(voice, habits, length, Counter(worn), len(voices) > 1, rng)

    def liking(self, fingerprint: int, length: int) -> float:
        """To add to the score of a walk that leans on one message."""
        wear, luck = self.worn[fingerprint] ** 0.5, self.rng.random() - 0.5
        return float(_WORN * wear + _LUCK * luck + _OFF_AIM * abs(log(length / self.length)))

    def best(
        self, table: Table, joints: Joints, bonuses: Floats, effort: Effort
    ) -> Iterator[Splice]:
        """The best crossings first. Each cut has a bonus."""
        cuts, most = table.cuts, effort.weighed
        if self.blend:
            is_mixed = cuts.authors[joints.heads] != cuts.authors[joints.tails]
            joints = joints.take(is_mixed.nonzero()[0])
        wear = np.sqrt([self.worn.get(it, 0) for it in cuts.fingerprints.tolist()])
        luck = np.frombuffer(self.rng.randbytes(len(bonuses)), np.uint8) / 255 - 0.5
        liked = bonuses + _WORN * wear + _LUCK * luck
        scores = (liked[joints.heads] + liked[joints.tails]).astype(np.float32)
        scores += _OFF_AIM * np.abs(np.log(joints.lengths / self.length))
        if len(scores) > most:
            chosen = (-scores - table.promise(joints)).argpartition(most)[:most]
            joints, scores = joints.take(chosen), scores[chosen]
        scores += weigh(table, joints)
        order = table.different(joints, scores, _OFFERED)
        if len(best := order[: effort.compared]):
            scores[best] += compare(table, joints.take(best), self.voice, self.rng)
            order = order[(-scores[order]).argsort(kind="stable")]
        for number in order.tolist():
            yield table.splice(joints, number, scores.item(number))
