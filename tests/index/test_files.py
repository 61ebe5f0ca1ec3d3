"""The stored index is a cache: opened if it is right, rebuilt if not, and reached by erasure."""

import asyncio
import shutil
import sqlite3
import stat
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from filelock import FileLock, Timeout

from bot.errors import UnavailableError
from bot.index import building, files, stretches, workshop
from bot.servers.registry import Servers
from bot.speech import lookup
from bot.store import channels, guilds, learned, members, upkeep, withdrawals
from tests.loopback import until
from tests.pupil import Pupil


@pytest.fixture(autouse=True)
def small_files(monkeypatch):
    monkeypatch.setattr(learned, "PAGE_BYTES", 2000)
    monkeypatch.setattr(stretches, "QUICK_MERGE", 0)
    monkeypatch.setattr(workshop, "STORED_FROM", 4000)
    monkeypatch.setattr(workshop, "LARGEST", 30_000)


@pytest.fixture
def read(monkeypatch):
    """The messages that have been read from the store into an index."""
    texts, add = [], building.Builder.add
    monkeypatch.setattr(
        building.Builder, "add", lambda self, page: texts.extend(page.texts) or add(self, page)
    )
    return texts


@pytest.fixture
async def database(tmp_path, chatter):
    """It has ids 1000 to 1499 in several files, each with a word of its own."""
    path = tmp_path / "markov.db"
    async with opened(path) as pupil:
        await pupil.learn(*(f"{line} qz{n}zq" for n, line in enumerate(chatter, 1000)))
        await pupil.server.cache.prepare()
    assert len(index_files(path)) > 1
    return path


@asynccontextmanager
async def opened(path, key=""):
    async with Servers.open(path, key, memory_mb=64, rng=Random(1)) as servers:
        yield Pupil(servers)


def index_files(database):
    return sorted(database.parent.glob(f"{database.name}.index/*"))


def on_disk(database):
    return b"".join(it.read_bytes() for it in database.parent.rglob("*") if it.is_file())


async def assert_exact(pupil):
    """The index holds just what the store does."""
    await pupil.server.cache.complete()
    await pupil.server.cache.prepare()
    stored = await pupil.server.read(lambda tx: {it.id: it.text for it in learned.messages(tx)})
    indexed = await pupil.think(
        lambda visible: [(it.id, " ".join(it.words)) for it in visible.index.sample(9999, Random())]
    )
    assert sorted(indexed) == sorted(stored.items())


async def test_a_restart_opens_the_files_and_reads_only_what_is_newer(database, read):
    async with opened(database) as pupil:
        pupil.ids = iter([2000])
        await pupil.learn("zebras really bake old boats")
        read.clear()
        assert (await pupil.say("qz1000zq")).text.endswith("qz1000zq")
        assert (await pupil.say("zebras")).text.startswith("zebras")
        assert len(read) < 30
        await assert_exact(pupil)


async def test_only_the_owner_can_read_them_and_a_backup_stands_alone(database, tmp_path):
    assert {stat.S_IMODE(it.stat().st_mode) for it in index_files(database)} == {0o600}
    assert stat.S_IMODE(index_files(database)[0].parent.stat().st_mode) == 0o700
    upkeep.backup(database, "", tmp_path / "backup.db")
    assert not index_files(tmp_path / "backup.db")
    async with opened(tmp_path / "backup.db") as pupil:
        await assert_exact(pupil)


HARMS = {
    "missing": lambda file, _: file.unlink(),
    "empty": lambda file, _: file.write_bytes(b""),
    "cut short": lambda file, _: file.write_bytes(file.read_bytes()[:-100]),
    "rubbish": lambda file, _: file.write_bytes(Random(1).randbytes(file.stat().st_size)),
    "another's": lambda file, other: shutil.copy(other, file),
    "no folder": lambda file, _: shutil.rmtree(file.parent),
}


@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
async def test_a_bad_file_is_noticed_and_rebuilt(database, harm, read):
    harm(*index_files(database)[:2])
    async with opened(database) as pupil:
        await assert_exact(pupil)
    read.clear()
    async with opened(database) as pupil:
        await assert_exact(pupil)
    assert len(read) < 30


async def test_files_of_another_version_are_replaced(database, monkeypatch):
    before = index_files(database)
    monkeypatch.setattr(files, "_VERSION", "next")
    async with opened(database) as pupil:
        await assert_exact(pupil)
    assert not {*before} & {*index_files(database)}


