import gzip
import lzma

import pytest

from bot.errors import UserError
from bot.formats import File, file, open_file, source

TEXT = "café au lait\nsecond\u2028line\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\n" + TEXT.replace("\n", " \n\n"),
        TEXT.rstrip(),
        gzip.compress(TEXT.encode(), mtime=0),
        lzma.compress(TEXT.encode()),
    ],
)
@pytest.mark.parametrize("chunk", [5, source.CHUNK])
def test_however_it_was_saved_the_text_is_the_same(read, monkeypatch, content, chunk):
    monkeypatch.setattr(source, "CHUNK", chunk)
    assert read(content).texts == ["café au lait", "second\u2028line"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_refused_until_it_is_named(read, refusal, encoding):
    content = "café\r\n".encode(encoding)
    assert "another encoding" in refusal(content)
    assert read(content, encoding=encoding).texts == ["café"]


def test_a_bad_byte_is_found_by_line(refusal):
    content = (b"x" * 9999 + b"\n") * 50 + b"secret \xff\n"
    assert refusal(content, format="lines").startswith("file, line 51: this is not UTF-8")


@pytest.mark.parametrize("encoding", ["klingon", "zlib"])
def test_unknown_encoding(refusal, encoding):
    assert "no encoding called" in refusal("hello", encoding=encoding)


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_truncated_compression(refusal, pack):
    assert "cut short or damaged" in refusal(pack(b"secret\n" * 50)[:-6])


def test_limit_on_unpacked_size(refusal):
    assert "limit of 500 bytes" in refusal(gzip.compress(b"a\n" * 999), max_bytes=500)


def test_compression_bomb(refusal, monkeypatch):
    monkeypatch.setattr(file, "RATIO_FROM", 10**6)
    assert "compression bomb" in refusal(gzip.compress(b"\n" * 3 * 10**6))


def test_endless_line(refusal):
    assert "line 2: the line is longer" in refusal("a\n" + "b" * (source.MAX_LINE + 1))


def test_missing_file_is_named_without_control_characters(tmp_path):
    with (
        pytest.raises(UserError, match=r"^a\?\[2J: it cannot be read \(No such file"),
        open_file(File(tmp_path / "upload", "a\x1b[2J")),
    ):
        pass
