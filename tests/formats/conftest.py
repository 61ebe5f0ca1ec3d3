import json

import pytest

from bot.formats import open_file
from bot.formats.problems import FileError


@pytest.fixture
def save(tmp_path):
    """Writes bytes, text, or anything else as JSON, and gives the path."""

    def save(content, name="file"):
        if not isinstance(content, bytes | str):
            content = json.dumps(content, indent=2)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Gives the finished reading of some content, with its `messages` and `texts`."""

    def read(content, name="file", **options):
        with open_file(save(content, name), **options) as reading:
            reading.messages = [message for batch in reading.batches(100) for message in batch]
        reading.texts = [message.text for message in reading.messages]
        return reading

    return read


@pytest.fixture
def refusal(save):
    """Gives the error for some content, which must come before any batch and quote nothing."""

    def refusal(content, name="file", **options):
        with pytest.raises(FileError) as caught, open_file(save(content, name), **options) as file:
            next(file.batches(100))
        assert "secret" not in str(caught.value)
        assert "--" not in str(caught.value)
        assert str(caught.value).isprintable()
        return str(caught.value)

    return refusal
