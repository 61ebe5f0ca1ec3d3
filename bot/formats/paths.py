"""Finding the files in a folder, and writing one, packed as its name says."""

import gzip
import lzma
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from bot.formats.problems import FileError, Problem
from bot.replacing import replacing

_NOT_MESSAGES = (
    *(".apng", ".avif", ".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".webp"),
    *(".flac", ".m4a", ".mkv", ".mov", ".mp3", ".mp4", ".ogg", ".opus", ".wav", ".webm"),
    *(".css", ".js", ".otf", ".pdf", ".ttf", ".woff", ".woff2"),
    *("-journal", "-shm", "-wal", "desktop.ini", "thumbs.db"),
)
# DiscordChatExporter keeps an export's attachments, text files among them, in "<export>_Files".
_ASSET_FOLDERS = (".json_files", ".csv_files", ".html_files", ".txt_files", "__macosx")


def files(paths: Iterable[Path]) -> list[Path]:
    """The paths, with each folder replaced by the files under it that may hold messages."""
    return [file for path in paths for file in (_walk(path) if path.is_dir() else [path])]


def _walk(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise FileError(str(folder), Problem.UNREADABLE, reason=error.strerror) from None
    for path in entries:
        name = path.name.lower()
        if name.startswith("."):
            continue
        if path.is_file() and not name.endswith(_NOT_MESSAGES):
            yield path
        elif path.is_dir() and not path.is_symlink() and not name.endswith(_ASSET_FOLDERS):
            yield from _walk(path)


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
