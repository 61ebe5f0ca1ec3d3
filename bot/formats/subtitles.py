"""Subtitles: SubRip, WebVTT, SBV, SubStation and MicroDVD. Each speaker of a cue is a message."""

import html
import re
from collections.abc import Iterator
from itertools import chain, takewhile

from bot.formats.source import MAX_MESSAGE, Source
from bot.message import Message
from bot.text import unwrapped

_TIME = r"(?:\d+:)?\d\d?:\d\d(?:[.,:]\d+)?"
_TIMING = re.compile(rf"\s*{_TIME} *--?> *{_TIME}|\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+\s*$")
_WHOLE_CUE = re.compile(r"Dialogue:(?:[^,]*,){9}|\{\d+\}\{\d+\}")
_BREAK = re.compile(r"\\[Nn]|\||\[br\]")
_NOT_SPEECH = re.compile(
    r"\{[^{}]*\\p[1-9].*|</?[A-Za-z\d][^<>]*>|\{[^{}]*\}"  # drawings and styles
    r"|\[[^\[\]]*\]|\([A-Z ,'-]+\)|^\([^()]*\)$|[♪♫]"  # sounds
)
_TURN = re.compile(r"(?:[-–—]|>>+)\s*(?:[A-Z][A-Z .\d]+:\s)?|[A-Z][A-Z .\d]+:(?:\s|$)")
_MOST_LINES = 100


def are_subtitles(head: str) -> bool:
    opening = [line for line in head[:2000].split("\n") if line.strip()][:10]
    return head.startswith(("WEBVTT", "[Script Info]")) or any(
        _TIMING.match(line) or _WHOLE_CUE.match(line) for line in opening
    )


def read(source: Source) -> Iterator[Message]:
    rolling = "<c>" in source.head  # automatic captions show each line again above the next
    previous = ""
    for cue in _cues(source):
        text = ""
        for marked in cue:
            line = html.unescape(_NOT_SPEECH.sub("", marked.strip())).strip()
            if not line or (rolling and line == previous):
                continue
            previous = line
            if turn := _TURN.match(line):
                if text:
                    yield Message(text)
                text, line = "", line[turn.end() :]
            text = unwrapped(text, line)
        if text:
            yield Message(text)


def _cues(source: Source) -> Iterator[list[str]]:
    """The lines of each cue, without its number or name."""
    is_vtt = source.head.lstrip().startswith("WEBVTT")
    cue: list[str] | None = None
    for line in chain(source.lines(), ["0", "0:00 --> 0:00"]):
        if _TIMING.match(line):
            if cue:
                numbered = cue[-1].strip().lstrip("\ufeff").isdigit()
                lines = cue[:-1] if numbered else cue
                # In WebVTT, notes and the next cue's name may follow an empty line.
                yield list(takewhile(bool, lines)) if is_vtt else lines
            cue = []
        elif cue is None:
            if opening := _WHOLE_CUE.match(line):
                text = _NOT_SPEECH.sub("", line[opening.end() :]).replace("\\h", " ")
                yield _BREAK.split(text)
        elif len(cue) < _MOST_LINES and (line or (is_vtt and cue)):
            cue.append(line[: 2 * MAX_MESSAGE])
