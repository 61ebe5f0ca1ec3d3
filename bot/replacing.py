"""Replacing a file without ever leaving half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """An empty file, private to its owner, that takes the target's place if the block succeeds.

    It has a folder of its own, so that a journal which SQLite leaves beside it goes too.
    """
    with TemporaryDirectory(dir=target.parent, prefix=".markov-bot-") as folder:
        copy = Path(folder, target.name)
        copy.touch(mode=0o600)
        yield copy
        with copy.open("r+b") as file:
            os.fsync(file.fileno())
        copy.replace(target)
