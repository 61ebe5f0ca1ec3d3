"""What several commands share: options, configuration and the way to the database."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import wraps
from pathlib import Path
from random import Random
from typing import Any

import click

from bot import formats
from bot.config import Config, load
from bot.errors import UserError
from bot.formats.fields import parse_id
from bot.servers.registry import Servers

COMMANDS: list[click.Command] = []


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
column_option = click.option(
    "--column", metavar="NAME", help="The column or key that holds the text, if that is unclear."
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


def command(work: Callable[..., Any]) -> click.Command:
    """A subcommand, plain or async, that is named after its function and takes --config."""

    @wraps(work)
    def run(**options: Any) -> None:
        if asyncio.iscoroutine(result := work(**options)):
            asyncio.run(result)

    COMMANDS.append(config_option(click.command(work.__name__.rstrip("_"))(run)))
    return COMMANDS[-1]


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


def open_servers(
    config: Config | None, rng: Random | None = None
) -> AbstractAsyncContextManager[Servers]:
    """With no `config`, in a database in memory, which has no budget."""
    path, key = (config.path, config.database_key) if config else (None, "")
    memory_mb = config.memory_mb if config else 1 << 30
    return Servers.open(path, key, memory_mb=memory_mb, rng=rng or Random())
