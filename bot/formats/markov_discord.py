"""The files of claabs/markov-discord: its training JSON and its database. Neither has authors."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from bot.formats.document import Document, well_formed
from bot.formats.fields import Id, parse_id
from bot.formats.source import MAX_LINE, Source
from bot.message import Message

_LISTED_GUILDS = 10
_JOURNAL_MODE_AT = 18


class _Training(msgspec.Struct):
    message: str


class _BeforeVersion2(msgspec.Struct):
    string: str
    id: Id = 0


def read_json(source: Source) -> Iterator[Message]:
    document = Document(source)
    if document.peek() == "[":
        for item in document.messages(_Training):
            yield Message(well_formed(item.message))
    else:
        found = False
        for key in document.keys():  # noqa: SIM118 (not a dict)
            if key == "messages":
                found = True
                for old in document.messages(_BeforeVersion2):
                    yield Message(well_formed(old.string), old.id or 0)
            else:
                document.skip()
        if not found:
            raise document.fault('"messages" is missing.')
    document.finish()


def read_database(source: Source, guild_id: int) -> Iterator[Message]:
    """Chooses the guild at once, so that a file with no clear choice is refused on opening."""
    with _faults(source):
        database = _connect(source)
        # Only a real table has a root page. A view could run a query that never ends.
        if not database.execute(
            "SELECT 1 FROM sqlite_master WHERE rootpage > 0 AND name = 'markov_input_data'"
        ).fetchone():
            raise source.fault(
                "this SQLite file is not markov-discord's: it has no markov_input_data table."
            )
        counts = dict(
            database.execute(
                "SELECT CAST(markovId AS TEXT), count(*) FROM markov_input_data GROUP BY 1"
            )
        )
    guild = _choose_guild(source, [key for key in counts if key and parse_id(key)], guild_id)
    total = counts.pop(guild, 0)
    if counts:
        source.skipped["from another server"] = sum(counts.values())
    return _rows(source, database, guild, total)


def _connect(source: Source) -> sqlite3.Connection:
    if isinstance(source.path, Path) and source.path.is_file() and not source.packed:
        # Even a reader leaves files beside a WAL database, or fails in a read-only folder, unless
        # it is told that nothing will change. That would overlook the rows in a live WAL.
        path = source.path.resolve()
        database = _open(source, path, "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1")
    else:  # SQLite needs to seek, and needs a name, which goes before there is anything to leave
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        source.cleanup.callback(folder.cleanup)  # Windows cannot remove a file while it is open
        with (path := Path(folder.name, "unpacked")).open("wb") as file:
            database = _open(source, path, "mode=ro")
            folder.cleanup()
            file.writelines(source.data())
            file.seek(_JOURNAL_MODE_AT)
            file.write(b"\1\1")  # not WAL, which needs files beside it
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_LINE)
    database.execute("PRAGMA trusted_schema = OFF")
    database.text_factory = lambda data: data.decode(errors="ignore")  # half emoji, as in its JSON
    source.progress = 0.0
    return database


def _open(source: Source, path: Path, mode: str) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, check_same_thread=False)
    return source.cleanup.enter_context(closing(database))


def _choose_guild(source: Source, guilds: list[str], wanted: int) -> str | None:
    if str(wanted) in guilds:
        return str(wanted)
    if len(guilds) <= 1:
        return next(iter(guilds), None)
    listed = ", ".join(guilds[:_LISTED_GUILDS]) + (", …" if guilds[_LISTED_GUILDS:] else "")
    raise source.fault(
        f"it holds the messages of {len(guilds)} servers ({listed}). Import it into one of them."
    )


def _rows(
    source: Source, database: sqlite3.Connection, guild: str | None, total: int
) -> Iterator[Message]:
    with _faults(source):
        rows = database.execute(
            "SELECT rowid, CAST(string AS TEXT), CAST(tags AS TEXT) FROM markov_input_data"
            " WHERE CAST(markovId AS TEXT) IS ? ORDER BY rowid",
            [guild],
        )
        for done, (row, text, tags) in enumerate(rows, 1):
            source.progress = done / max(done, total)
            match [parse_id(tag) for tag in (tags or "").split(",")]:
                case [_]:  # trained from a file: the guild alone, or nothing
                    yield Message(text or "")
                case [int(message_id), int(channel_id), _]:
                    yield Message(text or "", message_id, channel_id)
                case [int(message_id), int(thread_id), int(channel_id), _]:
                    yield Message(text or "", message_id, channel_id, thread_id)
                case _:
                    raise source.fault("its tags are not a message's ids.", f"row {row}")


@contextmanager
def _faults(source: Source) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeError) as error:
        # SQLite's own sentence can quote the file; the name of its code cannot.
        code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        raise source.fault(
            f"it cannot be read as markov-discord's database ({code}). "
            "Stop that bot, then copy the file again."
        ) from None
    except OSError as error:
        raise source.fault(f"it cannot be unpacked ({error.strerror}).") from None
