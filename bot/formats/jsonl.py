"""JSON Lines, and our own export, which is JSON Lines under a header."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec

from bot.formats.fields import Id, SignedId, problem_of
from bot.formats.problems import Problem
from bot.formats.source import Source
from bot.message import Message

EXPORT_KEY = "markov_bot_export"
EXPORT_VERSION = 2
MAX_HEADER = 128_000_000
_HEADER_SHARE = 50
"""The header is held whole, so it may only take a fiftieth of what the file may."""


class _Line(msgspec.Struct, gc=False):
    text: str
    id: Id = 0
    channel_id: Id = 0
    thread_id: Id = 0
    author_id: Id = 0
    reply_to: Id = 0


class _ExportLine(_Line, gc=False):
    id: SignedId = 0
    reply_to: SignedId = 0
    place: Id = 0
    media: tuple[str, ...] = ()


class _Counts(msgspec.Struct):
    markov_bot_export: int
    messages: int | None = None


_Blocks = Iterable[tuple[int, str]]


def read(source: Source) -> Iterator[Message]:
    return chain.from_iterable(_decode(source, source.blocks(), _Line))


def is_ours(record: dict[str, Any]) -> bool:
    """Whether a line has our "text", and no sign of another program, such as the id "U1"."""
    ids = (str(record.get(key) or "") for key in ("id", "channel_id", "author_id"))
    foreign = "ts" in record or any(re.search(r"[^\d\s.,+Ee-]", id_) for id_ in ids)
    return not foreign and ("text" in record or record.keys() <= set(_Line.__struct_fields__))


def is_export(head: str) -> bool:
    return bool(re.search(rf'[{{,]\s*"{EXPORT_KEY}"\s*:', head.lstrip().partition("\n")[0]))


def read_export(source: Source) -> tuple[str, Iterator[Message]]:
    """The header at once, and the messages as they are asked for."""
    blocks = source.blocks(min(MAX_HEADER, source.max_bytes // _HEADER_SHARE))
    number, block = next(blocks)
    number += block.count("\n", 0, block.find("{"))
    line, _, rest = block.lstrip().partition("\n")
    try:
        counts = msgspec.json.decode(line, type=_Counts)
    except (msgspec.DecodeError, RecursionError):
        raise source.fault(Problem.BAD_HEADER, line=number) from None
    if counts.markov_bot_export > EXPORT_VERSION:
        raise source.fault(Problem.NEWER_EXPORT, line=number)
    if counts.messages is None:
        raise source.fault(Problem.BAD_HEADER, line=number)
    return line, _exported(source, chain([(number + 1, rest)], blocks), counts.messages)


def export_header(state: dict[str, Any], messages: int) -> bytes:
    # The key comes first, so that the file is recognised however long the header is.
    return msgspec.json.encode({EXPORT_KEY: EXPORT_VERSION, **state, "messages": messages}) + b"\n"


def export_lines(messages: Iterable[Message]) -> bytes:
    return msgspec.json.Encoder().encode_lines(map(_export_line, messages))


def _export_line(message: Message) -> dict[str, object]:
    # Ids go as strings because JavaScript and jq round numbers of this size.
    line: dict[str, object] = {
        field: str(value)
        for field in ("id", "channel_id", "thread_id", "author_id", "reply_to")
        if (value := getattr(message, field))
    }
    line["text"] = message.text
    if message.media:
        line["media"] = message.media
    if message.origin:
        line["place"] = message.origin
    return line


def _exported(source: Source, blocks: _Blocks, expected: int) -> Iterator[Message]:
    found = 0
    for messages in _decode(source, blocks, _ExportLine):
        found += len(messages)
        yield from messages
    if found < expected:
        raise source.fault(Problem.SHORT_EXPORT, found=found, total=expected)


def _decode(source: Source, blocks: _Blocks, kind: type[_Line]) -> Iterator[list[Message]]:
    decoder = msgspec.json.Decoder(kind, strict=False)

    def decode_line(number: int, line: str) -> _Line:
        try:
            # Unlike msgspec, json takes the half of an emoji that JavaScript can leave.
            return msgspec.convert(json.loads(line), kind, strict=False)
        except msgspec.ValidationError as error:
            problem, key = problem_of(error)
        except (ValueError, RecursionError):
            problem, key = Problem.BAD_LINE, ""
        raise source.fault(problem, line=number, key=key)

    for first, block in blocks:
        try:
            lines = decoder.decode_lines(block)
        except (msgspec.DecodeError, RecursionError):
            # A whole block is decoded for speed; only line by line tells where the fault is.
            lines = [
                decode_line(*it) for it in enumerate(block.split("\n"), first) if it[1].strip()
            ]
        yield [
            Message(
                it.text,
                it.id or 0,
                it.channel_id or 0,
                it.thread_id or 0,
                it.author_id or 0,
                origin=getattr(it, "place", 0) or 0,
                media=getattr(it, "media", ()),
                reply_to=it.reply_to or 0,
            )
            for it in lines
        ]
