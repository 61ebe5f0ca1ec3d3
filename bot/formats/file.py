"""A file that was found, on disk or in a zip archive, and how much of it may be unpacked."""

import io
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from bot.formats.problems import FileError, Problem

MAX_BYTES = 16 * 10**9
MAX_RATIO = 500
"""Chat packs to a tenth or a hundredth of its size; only a bomb does much better."""
RATIO_FROM = 64 * 10**6
"""Up to this many unpacked bytes, any ratio is harmless."""

Location = Path | zipfile.Path


@dataclass
class Allowance:
    """The limits on a file on disk. All the members of an archive draw on the same one."""

    name: str
    size: int
    """Zero for a pipe."""
    max_bytes: int
    unpacked: int = 0

    def check(self, unpacked: int) -> None:
        if max(self.size, unpacked) > self.max_bytes:
            raise FileError(self.name, Problem.TOO_LARGE, limit=self.max_bytes)
        if self.size and unpacked > max(RATIO_FROM, MAX_RATIO * self.size):
            raise FileError(self.name, Problem.BOMB, limit=MAX_RATIO)


@dataclass(frozen=True)
class File:
    path: Location | io.BufferedRandom
    """An upload is an open file with no name."""
    name: str
    archive: Allowance | None = None
    channels: tuple[Location, ...] = ()
    """For a data package, each channel's messages."""
    account: Location | None = None
    """For a data package, the file that says whose it is."""
    fault: FileError | None = None
    """Why it will be refused, if finding it showed that already."""

    def open(self) -> io.BufferedReader:
        if isinstance(self.path, Path | zipfile.Path):
            return cast("io.BufferedReader", self.path.open("rb"))  # a member can peek too
        os.lseek(self.path.fileno(), 0, os.SEEK_SET)
        return open(self.path.fileno(), "rb", closefd=False)

    @property
    def size(self) -> int:
        if isinstance(self.path, zipfile.Path):
            return self.path.root.getinfo(self.path.at).file_size
        if isinstance(self.path, Path):
            return self.path.stat().st_size
        return os.fstat(self.path.fileno()).st_size
