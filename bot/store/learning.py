"""The one way into the store, for live messages, history and files alike.

The outcome depends neither on the order in which versions of a message arrive nor on repeats.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import attrgetter

from bot.message import Message
from bot.store import learned, members, origins, withdrawals
from bot.store.origins import Origin
from bot.store.transaction import Transaction
from bot.text import media, storable

LEARNED = "learned"
KNOWN = "already known"
WITHDRAWN = "edited, deleted or forgotten since"
NO_CONSENT = "by members who are not learned from"
NO_WORDS = "bot commands, or nothing to learn"

_place = attrgetter("channel_id", "thread_id", "origin")


def clean(
    messages: Sequence[Message],
    prefixes: Sequence[str] | None,
    by: Callable[[Sequence[str], Sequence[str] | None], list[str]] = storable,
) -> None:
    """`learn` does this unless it has been done, as an import does beside the batch before."""
    texts = by([message.text for message in messages], prefixes)
    for message, text in zip(messages, texts, strict=True):
        message.lines = text


def learn(
    tx: Transaction,
    messages: Sequence[Message],
    origin_at: Callable[[int, int, int], int],
    *,
    prefixes: Sequence[str] | None,
    overrule: bool = False,
) -> Counter[str]:
    """Store what may be stored, and count the outcomes.

    `origin_at` gives the origin's id for a message's channel, thread and `origin`.
    With `overrule`, these messages take the place of imported copies of them.
    """
    origin_of = cache(lambda place: origin_at(*place))
    references = partial(_references, tx, prefixes or ())
    latest = {message.id: message for message in messages}
    edits = sorted((message for message in messages if message.edited), key=lambda m: m.edited)
    latest |= {message.id: message for message in edits}
    withdrawals.withdraw(tx, {message.id: message.edited for message in edits})
    outcomes = Counter({KNOWN: len(messages) - len(latest)})

    ids = sorted(latest)
    stored = learned.locate(tx, ids)
    withdrawn = withdrawals.look_up(tx, ids)
    imported = origins.imported(tx) if overrule and stored else set()
    allows = members.gate(tx, [message.author_id for message in messages])
    wanted, overruled, details = [], [], {}
    for message in map(latest.__getitem__, ids):
        if message.edited < withdrawn.get(message.id, 0):
            outcomes[KNOWN if message.id in stored else WITHDRAWN] += 1
            continue
        if message.id in stored:
            origin = stored[message.id]
            if origin not in imported or origin == origin_of(_place(message)):
                outcomes[KNOWN] += 1
                extras = message.reply_to, references(message)
                if any(extras) and origin == origin_of(_place(message)):
                    details[message.id] = extras
                continue
            overruled.append(message.id)
        if allows(message.author_id, message.id):
            wanted.append(message)
        else:
            outcomes[NO_CONSENT] += 1
    learned.erase(tx, overruled)
    learned.fill_in(tx, details)

    clean([message for message in wanted if message.lines is None], prefixes)
    texts = [message.lines or "" for message in wanted]
    if tx.settings.media:
        texts = [text + references(message) for message, text in zip(wanted, texts, strict=True)]
    kept = [message for message, text in zip(wanted, texts, strict=True) if text]
    outcomes.update({LEARNED: len(kept), NO_WORDS: len(wanted) - len(kept)})
    if kept:
        learned.add(tx, kept, list(map(origin_of, map(_place, kept))), list(filter(None, texts)))
    return +outcomes


def _references(tx: Transaction, prefixes: Sequence[str], message: Message) -> str:
    return media.storable(message.text, message.media, prefixes) if tx.settings.media else ""


def observe(tx: Transaction, messages: Sequence[Message]) -> None:
    """Take in messages as Discord has them now.

    Where a channel is not learned from, an edit still erases what it replaced.
    """
    settings = tx.settings
    taught = [message for message in messages if settings.learns(message.channel_id)]
    early = {m.id for m in taught if m.id <= settings.channels[m.channel_id].floor}
    unwanted = early - learned.locate(tx, list(early)).keys() if early else early
    if taught := [message for message in taught if message.id not in unwanted]:
        withdrawals.erase_stand_ins(tx, [message.id for message in taught])
        learn(
            tx,
            taught,
            lambda channel, thread, _: origins.number(tx, Origin(channel, thread)),
            prefixes=settings.ignore_prefixes,
            overrule=True,
        )
    edits = sorted((message.edited, message.id) for message in messages if message.edited)
    withdrawals.withdraw(tx, {id_: edited for edited, id_ in edits})
