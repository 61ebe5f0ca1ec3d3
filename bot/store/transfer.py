"""All that a guild has besides its messages, as an export carries it to another database."""

from collections.abc import Iterator
from itertools import chain

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from bot.message import Message
from bot.settings import Settings
from bot.store import cursors, learned, members, origins, shares, withdrawals
from bot.store.cursors import Cursor
from bot.store.members import Member
from bot.store.origins import Origin
from bot.store.transaction import Transaction


class Manifest(Struct, rename={"origins": "places"}):
    settings: Settings
    origins: list[Origin]
    """Messages refer to these by position, counting from one."""
    members: list[Member]
    withdrawals: dict[int, int]
    cursors: list[Cursor]

    def __post_init__(self) -> None:
        """Decoding checks the types, but not that the values could have come from a database."""
        rows = chain(self.origins, map(astuple, self.members), map(astuple, self.cursors))
        values = chain(*rows, self.withdrawals, self.withdrawals.values(), self.settings.channels)
        if any(isinstance(value, int) and abs(value) > learned.LAST_ID for value in values):
            raise ValueError("a number is too large")
        if not all(origin.file.isprintable() for origin in self.origins):
            raise ValueError("a file's name holds control characters")


def describe(tx: Transaction) -> tuple[Manifest, int, Iterator[Message]]:
    """The manifest, the number of messages, and the messages."""
    counts, known = learned.counts(tx), origins.every(tx)
    numbers = {id_: n for n, id_ in enumerate(sorted(counts, key=known.__getitem__), start=1)}
    manifest = Manifest(
        tx.settings,
        [known[id_] for id_ in numbers],
        list(members.every(tx).values()),
        withdrawals.every(tx),
        list(cursors.every(tx).values()),
    )
    return manifest, sum(counts.values()), messages(tx, numbers)


def messages(
    tx: Transaction, numbers: dict[int, int], author: int | None = None
) -> Iterator[Message]:
    """Messages with their channels and threads, and the manifest's `numbers` for their origins."""
    known = origins.every(tx)
    for message in learned.messages(tx, author):
        message.channel_id, message.thread_id, *_ = known[message.origin]
        message.origin = numbers.get(message.origin, 0)
        yield message


def restore_choices(tx: Transaction, manifest: Manifest) -> None:
    """Comes before the messages. Where this database has a later choice, that one stands."""
    here = members.every(tx)
    for member in manifest.members:
        if member.id not in here or member.changed > here[member.id].changed:
            members.save(tx, member)
    withdrawals.withdraw(tx, manifest.withdrawals)
    origins.confirm_public(tx, manifest.settings.public_threads)
    blocked = {*tx.settings.blocked, *manifest.settings.blocked}
    tx.settings.blocked = tuple(sorted(blocked))
    if tx.settings.media is None:
        tx.settings.media = manifest.settings.media
    tx.save_settings()


def restore_progress(tx: Transaction, manifest: Manifest) -> None:
    """Comes after the messages, as a cursor promises that they are stored.

    What admins have set in this database stands, so that an old export cannot undo opt-in.
    """
    here, there = tx.settings, manifest.settings
    chosen = {name: getattr(here, name) for name in msgspec.to_builtins(here)}  # omits defaults
    chosen |= {"channels": there.channels | here.channels, "replies": there.replies | here.replies}
    tx.settings = replace(there, **chosen)
    shares.record(tx, [*there.shares, *here.shares])
    members.set_consent(tx, tx.settings.consent)
    for cursor in manifest.cursors:
        cursors.enter(tx, cursor)
