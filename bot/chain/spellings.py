"""Finding the different words of a text as arrays, at several times the speed of a dictionary."""

import secrets
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.chain.arrays import Bytes, Offsets, spread, steps

_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIXER = np.uint64(secrets.randbits(64) | 1)
"""Secret, so that nobody can make up a word that is mistaken for another."""


class Spellings(NamedTuple):
    different: bytes
    """Each ends a line. The first is empty, for the boundary. Very rarely one is there twice."""
    kinds: int
    """How many lines that is."""
    numbers: Offsets
    """Of all the words end to end, with a boundary around each text."""


def of(texts: Iterable[bytes]) -> Spellings:
    """Each text is in UTF-8, with a word on each line."""
    return of_lines(b"\n\n".join([b"", *texts, b""])[1:])  # one empty line first, not two


def of_lines(lines: bytes) -> Spellings:
    """The first line is empty, and the last is ended."""
    data = np.frombuffer(lines + bytes(8), np.uint8)
    starts = line_starts(data)
    count = len(starts) - 1
    # Places packed below the hashes' upper bits sort far more quickly than `argsort` finds them.
    places = np.uint64((1 << count.bit_length()) - 1)
    hashes, packed = np.empty(count, np.uint64), np.arange(count, dtype=np.uint64)
    for some in steps(count):
        hashes[some] = _hashes(data, starts[some.start : some.stop + 1])
        packed[some] |= hashes[some] & ~places
    packed.sort()
    order = np.bitwise_and(packed, places, out=packed).view(np.int64)
    hashes = hashes.take(order)
    firsts = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1]))
    numbers = np.empty(count, np.uint32)
    numbers[order] = np.arange(len(firsts), dtype=np.uint32).repeat(np.diff(firsts, append=count))
    different = b"".join(data[offsets].tobytes() for _, offsets in spread(starts, order[firsts]))
    return Spellings(different, len(firsts), numbers)


def join(some: Sequence[Spellings]) -> Spellings:
    """As if their texts had been given together."""
    if len(some) == 1:
        return some[0]
    different, kinds, renumbered = of_lines(b"".join(part.different for part in some))
    numbers, done = np.zeros(sum(len(part.numbers) - 1 for part in some) + 1, np.uint32), 0
    for part in some:
        for step in steps(len(part.numbers)):
            numbers[done:][step] = renumbered.take(part.numbers[step])
        done += len(part.numbers) - 1  # its last boundary is the next one's first
        renumbered = renumbered[part.kinds :]
    return Spellings(different, kinds, numbers)


def line_starts(data: Bytes) -> Offsets:
    """Where each line starts, and where the one after the last would."""
    return np.append(0, np.flatnonzero(data == ord("\n")) + 1).astype(np.uint32)


def _hashes(data: Bytes, starts: Offsets) -> NDArray[np.uint64]:
    eight_from = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    at = starts[:-1].astype(np.int64)
    left = starts[1:] - at - 1
    hashes: NDArray[np.uint64] = eight_from[at] & _FIRST_BYTES.take(left, mode="clip")
    hashes *= _MIXER
    longer, done = np.flatnonzero(left > 8), 8
    while len(longer):
        more = eight_from[at[longer] + done] & _FIRST_BYTES.take(left[longer] - done, mode="clip")
        so_far = hashes[longer]
        hashes[longer] = ((so_far ^ so_far >> 32) * _MIXER + more) * _MIXER
        done += 8
        longer = longer[left[longer] > done]
    return hashes
