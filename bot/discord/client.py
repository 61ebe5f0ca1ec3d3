"""The connection to Discord, and what every handler needs from it."""

import asyncio
import logging
import secrets
import sys
from collections.abc import Callable
from typing import Any

import discord
from discord import app_commands

from bot.config import Config
from bot.discord.audience import Audience
from bot.discord.history import History
from bot.discord.presence import Presence
from bot.discord.sweep import Fetcher
from bot.errors import HostError, UnavailableError
from bot.servers.registry import Servers
from bot.servers.server import Server

log = logging.getLogger(__name__)

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)

_ACCESS_EVENTS = {
    "guild_channel_create",
    "guild_channel_update",
    "guild_role_update",
    "guild_role_delete",
    "member_update",
}


class MarkovBot(discord.AutoShardedClient):
    def __init__(self, config: Config, servers: Servers, clock: Callable[[], float]) -> None:
        shards: dict[str, Any] = {"shard_count": config.shard_count, "shard_ids": config.shard_ids}
        super().__init__(
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            **shards,
        )
        self.config = config
        self.servers = servers
        self.clock = clock
        self.audience = Audience(self)
        share = len(config.shard_ids) / (config.shard_count or 1) if config.shard_ids else 1
        self.history = History(Fetcher(self, share, self.report), servers, clock)
        self.presence = Presence(self, servers, clock)
        self.tree = app_commands.CommandTree(
            self,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        self.cooldowns = Cooldowns(clock)
        self.live_shards: set[int] = set()
        """Those with a session. An open socket alone does not mean that events arrive."""
        self.failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Gets the error of a handler or sweep that found the database unusable."""

        # READY is the only sign of a removal while offline, and discord.py does not pass it on.
        parse_ready = self._connection.parsers["READY"]

        def roll_call(data: Any) -> None:
            self.dispatch("roll_call", data["shard"][0], {int(g["id"]) for g in data["guilds"]})
            parse_ready(data)

        self._connection.parsers["READY"] = roll_call

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Review access as each change is parsed, and not in a handler.

        Handlers run later. After a resume, the cache may by then show a lost permission as
        restored, and the messages that were missed in between would never be fetched.
        """
        if event in _ACCESS_EVENTS:
            try:
                self.history.review(args[0].guild)
            except Exception as error:  # which would otherwise end the connection
                self.report(error, event)
        super().dispatch(event, *args, **kwargs)

    def report(self, error: BaseException | None, where: str) -> str:
        """Log an error that is not the user's doing, and give the code that it is logged under."""
        code = secrets.token_hex(4)
        if isinstance(error, HostError):
            log.error("Reference %s, in %s: %s", code, where, error)
            if not isinstance(error, UnavailableError) and not self.failure.done():
                self.failure.set_exception(error)
        else:
            log.error("Reference %s: unexpected error in %s", code, where, exc_info=error)
        return code

    async def on_error(self, event_method: str, /, *args: Any, **kwargs: Any) -> None:
        self.report(sys.exception(), event_method)


class Cooldowns:
    """A key is a channel's id, or a guild's and a member's."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._until: dict[tuple[int, ...], float] = {}

    def wait(self, key: tuple[int, ...], seconds: float) -> float:
        """The seconds left to wait; if none, the next wait starts now."""
        now = self._clock()
        if len(self._until) > 10_000:
            self._until = {other: end for other, end in self._until.items() if end > now}
        left = max(min(self._until.get(key, now) - now, seconds), 0)  # it may have been lowered
        self._until[key] = now + (left or seconds)
        return left


Interaction = discord.Interaction[MarkovBot]
Commands = tuple[app_commands.Command[Any, ..., None], ...]


def server_of(interaction: Interaction) -> Server:
    return interaction.client.servers.get(interaction.guild_id or 0)
