"""The words of some messages, packed: a Python string for each would cost five times as much.

A key is a hash of its text. So it is the same in every segment and every process, and says nothing
about what else was written.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_intdigest

from bot.chain import spellings
from bot.chain.arrays import Bytes, Mask, Numbers, Offsets, running_total, spread
from bot.chain.tally import Tally
from bot.text import ending, fold, is_word, loose

BOUNDARY = 0
"""The key that stands before and after every message. In each table it is the empty string."""

MARK = 1
"""The bit that is set in the key of an emoji or of bare punctuation."""

_NUMBER = 2**32 - 1
_BLOCK = 50_000


def key_of(word: str) -> int:
    return hashed(fold(word))


def hashed(text: str) -> int:
    """The key of a text that is already folded."""
    return xxh3_64_intdigest(text.encode()) >> 2 << 1 | (not is_word(text)) if text else BOUNDARY


@dataclass(eq=False)
class Table:
    """Strings, numbered in the order of their hashes."""

    hashes: Numbers
    starts: Offsets
    data: Bytes

    def __post_init__(self) -> None:
        # Single elements are several times quicker to read outside NumPy.
        self.hash_at = self.hashes.data
        self._starts, self._data = self.starts.data, self.data.data

    @classmethod
    def of(cls, lines: bytes, hashes: Numbers) -> tuple[Table, Offsets]:
        """The table of the strings on some lines, and each one's number in it."""
        sizes = np.diff(spellings.line_starts(np.frombuffer(lines, np.uint8))) - 1
        data = np.frombuffer(lines.replace(b"\n", b""), np.uint8)
        hashes = np.where(sizes, hashes, BOUNDARY)  # for the empty string
        return cls._sorted(hashes, running_total(sizes), data)

    @classmethod
    def join(cls, tables: Sequence[Table], kept: Sequence[Mask]) -> tuple[Table, list[Offsets]]:
        """One table of the strings that are kept, and for each table, their new numbers."""
        joined, numbers = cls._sorted(
            np.concatenate([table.hashes for table in tables]),
            running_total(np.concatenate([np.diff(table.starts) for table in tables])),
            np.concatenate([table.data for table in tables]),
            np.concatenate(kept),
        )
        return joined, np.split(
            numbers, np.cumsum([len(table) for table in tables[:-1]], dtype=int)
        )

    @classmethod
    def _sorted(
        cls, hashes: Numbers, starts: Offsets, data: Bytes, kept: Mask | None = None
    ) -> tuple[Table, Offsets]:
        order = np.arange(len(hashes)) if kept is None else np.flatnonzero(kept)
        order = order[hashes[order].argsort()]
        ascending = hashes[order]
        is_new = np.append(True, ascending[1:] != ascending[:-1])
        numbers = np.zeros(len(hashes), np.uint32)
        numbers[order] = is_new.cumsum(dtype=np.uint32) - 1
        firsts = order[is_new]
        table = cls(
            ascending[is_new],
            running_total(starts[firsts + 1] - starts[firsts]),
            np.concatenate([data[offsets] for _, offsets in spread(starts, firsts)]),
        )
        return table, numbers

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, number: int) -> str:
        return str(self._data[self._starts[number] : self._starts[number + 1]], "utf-8")

    def strings(self, numbers: Offsets) -> list[str]:
        spans = zip(self.starts[numbers].tolist(), self.starts[numbers + 1].tolist(), strict=True)
        return [str(self._data[start:end], "utf-8") for start, end in spans]

    def find(self, wanted: int) -> int | None:
        """The number of the string with a hash."""
        number = bisect_left(self.hash_at, wanted)
        return number if number < len(self.hash_at) and self.hash_at[number] == wanted else None

    def starting(self, prefix: str, numbers: Offsets) -> Offsets:
        """Those of the numbers whose strings have a prefix."""
        wanted = prefix.encode()
        for offset, byte in enumerate(wanted if len(self.data) else b""):
            numbers = numbers[self.data.take(self.starts[numbers] + offset, mode="clip") == byte]
        return numbers[self.starts[numbers + 1] - self.starts[numbers] >= len(wanted)]


