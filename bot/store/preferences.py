"""Changing a guild's settings. A value of `None` leaves that setting as it is."""

from msgspec.structs import replace

from bot.errors import Reason, RefusedError
from bot.settings import Consent, Replies
from bot.store import members
from bot.store.transaction import Transaction
from bot.text import Blocklist

MAX_BLOCKED = 1_000


def change(tx: Transaction, /, **changes: object) -> None:
    tx.settings = replace(tx.settings, **_given(changes))
    tx.save_settings()


def switch_consent(tx: Transaction, consent: Consent, now: int) -> bool:
    """Say whether that changed it. `now` is a Discord id."""
    changed = consent != tx.settings.consent
    if changed and consent == "opt-out":
        # What members wrote while they were promised opt-in must not slip in with a later sweep.
        for channel in tx.settings.channels.values():
            channel.floor = now
    members.set_consent(tx, consent)
    return changed


def set_replies(tx: Transaction, /, room: int, **changes: object) -> None:
    replies = tx.settings.replies
    replies[room] = replace(replies.get(room, Replies()), **_given(changes))
    tx.save_settings()


def block(tx: Transaction, phrase: str) -> None:
    if not (normal := Blocklist.normal(phrase)):
        raise RefusedError(Reason.NOTHING_TO_BLOCK)
    if len(tx.settings.blocked) >= MAX_BLOCKED:
        raise RefusedError(Reason.MANY_BLOCKED, limit=MAX_BLOCKED)
    change(tx, blocked=tuple(sorted({*tx.settings.blocked, normal})))


def unblock(tx: Transaction, phrase: str) -> None:
    if (normal := Blocklist.normal(phrase)) not in tx.settings.blocked:
        raise RefusedError(Reason.NOT_BLOCKED)
    change(tx, blocked=tuple(it for it in tx.settings.blocked if it != normal))


def _given(changes: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in changes.items() if value is not None}
