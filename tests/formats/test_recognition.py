import pytest


@pytest.mark.parametrize(
    "line", ["[12:00] ann: hi", "[2024-01-02, 12:00] hi", "{ann} hi", "[[link]] hi", "<ann> hi"]
)
def test_chat_logs_are_lines(read, line):
    assert read(f"{line}\n{line}\n").texts == [line, line]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE html>\n<html>secret", "choosing JSON"),
        ("=" * 62 + "\r\nGuild: secret", "choosing JSON"),
        (b"PK\x03\x04secret", "Unpack"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("%PDF-1.7 secret", "plain text"),
        ({"secret": 1}, "none of the formats"),
        ("{'text': 'secret'}", "malformed"),
        ('{"text": "secret', "malformed"),
        ('xt": "secret"}\n{"text": "a"}\n', "line 1"),
        ('[{"message": "secret"', "cut short"),
        ("[1, 2]", "message 1"),
    ],
)
def test_refusals(refusal, content, cause):
    assert cause in refusal(content)


def test_an_unknown_table_is_not_chat(refusal):
    assert "none of the formats" in refusal("name,age\nsecret,3\n", "people.csv")
