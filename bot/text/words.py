"""Splitting text into words, so that joining them gives the text back."""

import re
from collections.abc import Iterable, Iterator

from bot.text.markup import AROUND_TAGS, COMMAND_MENTION, TAG

GLUE = "\x01"
"""Ends a word that has no space after it. Text cannot hold it, as control characters go first."""

UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]"  # Han
)
"""A character of a script that is written without spaces."""

# Controls that are white space stay, to part words. So do joiners, which emoji and Persian need.
_CONTROL = re.compile(
    r"\x1b\[[0-9;]*+m|"  # a pasted colour code goes whole
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    "\u202a-\u202e\u2066-\u2069"  # overrides of the writing direction
    "\u200b\u2060\ufeff"  # spaces of no width
    "\ud800-\udfff]"
)
_CHUNK = re.compile(rf"(?:[^\s<]++|{COMMAND_MENTION}|<)+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_OPENERS = "([{“‘«（［｛「『【〈《〔"


def split(text: str) -> list[str]:
    """The words of typed text, such as a seed. Only control characters are dropped."""
    return [word for chunk in chunks(without_controls(text)) for word in pieces(chunk)]


def join(words: Iterable[str]) -> str:
    return " ".join(words).replace(GLUE + " ", "").removesuffix(GLUE)


def without_controls(text: str) -> str:
    return text if text.isprintable() else _CONTROL.sub("", text)


def chunks(text: str) -> list[str]:
    """What stands between spaces."""
    return _CHUNK.findall(text) if "</" in text else text.split()


def pieces(chunk: str) -> list[str]:
    """The words of a chunk: one, unless it holds a tag or an unspaced script."""
    if not ("<" in chunk and TAG.search(chunk)) and (chunk.isascii() or not UNSPACED.search(chunk)):
        return [chunk]
    words: list[str] = []
    word = punctuation = ""
    last_stands_alone = False
    for segment, stands_alone in _segments(chunk):
        if not _LETTER_OR_DIGIT.search(segment):
            punctuation += segment
            continue
        if word and (stands_alone or last_stands_alone):
            closing = punctuation.rstrip(_OPENERS)
            words.append(word + closing + GLUE)
            word, punctuation = "", punctuation[len(closing) :]
        word += punctuation + segment
        punctuation, last_stands_alone = "", stands_alone
    return [*words, word + punctuation]


def _segments(chunk: str) -> Iterator[tuple[str, bool]]:
    """Every stretch that could be a word, and whether it must be a word of its own."""
    for place, part in enumerate(AROUND_TAGS.split(chunk)):
        is_tag = place % 2 == 1
        if is_tag or not UNSPACED.search(part):
            yield part, is_tag
        else:
            from icu4py.breakers import WordBreaker  # slow to load, and many servers never need it

            for segment in WordBreaker(part, "und"):
                yield segment, bool(UNSPACED.search(segment))
