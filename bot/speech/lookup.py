"""Facts about the words in scope: completions, near words, totals and a word's neighbours."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bot.chain.chains import BOUNDARY
from bot.chain.part import Tally
from bot.errors import UserError
from bot.speech.visible import Visible
from bot.text import fold, join, split

START, END = "(start)", "(end)"
"""A message's edges, among words. No key has brackets around it."""

DRAWN = 7

_BEFORE = 5
_COMPLETIONS = 25
_NEAR = 3
_TOP = 10
_FIRST_SORTED = 4_000
_CANDIDATES = 2_500
"""Near words are sought among so many of the commonest, and of those that start alike."""

Edges = list[tuple[str, float]]


class UnknownWordError(UserError):
    def __init__(self, near: Sequence[str]) -> None:
        hint = (
            f" Did you mean {' or '.join(f'“{word}”' for word in near)}?"
            if near
            else " Try another."
        )
        super().__init__(f"That word is unknown here.{hint}")


class Totals(NamedTuple):
    messages: int
    words: int
    distinct: int
    top: list[tuple[str, int]]


class Neighbours(NamedTuple):
    word: str
    before: Edges
    """The commonest words before it, each with the chance that this word comes next."""
    after: Edges
    """The words after it, likeliest first."""

    def top(self) -> "Neighbours":
        """As many edges as a picture has room for."""
        return Neighbours(self.word, self.before[:_BEFORE], self.after[:DRAWN])


def complete(visible: Visible, typed: str) -> list[str]:
    """Ways to finish the last word, commonest first. After other words, those that follow them."""
    words = split(typed)
    last = words.pop() if words and not typed[-1].isspace() else ""
    context = [visible.vocabulary.find(word) for word in words]
    tally = _starting(visible, visible.index.followers(context), last and fold(last))
    options = (join([*words, word]) for word, _ in _commonest(visible, tally))
    return list(
        islice((option for option in options if not visible.blocklist.blocks(option)), _COMPLETIONS)
    )


def near(visible: Visible, words: Sequence[str]) -> list[str]:
    """Known words that look like the longest of these."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    wanted = fold(max(words, key=len))
    candidates = {
        word: None
        for census in (part.followers(()) for part in visible.index.parts)
        for tally in (census, _starting(visible, census, wanted[:2]))
        for word, _ in islice(_commonest(visible, tally), _CANDIDATES)
    }
    found = process.extract(
        wanted, list(candidates), scorer=OSA.normalized_similarity, score_cutoff=0.6, limit=25
    )
    return [word for word, *_ in found if not visible.blocklist.blocks(word)][:_NEAR]


def totals(visible: Visible) -> Totals:
    census = visible.index.followers(())
    allowed = (
        pair for pair in _commonest(visible, census) if not visible.blocklist.blocks(pair[0])
    )
    words = int(census.counts.sum()) - visible.index.messages
    return Totals(visible.index.messages, words, len(census.keys) - 1, list(islice(allowed, _TOP)))


def neighbours(visible: Visible, text: str, after: int | None = None) -> Neighbours:
    """The main edges into a word, and those out of it: all, or the first `after`."""
    words = split(text)
    if len(words) != 1:
        raise UserError("Give exactly one word.")
    vocabulary, blocks = visible.vocabulary, visible.blocklist.blocks
    key = vocabulary.find(words[0])
    followers = visible.index.followers([key])
    if not len(followers.keys) or blocks(word := vocabulary.keys[key]):
        raise UnknownWordError(near(visible, words))

    total = int(followers.counts.sum())
    every_out = ((vocabulary.keys[k] or END, count / total) for k, count in _ranked(followers))
    out = list(islice((edge for edge in every_out if not blocks(f"{word} {edge[0]}")), after))
    census = visible.index.followers(())
    every_in = (
        (vocabulary.keys[other] or START, count / census.get(other))
        for other, count in _ranked(visible.index.predecessors(key))
        if other != key
    )
    paths = [word, *(f"{word} {following}" for following, _ in out[:DRAWN])]
    into = (edge for edge in every_in if not any(blocks(f"{edge[0]} {path}") for path in paths))
    return Neighbours(word, list(islice(into, _BEFORE)), out)


def spell(visible: Visible, words: Sequence[int]) -> str:
    """Word ids as text again."""
    spellings = visible.vocabulary.spell(word for word in words if word < len(visible.vocabulary))
    if len(spellings) < len(words) or not all(spellings):
        raise UnknownWordError([])
    return join(spellings)


def _starting(visible: Visible, tally: Tally, prefix: str) -> Tally:
    if not prefix:
        return tally
    found = visible.vocabulary.keys.starting(prefix, tally.keys)
    return Tally(tally.keys[found], tally.counts[found])


def _ranked(tally: Tally) -> Iterator[tuple[int, int]]:
    """Keys with their counts, commonest first."""
    packed = -tally.counts << 32 | tally.keys
    if len(packed) > _FIRST_SORTED:
        packed.partition(_FIRST_SORTED)
    for some in (packed[:_FIRST_SORTED], packed[_FIRST_SORTED:]):  # few callers reach the rest
        some.sort()
        yield from ((pair & 0xFFFFFFFF, -(pair >> 32)) for pair in some.data)


def _commonest(visible: Visible, tally: Tally) -> Iterator[tuple[str, int]]:
    """Plain words only: a mention or a mark is no use in a list."""
    keys, is_mark = visible.vocabulary.keys, visible.vocabulary.is_mark
    for key, count in _ranked(tally):
        if key != BOUNDARY and not is_mark[key] and not (word := keys[key]).startswith("<"):
            yield word, count
