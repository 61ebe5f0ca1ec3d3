"""JSON Lines, and our own export, which is JSON Lines under a header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

import msgspec

from bot.formats.fields import Id, SignedId, explain
from bot.formats.source import Source
from bot.message import Message

EXPORT_KEY = "markov_bot_export"
EXPORT_VERSION = 1
MAX_HEADER = 128_000_000
_HEADER_SHARE = 50
"""The header is decoded whole, so it may only take a fiftieth of what the file may."""


class _Line(msgspec.Struct, gc=False):
    text: str
    id: Id = 0
    channel_id: Id = 0
    thread_id: Id = 0
    author_id: Id = 0


class _ExportLine(_Line, gc=False):
    id: SignedId = 0
    place: Id = 0


class _Counts(msgspec.Struct):
    markov_bot_export: int
    messages: int


_L = TypeVar("_L", bound=_Line)
_Blocks = Iterable[tuple[int, str]]


def read(source: Source) -> Iterator[list[Message]]:
    for lines in _decode(source, source.blocks(), _Line):
        yield [
            Message(x.text, x.id or 0, x.channel_id or 0, x.thread_id or 0, x.author_id or 0)
            for x in lines
        ]


def is_export(head: str) -> bool:
    return bool(re.search(rf'[{{,]\s*"{EXPORT_KEY}"\s*:', head.lstrip().partition("\n")[0]))


def read_export(source: Source) -> tuple[dict[str, Any], Iterator[list[Message]]]:
    """The header at once, and the messages as they are asked for."""
    blocks = source.blocks(first_limit=min(MAX_HEADER, source.max_bytes // _HEADER_SHARE))
    number, block = next(blocks)
    number += block.count("\n", 0, block.find("{"))
    line, _, rest = block.lstrip().partition("\n")
    place = f"line {number}"
    try:
        header: dict[str, Any] = msgspec.json.decode(line)
        version = header.get(EXPORT_KEY) if isinstance(header, dict) else None
        if isinstance(version, int) and version > EXPORT_VERSION:
            raise source.fault("a newer markov-bot wrote this export. Upgrade to read it.", place)
        expected = msgspec.convert(header, _Counts).messages
    except (msgspec.DecodeError, RecursionError):
        raise source.fault("the export's header is cut short or damaged.", place) from None
    return header, _exported(source, chain([(number + 1, rest)], blocks), expected)


def export_header(state: dict[str, Any], messages: int) -> bytes:
    # The key comes first, so that the file is recognised however long the header is.
    return msgspec.json.encode({EXPORT_KEY: EXPORT_VERSION, **state, "messages": messages}) + b"\n"


def export_lines(messages: Iterable[Message]) -> bytes:
    return msgspec.json.Encoder().encode_lines(map(_export_line, messages))


def _export_line(message: Message) -> dict[str, str | int]:
    # Ids go as strings because JavaScript and jq round numbers of this size.
    line: dict[str, str | int] = {
        field: str(value)
        for field in ("id", "channel_id", "thread_id", "author_id")
        if (value := getattr(message, field))
    }
    line["text"] = message.text
    if message.origin:
        line["place"] = message.origin
    return line


def _exported(source: Source, blocks: _Blocks, expected: int) -> Iterator[list[Message]]:
    found = 0
    for lines in _decode(source, blocks, _ExportLine):
        found += len(lines)
        yield [
            Message(
                x.text,
                x.id or 0,
                x.channel_id or 0,
                x.thread_id or 0,
                x.author_id or 0,
                origin=x.place or 0,
            )
            for x in lines
        ]
    if found < expected:
        raise source.fault(
            f"the export is cut short: it should hold {expected:,} messages. Copy it again.",
            f"after message {found:,}",
        )


def _decode(source: Source, blocks: _Blocks, kind: type[_L]) -> Iterator[list[_L]]:
    decoder = msgspec.json.Decoder(kind, strict=False)
    for first, block in blocks:
        try:
            lines = decoder.decode_lines(block)
        except (msgspec.DecodeError, RecursionError):
            # A whole block is decoded for speed; only line by line tells where the fault is.
            lines = [
                _decode_line(source, decoder, line, number)
                for number, line in enumerate(block.split("\n"), first)
                if line.strip()
            ]
        yield lines


def _decode_line(source: Source, decoder: msgspec.json.Decoder[_L], line: str, number: int) -> _L:
    try:
        return decoder.decode(line)
    except msgspec.ValidationError as error:
        cause = explain(error)
    except (msgspec.DecodeError, RecursionError):
        cause = 'the JSON is malformed or cut short. Each line must be like {"text": "hello"}.'
    raise source.fault(cause, f"line {number}")