async def test_files_from_before_a_restore_or_of_another_database_go(database, tmp_path, chatter):
    upkeep.backup(database, "", backup := tmp_path / "backup.db")
    async with opened(database) as pupil:
        await pupil.server.write(withdrawals.forget, [1000])
        pupil.ids = iter(range(2000, 3000))
        await pupil.learn(*(f"{line} afterwards" for line in chatter))
        await pupil.server.cache.prepare()
    backup.replace(database)
    async with opened(database) as pupil:
        assert b"afterwards" not in on_disk(database)
        await assert_exact(pupil)

    database.unlink()
    async with opened(database) as pupil:
        await pupil.learn(*chatter)
        await assert_exact(pupil)
    assert b"qz1" not in on_disk(database)


async def test_what_a_kill_left_goes_but_a_file_that_is_being_written_stays(database):
    (index_files(database)[0].parent / "left").write_bytes(b"half a file")
    with files.Folder(database).new_file() as unfinished:
        async with opened(database):
            names = {str(it) for it in index_files(database)}
    assert unfinished.name in names
    assert b"half a file" not in on_disk(database)


async def test_no_sweep_takes_a_new_file_before_it_is_locked(database, monkeypatch):
    lock = files._lock

    def after_another_process_has_tried(file):
        if file.writable():
            with suppress(Timeout), FileLock(f"{database}.lock", timeout=0):
                Path(file.name).unlink()
        lock(file)

    shutil.rmtree(index_files(database)[0].parent)
    monkeypatch.setattr(files, "_lock", after_another_process_has_tried)
    async with opened(database) as pupil:
        await assert_exact(pupil)
    assert index_files(database)


@pytest.mark.parametrize("at_once", [1, 100])
@pytest.mark.parametrize("in_use", [False, True])
async def test_an_erasure_reaches_the_files_and_filters_them_without_the_store(
    database, read, monkeypatch, in_use, at_once
):
    monkeypatch.setattr(learned, "_AT_ONCE", at_once)
    async with opened(database) as pupil:
        if in_use:
            await pupil.say()
        read.clear()
        assert await pupil.server.write(withdrawals.forget, [1003, 1005, 1400]) == 3
        await assert_exact(pupil)
        assert len(read) < 30
    assert b"qz1004zq" in b"".join(it.read_bytes() for it in index_files(database))
    assert b"qz1003zq" not in on_disk(database)
    assert b"qz1400zq" not in on_disk(database)


async def erase_one(pupil):
    await pupil.server.write(withdrawals.forget, [1000])


async def erase_all_and_start_again(pupil):
    await pupil.server.write(guilds.purge)
    await pupil.learn("we love cake")


@pytest.mark.parametrize(
    ("erase", "erased"), [(erase_one, b"qz1000zq"), (erase_all_and_start_again, b"qz1")]
)
async def test_what_is_erased_while_a_file_is_written_does_not_stay_in_it(
    database, monkeypatch, erase, erased
):
    shutil.rmtree(index_files(database)[0].parent)
    store = workshop.Workshop._store
    async with opened(database) as pupil:

        async def erasing(*arguments):
            monkeypatch.setattr(workshop.Workshop, "_store", store)
            await erase(pupil)
            stretch = await store(*arguments)
            assert not any(erased in it.read_bytes() for it in index_files(database))
            return stretch

        monkeypatch.setattr(workshop.Workshop, "_store", erasing)
        await assert_exact(pupil)
    assert erased not in on_disk(database)


BULK_ERASURES = {
    "reset": guilds.reset,
    "purge": guilds.purge,
    "opt-out": lambda tx: members.opt_out(tx, 1, 9999),
    "opt-in": lambda tx: [members.set_consent(tx, "opt-in"), members.opt_in(tx, 2, 1)],
    "channel": lambda tx: channels.deleted(tx, 1),
}


@pytest.mark.usefixtures("batches")
@pytest.mark.parametrize("erase", BULK_ERASURES.values(), ids=BULK_ERASURES)
async def test_another_process_erases_the_files_under_a_running_one(database, erase):
    async with opened(database) as running:
        await running.say()
        async with opened(database) as other:
            await other.server.write(erase)
        assert b"qz1" not in on_disk(database)
        running.ids = iter([20_000])
        await running.learn("we love cake", author=2)
        assert (await running.think(lookup.totals)).messages == 1


