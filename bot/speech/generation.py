"""Saying something new: from nothing, from a seed, or in someone's voice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from typing import NamedTuple

from bot.chain import deadline
from bot.chain.index import Excerpt, Index
from bot.chain.lexicon import key_of
from bot.chain.originality import MAX_SHARED, is_original
from bot.chain.walk import Position, Walk, Walker
from bot.errors import Reason, RefusedError
from bot.speech.lookup import UnknownWordError, near
from bot.speech.visible import NothingLearnedError, Visible
from bot.text import folded, is_word, join, render, split

MAX_WORDS = 300
MAX_ORDER = 4
MAX_SEED = 500
MAX_CHARACTERS = 1700
"""Leaves room in Discord's 2,000 for the small print."""

_TRIES = {4: 2, 3: 24, 2: 24, 1: 32}
"""At each order, when it is automatic. High orders read best, but they mix less often."""
_MESSAGES_NEEDED = {4: 100_000, 3: 100}
"""With fewer, nearly every walk at that order only copies one message."""
_TRIES_AT_ONE_ORDER = 80
_COST_OF_A_REPEAT = 4
_GOOD_LENGTH = 5
_SEED_EXCERPTS = 4


@dataclass(frozen=True)
class Request:
    seed: str = ""
    words: int = 30
    order: int | None = None
    position: Position | None = None
    authors: tuple[int, ...] = ()
    origins: frozenset[int] | None = None
    """Draw only on these, of those in scope."""


class Merit(NamedTuple):
    """What makes one walk better than another, most important first."""

    original: bool = True
    mixed: bool = True
    """Not a straight copy from one message, which is the least to ask where nothing is original."""
    blended: bool = True
    fresh: bool = True
    complete: bool = True
    long_enough: bool = True


class Draft(NamedTuple):
    merit: Merit
    walk: Walk
    text: str


@dataclass(frozen=True)
class Saying:
    text: str
    original: bool | None
    """`None` if it was not checked."""
    sources: list[int]
    seed: list[Excerpt] | None = None
    """A few places where the seed that was used is written."""
    shortened_to: str = ""
    """That seed as text, if it is only a part of what was asked for."""


def say(visible: Visible, request: Request) -> Saying:
    if len(request.seed) > MAX_SEED:
        raise RefusedError(Reason.LONG_SEED, limit=MAX_SEED)
    scope = visible.scope
    if request.origins is not None:
        scope = scope._replace(origins=scope.origins & request.origins)
    if not (chosen := visible.index.within(scope)).messages:
        raise NothingLearnedError
    voices = [chosen.within(scope._replace(author=author)) for author in request.authors]
    for author, voice in zip(request.authors, voices, strict=True):
        if not voice.messages:
            raise RefusedError(Reason.NOTHING_BY_AUTHOR, author=author)
    voices = voices or [chosen]
    asked = split(request.seed)
    seed = _longest_known(visible, voices, asked)[: request.words]
    if asked and not seed:
        raise UnknownWordError(near(replace(visible, index=voices[0]), asked))
    keys = tuple(map(key_of, seed))

    draft = compose(visible, voices, keys, request)
    if keys and not request.position and not (draft and draft.merit.original):
        around = compose(visible, voices, keys, replace(request, position="anywhere"))
        draft = max(filter(None, (draft, around)), key=lambda it: it.merit[:2], default=None)
    saying = adopt(visible, draft, keys)
    if _count_words(seed) < _count_words(asked):
        return replace(saying, shortened_to=folded(seed))
    return saying


def _count_words(words: Sequence[str]) -> int:
    return sum(map(is_word, words))


def _longest_known(visible: Visible, voices: Sequence[Index], words: list[str]) -> list[str]:
    """The run with the most words that one message holds, and that is not blocked."""
    keys = [key_of(word) for word in words]
    runs: list[list[str]] = [[]]
    end = 0
    for start in range(len(words)):
        end = max(end, start)
        while (
            end < len(words)
            and any(voice.holds(keys[start : end + 1]) for voice in voices)
            and not visible.blocklist.blocks(join(words[start : end + 1]))
        ):
            end += 1
        runs.append(words[start:end])
    return max(runs, key=lambda run: (_count_words(run), len(run)))


def compose(
    visible: Visible,
    voices: Sequence[Index],
    seed: tuple[int, ...],
    request: Request,
    avoid: Sequence[int] = (),
) -> Draft | None:
    """The first walk with every merit, or else the best; `None` if none may be posted."""
    best = None
    for walk in _walks(voices, visible.rng, seed, request):
        if best and deadline.is_late():
            break
        deadline.check()
        merit = Merit(
            fresh=hash(tuple(walk.keys)) not in visible.notes.said,
            complete=walk.complete,
            long_enough=len(walk.keys) >= min(_GOOD_LENGTH, (request.words + 1) // 2),
        )
        if walk.keys == avoid or (best and merit <= best.merit):
            continue
        original = is_original(walk, visible.index)
        merit = merit._replace(
            original=original,
            mixed=original or not visible.index.holds(walk.keys),
            blended=len(voices) == 1 or not any(_explains(voice, walk) for voice in voices),
        )
        if best and merit <= best.merit:
            continue
        text = render(walk.words)
        if len(text) > MAX_CHARACTERS and len(walk.keys) > max(len(seed), 1):
            shorter = replace(request, words=max(len(walk.keys) * 2 // 3, len(seed), 1))
            return compose(visible, voices, seed, shorter, avoid)
        if len(text) <= MAX_CHARACTERS and not visible.blocklist.blocks(text):
            best = Draft(merit, walk, text)
            if all(merit):
                break
    return best


def _walks(
    voices: Sequence[Index], rng: Random, seed: tuple[int, ...], request: Request
) -> Iterator[Walk]:
    """Different walks, highest order first. An order that only repeats itself is soon left."""
    walker, position = Walker(voices, rng), request.position or "start"
    seen = set()
    for order, tries in _schedule(voices, request.order).items():
        spent = 0.0
        while spent < tries:
            # A seed reads best where real messages have it, so that is tried first.
            anchored = spent < tries / 2 and position != "anywhere"
            walk = walker.walk(
                seed,
                order=order,
                limit=request.words,
                position=position,
                anchored=anchored,
                max_copied=MAX_SHARED,
            )
            if not walk:
                spent += (tries + 1) // 2
            elif (keys := tuple(walk.keys)) in seen or not keys:
                spent += 1 if request.order else _COST_OF_A_REPEAT if order > 1 else 0.25
            else:
                seen.add(keys)
                spent += 1
                yield walk


def _schedule(voices: Sequence[Index], order: int | None) -> dict[int, int]:
    if order:
        return {order: _TRIES_AT_ONE_ORDER}
    fewest = min(voice.messages for voice in voices)
    return {it: tries for it, tries in _TRIES.items() if fewest >= _MESSAGES_NEEDED.get(it, 0)}


def _explains(voice: Index, walk: Walk) -> bool:
    """Whether this voice could have taken every step alone."""
    return all(map(voice.holds, pairwise(walk.keys)))


def adopt(visible: Visible, draft: Draft | None, seed: tuple[int, ...]) -> Saying:
    if not draft:
        raise RefusedError(Reason.NOTHING_TO_SAY)
    visible.notes.said.append(hash(tuple(draft.walk.keys)))
    excerpts = visible.index.excerpts(seed, _SEED_EXCERPTS, visible.rng) if seed else None
    return Saying(draft.text, draft.merit.original, draft.walk.sources, excerpts)
