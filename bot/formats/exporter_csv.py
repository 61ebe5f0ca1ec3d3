"""DiscordChatExporter's CSV, which has authors and times but no message ids, types or bot flag."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from bot.formats.exporter_json import PRIVATE
from bot.formats.fields import parse_id, parse_time
from bot.formats.recognition import OPENING_LINES, column_name, csv_delimiter
from bot.formats.source import MAX_LINE, Source
from bot.message import Message

# Nothing marks a system message here but the words that the exporter puts in its place.
_SYSTEM = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Changed the channel icon)\."
    r"|Changed the channel name(?:\.|: .*)"
)


def read(source: Source) -> Iterator[Message]:
    if re.match(r"Direct[ _]Messages[ _]", source.name):
        raise source.fault(PRIVATE.format("direct or group messages"))
    # Discord turns the spaces of an uploaded file's name into underscores, and drops the brackets.
    ids = re.findall(r"\[([0-9]+)\](?! - )|_([0-9]{17,19})(?=\.|_part)", source.name)
    channel_id = parse_id("".join(ids[-1])) if ids else None
    return _messages(source, channel_id or 0)


def _messages(source: Source, channel_id: int) -> Iterator[Message]:
    rows = _rows(source)
    place, header = next(rows)
    columns = list(map(column_name, header))
    if not {"authorid", "date", "content"} <= set(columns):
        raise source.fault("the columns AuthorID, Date and Content are needed.", place)
    author, date, content = map(columns.index, ("authorid", "date", "content"))
    for place, row in rows:
        if row == header:  # parts joined into one file
            continue
        if len(row) <= max(author, date, content) or any(row[len(header) :]):
            raise source.fault(
                f"the row has {len(row)} fields where the header has {len(header)}. "
                "The file may be cut short; export it again.",
                place,
            )
        author_id = parse_id(row[author].strip())
        if author_id is None:
            raise source.fault(
                "AuthorID is not a whole Discord id, and opt-outs depend on it. Spreadsheets round "
                "ids (as in 1.23E+17): use the file as it was exported, or export JSON.",
                place,
            )
        if _SYSTEM.fullmatch(row[content]):
            source.skipped["system messages"] += 1
        else:
            sent = parse_time(row[date].strip())
            yield Message(row[content], channel_id=channel_id, author_id=author_id, sent=sent)


def _rows(source: Source) -> Iterator[tuple[str, list[str]]]:
    """The header and the rows that hold anything, each with the place where it starts."""
    lines = source.lines()
    for above, line in enumerate(islice(lines, OPENING_LINES), 1):
        if delimiter := csv_delimiter(line):
            first = above
            break
    else:
        raise source.fault("the header AuthorID,Author,Date,Content is missing.", "line 1")
    start, length = first, 0

    def feed() -> Iterator[str]:
        nonlocal length
        for text in chain([line], lines):
            length += len(text) + 1
            if length > MAX_LINE:  # quoted line breaks can make a row of any length
                raise csv.Error
            yield text + "\n"

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(field.strip() for field in row):
                yield f"line {start}", row
            start, length = first + reader.line_num, 0
    except csv.Error:
        raise source.fault(
            "a quotation mark is unmatched, or the row is too long. "
            "The file may be cut short; export it again.",
            f"line {start}",
        ) from None
