"""Opening a file of any format, and handing out its messages in batches."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedRandom
from itertools import chain, pairwise
from pathlib import Path

from bot.formats import exporter_csv, exporter_json, jsonl, markov_discord, markovify, plain
from bot.formats.problems import Problem, printable
from bot.formats.recognition import recognise
from bot.formats.source import CHUNK, MAX_BYTES, Source
from bot.message import Message

_READERS: dict[str, Callable[[Source], Iterator[Message]]] = {
    "jsonl": jsonl.read,
    "lines": plain.read_lines,
    "prose": plain.read_prose,
    "exporter-json": exporter_json.read,
    "exporter-csv": exporter_csv.read,
    "markov-discord-json": markov_discord.read_json,
    "markov-discord-sqlite": markov_discord.read_database,
    "markovify": markovify.read,
}
FORMATS = tuple(_READERS)
MAX_MESSAGE = 4000
"""The most characters that Discord lets anyone send."""
_HALF_EMOJI = re.compile("[\ud800-\udfff]")
"""JavaScript and C# can leave these in JSON, and UTF-8 cannot hold them."""


class Reading:
    """One pass over a file's messages."""

    def __init__(self, source: Source, kind: str) -> None:
        if kind not in FORMATS:
            raise source.fault(Problem.NO_SUCH_FORMAT, formats=", ".join(FORMATS))
        self._source, self.name, self.format = source, source.name, kind
        self.from_discord = kind in ("exporter-json", "exporter-csv", "markov-discord-sqlite")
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
        for message in messages:
            if 0 < len(message.text) <= MAX_MESSAGE:
                if not message.text.isascii():
                    message.text = _HALF_EMOJI.sub("", message.text)
                yield message
            else:
                self.skipped["too long" if message.text else "without text"] += 1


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
    path: Path | BufferedRandom,
    *,
    format: str | None = None,  # noqa: A002
    encoding: str = "utf-8-sig",
    guild_id: int = 0,
    name: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Iterator[Reading]:
    """Read `path`, calling it `name`. Of a file with several guilds, `guild_id` picks one."""
    with ExitStack() as cleanup:
        source = Source(
            path, printable(name or str(path.name)), encoding, max_bytes, cleanup, guild_id
        )
        yield Reading(source, format or recognise(source))
