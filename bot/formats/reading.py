"""Opening a file of any format, and handing out its messages in batches."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, pairwise
from pathlib import Path

from bot.formats import (
    exporter_csv,
    exporter_json,
    jsonl,
    logs,
    markov_discord,
    markovify,
    package,
    plain,
    records,
    subtitles,
    table,
)
from bot.formats.file import MAX_BYTES, File
from bot.formats.problems import FileError, Problem, printable
from bot.formats.recognition import recognise
from bot.formats.source import CHUNK, MAX_MESSAGE, Source
from bot.message import Message

_READERS: dict[str, Callable[[Source], Iterator[Message]]] = {
    "jsonl": jsonl.read,
    "lines": plain.read_lines,
    "prose": plain.read_prose,
    "log": logs.read,
    "subtitles": subtitles.read,
    "table": table.read,
    "records": records.read,
    "discord-package": package.read,
    "exporter-json": exporter_json.read,
    "exporter-csv": exporter_csv.read,
    "markov-discord-json": records.read,
    "markov-discord-sqlite": markov_discord.read,
    "markovify": markovify.read,
}
FORMATS = tuple(_READERS)
_FROM_DISCORD = ("discord-package", "exporter-json", "exporter-csv", "markov-discord-sqlite")
_USABLE_WHEN_CUT = ("exporter-json", "records", "markov-discord-json")
_HALF_EMOJI = re.compile("[\ud800-\udfff]")
"""JavaScript and C# can leave these in JSON, and UTF-8 cannot hold them."""


class Reading:
    """One pass over a file's messages."""

    def __init__(self, source: Source, kind: str) -> None:
        if kind not in FORMATS:
            raise source.fault(Problem.NO_SUCH_FORMAT, formats=", ".join(FORMATS))
        self._source, self.name, self.format = source, source.name, kind
        self.import_name = printable((source.file.archive or source.file).name)
        """What removes it again: for a member of an archive, the archive's name."""
        self.cut_short: FileError | None = None
        """Where the file broke off, after whole messages that are worth keeping."""
        self.from_discord = kind in _FROM_DISCORD
        """The text is a channel's, so it is not shared by default, even from an unknown one."""
        self.skipped = source.skipped
        """How many messages have been left out so far, by reason."""
        self.header = ""
        """The first line of one of our own exports, not yet decoded."""
        if kind == "jsonl" and jsonl.is_export(source.head):
            self.header, self._messages = jsonl.read_export(source)
        else:
            self._messages = _READERS[kind](source)

    def progress(self) -> float:
        return self._source.progress

    def batches(self, size: int, *, trusted: bool = True) -> Iterator[list[Message]]:
        """Lists of up to `size` messages. The last waits until the file has ended well.

        Only in a `trusted` export may a message be of any length.
        """
        messages = self._messages if self.header and trusted else self._usable(self._messages)
        batches = iter(lambda: _take(messages, size), [])
        return (batch for batch, _ in pairwise(chain(batches, [[]])))

    def _usable(self, messages: Iterator[Message]) -> Iterator[Message]:
        message = None
        try:
            for message in messages:
                if (message.text or message.media) and len(message.text) <= MAX_MESSAGE:
                    if not message.text.isascii():
                        message.text = _HALF_EMOJI.sub("", message.text)
                    yield message
                else:
                    self.skipped["too long" if message.text else "without text"] += 1
        except FileError as error:
            is_cut = error.problem is Problem.CUT_SHORT and self.format in _USABLE_WHEN_CUT
            if not (is_cut and message):
                raise
            self.cut_short = error


def _take(messages: Iterator[Message], size: int) -> list[Message]:
    batch, left = [], CHUNK
    for message in messages:
        batch.append(message)
        left -= len(message.text)
        if left < 0 or len(batch) == size:
            break
    return batch


@contextmanager
def open_file(
    file: File | Path,
    *,
    format: str | None = None,  # noqa: A002
    encoding: str = "utf-8-sig",
    guild_id: int = 0,
    column: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Iterator[Reading]:
    """Read a file. Of several guilds in it, `guild_id` picks one, as `column` does of columns."""
    if isinstance(file, Path):
        file = File(file, file.name)
    if file.fault:
        raise file.fault
    with ExitStack() as cleanup:
        source = Source(file, encoding, max_bytes, cleanup, guild_id, column)
        yield Reading(source, "discord-package" if file.channels else format or recognise(source))
