"""What a word's last character says about the sentence that it stands in."""

from enum import IntEnum

from bot.text.words import GLUE


class Ending(IntEnum):
    NONE = 0
    CLOSING = 1
    """A bracket, quote or markup, which needs its partner."""
    PAUSE = 2
    """This and all that follow end a clause."""
    STOP = 3
    QUESTION = 4


_NONE = Ending.NONE
_ENDINGS = {
    character: ending
    for ending, characters in {
        Ending.CLOSING: ')]}>"”“»«*_`~|）］｝」』】〉》',
        Ending.PAUSE: ",:;-–—、，：；،؛",
        Ending.STOP: ".!…。！।۔։።",
        Ending.QUESTION: "?？؟",
    }.items()
    for character in characters
}


def ending(word: str) -> Ending:
    return _ENDINGS.get(word.rstrip(GLUE)[-1:], _NONE)
