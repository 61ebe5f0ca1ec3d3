"""A file's contents, unpacked and decoded in pieces. Every reader's limits on size are here."""

import codecs
import gzip
import io
import lzma
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from bot.formats.problems import FileError, Problem

MAX_BYTES = 16 * 10**9
MAX_LINE = 4_000_000
"""Characters in a line, or in one message of a JSON document."""
MAX_RATIO = 500
"""Chat packs to a tenth or a hundredth of its size; only a bomb does much better."""
RATIO_FROM = 64 * 10**6
"""Up to this many unpacked bytes, any ratio is harmless."""
CHUNK = 256 * 1024
"""Small enough that parsing one in C holds the interpreter for a few milliseconds."""

# Text holds no null, so one search finds both binary data and what could not be decoded.
codecs.register_error("null", lambda error: ("\0", error.end))


@dataclass(eq=False)
class Source(io.RawIOBase):
    """One pass over a file. Look at `start` or `head` first, then take one of the iterators."""

    path: Path | io.BufferedRandom
    name: str
    encoding: str
    max_bytes: int
    cleanup: ExitStack
    """Closes what the reading opened."""
    guild_id: int = 0

    def __post_init__(self) -> None:
        self.fault = partial(FileError, self.name)
        self.skipped: Counter[str] = Counter()
        self.progress = 0.0
        self._line, self._unpacked_size = 1, 0
        try:
            self._file = self.path.open("rb") if isinstance(self.path, Path) else self.path
            self.cleanup.enter_context(self._file)
            self._size = os.fstat(self._file.fileno()).st_size  # zero for a pipe
            self._stream = self.cleanup.enter_context(_unpacked(self._file))
            self.data = io.BufferedReader(self)
            self._text = io.TextIOWrapper(self.data, self.encoding, errors="null")
        except OSError as error:
            raise self.fault(Problem.UNREADABLE, reason=error.strerror) from None
        except (LookupError, ValueError):
            raise self.fault(Problem.NO_SUCH_ENCODING, encoding=self.encoding) from None
        self.packed = self._stream is not self._file
        self.start = self.data.peek()
        """The first bytes, unpacked."""

    @cached_property
    def head(self) -> str:
        """The first piece of text, by which the format is recognised."""
        return self._take(self._text.read, CHUNK).lstrip("\ufeff")

    def chunks(self) -> Iterator[str]:
        """The text in pieces, with every kind of line ending as a line feed."""
        return chain([self.head], iter(lambda: self._take(self._text.read, CHUNK), ""))

    def blocks(self, limit: int = MAX_LINE) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with its first line's number. `limit` is for the first run."""
        for chunk in self.chunks():
            last = self._line
            block = (chunk + self._take(self._text.readline, limit + 1)).removesuffix("\n")
            if len(block) - block.rfind("\n") - 1 > limit:
                raise self.fault(Problem.LONG_LINE, line=last, limit=limit)
            yield last - chunk.count("\n"), block
            limit = MAX_LINE

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(block.split("\n") for _, block in self.blocks())

    def _take(self, read: Callable[[int], str], size: int) -> str:
        try:
            text, null, _ = read(size).partition("\0")
        except UnicodeError:  # UTF-16 without a byte-order mark
            text, null = "", "\0"
        self._line += text.count("\n")
        if null:
            encoding = self.encoding.upper().removesuffix("-SIG")
            raise self.fault(Problem.NOT_TEXT, line=self._line, encoding=encoding)
        return text

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Unpacked bytes for `data`, counted against the limits."""
        try:
            count = self._stream.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error):
            raise self.fault(Problem.DAMAGED, byte=self._size and self._file.tell()) from None
        except OSError as error:
            raise self.fault(Problem.UNREADABLE, reason=error.strerror) from None
        self._unpacked_size += count
        if max(self._size, self._unpacked_size) > self.max_bytes:
            raise self.fault(Problem.TOO_LARGE, limit=self.max_bytes)
        if self._size:
            if self._unpacked_size > max(RATIO_FROM, MAX_RATIO * self._size):
                raise self.fault(Problem.BOMB, limit=MAX_RATIO)
            self.progress = min(1.0, self._file.tell() / self._size)
        return count


def _unpacked(file: io.BufferedReader | io.BufferedRandom) -> io.BufferedIOBase:
    magic = file.peek(6)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    return lzma.LZMAFile(file) if magic.startswith(b"\xfd7zXZ\0") else file
