"""Cleaning a long file in a second process, as threads would only take turns at the GIL."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import IO

from bot.text import storable

_WORTH_A_PROCESS = 2_000_000
"""Characters."""


class Cleaner(ExitStack):
    """The process starts once there has been much to do, and ends with its input."""

    def __init__(self, *, may_start: bool) -> None:
        super().__init__()
        self._may_start = may_start and (os.cpu_count() or 1) > 1
        self._pipes: tuple[IO[bytes], IO[bytes]] | None = None
        self._cleaned = 0

    def storable(self, texts: Sequence[str], prefixes: Sequence[str] | None) -> list[str]:
        if self._may_start and self._cleaned > _WORTH_A_PROCESS:
            try:
                return self._ask(texts, prefixes)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._may_start = False  # it was killed, or met a fault that will now show here
        self._cleaned += sum(map(len, texts))
        return storable(texts, prefixes)

    def _ask(self, *arguments: object) -> list[str]:
        questions, answers = self._pipes = self._pipes or self._start()
        _send(questions, arguments)
        answer: list[str] = pickle.load(answers)
        return answer

    def _start(self) -> tuple[IO[bytes], IO[bytes]]:
        self.enter_context(suppress(BrokenPipeError))  # from closing the input of a dead process
        process = self.enter_context(
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # Ctrl-C reaches it too
            )
        )
        assert process.stdin
        assert process.stdout
        return process.stdin, process.stdout


def _send(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value))  # in one call, as after each Python would await the GIL
    pipe.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            _send(sys.stdout.buffer, storable(*pickle.load(sys.stdin.buffer)))
