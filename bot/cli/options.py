"""What several commands share: options, configuration and the way to the database."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import wraps
from pathlib import Path
from random import Random
from typing import Any, ParamSpec

import click

from bot import formats
from bot.config import Config, load
from bot.errors import UserError
from bot.formats.fields import parse_id
from bot.formats.problems import FileError, Problem
from bot.servers.registry import Servers

P = ParamSpec("P")

_ADVICE = {
    Problem.NOT_TEXT: "Or name its encoding with --encoding, such as utf-16 or cp1252.",
    Problem.UNKNOWN: "Or read it with --format lines.",
}


def advised(error: UserError) -> str:
    """An error's words, and the option that solves it, if one does."""
    advice = _ADVICE.get(error.problem) if isinstance(error, FileError) else None
    return f"{error} {advice}" if advice else str(error)


def discord_id(text: str) -> int:
    if id_ := parse_id(text.strip()):
        return id_
    raise click.BadParameter(f"{text!r} is not an id. Discord's Developer Mode lets you copy ids.")


FILE = click.Path(dir_okay=False, path_type=Path)

config_option = click.option(
    "--config",
    type=FILE,
    expose_value=False,
    callback=lambda context, _, path: path and context.meta.update(config=path),
    help="The configuration file.  [default: config.toml, if there is one]",
)
format_option = click.option(
    "--format",
    "kind",
    type=click.Choice(formats.FORMATS),
    metavar="FORMAT",
    help=f"One of {', '.join(formats.FORMATS)}.  [default: recognised by content]",
)
encoding_option = click.option(
    "--encoding", default="utf-8-sig", help="Such as utf-16 or cp1252.  [default: UTF-8]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
random_option = click.option("--random-seed", type=int, help="Make the output repeatable.")


def guild_option(*, required: bool) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--guild",
        "guild_id",
        type=discord_id,
        metavar="ID",
        required=required,
        help="A server's id.",
    )


def asynchronous(command: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        asyncio.run(command(*args, **kwargs))

    return run


def configuration() -> Config:
    return load(click.get_current_context().meta.get("config"), os.environ)


def existing_database() -> Config:
    """The configuration, for a command that must not create its database."""
    config = configuration()
    if not config.path.exists():
        raise UserError(
            f"There is no database at {config.path}: import a file, run the bot, or set"
            " MARKOV_DATABASE."
        )
    return config


@asynccontextmanager
async def open_servers(config: Config, rng: Random | None = None) -> AsyncIterator[Servers]:
    async with Servers.open(
        config.path, config.database_key, memory_mb=config.memory_mb, rng=rng or Random()
    ) as servers:
        yield servers
