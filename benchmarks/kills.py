"""Kill the bot at random moments of history and live traffic, then check all that it stored.

python -m benchmarks.kills --kills 50
"""

import argparse
import asyncio
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from bot.chain.index import Row
from bot.index.files import Folder
from bot.servers.registry import Servers
from bot.store import cursors, journal, learned, upkeep
from tests.e2e.mirror import differences, finished, learn, reading, said
from tests.loopback import BotProcess, Discord, UnansweredError, UsualServer

HISTORY_PER_KILL = 1_500
"""About what one life has time to read, so that most kills fall in the history."""
RECENT = 200
"""Members change recent messages. An older one that changes offline waits for a monthly recheck."""


@dataclass
class Outcome:
    messages: int
    changes: Counter
    kills_in_history: int
    kills_with_files: int
    problems: list


class Traffic:
    """Members who post, edit and delete, whether the bot is there or not."""

    def __init__(self, server, rooms, rng):
        self.changes = Counter()
        self._authors = server.alice, server.bob
        self._rooms = rooms
        self._rng = rng

    def text(self):
        """A few common words and many rare ones, so that words are both shared and erased."""
        count = self._rng.randint(2, 9)
        return " ".join(f"w{int(50_000 ** self._rng.random())}" for _ in range(count))

    async def run(self):
        rng = self._rng
        while True:
            await asyncio.sleep(0.01)
            room = rng.choice(self._rooms)
            recent = [it for it in room.messages[-RECENT:] if it.author in self._authors]
            (change,) = rng.choices(["posts", "edits", "deletions", "purges"], [30, 10, 9, 1])
            self.changes[change] += 1
            if change == "posts":
                room.post(rng.choice(self._authors), self.text())
            elif change == "edits":
                rng.choice(recent).edit(self.text())
            elif change == "deletions":
                rng.choice(recent).delete()
            else:
                room.bulk_delete(rng.sample(recent, 3))


async def survive(kills, seed, folder):
    rng = Random(seed)
    async with Discord() as discord, BotProcess(discord, folder) as bot:
        server = UsualServer(discord)
        channels = [server.general, server.bot_commands]
        rooms = [*channels, server.general.add_thread("aside")]
        traffic = Traffic(server, rooms, Random(rng.random()))
        for room in rooms:
            texts = [traffic.text() for _ in range(kills * HISTORY_PER_KILL // len(rooms))]
            room.seed(texts, server.alice, server.bob)

        await bot.start()
        await learn(server, *channels)
        members = asyncio.create_task(traffic.run())
        in_history, with_files, problems = 0, 0, []
        for _ in range(kills):
            asking = asyncio.create_task(keep_asking(server))
            await asyncio.sleep(rng.uniform(0, 2.5))
            await bot.kill()
            asking.cancel()
            with_files += bool(bot.index_files)
            problems += audit_files(bot, server.guild)
            with reading(bot, server.guild) as tx:
                in_history += any(cursor.before for cursor in cursors.every(tx).values())
            await bot.start(ready=rng.random() > 0.1)  # some die while they start
        if members.done():
            members.result()
        members.cancel()

        await bot.wait_for_log("Ready:")
        await discord.settle()
        await finished(server, *channels)
        code = await bot.stop()
        problems += [f"The last run exited with {code}."] if code else []
        problems += [line for line in bot.lines if " ERROR " in line] + discord.violations
        with reading(bot, server.guild) as tx:
            problems += audit(tx, said(*rooms))
        problems += await audit_index(bot, server.guild, said(*rooms))
        return Outcome(len(said(*rooms)), traffic.changes, in_history, with_files, problems)


async def keep_asking(server):
    """Questions are what makes the bot open, write and merge its index."""
    while True:
        with suppress(UnansweredError):
            await server.alice.slash(server.general, "markov")
        await asyncio.sleep(0.1)


def texts_in(segment):
    rows = (Row(segment, number) for number in segment.rows().tolist())
    return [(row.id, " ".join(row.words)) for row in rows]


def audit_files(bot, guild):
    """Each listed file must hold exactly the messages of its range, at whatever moment."""
    problems = []
    with reading(bot, guild) as tx:
        for low, high, name in journal.files(tx):
            segment = Folder(bot.database).open(name)
            ids = tx.run(
                "SELECT id FROM messages WHERE guild=?1 AND serial > ? AND serial <= ?", low, high
            )
            if not segment or sorted(segment.messages.columns.ids) != sorted(it for (it,) in ids):
                problems.append(f"The index file of serials {low} to {high} is wrong.")
    return problems


async def audit_index(bot, guild, expected):
    """The index as the next start finds it, and every file in its folder."""
    folder = Folder(bot.database)
    in_files = [pair for path in bot.index_files for pair in texts_in(folder.open(path.name))]
    problems = [
        f"A file keeps message {id_}." for id_, text in in_files if expected.get(id_) != text
    ]
    async with Servers.open(bot.database, memory_mb=1024, rng=Random()) as servers:
        cache = servers.get(guild.id).cache
        await cache.complete()
        indexed = await cache.use(lambda index: [it for s in index.segments for it in texts_in(s)])
    return problems + ["The index differs from the store."] * (
        sorted(indexed) != sorted(expected.items())
    )


def audit(tx, expected):
    """Every way in which a guild's rows differ from a fresh start on the surviving messages."""
    problems = [] if upkeep.is_sound(tx.db) else ["The integrity check failed."]
    messages = list(learned.messages(tx))
    texts = {message.id: message.text for message in messages}
    if len(messages) != len(texts):
        problems.append("A message is stored twice.")
    for id_, found, wanted in differences(texts, expected):
        problems.append(f"Message {id_} is stored as {found!r}, and should be {wanted!r}.")

    size = len(expected), sum(len(text.split()) for text in expected.values())
    if learned.size(tx) != size:
        problems.append(
            f"It counts {learned.size(tx)} messages and words, and should count {size}."
        )
    return problems


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        outcome = asyncio.run(survive(arguments.kills, arguments.seed, Path(folder)))
    changes = ", ".join(f"{count:,} {name}" for name, count in outcome.changes.most_common())
    print(f"{arguments.kills} kills, {outcome.kills_in_history} of them with history left to read")
    print(f"{outcome.kills_with_files} of them with an index on disk")
    print(f"{outcome.messages:,} messages after {changes}")
    if outcome.problems:
        sys.exit("\n".join([f"{len(outcome.problems)} problems:", *outcome.problems[:20]]))
    print("Each is stored once with its latest text. Counts, index and integrity hold.")


if __name__ == "__main__":
    main()
