"""DiscordChatExporter's CSV, which has authors and times but no message ids, types or bot flag."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from bot.formats.fields import parse_id, parse_time
from bot.formats.problems import Problem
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
        raise source.fault(Problem.PRIVATE)
    # Discord turns the spaces of an uploaded file's name into underscores, and drops the brackets.
    ids = re.findall(r"\[([0-9]+)\](?! - )|_([0-9]{17,19})(?=\.|_part)", source.name)
    channel_id = (parse_id("".join(ids[-1])) if ids else 0) or 0
    rows = _rows(source)
    line, header = next(rows)
    columns = list(map(column_name, header))
    if not {"authorid", "date", "content"} <= set(columns):
        raise source.fault(Problem.NO_COLUMNS, line=line)
    author, date, content = map(columns.index, ("authorid", "date", "content"))
    for line, row in rows:
        if row == header:  # parts joined into one file
            continue
        if len(row) <= max(author, date, content) or any(row[len(header) :]):
            raise source.fault(Problem.BAD_ROW, line=line, found=len(row), total=len(header))
        if (author_id := parse_id(row[author].strip())) is None:
            raise source.fault(Problem.ROUNDED_ID, line=line)
        if _SYSTEM.fullmatch(row[content]):
            source.skipped["system messages"] += 1
        else:
            sent = parse_time(row[date].strip())
            yield Message(row[content], channel_id=channel_id, author_id=author_id, sent=sent)


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The header and the rows that hold anything, each with the line where it starts."""
    lines = source.lines()
    for above, line in enumerate(islice(lines, OPENING_LINES), 1):
        if delimiter := csv_delimiter(line):
            first = above
            break
    else:
        raise source.fault(Problem.NO_COLUMNS, line=1)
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
                yield start, row
            start, length = first + reader.line_num, 0
    except csv.Error:
        raise source.fault(Problem.BAD_QUOTE, line=start) from None
