"""Files that version 1.0.0 wrote. Every later version must open them: never regenerate them."""

import shutil
from pathlib import Path
from random import Random

import pytest

from bot import formats
from bot.chain.index import Excerpt
from bot.servers.importing import Import
from bot.servers.registry import Servers
from bot.settings import Channel, Replies, Settings
from bot.speech import lookup
from bot.store import cursors, guilds, learned, members, posts, upkeep, withdrawals
from bot.store.cursors import Cursor
from bot.store.members import Member
from bot.store.origins import Origin

FIXTURES = Path(__file__).parent / "fixtures"
GUILD = 10
NOTES = Origin(0, file="notes.txt", shared=True, mirror=False)


@pytest.fixture
async def from_database(tmp_path):
    copy = Path(shutil.copy(FIXTURES / "schema-1.db", tmp_path))
    async with Servers.open(copy, memory_mb=64, rng=Random(0)) as servers:
        yield servers


@pytest.fixture
async def from_export(tmp_path):
    copy = Path(shutil.copy(FIXTURES / "export-1.jsonl", tmp_path))
    async with Servers.open(None, memory_mb=64, rng=Random(0)) as servers:
        with formats.open_file(copy) as file:
            await Import(servers.get(GUILD), file, trusted=True).run()
        yield servers


async def check_content(servers):
    assert (await servers.database.read(guilds.revisions)).keys() == {GUILD}
    guild = servers.get(GUILD)
    messages = await guild.read(lambda tx: list(learned.messages(tx)))
    assert [(it.id, guild.origins[it.origin], it.author_id, it.text) for it in messages] == [
        (-7418841839442297363, NOTES, 0, "bees love lavender"),
        (1001, Origin(20), 30, "we love cake"),
        (1002, Origin(20), 31, "they love rain"),
        (1003, Origin(20, thread=21), 31, "今日は猫が好きです"),
        (1004, Origin(22), 31, "Hello, <@30> **café** 🎉"),
    ]
    assert guild.settings == Settings(
        ignore_prefixes=("!", "?"),
        cooldown=5,
        blocked=("burnt toast",),
        channels={20: Channel(), 22: Channel(floor=500, shared=True)},
        replies={20: Replies(chance=0.5, mentions=False, muted_until=1_700_000_000)},
    )
    assert await guild.read(members.every) == {
        30: Member(30, "in", imitation=True, since=100, changed=101),
        32: Member(32, "out", changed=102),
        33: Member(33, ignored=True, changed=103),
    }
    assert await guild.read(withdrawals.every) == {
        1002: 1_700_000_000_000,
        1005: withdrawals.FOREVER,
    }
    assert await guild.read(cursors.every) == {
        20: Cursor(20, 20, synced=1005, before=0, swept_at=1_700_000_000, whole=True),
        21: Cursor(21, 20, synced=1003, before=1003),
    }
    around = await guild.think(guild.origins, lookup.neighbours, "love")
    assert dict(around.after) == pytest.approx(dict.fromkeys(["cake", "rain", "lavender"], 1 / 3))


async def test_a_database_of_schema_1_opens(from_database):
    await check_content(from_database)
    assert await from_database.database.read(upkeep.is_sound)
    assert await from_database.get(GUILD).read(posts.get, 2001) == posts.Post(
        seed=[Excerpt(1001, first=0, words=1, of=3)],
        sources=[1001, 1002],
        words=30,
        order=2,
        position="start",
        authors=(30,),
        channel=20,
    )


async def test_an_export_of_version_1_imports(from_export):
    await check_content(from_export)


async def test_a_file_that_an_old_version_imported_is_still_known(from_database, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("bees love lavender\n")
    with formats.open_file(notes) as file:
        summary = await Import(from_database.get(GUILD), file).run()
    assert str(summary) == "0 learned, 1 already known, 0 skipped"
