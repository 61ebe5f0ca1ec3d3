"""`/markov-admin import` and `unimport`."""

import asyncio
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile

import discord
from discord.app_commands import Range, describe

from bot import formats
from bot.discord.commands.channels import Share, require_reader
from bot.discord.handlers import Channel, slash, suggesting
from bot.discord.messages import Learnable
from bot.discord.responder import Responder
from bot.discord.wording import NAMES, counted, plain
from bot.errors import UserError

MAX_UPLOAD_MB = 100
MAX_UNPACKED_MB = 500
_PROGRESS_EVERY = 3


@slash("markov-admin import", "Learn an attached file")
@describe(
    file="A chat export, JSON Lines, plain text, or another Markov bot's data",
    channel="Treat it as this channel's text",
    share="Where text from a channel may appear (default: only where its readers are)",
    encoding="If the file is not UTF-8, such as utf-16 or cp1252",
)
async def import_(
    responder: Responder,
    file: discord.Attachment,
    channel: Channel | None = None,
    share: Share = "audience",
    encoding: Range[str, 1, 30] = "utf-8-sig",
) -> None:
    if file.size > MAX_UPLOAD_MB * 10**6:
        raise UserError(
            f"An upload can be at most {MAX_UPLOAD_MB} MB. Compress it with gzip, or ask my"
            " host to run `markov-bot import`."
        )
    if channel and not isinstance(responder.guild.get_channel(channel.id), Learnable):
        raise UserError("Name one channel that I can see, not a category or a thread.")
    if channel and share == "everywhere":
        require_reader(responder, channel.id)
    with ExitStack() as stack:
        copy = stack.enter_context(TemporaryFile())  # it has no name, so no kill can leave it
        await asyncio.to_thread(copy.write, await file.read())
        copy.seek(0)
        opening = formats.open_file(
            copy,
            name=file.filename,
            encoding=encoding,
            guild_id=responder.guild.id,
            max_bytes=MAX_UNPACKED_MB * 10**6,
        )
        reading = await asyncio.to_thread(lambda: stack.enter_context(opening))
        stack.callback(asyncio.create_task(_show_progress(responder, reading)).cancel)
        summary = await responder.server.import_file(
            reading, channel=channel.id if channel else 0, shared=share == "everywhere"
        )
        await responder.server.cache.prepare()
    await responder.bot.watch.review(responder.guild)
    lines = [f"{plain(reading.name)} ({reading.format}): {summary}."]
    lines += [it.format(**NAMES) for it in summary.advice(responder.guild.get_channel)]
    if reading.header:
        lines.append("I took only its messages. My host can restore its settings from the shell.")
    await responder.send("\n".join(lines))


async def _show_progress(responder: Responder, reading: formats.Reading) -> None:
    with suppress(discord.HTTPException):
        while True:
            await asyncio.sleep(_PROGRESS_EVERY)
            await responder.show_progress(f"Importing… {reading.progress():.0%}")


async def _suggest_file(responder: Responder, typed: str) -> list[str]:
    names = {it.file for it in responder.server.origins.values() if it.file and responder.is_admin}
    return sorted(name for name in names if typed.lower() in name.lower())


@slash("markov-admin unimport", "Erase what an imported file taught me")
@describe(name="The file's name")
@suggesting("name", _suggest_file)
async def unimport(responder: Responder, name: str) -> None:
    erased = await responder.server.unimport(name)
    await responder.send(f"I erased {counted(erased, 'message')} from {plain(name)}.")
