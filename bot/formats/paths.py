"""Finding the files in a folder, and replacing a file without ever leaving half of one."""

import gzip
import lzma
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from bot.errors import UserError
from bot.formats.source import printable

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
        raise UserError(f"{printable(str(folder))} cannot be read ({error.strerror}).") from None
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
            path.open("wb") if special else _replacing(path.resolve()) as file,
            _packing(file, path) as packed,
        ):
            yield packed
    except OSError as error:
        raise UserError(f"{printable(str(path))} cannot be written ({error.strerror}).") from None


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".markov-bot-")
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _packing(file: IO[bytes], path: Path) -> AbstractContextManager[IO[bytes]]:
    match path.suffix.lower():
        case ".gz":
            return cast("IO[bytes]", gzip.GzipFile("", "wb", 6, file, mtime=0))
        case ".xz":
            return lzma.LZMAFile(file, "wb", preset=2)
    return nullcontext(file)
