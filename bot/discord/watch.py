"""Keeping up with Discord on what may be used: shares lapse, and imported threads prove public."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import NoReturn

import discord

from bot.discord.audience import Audience
from bot.discord.fetcher import Fetcher, GoneError
from bot.discord.history import archived_threads
from bot.discord.messages import missing_permissions
from bot.errors import UnavailableError
from bot.servers.registry import Servers
from bot.servers.server import Server
from bot.settings import Settings, Share

_EVERY_SECONDS = 0.5


class Watch:
    def __init__(self, servers: Servers, audience: Audience, fetcher: Fetcher) -> None:
        self._servers = servers
        self._audience = audience
        self._fetcher = fetcher
        self._reviewed: dict[int, Settings] = {}
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._searches: dict[int, asyncio.Task[None]] = {}
        self._sought: dict[int, set[int]] = {}
        """By channel, the threads that have been looked for among its archived ones."""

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
        before = [
            noted.get(key) or Share(*key) for key in server.shared if guild.get_channel(key[0])
        ]
        if before and (after := await self._audience.judge(guild, before)) != before:
            await server.note_shares(after)

    async def _seek_threads(self, guild: discord.Guild, server: Server) -> None:
        """Asking for each thread by its id would be refused for private ones, which risks a ban."""
        if search := self._searches.pop(guild.id, None):
            search.cancel()
        if server.doubted_threads:
            await server.confirm_public(it.id for it in guild.threads if not it.is_private())
            self._searches[guild.id] = asyncio.create_task(self._search(guild, server))

    async def _search(self, guild: discord.Guild, server: Server) -> None:
        async def look_in(channel: discord.TextChannel | discord.ForumChannel) -> None:
            await server.confirm_public(
                await self._fetcher.request(partial(archived_threads, channel))
            )
            self._sought[channel.id] = doubted

        doubted = server.doubted_threads
        # A file that was imported as another channel's text no longer names its threads' parents.
        parents = {origin.channel for origin in server.origins.values() if origin.thread}
        channels: list[discord.TextChannel | discord.ForumChannel]
        channels = [*guild.text_channels, *guild.forums]
        for channel in sorted(channels, key=lambda it: it.id not in parents):
            if not doubted <= self._sought.get(channel.id, set()) and not missing_permissions(
                channel
            ):
                with suppress(GoneError):
                    await self._fetcher.persist(channel.id, partial(look_in, channel))
