"""All that a guild has besides its messages, as an export carries it to another database."""

from collections.abc import Iterator
from itertools import chain

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from bot.message import Message
from bot.store import chains, cursors, members, places, withdrawals
from bot.store.cursors import Cursor
from bot.store.ledger import Ledger
from bot.store.members import Member
from bot.store.places import Place
from bot.store.settings import Settings


class Manifest(Struct):
    settings: Settings
    places: list[Place]
    """Messages refer to these by position, counting from one."""
    members: list[Member]
    withdrawals: dict[int, int]
    cursors: list[Cursor]

    def __post_init__(self) -> None:
        """Decoding checks the types, but not that the values could have come from a database."""
        rows = chain(self.places, map(astuple, self.members), map(astuple, self.cursors))
        values = chain(*rows, self.withdrawals, self.withdrawals.values(), self.settings.channels)
        if any(isinstance(value, int) and abs(value) > chains.LAST_ID for value in values):
            raise ValueError("a number is too large")
        if not all(place.file.isprintable() for place in self.places):
            raise ValueError("a file's name holds control characters")


def describe(ledger: Ledger) -> tuple[Manifest, int, Iterator[Message]]:
    """The manifest, the number of messages, and the messages."""
    counts, known = chains.counts(ledger), places.every(ledger)
    numbers = {id_: n for n, id_ in enumerate(sorted(counts, key=known.__getitem__), start=1)}
    manifest = Manifest(
        ledger.settings,
        [known[id_] for id_ in numbers],
        list(members.every(ledger).values()),
        withdrawals.every(ledger),
        list(cursors.every(ledger).values()),
    )

    def placed(message: Message) -> Message:
        message.channel_id, message.thread_id, *_ = known[message.place]
        message.place = numbers[message.place]
        return message

    return manifest, sum(counts.values()), map(placed, chains.messages(ledger))


def restore_choices(ledger: Ledger, manifest: Manifest) -> None:
    """Comes before the messages. Where this database has a later choice, that one stands."""
    here = members.every(ledger)
    for member in manifest.members:
        if member.id not in here or member.changed > here[member.id].changed:
            members.save(ledger, member)
    withdrawals.withdraw(ledger, manifest.withdrawals)
    blocked = {*ledger.settings.blocked, *manifest.settings.blocked}
    ledger.settings.blocked = tuple(sorted(blocked))
    ledger.save_settings()


def restore_progress(ledger: Ledger, manifest: Manifest) -> None:
    """Comes after the messages, as a cursor promises that they are stored.

    What admins have set in this database stands, so that an old export cannot undo opt-in.
    """
    here, there = ledger.settings, manifest.settings
    chosen = {name: getattr(here, name) for name in msgspec.to_builtins(here)}  # omits defaults
    chosen |= {"channels": there.channels | here.channels, "replies": there.replies | here.replies}
    ledger.settings = replace(there, **chosen)
    members.set_consent(ledger, ledger.settings.consent)
    for cursor in manifest.cursors:
        cursors.enter(ledger, cursor)
