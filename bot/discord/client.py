"""The connection to Discord, and what every handler needs from it."""

import asyncio
import logging
import secrets
import sys
from collections.abc import Callable, Hashable
from typing import Any

import discord
from discord import app_commands

from bot.config import Config
from bot.discord.audience import Audience
from bot.discord.history import History
from bot.discord.presence import Presence
from bot.discord.sweep import Fetcher
from bot.discord.watch import Watch
from bot.errors import HostError, UnavailableError
from bot.servers.registry import Servers
from bot.servers.server import Server

log = logging.getLogger(__name__)

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)

_CHANNEL_EVENTS = {"guild_channel_create", "guild_channel_update"}
_ROLE_EVENTS = {"guild_role_update", "guild_role_delete", "member_update"}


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
        self.watch = Watch(servers, self.audience, self.history.fetcher)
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

        self._overhear("READY", self._session_began)
        self._overhear("GUILD_CREATE", self._guild_created)
        self._overhear("GUILD_DELETE", self._guild_deleted)
        for event in ("CHANNEL_CREATE", "CHANNEL_UPDATE"):
            self._overhear(event, lambda it: self.audience.flags.note(it.get("guild_id"), it))

    def _overhear(self, event: str, listener: Callable[[Any], None]) -> None:
        """Read a gateway event before discord.py does, for what that does not pass on."""
        parse = self._connection.parsers[event]

        def both(data: Any) -> None:
            listener(data)
            parse(data)

        self._connection.parsers[event] = both

    def _session_began(self, data: Any) -> None:
        """The only sign of a removal while offline."""
        self.dispatch("roll_call", data["shard"][0], {int(it["id"]) for it in data["guilds"]})

    def _guild_created(self, data: Any) -> None:
        """In and after an outage, an invitation is no `guild_join`."""
        for channel in data.get("channels", ()):
            self.audience.flags.note(data["id"], channel)
        self.watch.invalidate(int(data["id"]))
        self.dispatch("membership", int(data["id"]), True)

    def _guild_deleted(self, data: Any) -> None:
        self.dispatch("membership", int(data["id"]), bool(data.get("unavailable")))

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """Review access as each change is parsed, and not in a handler.

        Handlers run later. After a resume, the cache may by then show a lost permission as
        restored, and the messages that were missed in between would never be fetched.
        """
        if event in _CHANNEL_EVENTS or event in _ROLE_EVENTS:
            changed = args[-1]
            try:
                self.watch.invalidate(changed.guild.id)
                if event in _CHANNEL_EVENTS:
                    self.history.review_channel(changed)
                else:
                    self.history.review_roles(changed.guild)
            except Exception as error:  # which would otherwise end the connection
                self.report(error, event)
        super().dispatch(event, *args, **kwargs)

    def cooldown_in(self, server: Server) -> float:
        """Seconds between one member's commands: the server's choice, or else the host's."""
        seconds = server.settings.cooldown
        return self.config.cooldown if seconds is None else seconds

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
    """A key says what is limited and for whom."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._until: dict[Hashable, float] = {}

    def wait(self, key: Hashable, seconds: float, burst: int = 1) -> float:
        """The seconds left to wait; if none, a turn is used. Up to `burst` turns are saved up."""
        now = self._clock()
        if len(self._until) > 10_000:
            self._until = {other: end for other, end in self._until.items() if end > now}
        owed = max(min(self._until.get(key, now) - now, seconds * burst), 0)  # it may be lowered
        left = max(owed - seconds * (burst - 1), 0)
        self._until[key] = now + owed + (0 if left else seconds)
        return left


Interaction = discord.Interaction[MarkovBot]
Commands = tuple[app_commands.Command[Any, ..., None], ...]


def server_of(interaction: Interaction) -> Server:
    return interaction.client.servers.get(interaction.guild_id or 0)
