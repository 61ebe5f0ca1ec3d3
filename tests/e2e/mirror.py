"""Comparing what a bot has stored with what Discord holds."""

import sqlite3
from contextlib import closing, contextmanager

from bot.store import cursors, learned
from bot.store.connection import connect
from bot.store.transaction import Transaction
from tests.loopback import until


def lines(count, word="chat"):
    """Texts that all differ, and that cleaning leaves as they are."""
    return [f"{word} number n{number} goes here" for number in range(count)]


async def learn(server, *channels, **options):
    for channel in channels:
        await server.admin.slash(server.staff, "markov-admin learn", channel=channel, **options)


async def status(server, channel):
    return (await server.admin.slash(server.staff, "markov-admin status", channel=channel)).text


@contextmanager
def reading(bot, guild):
    """Read-only, so that tidying up after a kill is left to the bot."""
    key = bot.environment.get("MARKOV_DATABASE_KEY") or ""
    with closing(connect(bot.database, key, "ro")) as db:
        db.execute("BEGIN")
        yield Transaction(db, guild.id)


@contextmanager
def another_program(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        yield db


def stored(bot, guild):
    with reading(bot, guild) as tx:
        return {message.id: message.text for message in learned.messages(tx)}


def cursor(bot, room):
    with reading(bot, room.guild) as tx:
        return cursors.every(tx).get(room.id)


def said(*rooms):
    """What people wrote, and have not deleted."""
    everything = (message for room in rooms for message in room.messages)
    return {it.id: it.content for it in everything if not it.author.user.bot}


def differences(one, other):
    ids = sorted({id_ for id_, _ in one.items() ^ other.items()})
    return [(id_, one.get(id_), other.get(id_)) for id_ in ids]


async def mirrored(bot, *rooms):
    """Wait until the bot holds exactly the messages of these rooms."""
    guild = rooms[0].guild
    try:
        await until(lambda: stored(bot, guild) == said(*rooms), every=0.05)
    except AssertionError:
        wrong = differences(stored(bot, guild), said(*rooms))
        raise AssertionError(f"{len(wrong)} differ (id, stored, said): {wrong[:5]}") from None


async def finished(server, *channels):
    """Wait until the bot says that it has no more history to read."""
    for channel in channels:

        async def up_to_date(channel=channel):
            return "up to date" in await status(server, channel)

        await until(up_to_date, every=0.05)
