"""A file's contents, unpacked and decoded in pieces. Every reader takes its text from here."""

import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any

from bot.formats.file import Allowance, File
from bot.formats.problems import FileError, Problem, printable

MAX_LINE = 4_000_000
"""Characters in a line, or in one message of a JSON document."""
MAX_MESSAGE = 4000
"""The most characters that Discord lets anyone send."""
CHUNK = 256 * 1024
"""Small enough that parsing one in C holds the interpreter for a few milliseconds."""
SYSTEM = "system messages"
_DAMAGE = (
    EOFError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    zipfile.BadZipFile,
    NotImplementedError,
)

# Text holds no null, so one search finds both binary data and what could not be decoded.
codecs.register_error("null", lambda error: ("\0", error.end))


@dataclass(eq=False)
class Source(io.RawIOBase):
    """One pass over a file. Look at `start` or `head` first, then take one of the iterators."""

    file: File
    encoding: str
    max_bytes: int
    cleanup: ExitStack
    """Closes what the reading opened."""
    guild_id: int = 0
    column: str | None = None

    def __post_init__(self) -> None:
        self.name = printable(self.file.name)
        self.fault = partial(FileError, self.name)
        self.skipped: Counter[str] = Counter()
        self.progress, self.unpacked = 0.0, 0
        self._line, self._ends_in_half_a_character = 1, False
        try:
            self._file = self.cleanup.enter_context(self.file.open())
            self._size = self.file.size
            self._allowance = self.file.archive or Allowance(self.name, self._size, self.max_bytes)
            self._stream = self.cleanup.enter_context(_unpacked(self._file))
            self.data = io.BufferedReader(self)
            self._text = io.TextIOWrapper(self.data, self.encoding, errors="null")
        except OSError as error:
            raise self.fault(Problem.UNREADABLE, reason=error.strerror) from None
        except _DAMAGE:
            raise self.fault(Problem.DAMAGED) from None
        except (LookupError, ValueError):
            raise self.fault(Problem.NO_SUCH_ENCODING, encoding=self.encoding) from None
        self.packed = isinstance(self._stream, gzip.GzipFile | lzma.LZMAFile)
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
            if self._ends_in_half_a_character:
                raise self._not_text()
            if len(block) - block.rfind("\n") - 1 > limit:
                raise self.fault(Problem.LONG_LINE, line=last, limit=limit)
            yield last - chunk.count("\n"), block
            limit = MAX_LINE

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(block.split("\n") for _, block in self.blocks())

    def _take(self, read: Callable[[int], str], size: int) -> str:
        try:
            text, null, rest = read(size).partition("\0")
        except UnicodeError:  # UTF-16 without a byte-order mark
            raise self._not_text() from None
        self._line += text.count("\n")
        if null:
            # A JSON document that was cut short may have been cut there, and says so itself.
            if rest or self.data.peek():
                raise self._not_text()
            self._ends_in_half_a_character = True
        return text

    def _not_text(self) -> FileError:
        encoding = self.encoding.upper().removesuffix("-SIG")
        return self.fault(Problem.NOT_TEXT, line=self._line, encoding=encoding)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Unpacked bytes for `data`, counted against the limits."""
        try:
            count = self._stream.readinto(buffer)
        except _DAMAGE:
            raise self.fault(Problem.DAMAGED, byte=self._size and self._file.tell()) from None
        except OSError as error:
            raise self.fault(Problem.UNREADABLE, reason=error.strerror) from None
        self.unpacked += count
        self._allowance.unpacked += count
        self._allowance.check(self._allowance.unpacked)
        if self._size:
            self.progress = min(1.0, self._file.tell() / self._size)
        return count


def _unpacked(file: io.BufferedReader) -> io.BufferedIOBase:
    magic = file.peek(6)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    return lzma.LZMAFile(file) if magic.startswith(b"\xfd7zXZ\0") else file
