"""The database of claabs/markov-discord, which has ids for everything but authors."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bot.formats.fields import linked_media, parse_id
from bot.formats.problems import Problem
from bot.formats.source import MAX_LINE, Source
from bot.message import Message

_LISTED_GUILDS = 10
_JOURNAL_MODE_AT = 18


def read(source: Source) -> Iterator[Message]:
    try:
        yield from _rows(source, _connect(source))
    except (sqlite3.Error, UnicodeError) as error:
        # SQLite's own sentence can quote the file; the name of its code cannot.
        code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        raise source.fault(Problem.BAD_DATABASE, reason=code) from None
    except OSError as error:
        raise source.fault(Problem.UNREADABLE, reason=error.strerror) from None


def _connect(source: Source) -> sqlite3.Connection:
    path = source.file.path
    if isinstance(path, Path) and path.is_file() and not source.packed:
        # Even a reader leaves files beside a WAL database, or fails in a read-only folder, unless
        # it is told that nothing will change. That would overlook the rows in a live WAL.
        path = path.resolve()
        database = _open(source, path, "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1")
    else:  # SQLite needs to seek, and needs a name, which goes before there is anything to leave
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        source.cleanup.callback(folder.cleanup)  # Windows cannot remove a file while it is open
        with (path := Path(folder.name, "unpacked")).open("wb") as file:
            database = _open(source, path, "mode=ro")
            folder.cleanup()
            shutil.copyfileobj(source.data, file)
            file.seek(_JOURNAL_MODE_AT)
            file.write(b"\1\1")  # not WAL, which needs files beside it
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_LINE)
    database.execute("PRAGMA trusted_schema = OFF")
    database.text_factory = lambda data: data.decode(errors="ignore")  # half emoji, as in its JSON
    # Only a real table has a root page. A view could run a query that never ends.
    table = "SELECT 1 FROM sqlite_master WHERE rootpage > 0 AND name = 'markov_input_data'"
    if not database.execute(table).fetchone():
        raise source.fault(Problem.OTHER_DATABASE)
    return database


def _open(source: Source, path: Path, mode: str) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, check_same_thread=False)
    return source.cleanup.enter_context(closing(database))


def _choose_guild(source: Source, guilds: list[str]) -> str | None:
    if str(source.guild_id) in guilds:
        return str(source.guild_id)
    if len(guilds) <= 1:
        return next(iter(guilds), None)
    listed = ", ".join(guilds[:_LISTED_GUILDS]) + (", …" if guilds[_LISTED_GUILDS:] else "")
    raise source.fault(Problem.SEVERAL_SERVERS, total=len(guilds), ids=listed)


def _rows(source: Source, database: sqlite3.Connection) -> Iterator[Message]:
    query = "SELECT CAST(markovId AS TEXT), count(*) FROM markov_input_data GROUP BY 1"
    counts = dict(database.execute(query))
    guild = _choose_guild(source, [key for key in counts if key and parse_id(key)])
    total = counts.pop(guild, 0)
    if counts:
        source.skipped["from another server"] = sum(counts.values())
    columns = {name for _, name, *_ in database.execute("PRAGMA table_info(markov_input_data)")}
    uploads = "custom" if "custom" in columns else "NULL"
    rows = database.execute(
        f"SELECT rowid, CAST(string AS TEXT), CAST(tags AS TEXT), CAST({uploads} AS TEXT)"
        " FROM markov_input_data WHERE CAST(markovId AS TEXT) IS ? ORDER BY rowid",
        [guild],
    )
    for done, (row, text, tags, custom) in enumerate(rows, 1):
        source.progress = done / max(done, total)
        media = linked_media(custom or "")
        match [parse_id(tag) for tag in (tags or "").split(",")]:
            case [_]:  # trained from a file: the guild alone, or nothing
                yield Message(text or "")
            case [int(message_id), int(channel_id), _]:
                yield Message(text or "", message_id, channel_id, media=media)
            case [int(message_id), int(thread_id), int(channel_id), _]:
                yield Message(text or "", message_id, channel_id, thread_id, media=media)
            case _:
                raise source.fault(Problem.BAD_TAGS, row=row)
