"""One interaction from start to finish: in time, with the right visibility, whatever goes wrong."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

import discord
from discord import app_commands

from bot.discord import reach
from bot.discord.client import Interaction, server_of
from bot.errors import HostError, UnavailableError, UserError
from bot.formats.problems import FileError, Problem
from bot.servers.server import Server
from bot.speech.visible import NothingLearnedError, Visible
from bot.text.markup import AROUND_TAGS

P = ParamSpec("P")
T = TypeVar("T")

NOT_ADMIN = "That needs the Manage Server permission. Please ask someone who has it."
_FILE_ADVICE = {Problem.NOT_TEXT: "Or give its `encoding`, such as utf-16 or cp1252."}

_DEFER_AFTER = 1.2
"""Discord waits 3 s. An answer that is ready sooner needs one request instead of two."""
_LIMIT = 2000
_MAX_PARTS = 5
_BLOCKED_BY_AUTOMOD = 200000


class Exchange:
    def __init__(self, interaction: Interaction, server: Server, *, private: bool) -> None:
        assert interaction.guild
        assert isinstance(interaction.user, discord.Member)
        self.interaction = interaction
        self.server = server
        self.bot = interaction.client
        self.guild = interaction.guild
        self.member = interaction.user
        self._reach = reach.Reach(set(), {})
        self._drawn_on: set[int] = set()
        self._private = private
        self._responding = asyncio.Lock()
        self._deferred = False

    @property
    def is_admin(self) -> bool:
        return self.interaction.permissions.manage_guild

    @property
    def cooldown(self) -> float:
        return self.bot.cooldown_in(self.server)

    async def origins(self) -> set[int]:
        room, asker = self.interaction.channel, self.interaction.permissions
        self._reach = await reach.drawn_on(self.bot, self.server, room, asker)
        self._drawn_on |= self._reach.origins
        return self._reach.origins

    async def think(
        self, work: Callable[Concatenate[Visible, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Ask the brain about what this channel may draw on."""
        return await self.server.think(await self.origins(), work, *args, **kwargs)

    def cool_down(self) -> None:
        if left := self.bot.cooldowns.wait((self.server.id, self.member.id), self.cooldown):
            raise UserError(f"Not so fast! Try again in {math.ceil(left)} s.")

    async def send(self, text: str, *, private: bool | None = None, **extras: Any) -> None:
        """Answer. Long text goes in several messages, with the extras on the last."""
        if self._deferred and self._drawn_on:
            await self._judge_again()
        private = self._private if private is None else private
        *parts, last = _split(text)
        async with self._responding:
            for part in parts:
                await self._send(part, private)
            await self._send(last, private, **{name: it for name, it in extras.items() if it})

    async def _judge_again(self) -> None:
        """A slow answer may have outlived the permissions that it was made under."""
        earlier = self._drawn_on.copy()
        if not earlier <= await self.origins():
            raise UserError("What I may use here changed while I was thinking. Please try again.")

    async def _send(self, text: str, private: bool, **extras: Any) -> None:
        interaction = self.interaction
        if not interaction.response.is_done():
            await interaction.response.send_message(text, ephemeral=private, **extras)
        elif self._deferred and private == self._private and "tts" not in extras:
            files = [extras["file"]] if "file" in extras else []
            await interaction.edit_original_response(
                content=text, view=extras.get("view"), attachments=files
            )
        else:
            if self._deferred:  # its visibility was fixed when it was deferred
                await interaction.delete_original_response()
            await interaction.followup.send(text, ephemeral=private, **extras)
        self._deferred = False

    async def replace_prompt(self, text: str) -> None:
        """Put `text` in place of the message whose button was pressed, until the answer comes."""
        async with self._responding:
            await self.interaction.response.edit_message(content=text, view=None)
            self._deferred = True

    async def show_progress(self, text: str) -> None:
        async with self._responding:
            if self._deferred:
                await self.interaction.edit_original_response(content=text)

    async def defer_when_slow(self) -> None:
        await asyncio.sleep(_DEFER_AFTER)
        async with self._responding:
            if not self.interaction.response.is_done():
                with suppress(discord.HTTPException):
                    await self.interaction.response.defer(ephemeral=self._private, thinking=True)
                    self._deferred = True

    async def apologise(self, error: Exception) -> None:
        """The one handler for all that a command or button raises."""
        view = None
        self._drawn_on.clear()
        if isinstance(error, NothingLearnedError):
            text, view = self._nothing_here()
        elif isinstance(error, FileError):
            text = f"{plain(str(error))} {_FILE_ADVICE.get(error.problem, '')}"
        elif isinstance(error, UserError) and not isinstance(error, HostError):
            text = str(error)
        elif isinstance(error, discord.HTTPException) and error.code == _BLOCKED_BY_AUTOMOD:
            text = "This server's AutoMod blocked what I came up with. Please try again."
        else:
            command = self.interaction.command
            code = self.bot.report(error, command.qualified_name if command else "a button")
            cause = "Something went wrong"
            if isinstance(error, UnavailableError):
                cause = "My database is locked or its disk is full, so I could not do that"
            text = f"{cause}. Please try again, or give my host the reference `{code}`."
        with suppress(discord.HTTPException):
            await self.send(text, private=True, view=view)

    def _nothing_here(self) -> tuple[str, discord.ui.View | None]:
        found, sees = self._reach, self.interaction.app_permissions.view_channel
        if self.is_admin and found.barriers and not found.lacking and sees:
            return reach.explain(self.server, self.member, found.barriers)
        if not found.fed and not sees:
            return "I cannot see this channel. An admin can give me **View Channel** here.", None
        if self.is_admin and not (found.fed or found.lacking):
            return "I have learned nothing yet. Pick channels with `/markov-admin setup`.", None
        return reach.why_nothing(found), None


@asynccontextmanager
async def handling(interaction: Interaction, *, private: bool = True) -> AsyncIterator[Exchange]:
    """Wraps every handler. `private` is how it means to answer; errors always are."""
    exchange = Exchange(interaction, server_of(interaction), private=private)
    timer = asyncio.create_task(exchange.defer_when_slow())
    try:
        yield exchange
    except Exception as error:
        await exchange.apologise(error)
    finally:
        timer.cancel()


async def on_command_error(interaction: Interaction, error: app_commands.AppCommandError) -> None:
    """For what goes wrong before a handler is reached."""
    async with handling(interaction):
        if isinstance(error, app_commands.MissingPermissions):
            raise UserError(NOT_ADMIN)
        raise error


def plain(text: str) -> str:
    """Someone's text, to be shown as it is."""
    parts = AROUND_TAGS.split(text)  # a backslash in a custom emoji's name would break it
    parts[::2] = [discord.utils.escape_markdown(part, ignore_links=False) for part in parts[::2]]
    return "".join(parts)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _split(text: str) -> list[str]:
    parts = [""]
    for line in text.splitlines() if len(text) > _LIMIT else [text]:
        if len(parts[-1]) + len(line) >= _LIMIT and parts[-1]:
            parts.append("")
        parts[-1] += f"{line[: _LIMIT - 1]}\n"
    if len(parts) > _MAX_PARTS:
        parts[_MAX_PARTS - 1 :] = ["…and more than fits here."]
    return [part.strip() for part in parts]
