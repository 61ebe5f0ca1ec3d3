"""Keeping up with Discord on what may be used: shares lapse, and imported threads prove public."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn

import discord

from bot.discord.audience import Audience
from bot.discord.history import archived_threads
from bot.discord.messages import missing_permissions
from bot.discord.sweep import Fetcher, GoneError
from bot.errors import UnavailableError
from bot.servers.registry import Servers
from bot.servers.server import Server
from bot.store import origins, shares
from bot.store.settings import Settings, Share

_EVERY_SECONDS = 0.5


@dataclass
class _Search:
    """For some threads among the public ones that each channel has archived."""

    threads: set[int]
    searched: set[int] = field(default_factory=set)
    task: asyncio.Task[None] | None = None


class Watch:
    def __init__(self, servers: Servers, audience: Audience, fetcher: Fetcher) -> None:
        self._servers = servers
        self._audience = audience
        self._fetcher = fetcher
        self._reviewed: dict[int, Settings] = {}
        """A server's settings are a new object after any change to them or to its origins."""
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._searches: defaultdict[int, _Search] = defaultdict(lambda: _Search(set()))

    def invalidate(self, guild_id: int) -> None:
        """Its channels, threads or roles have changed."""
        self._reviewed.pop(guild_id, None)

    async def keep_reviewing(self) -> NoReturn:
        """A share must lapse even if nobody uses it while its channel is private."""
        while True:
            await asyncio.sleep(_EVERY_SECONDS)
            for guild in self._fetcher.client.guilds:
                if self._reviewed.get(guild.id) is not self._servers.get(guild.id).settings:
                    with suppress(UnavailableError):
                        await self.review(guild)

    async def review(self, guild: discord.Guild) -> None:
        """Once this returns, the server's settings allow for all that the bot has heard."""
        server = self._servers.get(guild.id)
        async with self._locks[guild.id]:
            while guild.roles and self._reviewed.get(guild.id) is not server.settings:
                self._reviewed[guild.id] = server.settings
                try:
                    await self._judge_shares(guild, server)
                    await self._seek_threads(guild, server)
                except BaseException:
                    self.invalidate(guild.id)
                    raise

    async def _judge_shares(self, guild: discord.Guild, server: Server) -> None:
        noted = {share.key: share for share in server.settings.shares}
        keys = shares.in_force(server.settings, server.origins.values())
        before = [noted.get(key) or Share(*key) for key in keys if guild.get_channel(key[0])]
        if before and (after := await self._audience.judge(guild, before)) != before:
            await server.write(shares.record, after)

    async def _seek_threads(self, guild: discord.Guild, server: Server) -> None:
        """Asking for each thread by its id would be refused for private ones, which risks a ban."""
        search = self._searches[guild.id]
        if search.task:
            search.task.cancel()
        if doubted := origins.doubted_threads(server.settings, server.origins.values()):
            await _confirm(server, {it.id for it in guild.threads if not it.is_private()})
            if not doubted <= search.threads:
                search = self._searches[guild.id] = _Search(doubted)
            search.task = asyncio.create_task(self._search(guild, server, search.searched))

    async def _search(self, guild: discord.Guild, server: Server, searched: set[int]) -> None:
        async def look_in(channel: discord.TextChannel | discord.ForumChannel) -> None:
            public = await self._fetcher.request(partial(archived_threads, channel))
            await _confirm(server, public)
            searched.add(channel.id)

        # A file that was imported as another channel's text no longer names its threads' parents.
        parents = {origin.channel for origin in server.origins.values() if origin.thread}
        channels: list[discord.TextChannel | discord.ForumChannel]
        channels = [*guild.text_channels, *guild.forums]
        for channel in sorted(channels, key=lambda it: it.id not in parents):
            if channel.id not in searched and not missing_permissions(channel):
                with suppress(GoneError):
                    await self._fetcher.persist(channel.id, partial(look_in, channel))


async def _confirm(server: Server, public: Collection[int]) -> None:
    doubted = origins.doubted_threads(server.settings, server.origins.values())
    if found := doubted.intersection(public):
        await server.write(origins.confirm_public, found)
