import pytest

from bot.formats import open_file


@pytest.mark.parametrize(("count", "sizes"), [(0, []), (3, [3]), (6, [3, 3]), (7, [3, 3, 1])])
def test_batches(save, count, sizes):
    with open_file(save("hello\n" * count)) as reading:
        assert [len(batch) for batch in reading.batches(3)] == sizes


def test_progress_rises_to_one(save):
    with open_file(save(("word " * 99 + "\n") * 3000)) as reading:
        steps = [reading.progress() for _ in reading.batches(500)]
    assert steps == sorted(steps)
    assert 0 < steps[0] < 0.5
    assert steps[-1] == 1


def test_unusable_messages_are_counted(read):
    reading = read("".join(f'{{"text": "{"a" * size}"}}\n' for size in (0, 4000, 4001)))
    assert reading.texts == ["a" * 4000]
    assert reading.skipped == {"without text": 1, "too long": 1}


def test_format_overrides_recognition(read, refusal):
    assert read('{"text": "hi"}', format="lines").texts == ['{"text": "hi"}']
    assert "must be one of jsonl" in refusal("hi", format="yaml")
