"""What each member has agreed to, and what their choices erase. `now` is a Discord id."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple, replace

from bot.settings import Consent
from bot.store import learned, withdrawals
from bot.store.transaction import AMONG, Transaction, listed

DELETED_USER = 456226577798135808
"""Discord's author for all messages of deleted accounts, whose owners may have opted out."""

_COLUMNS = "id, choice, ignored, imitation, since, changed"


class Member(Struct):
    id: int
    choice: Literal["", "in", "out"] = ""
    ignored: bool = False
    """By an admin."""
    imitation: bool = False
    since: int = 0
    """Only messages with a greater id are learned."""
    changed: int = 0
    """The Discord id of the last command that changed this, which dates it."""

    def is_learned(self, consent: Consent) -> bool:
        agrees = self.choice == "in" if consent == "opt-in" else self.choice != "out"
        return agrees and not self.ignored


class Standing(NamedTuple):
    messages: int
    learned: bool
    ignored: bool
    imitation: bool


def standing(tx: Transaction, member_id: int) -> Standing:
    member, count = get(tx, member_id), learned.count_by(tx, member_id)
    return Standing(count, member.is_learned(tx.settings.consent), member.ignored, member.imitation)


def opt_out(tx: Transaction, member_id: int, now: int) -> int:
    """Erase all their messages for good, and end imitation. Says how many that was."""
    return change(tx, member_id, now, choice="out", imitation=False)


def opt_in(tx: Transaction, member_id: int, now: int) -> Standing:
    change(tx, member_id, now, choice="in")
    return standing(tx, member_id)


def allow_imitation(tx: Transaction, member_id: int, now: int, allowed: bool) -> None:
    change(tx, member_id, now, imitation=allowed)


def ignore(tx: Transaction, member_id: int, now: int, ignored: bool) -> int:
    return change(tx, member_id, now, ignored=ignored)


def get(tx: Transaction, member_id: int) -> Member:
    return _select(tx, "id = ?", member_id).get(member_id, Member(member_id))


def every(tx: Transaction) -> dict[int, Member]:
    return _select(tx, "true")


def change(tx: Transaction, /, member_id: int, now: int, **changes: object) -> int:
    """Record a choice, and say how many messages that erased."""
    before = get(tx, member_id)
    after = replace(before, changed=now, **changes)
    # Either kind of consent counts, as the server may switch to opt-out later.
    for consent in (tx.settings.consent, "opt-out"):
        if after.is_learned(consent) and not before.is_learned(consent):
            after.since = now
    return save(tx, after)


def save(tx: Transaction, member: Member) -> int:
    """Store a member's record, and erase what it does not allow.

    The ids are withdrawn too, as a file may hold the same messages without naming their author.
    """
    sql = f"REPLACE INTO members (guild, {_COLUMNS}) VALUES (?1, ?, ?, ?, ?, ?, ?)"
    tx.run(sql, *astuple(member))
    if not member.since and member.is_learned(tx.settings.consent):
        return 0
    allows = gate(tx, [member.id])
    ids = learned.ids_by(tx, member.id)
    return withdrawals.forget(tx, (id_ for id_ in ids if not allows(member.id, id_)))


def gate(tx: Transaction, authors: Iterable[int]) -> Callable[[int, int], bool]:
    """A test of whether a message id by one of these authors may be learned.

    Text with no author cannot follow anyone's choice, so it passes.
    """
    consent = tx.settings.consent
    members = _select(tx, f"id {AMONG}", listed(set(authors) - {DELETED_USER}))

    def allows(author: int, message_id: int) -> bool:
        if member := members.get(author):
            return member.is_learned(consent) and (not member.since or message_id > member.since)
        return not author or (consent == "opt-out" and author != DELETED_USER)

    return allows


def not_opted_in(tx: Transaction) -> list[int]:
    """The messages that a switch to opt-in erases."""
    rows = tx.run(
        "SELECT id FROM messages WHERE guild = ?1 AND author != 0"
        " AND author NOT IN (SELECT id FROM members WHERE guild = ?1 AND choice = 'in')"
    )
    return [id_ for (id_,) in rows]


def set_consent(tx: Transaction, consent: Consent) -> None:
    tx.settings.consent = consent
    tx.save_settings()
    if consent == "opt-in":
        learned.erase(tx, not_opted_in(tx))


def _select(tx: Transaction, condition: str, *parameters: object) -> dict[int, Member]:
    rows = tx.run(f"SELECT {_COLUMNS} FROM members WHERE guild=?1 AND {condition}", *parameters)
    return {
        id_: Member(id_, choice, bool(ignored), bool(imitation), since, changed)
        for id_, choice, ignored, imitation, since, changed in rows
    }


def ignored(tx: Transaction) -> list[int]:
    return [id_ for (id_,) in tx.run("SELECT id FROM members WHERE guild = ?1 AND ignored")]
