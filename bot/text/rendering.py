"""From spliced words to a message that is fit to post."""

import re
from collections.abc import Sequence

from bot.text.balance import balanced
from bot.text.markup import LINE_MARK, QUOTE_MARK
from bot.text.words import join

_DANGLING = " ,:;、，：；،؛"
_ENDS_WELL = re.compile(r"(?:(?<!\S)(?:[D()/|][':-]?[:;]|;[_-]?;)|(?<!\w):\w+:|[ά-ώΆ-Ω].*;)$")
"""A face, an emoji's short name, or a Greek question, whose mark is a semicolon."""

_BLOCK_START = re.compile(rf"(?:{LINE_MARK}|{QUOTE_MARK}) ")
_SPOILER = re.compile(r"\|(?=\|)")
_FENCE_OR_LINK = re.compile(r"`(?=``)|\](?=\( ?<?\w+://)")
_BREAK = "\\g<0>\u200b"
"""A space of no width stops markup from forming, and changes neither look nor key."""


def render(words: Sequence[str]) -> str:
    """Join words, and mend what splicing broke without changing what they say."""
    text = _with_plain_start(_with_clean_end(join(balanced(words))))
    # Words that are all stray punctuation are still better than a message that Discord refuses.
    return _defused(text or join(words[:1]))


def _with_clean_end(text: str) -> str:
    while text and text[-1] in _DANGLING and not _ENDS_WELL.search(text[-40:]):
        text = text[:-1]
    return text


def _with_plain_start(text: str) -> str:
    while mark := _BLOCK_START.match(text):
        if text[0].isdigit():  # the number is a word, and only its dot makes a list
            return text.replace(".", "", 1)
        text = text[mark.end() :]
    return text


def _defused(text: str) -> str:
    if text.count("||") > 1:
        text = _SPOILER.sub(_BREAK, text)
    if "```" in text or "](" in text:
        text = _FENCE_OR_LINK.sub(_BREAK, text)
    return text
