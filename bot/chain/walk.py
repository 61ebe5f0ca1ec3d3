"""Random walks along the chain, forwards and backwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from bot.chain.index import Index, Row
from bot.chain.lexicon import BOUNDARY
from bot.chain.occurrences import Occurrence, Occurrences

Position = Literal["start", "anywhere", "end"]


@dataclass
class Walk:
    """The keys walked, and the occurrence that each was read from."""

    keys: list[int]
    steps: list[Occurrence]
    complete: bool = True
    """Whether it grew until a real message began or ended, rather than being cut short."""

    @property
    def words(self) -> list[str]:
        return [segment.word_at(position) for segment, position in self.steps]

    @property
    def sources(self) -> list[int]:
        """The ids of the messages that it was stitched from, in order of use."""
        return list(dict.fromkeys(Row.at(*step).id for step in self.steps))


class Walker:
    """Walks one index, or blends several: at each step, all that know the context are equal."""

    def __init__(self, voices: Sequence[Index], rng: Random) -> None:
        self._voices = voices
        self._rng = rng
        self._found: dict[tuple[int, ...], list[Occurrences]] = {}

    def pick(self, run: tuple[int, ...]) -> Occurrence | None:
        """A random occurrence of a run of keys."""
        found = self._found.get(run)
        if found is None:
            found = self._found[run] = [voice.occurrences(run) for voice in self._voices]
        if len(found) > 1:
            self._rng.shuffle(found)
        for occurrences in found:
            if occurrence := occurrences.pick(self._rng):
                return occurrence
        return None

    def walk(
        self,
        seed: tuple[int, ...],
        *,
        order: int,
        limit: int,
        position: Position = "start",
        anchored: bool = False,
        max_copied: int | None = None,
    ) -> Walk | None:
        """Grow a seed to at most `limit` words, or give `None` if the seed does not occur.

        An `anchored` seed must occur at that edge of a real message; an empty seed always starts
        one. The walk is cut short once it has copied more than `max_copied` words in a row.
        """
        if not seed:
            position, anchored = "start", True
        head = (BOUNDARY,) if anchored and position == "start" else ()
        tail = (BOUNDARY,) if anchored and position == "end" else ()
        found = self.pick(head + seed + tail)
        if not found:
            return None
        segment, first = found
        keys = [*head, *seed, *tail]
        walk = Walk(keys, [(segment, first + offset) for offset in range(len(keys))])
        room, max_copied = limit - len(seed), max_copied or limit
        if position != "start":
            room = self._grow(walk, -1, order, room, max_copied)
        if position != "end" and walk.complete:
            self._grow(walk, +1, order, room, max_copied)
        inner = slice(keys[0] == BOUNDARY, len(keys) - (keys[-1] == BOUNDARY))
        return Walk(keys[inner], walk.steps[inner], walk.complete)

    def _grow(self, walk: Walk, way: int, order: int, room: int, max_copied: int) -> int:
        """Add up to `room` words and then a boundary on one side. Returns the room left."""
        keys, steps = walk.keys, walk.steps
        copied = 0
        while True:
            context = tuple(keys[-order:] if way > 0 else keys[:order])
            found = self.pick(context)
            assert found, "the previous step read this context from a message in scope"
            segment, position = found
            edge = position + len(context) - 1 if way > 0 else position
            key = segment.key_at(edge + way)
            copied = copied + 1 if (segment, edge) == steps[-1 if way > 0 else 0] else 1
            if key != BOUNDARY and (room <= 0 or copied > max_copied):
                walk.complete = False
                return room
            if way > 0:
                # A word's trailing punctuation belongs with what follows, so respell it from here.
                steps[-1] = segment, edge
            at = len(keys) if way > 0 else 0
            keys.insert(at, key)
            steps.insert(at, (segment, edge + way))
            if key == BOUNDARY:
                return room
            room -= 1
