"""A file's contents, unpacked and decoded in pieces, within the limits on size.

Every reader takes its text from here, so the limits and the wording of faults hold for all.
"""

import codecs
import gzip
import io
import lzma
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path

from bot.errors import UserError

MAX_BYTES = 16 * 10**9
MAX_LINE = 4_000_000
"""Characters in a line, or in one message of a JSON document."""
MAX_RATIO = 500
"""Chat packs to a tenth or a hundredth of its size; only a bomb does much better."""
RATIO_FROM = 64 * 10**6
"""Up to this many unpacked bytes, any ratio is harmless."""
CHUNK = 256 * 1024
"""Small enough that parsing one in C holds the interpreter for a few milliseconds."""

OTHER_ENCODING = "Save it as UTF-8, or name its encoding with --encoding, such as utf-16 or cp1252."


class Source:
    """One pass over a file. Look at `start` or `head` first, then take one of the iterators."""

    def __init__(
        self,
        path: Path | io.BufferedRandom,
        name: str | None,
        encoding: str,
        max_bytes: int,
        cleanup: ExitStack,
    ) -> None:
        self.path = path
        self.name = printable(name or str(path.name))
        self.cleanup = cleanup
        """Closes what the reading opened."""
        self.skipped: Counter[str] = Counter()
        self.progress = 0.0
        self.max_bytes = max_bytes
        self._encoding = encoding
        self._line = 1
        with self._reading():
            self._file = cleanup.enter_context(path.open("rb")) if isinstance(path, Path) else path
            self._size = os.fstat(self._file.fileno()).st_size  # zero for a pipe
            self._stream = _unpacked(self._file)
        cleanup.enter_context(self._stream)
        self.packed = self._stream is not self._file
        self._check_size(self._size)
        self._rest = self._read()
        self.start = next(self._rest, b"")
        """The first bytes, unpacked."""
        self._text = self._decode()

    def fault(self, cause: str, place: str = "") -> UserError:
        return UserError(f"{self.name}, {place}: {cause}" if place else f"{self.name}: {cause}")

    def data(self) -> Iterator[bytes]:
        return chain([self.start], self._rest)

    @cached_property
    def head(self) -> str:
        """The first piece of text, by which the format is recognised."""
        return next(self._text, "").lstrip("\ufeff")

    def chunks(self) -> Iterator[str]:
        """The text in pieces, with every kind of line ending as a line feed."""
        return chain([self.head], self._text)

    def blocks(self, first_limit: int = MAX_LINE) -> Iterator[tuple[int, str]]:
        """Runs of whole lines without the last line feed, each with its first line's number."""
        number, length, limit = 1, 0, first_limit
        unfinished: list[str] = []
        for chunk in self.chunks():
            end = chunk.find("\n")
            length += len(chunk) if end < 0 else end
            if length > limit:
                raise self.fault(f"the line is longer than {limit:,} characters.", f"line {number}")
            if end < 0:
                unfinished.append(chunk)
                continue
            whole, _, rest = chunk.rpartition("\n")
            yield number, "".join([*unfinished, whole])
            number, unfinished, length, limit = self._line, [rest], len(rest), MAX_LINE
        if length:
            yield number, "".join(unfinished)

    def lines(self) -> Iterator[str]:
        for _, block in self.blocks():
            yield from block.split("\n")

    def _decode(self) -> Iterator[str]:
        decoder = io.IncrementalNewlineDecoder(_decoder(self._encoding), translate=True)
        for data in chain(self.data(), [b""]):
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                raise self._not_text(error.object.count(b"\n", 0, error.start)) from None
            except UnicodeError:  # UTF-16 without a byte-order mark
                raise self._not_text(0) from None
            if (null := text.find("\0")) >= 0:
                raise self._not_text(text.count("\n", 0, null))
            self._line += text.count("\n")
            yield text

    def _not_text(self, good_lines: int) -> UserError:
        encoding = printable(self._encoding).upper().removesuffix("-SIG")
        return self.fault(
            f"this is not {encoding} text, but binary data or another encoding. {OTHER_ENCODING}",
            f"line {self._line + good_lines}",
        )

    def _read(self) -> Iterator[bytes]:
        total = 0
        with self._reading():
            while data := self._stream.read(CHUNK):
                total += len(data)
                self._check_size(total)
                if self._size:
                    self.progress = min(1.0, self._file.tell() / self._size)
                yield data

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise self.fault(f"it holds more than the limit of {self.max_bytes:,} bytes.")
        if self.packed and self._size and size > max(RATIO_FROM, MAX_RATIO * self._size):
            raise self.fault(
                f"it unpacks to more than {MAX_RATIO} times its size, as a compression bomb does. "
                "If you trust it, unpack it first."
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error):
            raise self.fault(
                "the compressed data is cut short or damaged. Copy the file again.",
                f"near byte {self._file.tell():,}" if self._size else "",
            ) from None
        except OSError as error:
            raise self.fault(f"it cannot be read ({error.strerror}).") from None


def printable(name: str) -> str:
    """A file's name is its sender's text, and must not steer a terminal."""
    return "".join(character if character.isprintable() else "?" for character in name)


def _unpacked(file: io.BufferedReader | io.BufferedRandom) -> io.BufferedIOBase:
    magic = file.peek(6)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if magic.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(file)
    return file


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # unlike the look-up below, this refuses codecs such as zlib
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        raise UserError(
            f"There is no encoding called {printable(encoding)}. "
            "Give --encoding a name such as utf-8, utf-16 or cp1252."
        ) from None
