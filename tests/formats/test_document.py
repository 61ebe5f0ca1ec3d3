import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.formats import source


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.text(min_size=1), max_size=5), st.integers(1, 40), st.booleans())
def test_where_the_pieces_break_makes_no_difference(read, monkeypatch, texts, chunk, escaped):
    monkeypatch.setattr(source, "CHUNK", chunk)
    model = {
        "state_size": -12.5e30,
        "chain": json.dumps(texts),
        "parsed_sentences": [[text] for text in texts],
        "more": [True, None],
    }
    assert read(json.dumps(model, ensure_ascii=escaped), format="markovify").texts == texts


def test_every_truncation_is_refused(refusal):
    content = '{"chain": "\\"a\\"", "parsed_sentences": [["secret"], ["b"]], "state_size": 2}'
    for end in range(len(content)):
        assert "cut short" in refusal(content[:end], format="markovify")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        pytest.param("[" * 100_000, "malformed", id="nesting"),
        pytest.param("1" * 6000 + "}]", "malformed", id="number"),
        pytest.param('"' + "a" * 5_000_000, "longer than", id="string"),
    ],
)
def test_extreme_values(refusal, value, cause):
    error = refusal('[{"message": "a"},\n{"message": ' + value)
    assert "line 2 (message 2)" in error
    assert cause in error


def test_half_an_emoji_is_dropped(read):
    assert read('[{"message": "a\\ud83d \\ud83d\\udc08"}]').texts == ["a 🐈"]


def test_two_documents_in_one_file(refusal):
    assert "more follows" in refusal('[{"message": "a"}][]')
