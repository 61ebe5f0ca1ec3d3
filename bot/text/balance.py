"""Balancing brackets, quotes and markdown in words spliced from several messages.

A stray mark at the edge of a word is removed. One inside a word is part of the word's key, so it
is given a partner at the edge instead.
"""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.text.markup import TAG
from bot.text.words import GLUE

_OPENERS = "([{（［｛「『【〈《〔"
_CLOSERS = ")]}）］｝」』】〉》〕"
_PARTNER = dict(zip(_OPENERS + _CLOSERS + '"', _CLOSERS + _OPENERS + '"', strict=True))
# Languages disagree on which way quotes face, so only a quote's place tells whether it opens.
_QUOTES = {**dict.fromkeys('"“”„', '"'), **dict.fromkeys("'‘’‚", "'"), **dict.fromkeys("«»‹›", "«")}
_STOPS = ".,:;!?…。、，：；！？" + GLUE
# Not "+" and "#": removing a stray from before one could turn "c" into "c#".
_PUNCTUATION = re.sub("[+#]", "", string.punctuation)
_EDGE = _PUNCTUATION + _OPENERS + _CLOSERS + "".join(_QUOTES) + _STOPS + "¿¡—–"

_SINGLE = re.escape(_OPENERS + _CLOSERS + "".join(_QUOTES))
_ANY_MARK = re.compile(rf"[{_SINGLE}*_~`|]")
_LITERAL = (
    rf"¯\\+_\(ツ\)\\?_/¯|\\[^\w\s]|\\_|{TAG.pattern}"
    r"|(?<![A-Za-z0-9`])(?P<ticks>``?)[^`]+(?:(?<!\n)(?P=ticks)|(?P=ticks)(?!\w))(?!`)"  # code
    # don't, snake_case and 2*3; but Korean puts its particles straight after a closing quote
    r"""|(?<=[^\W_])(?:['’‘"](?![가-힣])|_+)(?=[^\W_])|(?<=\d)\*+(?=\d)"""
    r"|(?<!\S)(?:\*|\([:;]|:-?\*)(?!\S)"
)
_SCAN = re.compile(
    rf"(?=[{_SINGLE}*_~`|\\<¯:])(?:{_LITERAL}|(?P<mark>[{_SINGLE}]|\*+|_+|`+|~~|\|\|))"
)
_EYES = re.compile(r"(?:[:;=]['^-]?|(?<!\S)[8xX]-?)$")
_ELISION = re.compile(
    r"(?:s|n|t|em|tis|twas|till?|cause|cos|bout|round|\d\ds?)\b|[ά-ώ]", re.IGNORECASE
)
_BEFORE_APOSTROPHE = re.compile(r"[snlo\d]|[^\W\x00-\x7f]", re.IGNORECASE)  # dogs', goin', po'


@dataclass(slots=True)
class _Mark:
    kind: str
    start: int
    end: int
    word: tuple[int, int]
    inside: bool
    """Whether it stands between a word's letters."""
    opens: bool = True
    closes: bool = True
    optional: bool = False
    """Whether it also makes sense alone, like the bracket of a smiley."""
    run: int = -1
    """Where the "**" that it is one character of starts."""


def balanced(words: Sequence[str]) -> list[str]:
    text = "\n".join(words)  # not by spaces, which a command mention holds
    if not _ANY_MARK.search(text):
        return list(words)
    strays = [mark for mark in _unpaired(_marks(text)) if not mark.optional]
    if not strays:
        return list(words)
    characters = list(text)
    for mark in sorted(strays, key=lambda mark: -mark.start):
        first, last = mark.word
        partner = _PARTNER.get(text[mark.start], "")
        if not mark.inside:
            characters[mark.start : mark.end] = [""] * (mark.end - mark.start)
        elif mark.opens:
            characters[first + len(text[first:last].rstrip(_STOPS)) - 1] += partner
        else:
            characters[first] = partner + characters[first]
    return [word for word in "".join(characters).split("\n") if word]


def _unpaired(marks: Iterator[_Mark]) -> Iterator[_Mark]:
    stack: list[_Mark] = []
    waiting: Counter[str] = Counter()
    for mark in marks:
        if mark.closes and waiting[mark.kind] and _may_close(mark, stack[-1]):
            # Pairs cannot cross: whatever opened since the partner stays unpaired.
            while (opener := stack.pop()).kind != mark.kind:
                waiting[opener.kind] -= 1
                yield opener
            waiting[mark.kind] -= 1
        elif mark.opens:
            stack.append(mark)
            waiting[mark.kind] += 1
        else:
            yield mark
    yield from stack


def _may_close(mark: _Mark, latest: _Mark) -> bool:
    if mark.run >= 0 and mark.run == latest.run:
        return False
    return not mark.optional or mark.kind == latest.kind


def _marks(text: str) -> Iterator[_Mark]:
    for found in _SCAN.finditer(text):
        if not (written := found["mark"]):
            continue
        start, end = found.span()
        first = text.rfind("\n", 0, start) + 1
        last = text.find("\n", end) % (len(text) + 1)  # -1, for the last word, becomes the end
        before, after = text[first:start], text[end:last]
        leads, trails = not before.strip(_EDGE), not after.strip(_EDGE)
        mark = _Mark(written, start, end, (first, last), inside=not (leads or trails))
        if written in _OPENERS or written in _CLOSERS:
            _read_bracket(mark, before, after)
            yield mark
            continue
        # Next to glue, the edge of a word says nothing about which side the space is on.
        mark.opens = leads or not trails or after.endswith(GLUE) or before[-1] in "([{="
        mark.closes = trails or not leads
        if written in _QUOTES:
            _read_quote(mark, before, after)
            yield mark
        else:
            yield from _read_markdown(mark, bare=leads and trails)


def _read_bracket(mark: _Mark, before: str, after: str) -> None:
    bracket = mark.kind
    mark.opens = bracket in _OPENERS
    mark.closes = not mark.opens
    mark.kind = bracket if mark.opens else _PARTNER[bracket]
    is_mouth = _EYES.search(before.rstrip(bracket)) and not after.strip(_STOPS + bracket + ')*_"')
    if is_mouth and not (mark.closes and mark.kind in before):  # not "a[1:]"
        mark.optional, mark.opens = True, False
        mark.closes &= before.endswith(bracket)  # the second of ":))" may end an aside
    elif not before and after == ":":
        mark.optional = True


def _read_quote(mark: _Mark, before: str, after: str) -> None:
    mark.kind = _QUOTES[mark.kind]
    if mark.kind == '"':
        mark.optional = before[-1:].isdigit()  # inches
    elif mark.kind == "'":
        if mark.inside or before[-1:] in (":", ";"):  # l'(a), :'(
            mark.optional = True
        elif mark.closes:
            mark.optional = bool(_BEFORE_APOSTROPHE.match(before[-1:]))
        else:
            mark.optional = bool(_ELISION.match(after))


def _read_markdown(mark: _Mark, bare: bool) -> Iterator[_Mark]:
    symbol = mark.kind[0]
    if symbol in "`|":
        # Code was passed over as a literal, and a spoiler is never wanted: neither pairs up.
        mark.opens = mark.closes = False
        if not (bare and symbol == "|"):
            yield mark
    elif symbol == "~":
        yield mark
    elif not (bare and symbol == "_"):  # not "-_-"
        # One mark for each character, so that "***a** b*" pairs up.
        for place in range(mark.start, mark.end):
            yield _Mark(
                symbol,
                place,
                place + 1,
                mark.word,
                mark.inside,
                mark.opens,
                mark.closes,
                optional=mark.inside,
                run=mark.start,
            )
