"""Changing a guild's settings. A value of `None` leaves that setting as it is."""

from msgspec.structs import replace

from bot.errors import UserError
from bot.store.settings import Replies
from bot.store.transaction import Transaction
from bot.text import Blocklist

MAX_BLOCKED = 1_000


def change(tx: Transaction, /, **changes: object) -> None:
    tx.settings = replace(tx.settings, **_given(changes))
    tx.save_settings()


def set_replies(tx: Transaction, /, room: int, **changes: object) -> None:
    replies = tx.settings.replies
    replies[room] = replace(replies.get(room, Replies()), **_given(changes))
    tx.save_settings()


def block(tx: Transaction, phrase: str) -> None:
    if not (normal := Blocklist.normal(phrase)):
        raise UserError("There is no word or emoji in that to block.")
    if len(tx.settings.blocked) >= MAX_BLOCKED:
        raise UserError(f"At most {MAX_BLOCKED:,} phrases can be blocked. Unblock one first.")
    change(tx, blocked=tuple(sorted({*tx.settings.blocked, normal})))


def unblock(tx: Transaction, phrase: str) -> None:
    if (normal := Blocklist.normal(phrase)) not in tx.settings.blocked:
        raise UserError("That phrase is not blocked. Pick one from the list as you type.")
    change(tx, blocked=tuple(it for it in tx.settings.blocked if it != normal))


def _given(changes: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in changes.items() if value is not None}
