"""SOURCE: a file learned into a database in memory, a stored guild, or a letter matrix."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from random import Random
from typing import Any

import click

from bot import formats
from bot.chain.matrix import Matrix
from bot.cli import options
from bot.cli.progress import progress_bar
from bot.cli.wording import explain
from bot.errors import UserError
from bot.formats.matrix import read_matrix
from bot.formats.problems import FileError, printable
from bot.servers.importing import Summary
from bot.servers.server import Server
from bot.speech.classic import Classic

Command = Callable[..., Coroutine[Any, Any, None]]


@dataclass
class Source:
    inputfile: Path | None
    guild_id: int | None
    matrix_file: Path | None
    kind: str | None
    encoding: str
    column: str | None
    rng: Random
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)

    def matrix(self) -> Matrix | None:
        return read_matrix(self.matrix_file, self.encoding) if self.matrix_file else None

    async def server(self) -> Server:
        config = None if self.inputfile else options.existing_database()
        opening = options.open_servers(config, self.rng)
        server = (await self.cleanup.enter_async_context(opening)).get(self.guild_id or 0)
        if self.inputfile:
            summary = Summary()
            found = self.cleanup.enter_context(formats.files([self.inputfile]))
            for file in found:
                try:
                    with self._open(file) as reading, progress_bar(reading.name) as show:
                        summary.add(await server.import_file(reading, show, trusted=True))
                except FileError as error:
                    if len(found) == 1:
                        raise
                    click.echo(explain(error), err=True)
            if not server.origins:
                name = printable(self.inputfile.name)
                raise UserError(f"{name} has nothing to learn: {summary}.")
        elif not server.origins:
            raise UserError(f"Nothing is stored for guild {server.id}: see `stats`.")
        await server.cache.complete()
        return server

    async def classic(self) -> Classic:
        if not self.inputfile:
            return await (await self.server()).classic(self.rng)
        return Classic(self._texts(self.inputfile), self.rng)

    def _texts(self, path: Path) -> Iterator[str]:
        for file in self.cleanup.enter_context(formats.files([path])):
            with self._open(file) as reading:
                yield from (message.text for batch in reading.batches(1000) for message in batch)

    @contextmanager
    def _open(self, file: formats.File) -> Iterator[formats.Reading]:
        with formats.open_file(
            file, format=self.kind, encoding=self.encoding, column=self.column
        ) as reading:
            yield reading
        if reading.cut_short:
            click.echo(reading.cut_short, err=True)


def source_options(*, matrix: bool) -> Callable[[Command], Command]:
    """Add the options that name a source, and hand the command a `Source` in their place."""
    names = "-i FILE, --guild ID or --matrix CSV" if matrix else "-i FILE or --guild ID"

    def decorate(command: Command) -> Command:
        @click.option(
            "-i", "--inputfile", type=Path, metavar="FILE", help="Learn it; store nothing."
        )
        @options.guild_option(required=False)
        @options.format_option
        @options.encoding_option
        @options.column_option
        @wraps(command)
        async def run(
            inputfile: Path | None,
            guild_id: int | None,
            kind: str | None,
            encoding: str,
            column: str | None,
            matrix_file: Path | None = None,
            random_seed: int | None = None,
            **others: Any,
        ) -> None:
            if sum(map(bool, (inputfile, guild_id, matrix_file))) != 1:
                raise click.UsageError(f"Give exactly one of {names}.")
            rng = Random(random_seed)
            source = Source(inputfile, guild_id, matrix_file, kind, encoding, column, rng)
            async with source.cleanup:
                await command(source, **others)

        if matrix:
            hint = "A 27×27 letter matrix: a to z, then the gap; row = from."
            return click.option("--matrix", "matrix_file", type=options.FILE, help=hint)(run)
        return run

    return decorate
