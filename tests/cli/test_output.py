"""What reaches a terminal or a pipe."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HOSTILE = "red \x1b[31malert \x1b]0;title\x07 and \x9b2J more \u202eevil text"


@pytest.mark.parametrize(
    "command",
    [
        ["say", "--count", 9],
        ["say", "--classic"],
        ["say", "-s", "red", "-s", "\x1b]0;zxqv\x07"],
        ["say", "-s", HOSTILE, "--json"],
        ["letters", "-s", HOSTILE],
        ["score", HOSTILE],
        ["score", HOSTILE, "--json"],
        ["graph", "red"],
        ["graph"],
        ["stats"],
        ["export"],
        ["unimport", "\x1b]0;x\x07.txt"],
    ],
)
def test_no_text_or_file_name_steers_the_terminal(run, write, command):
    imported = run("import", write("\x1b]0;x\x07.txt", HOSTILE), "--guild", 1)
    result = run(*command, "--guild", 1)
    assert result.out
    shown = imported.out + result.out + result.err
    assert shown.replace("\n", "").replace("\t", "").isprintable()


@pytest.mark.parametrize("command", [["say", "--count", "1000"], ["export"]])
def test_a_closed_pipe_ends_the_command_quietly(run, write, command):
    run("import", write("chat.txt", "we love cake"), "--guild", 1)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        ended = subprocess.run(
            [sys.executable, "-m", "bot", *command, "--guild", "1"],
            stdout=pipe,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONUNBUFFERED": ""},
            check=False,
        )
    assert (ended.returncode, ended.stderr) == (1, b"")
