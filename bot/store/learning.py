"""The one way into the store, for live messages, history and files alike.

The outcome depends neither on the order in which versions of a message arrive nor on repeats.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from bot.message import Message
from bot.store import chains, members, places, withdrawals
from bot.store.ledger import Ledger
from bot.store.places import Place
from bot.text import learnable

LEARNED = "learned"
KNOWN = "already known"
WITHDRAWN = "edited, deleted or forgotten since"
NO_CONSENT = "by members who are not learned from"
NO_WORDS = "bot commands, or nothing to learn"


def learn(
    ledger: Ledger,
    messages: Sequence[Message],
    place_of: Callable[[Message], int],
    *,
    prefixes: Sequence[str],
    overrule: bool = False,
) -> Counter[str]:
    """Store what may be stored, and count the outcomes.

    With `overrule`, these messages take the place of imported copies of them.
    """
    latest = {message.id: message for message in messages}
    edits = sorted((message for message in messages if message.edited), key=lambda m: m.edited)
    latest |= {message.id: message for message in edits}
    withdrawals.withdraw(ledger, {message.id: message.edited for message in edits})
    outcomes = Counter({KNOWN: len(messages) - len(latest)})

    ids = sorted(latest)
    stored = chains.locate(ledger, ids)
    withdrawn = withdrawals.look_up(ledger, ids)
    imported = places.imported(ledger) if overrule and stored else set()
    allows = members.gate(ledger, [message.author_id for message in messages])
    wanted, overruled = [], []
    for message in map(latest.__getitem__, ids):
        if message.edited < withdrawn.get(message.id, 0):
            outcomes[KNOWN if message.id in stored else WITHDRAWN] += 1
            continue
        if message.id in stored:
            if stored[message.id] not in imported or stored[message.id] == place_of(message):
                outcomes[KNOWN] += 1
                continue
            overruled.append(message.id)
        if allows(message.author_id, message.id):
            wanted.append(message)
        else:
            outcomes[NO_CONSENT] += 1
    chains.erase(ledger, overruled)

    texts = learnable([message.text for message in wanted], prefixes)
    kept = [message for message, text in zip(wanted, texts, strict=True) if text]
    outcomes.update({LEARNED: len(kept), NO_WORDS: len(wanted) - len(kept)})
    if kept:
        chains.add(
            ledger,
            [message.id for message in kept],
            list(map(place_of, kept)),
            [message.author_id for message in kept],
            [text for text in texts if text],
        )
    return +outcomes


def observe(ledger: Ledger, messages: Sequence[Message]) -> None:
    """Take in messages as Discord has them now.

    Where a channel is not learned from, an edit still erases what it replaced.
    """
    settings = ledger.settings
    taught = [message for message in messages if settings.learns(message.channel_id)]
    early = {m.id for m in taught if m.id <= settings.channels[m.channel_id].floor}
    unwanted = early - chains.locate(ledger, list(early)).keys() if early else early
    if taught := [message for message in taught if message.id not in unwanted]:
        number = cache(lambda channel, thread: places.number(ledger, Place(channel, thread)))
        withdrawals.erase_stand_ins(ledger, [message.id for message in taught])
        learn(
            ledger,
            taught,
            lambda message: number(message.channel_id, message.thread_id),
            prefixes=settings.ignore_prefixes,
            overrule=True,
        )
    edits = sorted((message.edited, message.id) for message in messages if message.edited)
    withdrawals.withdraw(ledger, {id_: edited for edited, id_ in edits})
