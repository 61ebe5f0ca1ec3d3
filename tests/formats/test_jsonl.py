import json

import pytest

from bot.formats import export_header, export_lines
from bot.message import Message

EXPORTED = [
    Message("two\nlines 🐈", 2**63 - 1, 2, 3, 4, origin=5, reply_to=6),
    Message("x" * 5000, -7, reply_to=-8),
    Message(""),
]


def test_ids_are_strings_integers_or_absent(read):
    reading = read(
        '{"channel": "x", "text": "a", "id": "9223372036854775807", "author_id": 3, "place": "x"}\n'
        '\n{"text": "b", "channel_id": null, "edited": true}'
    )
    assert reading.messages == [Message("a", 2**63 - 1, author_id=3), Message("b")]
    assert (reading.format, reading.header, reading.from_discord) == ("jsonl", "", False)


@pytest.mark.parametrize("key", ["text", "content"])
def test_half_an_emoji_is_dropped(read, key):
    lines = (json.dumps({key: text}) for text in ["a\ud83d", "b 🐈", "\udc08c"])
    assert read("\n".join(lines)).texts == ["a", "b 🐈", "c"]


def test_a_reply_names_what_it_answers(read):
    reading = read('{"text": "a", "reply_to": "7"}\n{"text": "b", "reply_to": null}')
    assert reading.messages == [Message("a", reply_to=7), Message("b")]


@pytest.mark.parametrize("value", ["12.0", "1e18", '"1.23E+17"', "-1", 2**63, '"secret"', "true"])
def test_bad_ids(refusal, value):
    error = refusal(f'{{"text": "a"}}\n\n{{"text": "b", "author_id": {value}}}')
    assert error.startswith('file, line 3: "author_id" must be a whole number')


def test_a_fault_after_exactly_one_batch_holds_that_batch_back(refusal):
    assert "line 101: the JSON is malformed" in refusal('{"text": "a"}\n' * 100 + '{"text": "sec')


def test_text_is_required(refusal):
    assert '"text" is missing' in refusal('{"text": "a"}\n{"content": "secret"}')


def test_export_round_trip_with_a_header_longer_than_any_line(read):
    state = {"settings": "x" * 5_000_000}
    reading = read(export_header(state, 3) + export_lines(EXPORTED))
    assert json.loads(reading.header) == {"markov_bot_export": 2, "messages": 3, **state}
    assert reading.messages == EXPORTED


def test_export_has_ids_as_strings_and_no_zeros():
    assert json.loads(export_lines([Message("a", -7)])) == {"id": "-7", "text": "a"}


def test_bad_exports(refusal):
    assert "the export is cut short after 3 of 4" in refusal(
        export_header({}, 4) + export_lines(EXPORTED)
    )
    assert "line 1: the export's header" in refusal(export_header({}, 4)[:-5])
    assert "Upgrade" in refusal('{"markov_bot_export": 3}')
