"""Cleaning a long file in a second process, as threads would only take turns at the GIL."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from bot.errors import HostError
from bot.text import storable

_WORTH_A_PROCESS = 2_000_000
"""Characters."""


class Cleaner(ExitStack):
    """The process starts once there has been much to do, and ends with its input."""

    def __init__(self, *, may_start: bool) -> None:
        super().__init__()
        self._may_start = may_start and (os.cpu_count() or 1) > 1
        self._process: subprocess.Popen[bytes] | None = None
        self._cleaned = 0

    def storable(self, texts: Sequence[str], prefixes: Sequence[str] | None) -> list[str]:
        if not self._process:
            self._cleaned += sum(map(len, texts))
            if self._may_start and self._cleaned > _WORTH_A_PROCESS:
                self._process = self._start()
            return storable(texts, prefixes)
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(pickle.dumps((texts, prefixes)))
            self._process.stdin.flush()
            cleaned: list[str] = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise HostError("The import's second process was stopped: import again.") from None
        return cleaned

    def _start(self) -> subprocess.Popen[bytes]:
        self.enter_context(suppress(BrokenPipeError))
        return self.enter_context(
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # Ctrl-C reaches it too
            )
        )


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            sys.stdout.buffer.write(pickle.dumps(storable(*pickle.load(sys.stdin.buffer))))
            sys.stdout.buffer.flush()
