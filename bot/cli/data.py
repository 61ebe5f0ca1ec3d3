"""`import`, `unimport`, `export`, `erase` and `stats`."""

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
from bot.cli import options
from bot.cli.options import asynchronous, config_option, guild_option
from bot.cli.progress import progress_bar
from bot.errors import HostError, UserError
from bot.formats.problems import printable
from bot.servers import importing
from bot.store import guilds, transfer, upkeep
from bot.store.transaction import Transaction


@click.command("import")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=Path)
@guild_option(required=True)
@options.format_option
@options.encoding_option
@click.option(
    "--channel", type=options.discord_id, metavar="ID", help="Treat it as this channel's text."
)
@click.option(
    "--share",
    type=click.Choice(["audience", "everywhere"]),
    default="audience",
    show_default=True,
    help="Where text from a channel may appear: where its readers are, or everywhere.",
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
    if not (found := formats.files(paths)):
        raise UserError("That folder holds no files to import.")
    refused, authorless, threads, channels = 0, False, False, set()
    async with options.open_servers(options.configuration()) as servers:
        server = servers.get(guild_id)
        for path in found:
            try:
                with (
                    formats.open_file(
                        path, format=kind, encoding=encoding, guild_id=guild_id
                    ) as file,
                    progress_bar(file.name) as show,
                ):
                    job = importing.Import(
                        server, file, channel or 0, shared=share == "everywhere", trusted=True
                    )
                    summary = await job.run(show)
            except HostError:
                raise
            except UserError as error:
                click.echo(options.advised(error), err=True)
                refused += 1
                continue
            click.echo(f"{file.name} ({file.format}): {summary}.")
            authorless |= summary.authorless
            threads |= summary.threads
            channels |= summary.channels - server.settings.channels.keys()
        await server.cache.prepare()
    if channels:
        click.echo(
            "Text from a channel appears only where that channel's readers are.\n"
            "If the server does not have the channel, the text stays unused until you import it\n"
            "again with --channel ID or --share everywhere. `/markov-admin status` shows which."
        )
    if threads:
        click.echo("Text from a thread is only used once Discord lists that thread as public.")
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
    async with options.open_servers(options.existing_database()) as servers:
        server = servers.get(guild_id)
        for name in (printable(Path(name).name) for name in names):
            erased = await server.write(importing.remove, name)
            click.echo(f"{name}: {erased:,} erased.")
        await server.cache.prepare()


@click.command()
@guild_option(required=True)
@click.option(
    "-o", "--output", type=options.FILE, help="May end in .gz or .xz.  [default: standard output]"
)
@config_option
@asynchronous
async def export(guild_id: int, output: Path | None) -> None:
    """Write all of a server's data, for `import` to restore."""
    config = options.existing_database()
    if output:
        upkeep.require_other_file(config.path, output)
    async with options.open_servers(config) as servers:
        server = servers.get(guild_id)
        stdout = nullcontext(sys.stdout.buffer)
        with formats.writing(output) if output else stdout as file, progress_bar("Export") as show:
            await server.read(_write_export, file, show)


def _write_export(tx: Transaction, file: IO[bytes], show: Callable[[float], object]) -> None:
    _require_stored(tx)
    manifest, total, messages = transfer.describe(tx)
    file.write(formats.export_header(msgspec.to_builtins(manifest, str_keys=True), total))
    done = 0
    while batch := list(islice(messages, 1_000)):
        file.write(formats.export_lines(batch))
        done += len(batch)
        show(done / total)
    file.flush()  # a closed pipe or a full disk should show now, not as Python exits


@click.command()
@guild_option(required=True)
@click.confirmation_option(prompt="Erase all of that server's data, opt-outs included, for good?")
@config_option
@asynchronous
async def erase(guild_id: int) -> None:
    """Erase all of a server's data, as after moving it to another database."""
    async with options.open_servers(options.existing_database()) as servers:
        server = servers.get(guild_id)
        await server.read(_require_stored)
        await server.write(guilds.purge)
    click.echo(f"Erased guild {guild_id}.")


def _require_stored(tx: Transaction) -> None:
    if not tx.slot:
        raise UserError("Nothing is stored for that guild: `markov-bot stats` lists them.")


@click.command()
@guild_option(required=False)
@options.json_option
@config_option
@asynchronous
async def stats(guild_id: int | None, as_json: bool) -> None:
    """Count what is stored, for one server or each."""
    found = await _totals(guild_id)
    messages = sum(totals.messages for totals in found.values())
    words = sum(totals.words for totals in found.values())
    if as_json:
        rows = [{"guild": str(id_)} | totals._asdict() for id_, totals in found.items()]
        everything = {"messages": messages, "words": words, "guilds": rows}
        click.echo(json.dumps(rows[0] if guild_id else everything))
        return
    for id_, totals in found.items():
        click.echo(
            f"Guild {id_}: {totals.messages:,} messages, {totals.words:,} words,"
            f" {totals.channels:,} channels"
        )
        for name, count in totals.imports.items():
            click.echo(f"  imported from {name}: {count:,}")
    if len(found) != 1:
        click.echo(f"{len(found):,} guilds: {messages:,} messages, {words:,} words")


async def _totals(guild_id: int | None) -> dict[int, guilds.Totals]:
    config = options.configuration()
    if not config.path.exists():  # counting is no reason to create one
        click.echo(f"There is no database at {config.path} yet.", err=True)
        return {guild_id: guilds.Totals(0, 0, 0, {})} if guild_id else {}
    async with options.open_servers(config) as servers:
        ids = [guild_id] if guild_id else sorted(await servers.database.read(guilds.revisions))
        return {id_: await servers.get(id_).read(guilds.totals) for id_ in ids}


COMMANDS = (import_, unimport, export, erase, stats)
