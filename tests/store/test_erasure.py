import re
from random import Random

from bot.message import Message
from bot.store import channels, learning, upkeep, withdrawals
from bot.store.database import Database
from bot.store.transaction import Transaction


async def write(database, work, *arguments):
    def run(db):
        tx = Transaction(db, 1, create=True)
        work(tx, *arguments)
        tx.finish()

    await database.write(run)


def markers(folder):
    data = b"".join(file.read_bytes() for file in folder.glob("markov.db*"))
    return {int(number) for number in re.findall(rb"qz(\d+)zq", data)}


async def test_no_erased_word_stays_in_the_bytes_however_pages_are_reshuffled(
    tmp_path, monkeypatch
):
    rng = Random(1)
    ids, stored = rng.sample(range(1, 10**9), 30_000), []
    async with Database.open(tmp_path / "markov.db") as database:
        await write(database, channels.start, [1], 0, None)
        for first in range(0, len(ids), 1000):
            new = ids[first : first + 1000]
            texts = [Message(f"qz{id_}zq{'.' * rng.randrange(9)} common", id_, 1) for id_ in new]
            await write(database, learning.observe, texts)
            stored += new
            rng.shuffle(stored)
            gone, stored = stored[:600], stored[600:]
            await write(database, withdrawals.forget, gone)
        assert await database.scrub()
        assert markers(tmp_path) == set(stored)

        size = database.path.stat().st_size
        monkeypatch.setattr(upkeep, "_WORTH_COMPACTING", 0)
        await database.maintain(upkeep.compact)
        assert await database.scrub()
        assert database.path.stat().st_size < size
        assert markers(tmp_path) == set(stored)
        assert await database.read(upkeep.is_sound)
