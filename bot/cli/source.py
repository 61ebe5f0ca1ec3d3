"""SOURCE: a file learned into a database in memory, a stored guild, or a letter matrix."""

from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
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
from bot.errors import UserError
from bot.formats.matrix import read_matrix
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
    rng: Random
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)

    def matrix(self) -> Matrix | None:
        return read_matrix(self.matrix_file, self.encoding) if self.matrix_file else None

    async def server(self) -> Server:
        config = None if self.inputfile else options.existing_database()
        opening = options.open_servers(config, self.rng)
        server = (await self.cleanup.enter_async_context(opening)).get(self.guild_id or 0)
        if self.inputfile:
            with progress_bar((file := self._open(self.inputfile)).name) as show:
                summary = await server.import_file(file, show, trusted=True)
            if not server.origins:
                raise UserError(f"{file.name} has nothing to learn: {summary}.")
        elif not server.origins:
            raise UserError(f"Nothing is stored for guild {server.id}: see `stats`.")
        await server.cache.complete()
        return server

    async def classic(self) -> Classic:
        if not self.inputfile:
            return await (await self.server()).classic(self.rng)
        batches = self._open(self.inputfile).batches(1000)
        return Classic((message.text for batch in batches for message in batch), self.rng)

    def _open(self, path: Path) -> formats.Reading:
        opening = formats.open_file(path, format=self.kind, encoding=self.encoding)
        return self.cleanup.enter_context(opening)


def source_options(*, matrix: bool) -> Callable[[Command], Command]:
    """Add the options that name a source, and hand the command a `Source` in their place."""
    names = "-i FILE, --guild ID or --matrix CSV" if matrix else "-i FILE or --guild ID"

    def decorate(command: Command) -> Command:
        @click.option("-i", "--inputfile", type=options.FILE, help="Learn a file; store nothing.")
        @options.guild_option(required=False)
        @options.format_option
        @options.encoding_option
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
            async with source.cleanup:
                await command(source, **others)

        if matrix:
            hint = "A 27×27 letter matrix: a to z, then the gap; row = from."
            return click.option("--matrix", "matrix_file", type=options.FILE, help=hint)(run)
        return run

    return decorate
