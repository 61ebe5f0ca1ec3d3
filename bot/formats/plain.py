"""Plain text: a message on each line, or prose, in which each sentence is a message."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from bot.formats.source import Source
from bot.message import Message
from bot.text import sentences

MAX_PARAGRAPH = 50_000
"""Text with no blank lines is split into sentences this many characters at a time."""

_SAMPLE = 40_000
_STOP = r"""(?:[.!?…]["'”’»)]*(?=\s|$)|[。！？])"""


def read_lines(source: Source) -> Iterator[Message]:
    return map(Message, filter(None, map(str.strip, source.lines())))


def read_prose(source: Source) -> Iterator[Message]:
    paragraph = ""
    for line in chain(source.lines(), [""]):
        if line := line.strip():
            paragraph += f" {line}" if paragraph else line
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


def is_prose(head: str) -> bool:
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
    forced = sum(
        len(line) + len(after.split(maxsplit=1)[0]) >= 0.85 * margin
        and not re.search(_STOP + "$", line[-4:])
        for line, after in breaks
    )
    stops = sum(len(re.findall(_STOP, line)) for line in written)
    return 30 <= margin <= 130 and forced > len(breaks) / 2 and stops >= len(written) / 8