async def test_a_running_process_takes_over_the_files_of_an_import(database, chatter, read):
    async with opened(database) as running:
        await running.say()
        async with opened(database) as importer:
            importer.ids = iter(range(2000, 3000))
            await importer.learn(*(f"{line} imported" for line in chatter))
            await importer.server.cache.prepare()
        read.clear()
        assert (await running.think(lookup.totals)).messages == 1000
        assert len(read) < 30


async def test_what_an_import_has_passed_is_stored_before_more_is_read(
    tmp_path, chatter, monkeypatch
):
    stored_by_then, read_on = [], workshop.Workshop._read_on

    async def noting(*arguments):
        stored_by_then.append(len(index_files(path)))
        return await read_on(*arguments)

    monkeypatch.setattr(workshop.Workshop, "_read_on", noting)
    monkeypatch.setattr(workshop, "STORED_FROM", 2000)
    async with opened(path := tmp_path / "markov.db") as pupil:
        with pupil.server.cache.amid_erasure():  # which holds back all upkeep
            for some in (chatter[:30], chatter[30:]):
                await pupil.learn(*some)
                await pupil.say()
        await assert_exact(pupil)
    assert stored_by_then[0] == 1


async def test_with_a_key_nothing_readable_is_on_disk(database):
    upkeep.encrypt(database, "key")
    assert not index_files(database)
    async with opened(database, "key") as pupil:
        await assert_exact(pupil)
        assert b"qz1" not in on_disk(database)


def full(*_):
    raise OSError(28, "No space left on device")


async def test_a_full_disk_does_not_merge_the_same_files_for_ever(database, monkeypatch):
    monkeypatch.setattr(workshop, "LARGEST", 10_000_000)
    monkeypatch.setattr(files, "write", full)
    async with opened(database) as pupil:
        await asyncio.wait_for(assert_exact(pupil), 10)


async def test_a_full_disk_leaves_the_index_in_memory(database, monkeypatch):
    shutil.rmtree(index_files(database)[0].parent)
    monkeypatch.setattr(files, "write", full)
    async with opened(database) as pupil:
        await assert_exact(pupil)
    assert not index_files(database)


@pytest.fixture
def batches(monkeypatch):
    """An opt-out takes many transactions, and the disk is full once `room` of them are done."""
    batches, erase_next = SimpleNamespace(room=999), learned.erase_next

    def erasing(*arguments):
        batches.room -= 1
        if batches.room < 0:
            raise sqlite3.OperationalError("database or disk is full")
        return erase_next(*arguments)

    monkeypatch.setattr(learned, "_AT_ONCE", 50)
    monkeypatch.setattr(learned, "erase_next", erasing)
    return batches


async def test_a_large_opt_out_lets_others_write_and_is_whole_when_it_returns(database, batches):
    async with opened(database) as pupil:
        pupil.ids = iter([2000])
        await pupil.learn("we love cake", author=2)
        await pupil.say()
        opting_out = asyncio.create_task(pupil.server.opt_out(1, 9999))
        await asyncio.sleep(0)
        await pupil.servers.get(2).write(guilds.reset)
        assert not opting_out.done()
        assert await opting_out == 500
        assert (await pupil.think(lookup.totals)).messages == 1
        assert len(await pupil.server.read(withdrawals.every)) == 500
        await assert_exact(pupil)
    assert b"qz1" not in on_disk(database)


@pytest.mark.parametrize("restart", [False, True])
async def test_an_opt_out_that_is_cut_short_is_finished(database, batches, restart):
    async with opened(database) as pupil:
        batches.room = 3
        with pytest.raises(UnavailableError):
            await pupil.server.opt_out(1, 9999)
        assert (await pupil.server.standing(1)).messages == 350
        batches.room = 999
        if not restart:
            committing = asyncio.create_task(pupil.servers.keep_committing())
            await until(lambda: b"qz1" not in on_disk(database))
            committing.cancel()
    async with opened(database) as pupil:
        assert not (await pupil.server.standing(1)).messages
    assert b"qz1" not in on_disk(database)


async def test_opting_in_during_an_opt_out_saves_only_later_messages(database, batches):
    async with opened(database) as pupil:
        opting_out = asyncio.create_task(pupil.server.opt_out(1, 2000))
        await asyncio.sleep(0)
        await pupil.server.opt_in(1, 2001)
        pupil.ids = iter([2002])
        await pupil.learn("we love cake")
        await opting_out
        assert (await pupil.server.standing(1)).messages == 1