@dataclass(eq=False)
class Lexicon:
    words: Table
    keys: Table
    folds_to: Offsets
    """For each word's number, its key's."""
    endings: Bytes
    """For each word's number, its `Ending`."""
    forms: Numbers
    """Sorted: a short hash of each looser form of a key, above that key's number."""

    @classmethod
    def of(cls, lines: bytes, folding: Callable[[str], str] = fold) -> tuple[Lexicon, Offsets]:
        """The lexicon of `Spellings.different`, and each spelling's number in it."""
        hashes, ends, folded = array("Q"), bytearray(), bytearray()
        for block in _blocks(lines):
            some = block.decode().split("\n")
            hashes.extend(map(xxh3_64_intdigest, block.split(b"\n")))
            ends.extend(map(ending, some))
            folded += "\n".join([*map(folding, some), ""]).encode()
        words, numbers = Table.of(lines, (np.array(hashes) >> 1).view(np.int64))
        key_lines, _, line_of = spellings.of_lines(bytes(folded))
        keys, key_numbers, forms = _keys(key_lines)
        folds_to, endings = np.empty(len(words), np.uint32), np.empty(len(words), np.uint8)
        folds_to[numbers], endings[numbers] = key_numbers[line_of], ends
        return cls(words, keys, folds_to, endings, forms), numbers

    @classmethod
    def join(cls, some: Sequence[Lexicon], kept: Sequence[Mask]) -> tuple[Lexicon, list[Offsets]]:
        """One lexicon with no trace of the words that are not kept, and the others' new numbers."""
        kept_keys = [np.zeros(len(lexicon.keys), np.bool_) for lexicon in some]
        for lexicon, words_kept, keys_kept in zip(some, kept, kept_keys, strict=True):
            keys_kept[lexicon.folds_to[words_kept]] = True
        words, numbers = Table.join([lexicon.words for lexicon in some], kept)
        keys, key_numbers = Table.join([lexicon.keys for lexicon in some], kept_keys)
        folds_to = np.empty(len(words), np.uint32)
        endings = np.empty(len(words), np.uint8)
        for lexicon, used, new, new_keys in zip(some, kept, numbers, key_numbers, strict=True):
            folds_to[new[used]] = new_keys[lexicon.folds_to[used]]
            endings[new[used]] = lexicon.endings[used]
        forms = [
            _renumbered(lexicon.forms[used[lexicon.forms & _NUMBER]], new_keys)
            for lexicon, used, new_keys in zip(some, kept_keys, key_numbers, strict=True)
        ]
        return cls(words, keys, folds_to, endings, Tally.of(np.concatenate(forms)).keys), numbers

    def with_form(self, form: str) -> Numbers:
        """The keys that have a looser form, and rarely some others."""
        low, high = self.forms.searchsorted([_form_hash(form), _form_hash(form) | _NUMBER])
        return self.keys.hashes.take(self.forms[low:high] & _NUMBER)


def _keys(lines: bytes) -> tuple[Table, Offsets, Numbers]:
    """The table of some keys, each one's number in it, and `Lexicon.forms`."""
    hashes, found = array("q"), array("q")
    for block in _blocks(lines):
        some = block.decode().split("\n")
        numbered = enumerate(some, len(hashes))
        found.extend([_form_hash(form) | n for n, key in numbered for form in loose.forms(key)])
        hashes.extend(map(hashed, some))
    keys, numbers = Table.of(lines, np.array(hashes))
    return keys, numbers, Tally.of(_renumbered(np.array(found), numbers)).keys


def _blocks(lines: bytes) -> Iterator[bytes]:
    """Few enough lines at a time to make strings of them. A block's last line is not ended."""
    start = 0
    while start < len(lines):
        end = lines.index(b"\n", min(start + _BLOCK, len(lines) - 1))
        yield lines[start:end]
        start = end + 1


def _renumbered(forms: Numbers, numbers: Offsets) -> Numbers:
    renumbered: Numbers = forms & ~_NUMBER | numbers[forms & _NUMBER]
    return renumbered


def _form_hash(form: str) -> int:
    return xxh3_64_intdigest(form.encode()) >> 33 << 32
