"""The keys that words match on, whatever their case and punctuation."""

import re
import string
import unicodedata
from collections.abc import Iterable

from bot.text.markup import CUSTOM_EMOJI, TAG
from bot.text.words import GLUE, join

KEYCAP = "\u20e3"

INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u180e\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
"""Joiners, direction marks and variation selectors, which do not change what a word says."""

_ASCII_EDGE = string.punctuation + GLUE
_PRESENTATION = re.compile(f"[{GLUE}\ufe00-\ufe0f]")
_APOSTROPHE = re.compile("[`´‘’‛ʼ′＇]")
# Unicode counts the digit in a keycap, the information emoji and one apostrophe as alphanumeric.
_LETTER_OR_DIGIT = rf"[^\W_ℹʼ](?!{KEYCAP})"
_CORE = re.compile(rf"{_LETTER_OR_DIGIT}(?:.*{_LETTER_OR_DIGIT})?", re.DOTALL)
_ASCII_LETTERS = re.compile("[A-Za-z]+")
_TAIL = re.compile(r"\+\+|#")


def fold(word: str) -> str:
    """The key of a word: never empty, and its own key."""
    if word.isascii():
        if word.isalnum():
            return word.lower()
        key = word.strip(_ASCII_EDGE)
        if len(key) > 1 and "<" not in word and "`" not in key:
            return key.lower()
    elif word.isalpha() and word.casefold() == word and _is_settled(word):
        return word
    if tag := TAG.search(word):
        return tag[0].replace("<@!", "<@")
    bare = _PRESENTATION.sub("", word)
    core = _core(INVISIBLE.sub("", bare))
    if not core:
        return bare or word
    key = caseless(_APOSTROPHE.sub("'", core))
    # Normalising can itself bring out punctuation, as "⑴" becomes "(1)".
    return key if key == word else fold(key)


def folded(words: Iterable[str]) -> str:
    """Words as a text of their keys."""
    return join(fold(word) + GLUE * word.endswith(GLUE) for word in words)


def is_word(key: str) -> bool:
    """Whether a key counts as a word, which emoji and bare punctuation do not."""
    if key.isalnum():
        return key.isascii() or bool(key.strip("ℹʼ"))
    return _CORE.search(key) is not None and not (key[0] == "<" and CUSTOM_EMOJI.match(key))


def letters(key: str) -> str:
    """A key's letters and their accents, with one space for each run of anything else."""
    if not is_word(key) or TAG.match(key):
        return ""
    if key.isalpha():
        return key
    if key.isascii():
        return " ".join(_ASCII_LETTERS.findall(key.replace("'", "")))
    kept = (char if char.isalpha() or is_accent(char) else " " for char in key.replace("'", ""))
    return " ".join("".join(kept).split())


def caseless(text: str) -> str:
    lower = unicodedata.normalize("NFKC", text).casefold()
    # Turkish İ folds to an i with a second dot.
    return unicodedata.normalize("NFKC", lower.replace("i\u0307", "i"))


def is_accent(char: str) -> bool:
    """Whether a character is an accent or vowel sign that belongs to the letter before it."""
    return unicodedata.category(char) in ("Mn", "Mc")


def _is_settled(word: str) -> bool:
    return "ʼ" not in word and unicodedata.is_normalized("NFKC", word)


def _core(word: str) -> str:
    """From the first letter or digit to the last, with its accents or the tail of "c++" or "c#"."""
    found = _CORE.search(word)
    if not found:
        return ""
    start, end = found.span()
    if end - start == 1 and word[start].isalpha() and (tail := _TAIL.match(word, end)):
        return word[start : tail.end()]
    while end < len(word) and is_accent(word[end]):
        end += 1
    return word[start:end]
