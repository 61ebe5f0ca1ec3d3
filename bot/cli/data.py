"""`import`, `unimport`, `export` and `stats`."""

import json
import sys
from collections.abc import Callable
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import IO

import click
import msgspec

from bot import formats
from bot.brain import importing
from bot.cli import options
from bot.cli.options import asynchronous, config_option, guild_option
from bot.cli.progress import progress_bar
from bot.errors import HostError, UserError
from bot.store import chains, guilds, transfer
from bot.store.ledger import Ledger


@click.command("import")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=Path)
@guild_option(required=True)
@options.format_option
@options.encoding_option
@click.option("--channel", type=options.ID, metavar="ID", help="Treat it as this channel's text.")
@click.option(
    "--share",
    type=click.Choice(["audience", "everywhere"]),
    default="audience",
    help="Where text from a channel may appear.",
)
@config_option
@asynchronous
async def import_(
    paths: tuple[Path, ...],
    guild_id: int,
    kind: str | None,
    encoding: str,
    channel: int | None,
    share: str,
) -> None:
    """Learn files or folders, also while the bot runs."""
    refused, authorless, channels = 0, False, set()
    async with options.open_brain(options.settings()) as brain:
        guild = brain.guild(guild_id)
        for path in formats.files(paths):
            try:
                with (
                    formats.open_file(
                        path, format=kind, encoding=encoding, guild_id=guild_id
                    ) as file,
                    progress_bar(file.name) as show,
                ):
                    job = importing.Import(guild, file, channel or 0, share == "everywhere", True)
                    summary = await job.run(show)
            except HostError:
                raise
            except UserError as error:
                click.echo(error, err=True)
                refused += 1
                continue
            click.echo(f"{file.name} ({file.format}): {summary}.")
            authorless |= summary.authorless
            channels |= summary.channels - guild.settings.channels.keys()
    if channels:
        click.echo(
            "Text from a channel appears only where that channel's readers are. If the server does"
            " not have the channel, it stays unused until you import it again with --channel ID or"
            " --share everywhere; `/markov-admin status` shows which."
        )
    if authorless:
        click.echo("Text with no authors cannot follow opt-outs; `markov-bot unimport` removes it.")
    if refused:
        sys.exit(1)


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@guild_option(required=True)
@config_option
@asynchronous
async def unimport(names: tuple[str, ...], guild_id: int) -> None:
    """Erase what imported files taught. `stats` lists their names."""
    async with options.open_brain(options.existing_database()) as brain:
        guild = brain.guild(guild_id)
        for name in names:
            erased = await guild.write(importing.remove, Path(name).name)
            click.echo(f"{Path(name).name}: {erased:,} messages erased.")


@click.command()
@guild_option(required=True)
@click.option("-o", "--output", type=options.FILE, help="[default: standard output]")
@config_option
@asynchronous
async def export(guild_id: int, output: Path | None) -> None:
    """Write all of a server's data, for `import` to restore."""
    found = options.existing_database()
    if output and output.resolve() == found.path.resolve():
        raise UserError(f"{output} is the database itself: name another file.")
    async with options.open_brain(found) as brain:
        guild = brain.guild(guild_id)
        stdout = nullcontext(sys.stdout.buffer)
        with formats.writing(output) if output else stdout as file, progress_bar("Export") as show:
            await guild.read(_write_export, file, show)


def _write_export(ledger: Ledger, file: IO[bytes], show: Callable[[float], object]) -> None:
    if not ledger.slot:
        raise UserError("Nothing is stored for that guild: `markov-bot stats` lists them.")
    manifest, total, messages = transfer.describe(ledger)
    file.write(formats.export_header(msgspec.to_builtins(manifest, str_keys=True), total))
    done = 0
    while batch := list(islice(messages, chains.PAGE)):
        file.write(formats.export_lines(batch))
        done += len(batch)
        show(done / total)


@click.command()
@guild_option(required=False)
@options.json_option
@config_option
@asynchronous
async def stats(guild_id: int | None, as_json: bool) -> None:
    """Count what is stored, for one server or each."""
    async with options.open_brain(options.existing_database()) as brain:
        ids = [guild_id] if guild_id else sorted(await brain.database.read(guilds.revisions))
        found = [await brain.guild(id_).read(guilds.totals) for id_ in ids]
    rows = [{"guild": str(id_)} | totals._asdict() for id_, totals in zip(ids, found, strict=True)]
    if as_json:
        click.echo(json.dumps(rows[0] if guild_id else {"guilds": rows}))
        return
    for id_, totals in zip(ids, found, strict=True):
        click.echo(
            f"Guild {id_}: {totals.messages:,} messages, {totals.words:,} words,"
            f" {totals.channels:,} channels"
        )
        for name, count in totals.imports.items():
            click.echo(f"  imported from {name}: {count:,} messages")


COMMANDS = (import_, unimport, export, stats)
