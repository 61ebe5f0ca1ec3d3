"""Telling a file's format from its first few hundred kilobytes."""

import re

from bot.formats import exporter_csv, jsonl, logs, package, plain, records, subtitles, table
from bot.formats.problems import Problem
from bot.formats.source import Source

_SQLITE = b"SQLite format 3\0"
_ARCHIVES = (b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd", b"BZh91AY")
_HTML_OR_TXT = re.compile(r"(?is)(?:<!--.*?-->\s*)?<(?:!doctype html|html[\s>])|={62}\s*\n")
_DOCUMENT = re.compile(r"(?s)%PDF-|\{\\rtf|<\?xml|(?:<\w[^>]*>\s*)??<(\w+)[^>]*>.{0,2000}</\1>")

# Chat logs open with brackets too: "[12:00] hello", "{ann} hello", "[[a link]]".
_OBJECT = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|\Z)""")
_ARRAY = re.compile(r"""\[\s*+(?:[{"]|\[\s*["\[]|[-\d.,\s]*\]\s*\Z|\Z)""")
_MEMBER = re.compile(r'\s*+\{?\s*"\w+"\s*:\s*["\[{\d]')
_MODEL = re.compile(r'"?\{\s*\\?"(?:state_size|chain|parsed_sentences)\\?"|"?\[\[\[\\?"___BEGIN__')
_EXPORTER = re.compile(r'"guild"\s*:\s*\{|"type"\s*:\s*"Default"|"dateRange"\s*:\s*\{\s*"after"')
_TRAINING = re.compile(r'\[\s*\{\s*"message"\s*:\s*"[^\n]*?"\s*(?:\}|,\s*"attachments")')
_JSON_IN_JSON = re.compile(r'"[\[{]+(?:\\n| )*\\"')


def recognise(source: Source) -> str:
    if source.start.startswith(_SQLITE):
        return "markov-discord-sqlite"
    if source.start.startswith(_ARCHIVES) or source.start[257:263] in (b"ustar\0", b"ustar "):
        raise source.fault(Problem.ARCHIVE)
    head = source.head.lstrip()
    if _HTML_OR_TXT.match(head[:2000]):
        raise source.fault(Problem.HTML_OR_TXT)
    if _DOCUMENT.match(head[:4000]):
        raise source.fault(Problem.DOCUMENT)
    if _OBJECT.match(head) or _ARRAY.match(head) or _JSON_IN_JSON.match(head):
        return _json_format(source, head)
    return _text_format(source, head)


def _json_format(source: Source, head: str) -> str:
    first = records.first_record(source)
    if jsonl.is_export(head) or (
        first and source.column in (None, "text") and jsonl.is_ours(first)
    ):
        return "jsonl"
    if _MODEL.match(head) or (head[0] == "[" and '"___BEGIN__"' in head):
        return "markovify"
    if head[0] == "{" and first is None and _EXPORTER.search(head):
        return "exporter-json"
    if head[0] == "[" and package.is_header(re.findall(r'"(\w+)"\s*:', head[:10_000])):
        return "discord-package"
    return "markov-discord-json" if _TRAINING.match(head[:10_000]) else "records"


def _text_format(source: Source, head: str) -> str:
    suffixes = set(source.name.lower().rpartition("/")[2].split(".")[1:][-2:]) - {"gz", "xz"}
    if subtitles.are_subtitles(head):
        return "subtitles"
    shape = table.shape(source)
    if exporter_csv.is_header(shape.header):
        return "exporter-csv"
    if package.is_header(shape.header):
        return "discord-package"
    # What is broken at its very start must not be learned as chat, braces and all.
    if head and suffixes == {"json"}:
        raise source.fault(Problem.NOT_JSON, line=1)
    if suffixes & {"jsonl", "ndjson"} or _mostly_json(head):
        return "jsonl"
    if suffixes & {"csv", "tsv"} or (shape.named and (shape.evident or source.column)):
        return "table"
    if logs.is_log(head):
        return "log"
    if shape.evident:
        return "table"
    if head and suffixes and suffixes <= {"xml", "yaml", "yml", "sql"}:
        raise source.fault(Problem.UNKNOWN)
    return "prose" if plain.is_prose(head) else "lines"


def _mostly_json(head: str) -> bool:
    written = [line for line in head.split("\n", 10)[:10] if line.strip()]
    members = sum(bool(_MEMBER.match(line)) for line in written)
    return members > 0 and members >= len(written) / 2
