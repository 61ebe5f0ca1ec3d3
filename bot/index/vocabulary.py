"""A guild's words in memory, packed: a Python string for each would cost five times as much."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from bot.chain.chains import BOUNDARY, Numbers, Words
from bot.chain.probability import UNKNOWN
from bot.text import fold, is_word


class _Strings:
    """An append-only list of strings that hold no line break."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._starts = array("I", [0])

    def __getitem__(self, number: int) -> str:
        return self._bytes[self._starts[number] : self._starts[number + 1] - 1].decode()

    @property
    def nbytes(self) -> int:
        return len(self._bytes) + 4 * len(self._starts)

    def extend(self, strings: Sequence[str]) -> None:
        lines = "\n".join([*strings, ""]).encode()
        ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + len(self._bytes) + 1
        self._starts.frombytes(ends.astype(np.uint32).tobytes())
        self._bytes += lines

    def starting(self, prefix: str, numbers: Words) -> Numbers:
        """Where among `numbers` the strings with this prefix are."""
        letters = np.frombuffer(self._bytes, np.uint8)
        starts = np.frombuffer(self._starts, np.uint32).take(numbers)
        first, *others = prefix.encode()
        found = np.flatnonzero(letters.take(starts) == first)
        for offset, letter in enumerate(others, start=1):
            found = found[letters[starts[found] + offset] == letter]
        return found


class Vocabulary:
    """Grows only. A key's id is the id of the first word that folds to it."""

    def __init__(self) -> None:
        self.key_of = np.array([BOUNDARY], np.uint32)
        self.is_mark = np.array([False])
        self.spellings = _Strings()
        self.keys = _Strings()
        self.spellings.extend([""])
        self.keys.extend([""])
        # Sorted 64-bit hashes of the keys, and the id of each, stand in for a dictionary.
        self._hashes = np.array([hash("")], np.int64)
        self._ids = np.array([BOUNDARY], np.uint32)

    def __len__(self) -> int:
        return len(self.key_of)

    @property
    def nbytes(self) -> int:
        held = (self.key_of, self.is_mark, self.spellings, self.keys, self._hashes, self._ids)
        return sum(each.nbytes for each in held)

    def extend(self, first: int, spellings: Sequence[str]) -> None:
        """Add the words with ids from `first` on, unless they are here. Erased ones are empty."""
        spellings = spellings[len(self) - first :]
        if not spellings:
            return
        keys = [spelling and fold(spelling) for spelling in spellings]
        hashes, firsts, which = np.unique(
            np.fromiter(map(hash, keys), np.int64, len(keys)),
            return_index=True,
            return_inverse=True,
        )
        at = self._hashes.searchsorted(hashes)
        new = self._hashes.take(at, mode="clip") != hashes
        ids = np.where(new, firsts + len(self), self._ids.take(at, mode="clip")).astype(np.uint32)
        self._hashes = np.insert(self._hashes, at[new], hashes[new])
        self._ids = np.insert(self._ids, at[new], ids[new])
        self.key_of = np.append(self.key_of, ids[which])
        self.is_mark = np.append(self.is_mark, [bool(key) and not is_word(key) for key in keys])
        self.spellings.extend(spellings)
        self.keys.extend(keys)

    def find(self, word: str) -> int:
        """The id of a word's key, or `UNKNOWN`."""
        wanted = hash(fold(word))
        at = self._hashes.searchsorted(wanted)
        known = at < len(self._hashes) and self._hashes[at] == wanted
        return int(self._ids[at]) if known else UNKNOWN

    def spell(self, words: Iterable[int]) -> list[str]:
        return [self.spellings[word] for word in words]
