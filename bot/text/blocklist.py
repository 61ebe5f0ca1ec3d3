"""Phrases that must never be posted, however they are dressed up."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

from bot.text.keys import INVISIBLE, KEYCAP, caseless, fold, is_accent
from bot.text.markup import CUSTOM_EMOJI, TAG
from bot.text.words import UNSPACED, without_controls

_FLAG = "[\U0001f1e6-\U0001f1ff]{2}"
_WHOLE = re.compile(rf"({TAG.pattern}|{_FLAG}|[0-9#*]{KEYCAP}|\b[A-Za-z](?:\+\+|#)(?!\w))")
_OTHER_EMOJI = "↔⤴⤵◻◼◽◾〰〽"  # which Unicode files under mathematics or punctuation
_ASCII_ATOM = re.compile("[a-z0-9]+")
_NEEDLESS_SPACE = re.compile(f"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")


class Blocklist:
    """Finds phrases in text.

    Text is cut into atoms: runs of letters and digits, tags, emoji, and single characters of
    unspaced scripts. A phrase is found where some atoms in a row spell it. So what stands between
    them does not matter, and a match never starts or ends inside a word.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        spellings = {"".join(_atoms(_emoji_by_id(phrase))) for phrase in phrases}
        self._spellings = sorted(spellings - {""})

    @staticmethod
    def normal(phrase: str) -> str:
        """The form in which a phrase is stored and unblocked; empty if it would block nothing."""
        return _NEEDLESS_SPACE.sub("", " ".join(_atoms(phrase)))

    def blocks(self, text: str) -> bool:
        if not self._spellings:
            return False
        # A custom emoji shows its name on hover, so a blocked word blocks an emoji called that.
        readings = {_emoji_by_id(text), CUSTOM_EMOJI.sub(r" \g<name> ", text)}
        return any(self._spelled_by(_atoms(reading)) for reading in readings)

    def _spelled_by(self, atoms: list[str]) -> bool:
        spellings = self._spellings
        for start in range(len(atoms)):
            spelled = ""
            for end in range(start, len(atoms)):
                spelled += atoms[end]
                place = bisect_left(spellings, spelled)
                if place == len(spellings) or not spellings[place].startswith(spelled):
                    break
                if spellings[place] == spelled:
                    return True
        return False


def _emoji_by_id(text: str) -> str:
    """Give all custom emoji one name, so that renaming one does not unblock it."""
    return CUSTOM_EMOJI.sub(r"<:_:\g<id>>", text)


def _atoms(text: str) -> list[str]:
    atoms = []
    for place, part in enumerate(_WHOLE.split(INVISIBLE.sub("", without_controls(text)))):
        if place % 2:
            atoms.append(fold(part))
        elif part.isascii():
            atoms += _ASCII_ATOM.findall(part.lower())
        else:
            atoms += caseless("".join(map(_spaced, part))).split()
    return atoms


@lru_cache(maxsize=8192)
def _spaced(char: str) -> str:
    """A character, with spaces where it parts atoms. Punctuation and skin tones are only that."""
    plain = unicodedata.normalize("NFKC", char)
    spelled = "".join(map(_spaced_letter, plain))
    if unicodedata.category(char) == "So" or char in _OTHER_EMOJI:
        return f" {char if plain == char else spelled} "  # "™" and "ⓐ" stand for their letters
    return spelled


def _spaced_letter(char: str) -> str:
    if char == "ʼ" or not (char.isalnum() or is_accent(char)):
        return " "
    return f" {char} " if UNSPACED.match(char) else char
