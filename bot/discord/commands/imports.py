"""`/markov-admin import` and `unimport`."""

import asyncio
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile

import discord
from discord import app_commands

from bot import formats
from bot.discord.client import Commands, Interaction, server_of
from bot.discord.commands.admin import Channel, require_reader
from bot.discord.commands.channels import Share
from bot.discord.components import choices
from bot.discord.exchange import Exchange, counted, handling, plain
from bot.discord.messages import Learnable
from bot.errors import UserError
from bot.servers import importing

MAX_UPLOAD_MB = 100
MAX_UNPACKED_MB = 500

_BATCH_CHARACTERS = 200_000
"""Small, so that live messages and other guilds get their turns."""
_PROGRESS_EVERY = 3


@app_commands.command(name="import", description="Learn an attached file")
@app_commands.describe(
    file="A chat export, JSON Lines, plain text, or another Markov bot's data",
    channel="Treat it as this channel's text",
    share="Where text from a channel may appear (default: only where its readers are)",
    encoding="If the file is not UTF-8, such as utf-16 or cp1252",
)
async def import_(
    interaction: Interaction,
    file: discord.Attachment,
    channel: Channel | None = None,
    share: Share = "audience",
    encoding: app_commands.Range[str, 1, 30] = "utf-8-sig",
) -> None:
    async with handling(interaction) as exchange:
        if file.size > MAX_UPLOAD_MB * 10**6:
            raise UserError(
                f"An upload can be at most {MAX_UPLOAD_MB} MB. Compress it with gzip, or ask my"
                " host to run `markov-bot import`."
            )
        if channel and not isinstance(exchange.guild.get_channel(channel.id), Learnable):
            raise UserError("Name one channel that I can see, not a category or a thread.")
        if channel and share == "everywhere":
            require_reader(exchange, channel.id)
        with ExitStack() as stack:
            copy = stack.enter_context(TemporaryFile())  # it has no name, so no kill can leave it
            await asyncio.to_thread(copy.write, await file.read())
            copy.seek(0)
            opening = formats.open_file(
                copy,
                name=file.filename,
                encoding=encoding,
                guild_id=exchange.guild.id,
                max_bytes=MAX_UNPACKED_MB * 10**6,
            )
            reading = await asyncio.to_thread(lambda: stack.enter_context(opening))
            job = await asyncio.to_thread(  # it checks an export's header, which may be long
                importing.Import,
                exchange.server,
                reading,
                channel.id if channel else 0,
                shared=share == "everywhere",
                batch_characters=_BATCH_CHARACTERS,
            )
            stack.callback(asyncio.create_task(_show_progress(exchange, reading)).cancel)
            summary = await job.run()
        await exchange.server.cache.prepare()
        await exchange.bot.watch.review(exchange.guild)
        await exchange.send("\n".join(_report(exchange, reading, summary)))


async def _show_progress(exchange: Exchange, reading: formats.Reading) -> None:
    with suppress(discord.HTTPException):
        while True:
            await asyncio.sleep(_PROGRESS_EVERY)
            await exchange.show_progress(f"Importing… {reading.progress():.0%}")


def _report(exchange: Exchange, reading: formats.Reading, summary: importing.Summary) -> list[str]:
    lines = [f"{plain(reading.name)} ({reading.format}): {summary}."]
    if not all(map(exchange.guild.get_channel, summary.channels)):
        lines.append(
            "Text from channels that this server does not have stays unused. Import it again with a"
            " `channel`, or with `share:everywhere`."
        )
    if summary.threads:
        lines.append("Text from a thread is only used once Discord lists that thread as public.")
    if summary.authorless:
        lines.append(
            "Text with no authors cannot follow opt-outs; `unimport` removes the whole file."
        )
    if reading.header:
        lines.append("I took only its messages. My host can restore its settings from the shell.")
    return lines


async def _suggest_file(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    origins = (
        server_of(interaction).origins.values() if interaction.permissions.manage_guild else ()
    )
    names = {it.file for it in origins if it.file and typed.lower() in it.file.lower()}
    return choices(sorted(names))


@app_commands.command(description="Erase what an imported file taught me")
@app_commands.describe(name="The file's name")
@app_commands.autocomplete(name=_suggest_file)
async def unimport(interaction: Interaction, name: str) -> None:
    async with handling(interaction) as exchange:
        erased = await exchange.server.write(importing.remove, name)
        await exchange.send(f"I erased {counted(erased, 'message')} from {plain(name)}.")


COMMANDS: Commands = (import_, unimport)
