from contextlib import suppress
from random import Random

import pytest

from bot.formats import FORMATS
from bot.formats.problems import FileError
from tests.formats.test_logs import LOGS
from tests.formats.test_subtitles import SUBTITLES


@pytest.mark.parametrize(
    "line",
    [
        "{ann} hi",
        "[[link]] hi",
        "10:30 works",
        "note: hi",
        "yes, no, maybe",
        "<3 you",
        "<@5> hi",
        "\thi",
    ],
)
def test_chat_that_looks_like_another_format_is_lines(read, line):
    assert read(f"{line}\n{line}\n").texts == [line.strip(), line.strip()]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE html>\n<html>secret", "choosing JSON"),
        ("=" * 62 + "\r\nGuild: secret", "choosing JSON"),
        (b"Rar!\x1asecret", "Unpack"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("%PDF-1.7 secret", "plain text"),
        ({"secret": 1}, "is unknown"),
        ("<chat>\n<m>secret</m>", "XML"),
        ("{'text': 'secret'}", "malformed"),
        ('{"text": "secret', "cut short"),
        ('xt": "secret"}\n{"text": "a"}\n', "line 1"),
        ('[{"message": "secret"', "cut short"),
        ("[1, 2]", "message 1"),
    ],
)
def test_refusals(refusal, content, cause):
    assert cause in refusal(content)


def test_text_named_as_json_is_not_chat(refusal):
    assert "does not open as JSON" in refusal("secret", "people.json")


def test_unknown_json_is_told_the_known_formats(refusal):
    error = refusal('{"meta":{},"data":{"20":{"1001":{"m":"secret"}}}}')
    assert all(it in error for it in ("unknown", "jsonl", "exporter-json", "markovify"))


def test_a_damaged_file_is_read_or_refused_but_never_crashes(read):
    rng = Random(1)
    whole = [*LOGS.values(), *SUBTITLES.values(), 'n,text\n1,"a"', '{"messages": [{"text": "a"}]}']
    for _ in range(500):
        content = rng.choice(whole)
        at = rng.randrange(len(content))
        damage = rng.choice(["", '"', ",", "\n", "[", "{", "\t", "\\ud800"])
        kind = rng.choice([None] * 9 + list(FORMATS))
        with suppress(FileError):
            texts = read(content[:at] + damage + content[at + 1 :], format=kind).texts
            assert all(text.encode() for text in texts)
