"""Starting and stopping learning in channels, and what follows when one is deleted."""

from collections.abc import Sequence

from bot.errors import Reason, RefusedError
from bot.settings import Channel
from bot.store import cursors, origins, shares, withdrawals
from bot.store.transaction import Transaction


def start(tx: Transaction, ids: Sequence[int], floor: int | None, shared: bool | None) -> list[int]:
    """Learn the messages after id `floor`, and say which of the channels are newly learned from.

    For `None`, a channel that is already learned from keeps its floor or its sharing.
    """
    new = [id_ for id_ in ids if not tx.settings.learns(id_)]
    for id_ in ids:
        channel = tx.settings.channels.setdefault(id_, Channel())
        if id_ in new or floor is not None:
            if not floor and (channel.floor or id_ in new):
                cursors.restart(tx, [id_])
            channel.learning, channel.floor = True, floor or 0
        channel.shared = (channel.shared and id_ not in new) if shared is None else shared
    shares.record(tx, afresh=[(id_, "") for id_ in ids if shared])
    return new


def share(tx: Transaction, channel_id: int, shared: bool) -> None:
    stored = {origin.channel for origin in origins.every(tx).values()}
    if channel_id in stored or channel_id in tx.settings.channels:
        tx.settings.channels.setdefault(channel_id, Channel(learning=False)).shared = shared
        shares.record(tx, afresh=[(channel_id, "")])
    elif shared:
        raise RefusedError(Reason.NOTHING_TO_SHARE)


def stop(tx: Transaction, ids: Sequence[int], *, forget: bool) -> int:
    """Say how many messages were erased."""
    for id_ in tx.settings.channels.keys() & ids:
        tx.settings.channels[id_].learning = False
    tx.save_settings()
    return sum(len(_erase(tx, id_)) for id_ in ids) if forget else 0


def deleted(tx: Transaction, room: int) -> None:
    """Discord sends no deletions for the messages of a deleted channel or thread."""
    withdrawals.forget(tx, _erase(tx, room))
    if tx.settings.replies.pop(room, None):
        tx.save_settings()


def _erase(tx: Transaction, room: int) -> list[int]:
    """Erase a channel with its threads, or one thread. Gives the ids of its messages."""
    cursors.drop(tx, room)
    ids = origins.erase(tx, lambda origin: room in (origin.channel, origin.thread))
    if tx.settings.channels.pop(room, None) or tx.settings.shares:
        shares.record(tx)
    return ids
