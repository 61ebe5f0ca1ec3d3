"""Telling a file's format from its first few hundred kilobytes."""

import re

import msgspec

from bot.formats import jsonl, plain
from bot.formats.problems import Problem
from bot.formats.source import Source

SQLITE_MAGIC = b"SQLite format 3\0"
OPENING_LINES = 10
"""How far down a header may be: spreadsheets put a title or "sep=;" above it."""

_ARCHIVES = (b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
_HTML_OR_TXT = re.compile(r"(?is)(?:<!--.*?-->\s*)?<(?:!doctype html|html[\s>])|={62}\s*\n")

# Chat logs open with brackets too: "[12:00] hello", "{ann} hello", "[[a link]]".
_OBJECT = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|\Z)""")
_ARRAY = re.compile(r'\[\s*+(?:[{"]|\[\s*["\[]|[-\d.,\s]*\]\s*\Z|\Z)')


def recognise(source: Source) -> str:
    if source.start.startswith(SQLITE_MAGIC):
        return "markov-discord-sqlite"
    if source.start.startswith(_ARCHIVES) or source.start[257:263] in (b"ustar\0", b"ustar "):
        raise source.fault(Problem.ARCHIVE)
    head = source.head.lstrip()
    if _HTML_OR_TXT.match(head[:2000]):
        raise source.fault(Problem.HTML_OR_TXT)
    if head.startswith(("%PDF-", "{\\rtf", "<?xml")):
        raise source.fault(Problem.DOCUMENT)
    if _OBJECT.match(head):
        return _object_format(source, head)
    if _ARRAY.match(head):
        return "markovify" if "___BEGIN__" in head else "markov-discord-json"
    opening = head.split("\n", OPENING_LINES)[:OPENING_LINES]
    if any(map(csv_delimiter, opening)):
        return "exporter-csv"
    # What is broken at its very start must not be learned as chat, braces and all.
    suffixes = set(source.name.lower().split(".")[1:][-2:]) - {"gz", "xz"}
    if suffixes & {"jsonl", "ndjson"} or _mostly_json(opening):
        return "jsonl"
    if head and suffixes and suffixes <= {"json", "csv", "tsv", "xml"}:
        raise source.fault(Problem.UNKNOWN, line=1)
    return "prose" if plain.is_prose(head) else "lines"


def csv_delimiter(line: str) -> str | None:
    """The separator of `line`, if it is the header of DiscordChatExporter's CSV."""
    for delimiter in ",;\t":
        if {"authorid", "author"} <= set(map(column_name, line[:500].split(delimiter))):
            return delimiter
    return None


def column_name(cell: str) -> str:
    return re.sub("[^a-z]", "", cell.lower())


def _mostly_json(lines: list[str]) -> bool:
    written = [line for line in lines if line.strip()]
    members = sum(bool(re.match(r'\s*+\{?\s*"\w+"\s*:\s*["\[{\d]', line)) for line in written)
    return members > 0 and members >= len(written) / 2


def _object_format(source: Source, head: str) -> str:
    first_line = head.partition("\n")[0]
    if jsonl.is_export(head) or _has_text(first_line):
        return "jsonl"
    first_key = re.match(r'\{\s*"(\w+)"', head)
    match first_key and first_key[1]:
        case "state_size" | "chain" | "parsed_sentences":
            return "markovify"
        case "guild" | "channel" | "dateRange" | "exportedAt" | "messageCount":
            return "exporter-json"
        case "messages":
            return "exporter-json" if re.search(r'"author"\s*:', head) else "markov-discord-json"
    if first_line.strip() == "{":
        raise source.fault(Problem.UNKNOWN_JSON, line=1)
    return "jsonl"


def _has_text(line: str) -> bool:
    try:
        return "text" in msgspec.json.decode(line, type=dict[str, msgspec.Raw])
    except (msgspec.DecodeError, RecursionError):
        return False
