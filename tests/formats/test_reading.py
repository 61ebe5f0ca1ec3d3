import pytest

from bot.formats import export_header, export_lines, open_file
from bot.message import Message


@pytest.mark.parametrize(("count", "sizes"), [(0, []), (3, [3]), (6, [3, 3]), (7, [3, 3, 1])])
def test_batches(save, count, sizes):
    with open_file(save("hello\n" * count)) as reading:
        assert [len(batch) for batch in reading.batches(3)] == sizes


@pytest.mark.parametrize(("trusted", "sizes"), [(True, [1, 1, 1]), (False, [1])])
def test_an_exports_long_messages_come_singly_or_not_at_all(save, trusted, sizes):
    messages = [Message("x" * 10**6), Message("y" * 10**6), Message("z")]
    with open_file(save(export_header({}, 3) + export_lines(messages))) as reading:
        assert [len(batch) for batch in reading.batches(9, trusted=trusted)] == sizes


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
