"""`/markov-admin import` and `unimport`."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

import aiohttp
import discord
from discord.app_commands import Range, describe

from bot import formats
from bot.discord.commands.channels import Share
from bot.discord.handlers import Channel, slash, suggesting
from bot.discord.messages import Learnable, can_read
from bot.discord.responder import Responder
from bot.discord.wording import NAMES, counted, explain, plain
from bot.errors import Reason, RefusedError, UserError
from bot.formats.problems import FileError, printable
from bot.servers.importing import Summary

MAX_UPLOAD_MB = 100
MAX_UNPACKED_MB = 500
_PROGRESS_EVERY = 3
_FAULTS_SHOWN = 5

_Opener = Callable[[formats.File], AbstractContextManager[formats.Reading]]


@slash("markov-admin import", "Learn an attached file")
@describe(
    file="A chat export or log, a table, plain text, another Markov bot's data, or a zip",
    channel="Treat it as this channel's text",
    share="Where text from a channel may appear (default: only where its readers are)",
    encoding="If the file is not UTF-8, such as utf-16 or cp1252",
    column="The column or key that holds the text, if that is unclear",
)
async def import_(
    responder: Responder,
    file: discord.Attachment,
    channel: Channel | None = None,
    share: Share = "audience",
    encoding: Range[str, 1, 30] = "utf-8-sig",
    column: Range[str, 1, 100] | None = None,
) -> None:
    if file.size > MAX_UPLOAD_MB * 10**6:
        raise UserError(
            f"An upload can be at most {MAX_UPLOAD_MB} MB. Compress it with gzip, or ask my"
            " host to run `markov-bot import`."
        )
    if channel and not isinstance(responder.guild.get_channel(channel.id), Learnable):
        raise UserError("Name one channel that I can see, not a category or a thread.")
    if channel and share == "everywhere" and not can_read(channel.resolve(), responder.member):
        raise RefusedError(Reason.NOT_A_READER, channel=channel.id)
    max_bytes = MAX_UNPACKED_MB * 10**6
    with ExitStack() as stack:
        copy = stack.enter_context(TemporaryFile())  # it has no name, so no kill can leave it
        await _download(file, copy)
        finding = formats.files([formats.File(copy, file.filename)], max_bytes)
        upload = _Upload(responder, await asyncio.to_thread(stack.enter_context, finding))
        stack.callback(asyncio.create_task(upload.show_progress()).cancel)
        await upload.learn(
            partial(
                formats.open_file,
                encoding=encoding,
                column=column,
                guild_id=responder.guild.id,
                max_bytes=max_bytes,
            ),
            channel=channel.id if channel else 0,
            shared=share == "everywhere",
        )
        await responder.server.cache.prepare()
    await responder.bot.watch.review(responder.guild)
    await responder.send(upload.report(printable(file.filename)))


async def _download(file: discord.Attachment, copy: IO[bytes]) -> None:
    """Piece by piece, as `Attachment.save` would hold the whole file in memory twice over."""
    with suppress(aiohttp.ClientError, TimeoutError):
        async with aiohttp.request("GET", file.url, raise_for_status=True) as response:
            async for piece in response.content.iter_any():
                await asyncio.to_thread(copy.write, piece)
    if copy.tell() < file.size:
        raise UserError("Discord did not give me that file. Please try again.")
    copy.flush()


@dataclass
class _Upload:
    """One file, or a zip of thousands, which are summed up by format."""

    responder: Responder
    files: list[formats.File]
    summaries: dict[str, Summary] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    holds_export: bool = False
    done: int = 0
    reading: formats.Reading | None = None

    async def learn(self, open_file: _Opener, **terms: Any) -> None:
        rooms: set[tuple[int, int]] = set()
        for file in self.files:
            try:
                with ExitStack() as stack:
                    self.reading = it = await asyncio.to_thread(
                        stack.enter_context, open_file(file)
                    )
                    summary = await self.responder.server.import_file(it, rooms=rooms, **terms)
                self.summaries.setdefault(it.format, Summary()).add(summary)
                self.holds_export |= bool(it.header)
                self.faults += [explain(it.cut_short)] if it.cut_short else []
            except FileError as error:
                self.faults.append(explain(error))
            self.done, self.reading = self.done + 1, None

    async def show_progress(self) -> None:
        with suppress(discord.HTTPException):
            while True:
                await asyncio.sleep(_PROGRESS_EVERY)
                done = self.done + (self.reading.progress() if self.reading else 0)
                await self.responder.show_progress(f"Importing… {done / len(self.files):.0%}")

    def report(self, name: str) -> str:
        lines, total = [], Summary()
        for kind, summary in self.summaries.items():
            lines.append(f"{plain(name)} ({kind}): {summary}.")
            total.add(summary)
        lines += self.faults[:_FAULTS_SHOWN]
        if more := self.faults[_FAULTS_SHOWN:]:
            lines.append(f"Other files with a fault: {len(more):,}.")
        lines += [it.format(**NAMES) for it in total.advice(self.responder.guild.get_channel)]
        if self.holds_export:
            lines.append(
                "I took only its messages. My host can restore its settings from the shell."
            )
        return "\n".join(lines)


async def _suggest_file(responder: Responder, typed: str) -> list[str]:
    names = {it.file for it in responder.server.origins.values() if it.file and responder.is_admin}
    return sorted(name for name in names if typed.lower() in name.lower())


@slash("markov-admin unimport", "Erase what an imported file taught me")
@describe(name="The file's name")
@suggesting("name", _suggest_file)
async def unimport(responder: Responder, name: str) -> None:
    erased = await responder.server.unimport(name)
    text = "I erased {n, plural, one {# message} other {# messages}} from {name}."
    await responder.send(counted(text, n=erased, name=plain(name)))
