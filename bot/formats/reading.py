"""Opening a file of any format, and handing out its messages in batches."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedRandom
from itertools import islice
from pathlib import Path
from typing import Any

from bot.errors import UserError
from bot.formats import jsonl, plain
from bot.formats.recognition import recognise
from bot.formats.source import MAX_BYTES, Source
from bot.message import Message

FORMATS: tuple[str, ...] = (
    "jsonl",
    "lines",
    "prose",
    "exporter-json",
    "exporter-csv",
    "markov-discord-json",
    "markov-discord-sqlite",
    "markovify",
)
MAX_MESSAGE = 4000
"""The most characters that Discord lets anyone send."""


class Reading:
    """One pass over a file's messages."""

    def __init__(self, source: Source, format: str, guild_id: int) -> None:  # noqa: A002
        self.name = source.name
        self.format = format
        self.from_discord = format in ("exporter-json", "exporter-csv", "markov-discord-sqlite")
        """The text is a channel's, so it is not shared by default, even from an unknown one."""
        self.skipped = source.skipped
        """How many messages have been left out so far, by reason."""
        self.header: dict[str, Any] | None = None
        """The first line of one of our own exports."""
        self._source = source
        if format == "jsonl" and jsonl.is_export(source.head):
            self.header, self._runs = jsonl.read_export(source)
        else:
            self._runs = map(self._usable, _read(source, format, guild_id))

    def progress(self) -> float:
        return self._source.progress

    def batches(self, size: int) -> Iterator[list[Message]]:
        """Lists of `size` messages, and a last one that may be shorter."""
        pending: list[Message] = []
        for run in self._runs:
            pending += run
            # Something is always held back, so the last batch waits until the file has ended well.
            ready = max(0, len(pending) - 1) // size * size
            for start in range(0, ready, size):
                yield pending[start : start + size]
            del pending[:ready]
        self._source.progress = 1.0
        if pending:
            yield pending

    def _usable(self, run: list[Message]) -> list[Message]:
        usable = [message for message in run if 0 < len(message.text) <= MAX_MESSAGE]
        if len(usable) < len(run):
            self.skipped.update(
                "too long" if message.text else "without text"
                for message in run
                if not 0 < len(message.text) <= MAX_MESSAGE
            )
        return usable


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
        source = Source(path, name, encoding, max_bytes, cleanup)
        yield Reading(source, format or recognise(source), guild_id)


def _read(source: Source, kind: str, guild_id: int) -> Iterator[list[Message]]:
    match kind:
        case "jsonl":
            return jsonl.read(source)
        case "lines":
            return plain.read_lines(source)
        case "prose":
            return plain.read_prose(source)
    messages = _read_foreign(source, kind, guild_id)
    return iter(lambda: list(islice(messages, 10)), [])


def _read_foreign(source: Source, kind: str, guild_id: int) -> Iterator[Message]:
    # Loaded late, so that the common formats do not wait for these readers.
    from bot.formats import exporter_csv, exporter_json, markov_discord, markovify

    match kind:
        case "exporter-json":
            return exporter_json.read(source)
        case "exporter-csv":
            return exporter_csv.read(source)
        case "markov-discord-json":
            return markov_discord.read_json(source)
        case "markov-discord-sqlite":
            return markov_discord.read_database(source, guild_id)
        case "markovify":
            return markovify.read(source)
    raise UserError(f"The format must be one of {', '.join(FORMATS)}.")
