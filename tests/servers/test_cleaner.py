"""A long import is cleaned in a second process, to the same effect."""

import os

import psutil
import pytest

from bot.servers import cleaner
from bot.servers.cleaner import Cleaner
from bot.text import storable

TEXTS = ["call 555 0143 now", "!play", "see https://example.com ||no||", "猫が好き", "a\ud800 b"]


@pytest.fixture
def children(monkeypatch):
    monkeypatch.setattr(cleaner, "_WORTH_A_PROCESS", 10)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    before = psutil.Process().children()
    return lambda: [child for child in psutil.Process().children() if child not in before]


@pytest.mark.parametrize("may_start", [False, True])
def test_the_words_are_the_same_and_no_process_is_left(children, may_start, tmp_path, monkeypatch):
    (tmp_path / "bot.py").touch()  # a stranger of that name, in the folder of the files
    monkeypatch.chdir(tmp_path)
    with Cleaner(may_start=may_start) as it:
        for prefixes in (["!"], ["!"], None, []):
            assert it.storable(TEXTS, prefixes) == storable(TEXTS, prefixes)
        assert len(children()) == may_start
    assert not children()


def test_the_work_goes_on_if_the_process_is_killed(children):
    with Cleaner(may_start=True) as it:
        for _ in range(2):
            it.storable(TEXTS, ())
        children()[0].kill()
        for _ in range(2):
            assert it.storable(TEXTS, ()) == storable(TEXTS, ())
    assert not children()
