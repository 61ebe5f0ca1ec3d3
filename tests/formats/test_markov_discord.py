import gzip
import sqlite3
from contextlib import closing

import pytest

from bot.message import Message

ROWS = [("a", "7,2,10", "10"), ("b", "8,3,2,10", "10"), ("c", "10", "10"), ("d", None, "10")]
MESSAGES = [Message("a", 7, 2), Message("b", 8, 2, 3), Message("c"), Message("d")]
OTHER = ("secret", "", "20")


def database(*rows, table="markov_input_data"):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE {table} (string, tags, markovId)")
        connection.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", rows)
        connection.commit()
        return connection.serialize()


def test_training_json(read):
    reading = read([{"message": "a", "attachments": ["x"]}, {"message": "b"}])
    assert (reading.format, reading.from_discord) == ("markov-discord-json", False)
    assert reading.texts == ["a", "b"]


def test_json_from_before_version_2(read):
    assert read({"messages": [{"id": "7", "string": "a"}]}).messages == [Message("a", 7)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_only_the_guilds_own_rows_are_read(read, pack):
    reading = read(pack(database(*ROWS, OTHER)), "odd?#name", guild_id=10)
    assert (reading.format, reading.from_discord) == ("markov-discord-sqlite", True)
    assert reading.messages == MESSAGES
    assert reading.skipped == {"from another server": 1}


def test_the_only_guild_is_taken(read):
    assert read(database(*ROWS), guild_id=99).messages == MESSAGES


@pytest.mark.parametrize("guild_id", [0, 99])
def test_several_other_guilds_are_listed(refusal, guild_id):
    assert "2 servers (10, 20)" in refusal(database(*ROWS, OTHER), guild_id=guild_id)


def test_faults(refusal):
    assert "not markov-discord's" in refusal(database(table="other"))
    assert "SQLITE_CORRUPT" in refusal(database(*ROWS)[:3000])
    assert "row 5: its tags" in refusal(database(*ROWS, ("a", "secret,2,10", "10")))


def test_a_packed_database_in_wal_mode(read, tmp_path):
    (path := tmp_path / "live.db").write_bytes(database(*ROWS))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    assert read(gzip.compress(path.read_bytes()), guild_id=10).messages == MESSAGES
