"""Writing a file, packed as its name says."""

import gzip
import lzma
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from bot.formats.problems import FileError, Problem
from bot.replacing import replacing


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file, private to its owner, that takes the place of `path` if the block succeeds."""
    try:
        special = path.exists() and not path.is_file()  # a device or a pipe must not be replaced
        with (
            nullcontext(path) if special else replacing(path.resolve()) as target,
            target.open("wb") as file,
            _packing(file, path) as packed,
        ):
            yield packed
    except OSError as error:
        raise FileError(str(path), Problem.UNWRITABLE, reason=error.strerror) from None


def _packing(file: IO[bytes], path: Path) -> AbstractContextManager[IO[bytes]]:
    match path.suffix.lower():
        case ".gz":
            return cast("IO[bytes]", gzip.GzipFile("", "wb", 6, file, mtime=0))
        case ".xz":
            return lzma.LZMAFile(file, "wb", preset=2)
    return nullcontext(file)
