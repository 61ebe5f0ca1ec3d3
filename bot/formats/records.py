"""Other programs' JSON: lists of records, at the top, under some key, or one on each line."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from bot.formats import columns
from bot.formats.columns import Record
from bot.formats.document import Document
from bot.formats.problems import FileError, Problem
from bot.formats.source import Source
from bot.message import Message

_DEPTH = 2
"""How many objects may stand around a list."""


def first_record(source: Source) -> Record | None:
    """The object on the first line, unless that is a whole document with the records inside."""
    line, _, rest = source.head.lstrip().partition("\n")
    try:
        record = msgspec.convert(json.loads(line), Record)
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None
    texts = (key for key, value in record.items() if not isinstance(value, dict | list))
    is_record = rest.strip() or any(
        key == source.column or columns.holds_text(key) for key in texts
    )
    return record if is_record else None


def read(source: Source) -> Iterator[Message]:
    document = Document(source)
    if first_record(source) is not None:
        yield from columns.messages(source, _opened(iter(lambda: _next_line(document), None)))
    elif document.peek() == "[":
        yield from columns.messages(source, _opened(_listed(document)))
        document.finish()
    else:
        yield from _search(source, document)


def _listed(document: Document) -> Iterator[Record]:
    """The records of the list that is the document. A bare string is one too."""
    for item in document.messages(object):
        if not isinstance(item, dict | str):
            raise document.fault(Problem.BAD_RECORD)
        yield item if isinstance(item, dict) else {"text": item}


def _opened(records: Iterator[Record]) -> Iterator[Record]:
    """A conversation gives way to its messages, unless they are a channel's, and maybe private."""
    for record in records:
        if isinstance(inner := record.get("messages"), list) and "channel" not in record:
            yield from _records(iter(inner), "messages", None)
        else:
            yield record


def _next_line(document: Document) -> Record | None:
    return document.read(dict) if document.peek() else None


def _search(source: Source, document: Document) -> Iterator[Message]:
    """Read every list that has a text column. If none has, the last one says what it does have."""
    found, fault = False, source.fault(Problem.UNKNOWN_JSON)
    for key in _lists(document, _DEPTH):
        items = document.messages(object)
        try:
            for message in columns.messages(source, _opened(_records(items, key, source.column))):
                found = True
                yield message
            found |= key == "messages"
        except FileError as error:
            if error.problem not in (Problem.WHICH_COLUMN, Problem.NO_SUCH_COLUMN):
                raise
            fault = error
            for _ in items:
                pass
    document.finish()
    if not found:
        raise fault


def _lists(document: Document, depth: int) -> Iterator[str]:
    """Stop at each list, giving its key."""
    for key in document.members():
        if document.peek() == "[":
            yield key
        elif document.peek() == "{" and depth > 1:
            yield from _lists(document, depth - 1)
        else:
            document.skip()


def _records(items: Iterator[Any], key: str, column: str | None) -> Iterator[Record]:
    name = key if key == column else key.removesuffix("s")
    are_texts = name == column or columns.holds_text(name)
    for item in items:
        if isinstance(item, dict):
            yield item
        elif isinstance(item, str) and are_texts:
            yield {name: item}
