"""SOURCE: a file learned into a database in memory, a stored guild, or a letter matrix."""

from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from random import Random
from typing import Any

import click

from bot import formats
from bot.chain.matrix import Matrix
from bot.cli import options
from bot.cli.progress import progress_bar
from bot.errors import UserError
from bot.formats.matrix import read_matrix
from bot.servers.importing import Import
from bot.servers.registry import Servers
from bot.servers.server import Server
from bot.speech.classic import Classic
from bot.store import learned

Command = Callable[..., Coroutine[Any, Any, None]]

_NO_BUDGET = 1 << 30


@dataclass
class Source:
    inputfile: Path | None
    guild_id: int | None
    matrix_file: Path | None
    kind: str | None
    encoding: str
    rng: Random

    def matrix(self) -> Matrix | None:
        return read_matrix(self.matrix_file, self.encoding) if self.matrix_file else None

    @asynccontextmanager
    async def server(self) -> AsyncIterator[Server]:
        if self.guild_id:
            async with options.open_servers(options.existing_database(), self.rng) as servers:
                server = servers.get(self.guild_id)
                if not server.origins:
                    raise UserError(f"Nothing is stored for guild {server.id}: see `stats`.")
                await server.cache.complete()
                yield server
            return
        assert self.inputfile
        async with Servers.open(None, memory_mb=_NO_BUDGET, rng=self.rng) as servers:
            server = servers.get(0)
            with self._open(self.inputfile) as file, progress_bar(file.name) as show:
                summary = await Import(server, file, trusted=True).run(show)
            if not server.origins:
                raise UserError(f"{file.name} has nothing to learn: {summary}.")
            await server.cache.complete()
            yield server

    async def classic(self) -> Classic:
        if self.inputfile:
            with self._open(self.inputfile) as file:
                return Classic((m.text for batch in file.batches(1000) for m in batch), self.rng)
        async with self.server() as server:
            return await server.read(
                lambda tx: Classic((m.text for m in learned.messages(tx)), self.rng)
            )

    def _open(self, path: Path) -> AbstractContextManager[formats.Reading]:
        return formats.open_file(path, format=self.kind, encoding=self.encoding)


def source_options(*, matrix: bool) -> Callable[[Command], Callable[..., None]]:
    """Add the options that name a source, and hand the command a `Source` in their origin."""
    names = "-i FILE, --guild ID or --matrix CSV" if matrix else "-i FILE or --guild ID"

    def decorate(command: Command) -> Callable[..., None]:
        @click.option("-i", "--inputfile", type=options.FILE, help="Learn a file; store nothing.")
        @options.guild_option(required=False)
        @options.format_option
        @options.encoding_option
        @options.config_option
        @options.asynchronous
        @wraps(command)
        async def run(
            inputfile: Path | None,
            guild_id: int | None,
            kind: str | None,
            encoding: str,
            matrix_file: Path | None = None,
            random_seed: int | None = None,
            **others: Any,
        ) -> None:
            if sum(map(bool, (inputfile, guild_id, matrix_file))) != 1:
                raise click.UsageError(f"Give exactly one of {names}.")
            source = Source(inputfile, guild_id, matrix_file, kind, encoding, Random(random_seed))
            await command(source, **others)

        if matrix:
            hint = "A 27×27 letter matrix: a to z, then the gap; row = from."
            return click.option("--matrix", "matrix_file", type=options.FILE, help=hint)(run)
        return run

    return decorate
