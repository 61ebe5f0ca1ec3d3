"""Chat logs, as IRC clients, games and messengers save them: a time, a speaker and the words."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bot.formats.problems import Problem
from bot.formats.source import MAX_MESSAGE, SYSTEM, Source
from bot.message import Message

_WORD = r"[^\W\d_]{2,9}\.?"
_DATE = (
    rf"(?:{_WORD},? )?(?:\d{{1,4}}[-/.年년] ?(?:\d\d?|{_WORD})[-/.月월] ?\d{{1,4}}[.日일]?"
    rf"|(?:{_WORD} {{1,2}}\d\d?|\d\d?\.? {_WORD})(?:,? \d{{4}})?)"
)
_HALF = r"(?:[AaPp]\.?\s?[Mm]\b\.?|[上下]午|午[前後]|오[전후]|[صم]\b|Uhr)"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,9})?"
_CLOCK = rf"(?:{_HALF} ?)?{_TIME}(?:\s?{_HALF})?(?:Z| ?[-+]\d\d:?\d\d| (?:UTC|GMT|[CEMP]E?[SD]?T))?"
_DATED = rf"{_DATE}(?:[,،]?(?: {_WORD}| à| -)?\s{{1,2}}|[T_-])(?:{_CLOCK}|\d\d?[.h]\d\d(?:\.\d\d)?)"
_WHEN = rf"(?:{_DATED}|{_CLOCK}(?:,? {_DATE})?|1\d{{9}}(?:\.\d+|\d{{3}})?)"
_STAMP = rf"(?:\[{_WHEN}\]|\({_WHEN}\)|{_WHEN}(?![\w:]))"
_OPENING = rf"{_STAMP}(?: {_STAMP})?(?: [-–|]|[,:])?\s*+"
_TAGS = r"(?:(?:\[[^\]]{1,40}\]:?|#\S{1,40}:?)\s++){0,3}"  # a channel, or a game's thread
_LEVEL = r"[^:]{0,40}\b(?:INFO|WARN|WARNING|ERROR|DEBUG)\b"  # a program speaks
_NAME = rf"""(?![-*=<>#]|{_LEVEL})[^\s:"“«]{{1,40}}+(?: [^\s:"“«]{{1,40}}+){{0,5}}"""
_NICK = r"<(?!@[!&]?\d)[ @+%~&]?[^\s<>:@#/][^<>]{0,39}>"


class _Layout(NamedTuple):
    speech: str
    """Matches all that stands before a message's words."""
    multiline: bool = False


_LAYOUTS = (
    _Layout(rf"(?:{_OPENING}{_TAGS})?{_NICK}:?(?:\s|$)"),  # [09:05] <ann> hi
    _Layout(rf"{_STAMP}\t(?![-*=< ])[^\t]{{1,40}}\t"),  # 09:05 ⇥ ann ⇥ hi
    _Layout(rf"{_OPENING}{_TAGS}{_NAME} ?[:：](?:\s|$)", True),  # 09:05 - Ann: hi
    _Layout(rf"{_OPENING}(?:\S+ *[|│>]|\[[^\]]+\]|\(\S+\)) (?!{_LEVEL})"),  # 09:05 ann | hi
    _Layout(rf"{_NAME} (?=[\[(]){_STAMP} ?:?\s", True),  # Ann (09:05): hi
    # A line of its own, as copied from Discord's or Telegram's window: Ann — Today at 9:05 PM
    _Layout(
        (
            rf"(?:[^—]{{1,40}}— (?:{_WORD} {_WORD} )?{_WHEN}|[^\[]{{1,40}} \[{_WHEN}\]:?"
            rf"|\[{_DATED}\] \S{{1,32}}#\d{{4}})\s*$"
        ),
        True,
    ),
)
_NO_SPEAKER = _Layout(rf"(?=\[|{_DATED}){_OPENING}(?![-*=<]\S*\s)")
_STAMPED = rf"(?=\[|\(|{_DATED}|{_TIME}:|{_TIME}\s+[-*=<]){_OPENING}"
_ANY_STAMP = rf".{{0,60}}?(?:\d\d:\d\d:\d\d|\[{_TIME}\]|\d[-/.]\d+,? {_TIME})"
_NOTICE = rf"(?:{_OPENING})?(?:[-*=]{{3}}|-!-|<?-->?\s|# St\w+ logging|Session \w+:)"
_EVENT = rf"{_OPENING}(?:[-*=<←→]\S*\s|{_LEVEL}|.*\b(?:joined|left|quit|added|entered)\b)"

# What a messenger writes in a member's name. On an iPhone, a direction mark opens all of it.
_PLACEHOLDER = re.compile(
    r"\u200e.*|<[^\W\d][^<>]*>|null|\[(?:Photo|Sticker|Video|File)\]|\S+\.\w{3,4} \([\w ]+\)"
    r"|(?:This message was deleted|You deleted this message|Missed (?:voice|video) call)\.?"
)
_COLOUR = re.compile(r"\x03\d\d?(?:,\d\d?)?|[\x02\x03\x0f]")
_NOT_WORDS = re.compile(
    rf"^(?:\[[\w#-]+\] )?{_NICK}(?:\s|$)"  # whom a bridge from another network speaks for
    r"|@\+?\d{7,15}\b|\u200e?<This message was edited>"
)
_DIRECTION = "\u200e\u200f\ufeff"
_SAMPLE = 500
_compiled = cache(re.compile)
"""Compiling them all takes a twentieth of a second, which most commands need not spend."""


def is_log(head: str) -> bool:
    lines = _sample(head)
    if _share(r"<|.{0,70}?(?:\d[:.h]\d\d|\d{10})", lines) < 0.04:
        return False
    return bool(_layout(lines)) or (len(lines) >= 5 and _share(_ANY_STAMP, lines) > 0.8)


def read(source: Source) -> Iterator[Message]:
    if not (layout := _layout(_sample(source.head))):
        raise source.fault(Problem.UNKNOWN_LOG)
    for text in _texts(source, layout):
        if _PLACEHOLDER.fullmatch(text := _COLOUR.sub("", text).strip()):
            source.skipped[SYSTEM] += 1
        else:
            yield Message(_NOT_WORDS.sub("", text).strip())


def _texts(source: Source, layout: _Layout) -> Iterator[str]:
    text = None
    for line in source.lines():
        if not (line := _tidied(line)):
            continue
        speech = _match(layout.speech, line)
        if speech or not layout.multiline or _match(_STAMPED, line) or _match(_NOTICE, line):
            if text is not None:
                yield text
            text = line[speech.end() :] if speech else None
            if not speech:
                source.skipped[SYSTEM] += 1
        elif text is not None and len(text) <= 2 * MAX_MESSAGE:
            text += f"\n{line}"
    if text is not None:
        yield text


def _tidied(line: str) -> str:
    return line.replace("\xa0", " ").lstrip().lstrip(_DIRECTION)


def _sample(head: str) -> list[str]:
    lines = (_tidied(line[:300]) for line in head.split("\n", _SAMPLE)[:_SAMPLE])
    return list(filter(None, lines))


def _layout(lines: list[str]) -> _Layout | None:
    """The layout of most lines that are speech, if there are too many to be quoted ones."""
    layout = max(_LAYOUTS, key=lambda it: _share(it.speech, lines))
    spoken = sum(bool(_match(layout.speech, line)) for line in lines)
    others = [it for it in lines if not (_match(layout.speech, it) or _match(_NOTICE, it))]
    others = [line for line in others if not _match(_EVENT, line)]
    stamped = sum(bool(_match(_STAMPED, line)) for line in others)
    opens = any(_match(it, line) for it in (layout.speech, _STAMPED, _NOTICE) for line in lines[:1])
    # Lines with no time may be the rest of a long message, but only if the file opens as a log.
    allowed = 20 if opens and layout.multiline and spoken > 1 else 3 if opens else 1
    if spoken > (not opens) and stamped <= 2 * spoken and len(others) - stamped <= allowed * spoken:
        return layout
    # If the same few words open every line, they are speakers that no layout finds.
    said = [line[at.end() :] for line in others if (at := _match(_NO_SPEAKER.speech, line))]
    varied = len(said) < 20 or len({it.partition(" ")[0] for it in said}) > len(said) / 8
    return _NO_SPEAKER if varied and len(said) > 0.7 * len(lines) else None


def _share(pattern: str, lines: list[str]) -> float:
    return sum(bool(_match(pattern, line)) for line in lines) / max(len(lines), 1)


def _match(pattern: str, line: str) -> re.Match[str] | None:
    return _compiled(pattern).match(line)
