"""Text that admins let past the audience rule, and what the bot has noted about each such share.

A share goes by its channel and the name of its imported file, which is empty for all of a channel.
"""

from collections.abc import Collection, Iterable

from bot.settings import Settings, Share
from bot.store import origins
from bot.store.origins import Origin
from bot.store.transaction import Transaction

Key = tuple[int, str]


def in_force(settings: Settings, stored: Iterable[Origin]) -> set[Key]:
    return _given(settings, stored) - {share.key for share in settings.shares if share.lapsed}


def record(tx: Transaction, shares: Iterable[Share] = (), *, afresh: Collection[Key] = ()) -> None:
    """Keep these notes, and drop those on shares that have ended or are given `afresh`."""
    given = _given(tx.settings, origins.every(tx).values()).difference(afresh)
    notes = {share.key: share for share in (*tx.settings.shares, *shares) if share.key in given}
    tx.settings.shares = tuple(notes[key] for key in sorted(notes))
    tx.save_settings()


def _given(settings: Settings, stored: Iterable[Origin]) -> set[Key]:
    channels = {(id_, "") for id_, it in settings.channels.items() if it.shared or it.shared_with}
    return channels | {(origin.channel, origin.file) for origin in stored if origin.shared}
