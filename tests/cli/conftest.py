import json
import os
import sys
from typing import NamedTuple

import pytest

from bot.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()

    @property
    def records(self):
        return [json.loads(line) for line in self.lines]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run `markov-bot ARGS` in an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("MARKOV_", "DISCORD_"))]:
        monkeypatch.delenv(name)

    def run(*args, code=0):
        monkeypatch.setattr(sys, "argv", ["markov-bot", *map(str, args)])
        with pytest.raises(SystemExit) as ending:
            main()
        result = Result(ending.value.code, *capsys.readouterr())
        assert result.code == code, result
        return result

    return run


@pytest.fixture
def write(tmp_path):
    """Write a file of lines, each a text or a JSON object, and give its name."""

    def write(name, *lines):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        path.write_text("".join(f"{text}\n" for text in texts), "utf-8")
        return name

    return write
