"""Plain text: a message on each line, or prose, in which each sentence is a message."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise, takewhile

from bot.formats.source import Source
from bot.message import Message
from bot.text import sentences, unwrapped
from bot.text.words import UNSPACED

MAX_PARAGRAPH = 50_000
"""Text with no blank lines is split into sentences this many characters at a time."""

_SAMPLE = 40_000
_STOP = r"""(?:[.!?…]["'”’»)]*(?=\s|$)|[。！？।॥؟۔։።။។][」』”）]*)"""
_BOOK_START = re.compile(
    r"^ {0,9}\*\*\* ?START OF (?:THE|THIS) .{0,12}PROJECT GUTENBERG", re.MULTILINE
)
_BOOK_END = re.compile(r"(?:\*\*\* ?END OF|End of) (?i:(?:the |this )?.{0,12}Project Gutenberg)")
_ILLUSTRATION = re.compile(r"\[Illustration[^\[\]]*\]")


def read_lines(source: Source) -> Iterator[Message]:
    return map(Message, filter(None, map(str.strip, source.lines())))


def read_prose(source: Source) -> Iterator[Message]:
    paragraph = ""
    lines = _book(source.lines()) if _BOOK_START.search(source.head) else source.lines()
    for line in map(str.strip, chain(lines, [""])):
        paragraph = unwrapped(paragraph, line)
        while len(paragraph) > MAX_PARAGRAPH:
            piece = paragraph[:MAX_PARAGRAPH]
            found = sentences(piece)
            # The last sentence may go on beyond the piece, so it waits for the next one.
            unfinished = found.pop() + " " * piece[-1].isspace() if len(found) > 1 else ""
            paragraph = unfinished + paragraph[MAX_PARAGRAPH:]
            yield from map(Message, found)
        if paragraph and not line:
            yield from map(Message, sentences(paragraph))
            paragraph = ""


def _book(lines: Iterator[str]) -> Iterator[str]:
    """What stands between Project Gutenberg's START and END lines."""
    for line in lines:
        if _BOOK_START.match(line):
            if not line.rstrip().endswith("*"):  # a long title wraps
                next(lines, "")
            book = takewhile(lambda it: not _BOOK_END.match(it), lines)
            yield from (_ILLUSTRATION.sub("", it) for it in book)
            yield ""


def is_prose(head: str) -> bool:
    if _BOOK_START.search(head):
        return True
    lines = [line.rstrip() for line in head[:_SAMPLE].split("\n")]
    written = [line for line in lines if line]
    return bool(written) and (_are_paragraphs(written) or _are_wrapped(lines, written))


def _are_paragraphs(written: list[str]) -> bool:
    """Whether most of the text is in long lines of several sentences, which chat seldom is."""
    shortest = 0 if len(written) == 1 else 200
    long = [line for line in written if len(line) > shortest and len(re.findall(_STOP, line)) > 1]
    return sum(map(len, long)) > 0.7 * sum(map(len, written))


def _are_wrapped(lines: list[str], written: list[str]) -> bool:
    """Whether lines break at a margin, in mid-sentence, rather than where a writer stopped."""
    margin = sorted(map(len, written))[len(written) * 9 // 10]
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    # An unspaced script breaks anywhere, so its lines reach the margin, however narrow that is.
    unspaced = sum(len(UNSPACED.findall(line)) for line in written) > sum(map(len, written)) / 2
    forced = sum(
        (
            len(line) >= 0.92 * margin
            if unspaced
            else len(line) + len(after.split(maxsplit=1)[0]) >= 0.85 * margin
        )
        and not re.search(_STOP + "$", line[-4:])
        for line, after in breaks
    )
    stops = sum(len(re.findall(_STOP, line)) for line in written)
    narrowest = 4 if unspaced else 30
    return narrowest <= margin <= 130 and forced > len(breaks) / 2 and stops >= len(written) / 8
