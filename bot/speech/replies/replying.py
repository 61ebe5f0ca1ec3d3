"""Choosing the reply: a reaction if there is one, or else a message on the prompt's subject."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from bot.chain import deadline
from bot.chain.index import Index
from bot.chain.lexicon import key_of
from bot.speech.drafting import Draft, Merit, Saying, adopt
from bot.speech.generation import Request, compose
from bot.speech.replies.courtesies import courtesies
from bot.speech.replies.formulas import formulas
from bot.speech.replies.gestures import fitting_emoji
from bot.speech.replies.phrasebook import Phrasebook
from bot.speech.replies.prompt import Prompt
from bot.speech.replies.reactions import Reaction, reactions
from bot.speech.replies.wording import worded
from bot.speech.visible import Visible
from bot.text import render, split

REPLY = Request(position="anywhere")

_SUBJECTS_TRIED = 3
_COMMON_SHARE = 0.001
_FEW = 20


def reply(
    visible: Visible,
    text: str,
    prompt_id: int = 0,
    earlier: Sequence[str] = (),
    order: int | None = None,
) -> Saying:
    """`earlier` has the turns before it, newest first. The prompt, if learned, is not drawn on.

    With an `order`, the reply is always a plain walk from the subject.
    """
    others = visible.index.without(np.array([prompt_id]))
    index = others if others.messages else visible.index
    prompt = Prompt.of([split(turn) for turn in (text, *earlier)], index)
    found = [] if order else formulas(split(text), index, visible.rng)
    found = [it for it in found if it.is_greeting or not prompt.asks]
    subjects = _subjects(visible, index, prompt)
    mere = [it for it in found if it.is_all and it.word in subjects]
    greetings = [it for it in mere if it.is_greeting]
    # A mere formula with no stock answer is at least taken up.
    taken_up = [it.word for it in greetings or mere][:1]
    subjects = taken_up or subjects
    needed = taken_up or _needed(prompt, subjects)
    offered = chain(
        courtesies(found, Phrasebook.of(index), visible.rng),
        _emoji(visible, text, prompt_id) if mere and not greetings else (),
        reactions(prompt, needed, index, visible.notes, visible.rng) if subjects else (),
    )
    if not order and (draft := _react(visible, index, prompt, offered)):
        return adopt(visible, draft, [key for key in subjects[:1] if key in draft.walk.keys])

    visible.notes.idle = 0
    request = replace(REPLY, order=order)
    best: tuple[Draft, int] | None = None
    for key in subjects[:_SUBJECTS_TRIED]:
        draft = compose(visible, [index], (key,), request, avoid=prompt.keys)
        if draft and (not best or draft.merit > best[0].merit):
            best = draft, key
        if draft and draft.merit.original:
            break
    if best:
        return adopt(visible, best[0], best[1:])
    return adopt(visible, compose(visible, [index], (), request, avoid=prompt.keys))


def _emoji(visible: Visible, text: str, prompt_id: int) -> Iterator[Reaction]:
    """A mere formula may get an emoji for an answer, if it could get that as a reaction."""
    for emoji in fitting_emoji(visible, text, prompt_id):
        yield Reaction([], [key_of(emoji)], asks=False)


def _needed(prompt: Prompt, subjects: list[int]) -> list[int]:
    """Unless it is the custom, a reaction must not pass over a subject that stands out.

    That is the only word that there is to go by, or what an open question is about.
    """
    is_lone = len(prompt.counts.keys() & prompt.keys) < 2
    return subjects[:1] if is_lone or prompt.is_open else []


def _react(
    visible: Visible, index: Index, prompt: Prompt, offered: Iterable[Reaction]
) -> Draft | None:
    """The first that may be said."""
    names = set(Phrasebook.of(index).names.tolist())
    for reaction in offered:
        deadline.check()
        if reaction.keys != prompt.keys and (walk := worded(reaction, index, visible.rng)):
            text = render(walk.words)
            # Whoever was addressed then is not who is being answered now.
            addresses = "@" in text or not names.isdisjoint(reaction.keys)
            if not addresses and not visible.blocklist.blocks(text, whole=True):
                visible.notes.reacted.append(reaction.trace)
                visible.notes.idle = visible.notes.idle + 1 if reaction.is_idle else 0
                return Draft(Merit(), walk, text)
    return None


def _subjects(visible: Visible, index: Index, prompt: Prompt) -> list[int]:
    """The known keys of the latest turn that has any, most telling first.

    That is by rarity, but uncommon plain words come before numbers, paths and marks. A word that
    often ends a clause counts as rarer, as it can stand by itself: "cat" does, and "how" does not.
    """
    common = index.words * _COMMON_SHARE
    latest = prompt.known[prompt.presence[:-1] == prompt.presence.max()]
    words = {key: index.name(key) for key in latest.tolist()}
    use = Phrasebook.of(index).words(latest)
    closing = dict(zip(words, (use.closing + 0.1) / (use.times + 1), strict=True))

    def rank(key: int) -> tuple[bool, bool, float, int]:
        word, count = words[key], prompt.counts[key]
        is_plain = word.isalpha() and count < max(common, _FEW)
        return not is_plain, not word[0].isalnum(), count / closing[key], -len(word)

    return sorted((key for key in words if not visible.blocklist.blocks(words[key])), key=rank)
