"""Zip archives, and Discord's data package as a folder and as a zip."""

import gzip
import json
import zipfile

import pytest

from bot.formats import file, files, finding, open_file
from bot.formats.problems import FileError
from bot.message import Message
from tests.formats import samples


def read_all(path, **options):
    """Each file's name and messages."""
    with files([path], max_bytes=options.get("max_bytes", file.MAX_BYTES)) as found:
        read = {}
        for each in found:
            with open_file(each, **options) as reading:
                read[reading.name] = [it for batch in reading.batches(9) for it in batch]
    return read


def test_a_zip_opens_like_a_folder(save):
    members = {"b/c.txt.gz": gzip.compress(b"two"), "a.txt": "one", "x.png": "", "__MACOSX/a": ""}
    assert read_all(save(samples.zipped(members), "chat.zip")) == {
        "chat.zip/a.txt": [Message("one")],
        "chat.zip/c.txt.gz": [Message("two")],
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (samples.zipped({"a.txt": "one"})[:-9], "cut short or damaged"),
        (samples.zipped({"a.txt": "one"}, zipfile.ZIP_STORED).replace(b"one", b"two"), "damaged"),
        (samples.zipped({"a.txt": "one"}, zipfile.ZIP_BZIP2), "rare kind of compression"),
        (samples.zipped({"[Content_Types].xml": "", "a.txt": "one"}), "office documents"),
        (samples.zipped({"a.zip": samples.zipped({"a.txt": "one"})}), "inside another"),
        (samples.zipped({"x.png": ""}), "no files"),
        (samples.zipped(dict.fromkeys("abcd", "one")), "more than 3 files"),
        (samples.zipped(dict.fromkeys("ab", "one\n" * 200)), "limit of 1,000 bytes"),
        (samples.zipped(dict.fromkeys("ab", gzip.compress(b"one\n" * 200))), "limit of 1,000"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_zip_is_refused_with_its_cause(save, monkeypatch, content, cause):
    monkeypatch.setattr(finding, "MAX_MEMBERS", 3)
    with pytest.raises(FileError, match=cause):
        read_all(save(content, "chat.zip"), max_bytes=1000)


def test_members_count_together_towards_a_bomb(save, monkeypatch):
    monkeypatch.setattr(file, "RATIO_FROM", 10**6)
    with pytest.raises(FileError, match="compression bomb"):
        read_all(save(samples.zipped(dict.fromkeys("abc", "\n" * 900_000))))


def unpack(members, folder):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


OURS = [Message("we love cake", 71, 21, author_id=8), Message("so do we", 75, 25, author_id=8)]


@pytest.mark.parametrize("part", ["", "messages"])
def test_a_data_package_gives_only_this_servers_channels(tmp_path, part):
    folder = unpack(samples.data_package(guild=1), tmp_path / "package")
    assert read_all(folder / part, guild_id=1) == {part or "package": OURS}


def test_a_zipped_package_with_folders_in_another_language(save):
    members = {
        name.replace("messages/", "Nachrichten/").replace("account/", "Konto/"): content
        for name, content in samples.data_package(guild=1).items()
    }
    assert read_all(save(samples.zipped(members), "p.zip"), guild_id=1) == {"p.zip": OURS}


def test_one_file_of_a_package_is_judged_by_its_channel(tmp_path, read):
    folder = unpack(samples.data_package(guild=1), tmp_path) / "messages"
    assert read_all(folder / "c21/messages.json", guild_id=1) == {"messages.json": OURS[:1]}
    assert read_all(folder / "c22/messages.json", guild_id=1) == {"messages.json": []}
    alone = read(json.loads((folder / "c22/messages.json").read_text()))
    assert (alone.from_discord, alone.messages[0].channel_id) == (True, 0)
