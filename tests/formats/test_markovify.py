import json

import pytest


def test_sentences_are_read_past_a_chain_longer_than_any_line(read):
    reading = read({"state_size": 2, "chain": "x" * 5_000_000, "parsed_sentences": [["a", "b."]]})
    assert (reading.format, reading.texts) == ("markovify", ["a b."])


@pytest.mark.parametrize(
    "model",
    [{"state_size": 2, "chain": "[]", "parsed_sentences": None}, [[["___BEGIN__"], {"secret": 1}]]],
)
def test_a_model_without_sentences(refusal, model):
    assert "cannot be recovered" in refusal(model)


@pytest.mark.parametrize("encode", [dict, json.dumps])
def test_parts_of_speech_are_dropped_however_often_it_was_encoded(read, encode):
    tagged = ["we::PRON", "do::AUX", "n't::PART", ",::,", "é::X"]
    sentences = [["we::PRON", "love::VERB"], tagged, ["use", "std::IO"]]
    model = {"state_size": 2, "chain": '["x"]' * 10**6, "parsed_sentences": sentences}
    assert read(json.dumps(encode(model))).texts == ["we love", "we don't, é", "use std::IO"]
