"""Fetching history: spaced out, repeated until it works, and never mistaken for empty."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import aiohttp
import discord

from bot.discord.messages import missing_permissions, to_learn
from bot.errors import UnavailableError
from bot.message import Message
from bot.servers.sweep import PAGE
from bot.tasks import uninterrupted

T = TypeVar("T")
Report = Callable[[BaseException, str], object]
log = logging.getLogger(__name__)

_REQUESTS_A_SECOND = 40
"""Discord allows a bot 50, over all its processes; replies need the rest."""
_LONGEST_PAUSE = 600
_UNKNOWN_CHANNEL = 10003


class GoneError(Exception):
    """Discord says that the room was deleted."""


class UnreadableError(Exception):
    """The room exists, but the bot may not read its history."""


class Fetcher:
    """Makes all the history requests of a process."""

    def __init__(self, client: discord.Client, share: float, report: Report) -> None:
        """`share` is the fraction of the bot's shards that this process runs."""
        self.client = client
        self._interval = 1 / (_REQUESTS_A_SECOND * share)
        self._report = report
        self._turn = asyncio.Lock()
        self._slow_turn = asyncio.Lock()

    async def persist(self, room: int, work: Callable[[], Awaitable[T]]) -> T:
        """Try until it works, or raise GoneError."""
        pause = 1
        while True:
            try:
                return await work()
            except discord.HTTPException as error:
                if error.code == _UNKNOWN_CHANNEL:
                    raise GoneError from error
                if error.status in (401, 403):
                    pause = _LONGEST_PAUSE  # many refusals get a bot banned
                cause = f"Discord answered {error.status}"
            except UnreadableError:
                pause, cause = _LONGEST_PAUSE, "a permission is missing"
            except (aiohttp.ClientError, OSError):
                cause = "the connection failed"
            except UnavailableError as error:
                cause = str(error)
            except Exception as error:
                self._report(error, "history")  # which stops the bot if its database is damaged
                cause = "see the error above"
            log.warning("History of %d waits %d s: %s", room, pause, cause)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def request(self, send: Callable[[], Awaitable[T]]) -> T:
        await self._turn.acquire()
        asyncio.get_running_loop().call_later(self._interval, self._turn.release)
        # Cancelled while it waits out a global 429, discord.py would never send a request again.
        return await uninterrupted(send())

    async def dawdle(self) -> None:
        """Between them, the monthly rechecks make one request a second."""
        async with self._slow_turn:
            await asyncio.sleep(1)

    async def page(
        self, guild: int, channel: int, room: int, before: int
    ) -> dict[int, Message | None]:
        """Ids, and what may be learned of each. It is only empty if there really is nothing."""
        chat = self.client.get_partial_messageable(room, guild_id=guild)
        start = discord.Object(before) if before else None

        async def fetch() -> dict[int, Message | None]:
            assert self.client.user
            found = chat.history(limit=PAGE, before=start, oldest_first=False)
            return {it.id: to_learn(it, self.client.user.id, channel) async for it in found}

        if found := await self.request(fetch):
            return found
        await self._confirm_access(guild, channel)
        return await self.request(fetch)  # the permission may only just have come back

    async def _confirm_access(self, guild_id: int, channel_id: int) -> None:
        """Without the permission, history is empty and not an error. The cache may be behind."""
        assert self.client.user
        guild = await self.request(partial(self.client.fetch_guild, guild_id, with_counts=False))
        channel = await self.request(partial(guild.fetch_channel, channel_id))
        me = await self.request(partial(guild.fetch_member, self.client.user.id))
        if missing_permissions(channel, me):
            raise UnreadableError
