"""Starting and stopping learning in channels, and what follows when one is deleted."""

from collections.abc import Sequence

from bot.errors import UserError
from bot.store import cursors, places, withdrawals
from bot.store.ledger import Ledger
from bot.store.settings import Channel


def start(ledger: Ledger, ids: Sequence[int], floor: int | None, shared: bool | None) -> list[int]:
    """Learn the messages after id `floor`, and say which of the channels are newly learned from.

    For `None`, a channel that is already learned from keeps its floor or its sharing.
    """
    new = [id_ for id_ in ids if not ledger.settings.learns(id_)]
    for id_ in ids:
        channel = ledger.settings.channels.setdefault(id_, Channel())
        if id_ in new or floor is not None:
            if not floor and (channel.floor or id_ in new):
                cursors.restart(ledger, [id_])
            channel.learning, channel.floor = True, floor or 0
        channel.shared = (channel.shared and id_ not in new) if shared is None else shared
    ledger.save_settings()
    return new


def skip_past(ledger: Ledger, now: int) -> None:
    """Learn nothing more from before Discord id `now`, until an admin asks for history again."""
    for channel in ledger.settings.channels.values():
        channel.floor = now
    ledger.save_settings()


def share(ledger: Ledger, channel_id: int) -> None:
    stored = {place.channel for place in places.every(ledger).values()}
    if channel_id not in stored and channel_id not in ledger.settings.channels:
        raise UserError("I keep nothing from that channel now. Start with `/markov-admin learn`.")
    ledger.settings.channels.setdefault(channel_id, Channel(learning=False)).shared = True
    ledger.save_settings()


def unshare(ledger: Ledger, channel_id: int) -> None:
    if channel := ledger.settings.channels.get(channel_id):
        channel.shared = False
        ledger.save_settings()


def stop(ledger: Ledger, ids: Sequence[int], *, forget: bool) -> int:
    """Say how many messages were erased."""
    for id_ in ledger.settings.channels.keys() & ids:
        ledger.settings.channels[id_].learning = False
    ledger.save_settings()
    return sum(len(_erase(ledger, id_)) for id_ in ids) if forget else 0


def deleted(ledger: Ledger, room: int) -> None:
    """Discord sends no deletions for the messages of a deleted channel or thread."""
    withdrawals.forget(ledger, _erase(ledger, room))
    if ledger.settings.replies.pop(room, None):
        ledger.save_settings()


def _erase(ledger: Ledger, room: int) -> list[int]:
    """Erase a channel with its threads, or one thread. Gives the ids of its messages."""
    cursors.drop(ledger, room)
    if ledger.settings.channels.pop(room, None):
        ledger.save_settings()
    return places.erase(ledger, lambda place: room in (place.channel, place.thread))
