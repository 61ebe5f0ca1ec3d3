"""Which guilds the bot is in, and erasing those that removed it."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import aiohttp
import discord

from bot.errors import UnavailableError
from bot.servers.registry import Servers
from bot.store import guilds, journal, posts, upkeep

log = logging.getLogger(__name__)

GRACE_DAYS = 7
_HOUR = 3600


class Presence:
    """Only this application's guilds, on this process's shards, are ever marked or erased."""

    def __init__(
        self, client: discord.AutoShardedClient, servers: Servers, clock: Callable[[], float]
    ) -> None:
        self._client = client
        self._servers = servers
        self._clock = clock
        self._present: dict[int, set[int]] = {}
        """By shard, including guilds in an outage."""

    async def roll_call(self, shard: int, guild_ids: set[int]) -> None:
        self._present[shard] = guild_ids
        await self._record()

    async def change(self, guild_id: int, present: bool) -> None:
        shard = self._present[self._shard_of(guild_id)]
        if present != (guild_id in shard):
            shard ^= {guild_id}
            await self._record()

    async def keep_house(self) -> NoReturn:
        database = self._servers.database
        while True:
            await asyncio.sleep(_HOUR)
            with suppress(UnavailableError):
                if not any(shard.is_closed() for shard in self._client.shards.values()):
                    await self._record()
                await database.write(lambda db: posts.expire(db, self._clock()))
                await database.write(lambda db: journal.expire(db, self._clock()))
                await database.maintain(upkeep.compact)

    async def _record(self) -> None:
        application, now = self._client.application_id or 0, self._clock()
        present, shards = set().union(*self._present.values()), set(self._present)

        def is_ours(guild_id: int) -> bool:
            return self._shard_of(guild_id) in shards

        gone = await self._servers.database.write(
            lambda db: guilds.roll_call(db, application, present, is_ours, now)
        )
        for guild_id, since in gone.items():
            if now - since >= GRACE_DAYS * 24 * _HOUR and await self._is_surely_gone(guild_id):
                await self._servers.get(guild_id).write(guilds.leave)
                log.info("Erased guild %d, which removed the bot", guild_id)

    async def _is_surely_gone(self, guild_id: int) -> bool:
        """No event tells of an invitation during an outage until the outage ends."""
        with suppress(discord.HTTPException, aiohttp.ClientError, OSError):
            try:
                await self._client.fetch_guild(guild_id, with_counts=False)
            except (discord.NotFound, discord.Forbidden):
                return guild_id not in self._present[self._shard_of(guild_id)]
        return False

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> 22) % (self._client.shard_count or 1)
