"""All that a guild has besides its messages, as an export carries it to another database."""

from collections.abc import Iterator

from msgspec import Struct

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


def restore_progress(ledger: Ledger, manifest: Manifest) -> None:
    """Comes after the messages, as a cursor promises that they are stored."""
    ledger.settings = manifest.settings
    members.set_consent(ledger, manifest.settings.consent)
    for cursor in manifest.cursors:
        cursors.enter(ledger, cursor)
