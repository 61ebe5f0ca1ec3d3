"""Changing a guild's settings. A value of `None` leaves that setting as it is."""

from msgspec.structs import replace

from bot.errors import UserError
from bot.store.ledger import Ledger
from bot.store.settings import Replies
from bot.text import Blocklist

MAX_BLOCKED = 1_000


def change(ledger: Ledger, /, **changes: object) -> None:
    ledger.settings = replace(ledger.settings, **_given(changes))
    ledger.save_settings()


def set_replies(ledger: Ledger, /, room: int, **changes: object) -> None:
    replies = ledger.settings.replies
    replies[room] = replace(replies.get(room, Replies()), **_given(changes))
    ledger.save_settings()


def block(ledger: Ledger, phrase: str) -> None:
    if not (normal := Blocklist.normal(phrase)):
        raise UserError("There is no word or emoji in that to block.")
    if len(ledger.settings.blocked) >= MAX_BLOCKED:
        raise UserError(f"At most {MAX_BLOCKED:,} phrases can be blocked. Unblock one first.")
    change(ledger, blocked=tuple(sorted({*ledger.settings.blocked, normal})))


def unblock(ledger: Ledger, phrase: str) -> None:
    if (normal := Blocklist.normal(phrase)) not in ledger.settings.blocked:
        raise UserError("That phrase is not blocked. Pick one from the list as you type.")
    change(ledger, blocked=tuple(it for it in ledger.settings.blocked if it != normal))


def _given(changes: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in changes.items() if value is not None}
