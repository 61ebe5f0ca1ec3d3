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
