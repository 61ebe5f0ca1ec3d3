"""History as a background job: one follower a channel, and one sweep for each of its rooms."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

import discord

from bot.discord.fetcher import Fetcher, GoneError, UnreadableError
from bot.discord.gates import READING
from bot.discord.messages import Learnable, missing_permissions
from bot.servers.registry import Servers
from bot.servers.server import Server
from bot.servers.sweep import Cursor, Sweep

_DAY = 86_400
_ARCHIVED_AT_ONCE = 8
"""So that a forum's thousands of old posts do not take every turn from other channels."""


class Progress(NamedTuple):
    done: float
    """Of the channel's own history, by time."""
    seconds_left: float | None
    threads_left: int


class History:
    def __init__(self, fetcher: Fetcher, servers: Servers, clock: Callable[[], float]) -> None:
        self.fetcher = fetcher
        self.clock = clock
        self._servers = servers
        self._followers: dict[int, dict[int, Follower]] = {}
        """By guild, then by channel."""
        self._reviewed_with: dict[int, dict[int, int]] = {}
        """By guild, the bot's roles and what they let it read."""

    def review(self, guild: discord.Guild, *, stopped_too: bool = False) -> None:
        """Follow the channels that are learned from and can be read, and no others.

        With `stopped_too`, also recheck what is still stored from channels that were stopped.
        """
        server = self._servers.get(guild.id)
        self._reviewed_with[guild.id] = _my_roles(guild)
        for channel_id in server.settings.channels:
            self._review(guild, channel_id, stopped_too or server.settings.learns(channel_id))

    def review_roles(self, guild: discord.Guild) -> None:
        """Moving one role updates hundreds, and few updates touch what the bot can read."""
        if self._reviewed_with.get(guild.id) != _my_roles(guild):
            self.review(guild)

    def review_channel(self, channel: discord.abc.GuildChannel) -> None:
        learns = self._servers.get(channel.guild.id).settings.learns(channel.id)
        self._review(channel.guild, channel.id, wanted=learns)

    def _review(self, guild: discord.Guild, channel_id: int, wanted: bool) -> "Follower | None":
        followers = self._followers.setdefault(guild.id, {})
        channel = guild.get_channel(channel_id)
        if guild.unavailable or (isinstance(channel, Learnable) and missing_permissions(channel)):
            self.stop(guild.id, [channel_id])
        elif wanted and channel_id not in followers:
            followers[channel_id] = Follower(self, self._servers.get(guild.id), channel_id)
        return followers.get(channel_id)

    def stop(self, guild_id: int, channels: Iterable[int] | None = None) -> None:
        """Stop following some of a guild's channels, or all."""
        followers = self._followers.get(guild_id, {})
        for channel_id in followers.keys() & (followers if channels is None else channels):
            followers.pop(channel_id).cancel()

    def deleted(self, guild_id: int, room: int) -> None:
        self._servers.get(guild_id).hear_deleted(rooms=[room])
        self.stop(guild_id, [room])

    def has_no_gap(self, guild: discord.Guild, channel_id: int, room: int) -> bool:
        """Whether a live message may move its room's cursor. A new thread starts being followed."""
        follower = self._review(guild, channel_id, wanted=True)
        return bool(follower and follower.has_no_gap(room))

    def progress(self, guild_id: int) -> dict[int, Progress]:
        """For each channel in which something is being fetched."""
        followers = self._followers.get(guild_id, {}).items()
        return {id_: found for id_, follower in followers if (found := follower.progress())}


class Follower:
    """Lasts for as long as the bot hears all that happens in the channel."""

    def __init__(self, history: History, server: Server, channel_id: int) -> None:
        self._history = history
        self._fetcher = history.fetcher
        self._server = server
        self._channel_id = channel_id
        self._cursors: dict[int, Cursor] | None = None
        """As they were at the latest visit."""
        self._visited = False
        self._sweeps: dict[int, Sweep] = {}
        self._running: set[int] = set()
        self._archived = asyncio.Semaphore(_ARCHIVED_AT_ONCE)
        self._tasks: set[asyncio.Task[None]] = set()
        self._spawn(self._follow())

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def has_no_gap(self, room: int) -> bool:
        if room not in self._sweeps:
            self._start(room)
        return room in self._sweeps and self._sweeps[room].caught_up

    def progress(self) -> Progress | None:
        urgent = {room for room in self._running if self._sweeps[room].urgent}
        threads = len(urgent - {self._channel_id})
        if self._channel_id in urgent:
            return Progress(*self._sweeps[self._channel_id].estimate(), threads)
        if not self._visited:
            return Progress(0, None, threads)
        return Progress(1, None, threads) if threads else None

    async def _follow(self) -> None:
        """Visit daily, which is how a monthly recheck comes round in a bot that never restarts."""
        try:
            while True:
                await self._fetcher.persist(self._channel_id, self._visit)
                self._visited = True
                await asyncio.sleep(_DAY)
        except GoneError:
            self._history.deleted(self._server.id, self._channel_id)

    async def _visit(self) -> None:
        """Start a sweep for each room that needs one."""
        client = self._fetcher.client
        guild = client.get_guild(self._server.id)
        channel = guild and guild.get_channel(self._channel_id)
        if not isinstance(channel, Learnable):
            # Absence alone does not mean deletion, but a 404 does.
            await self._fetcher.request(partial(client.fetch_channel, self._channel_id))
            raise UnreadableError
        self._cursors = await self._server.cursors(channel.id)
        if not isinstance(channel, discord.ForumChannel):
            self._start(channel.id)
        if isinstance(channel, discord.TextChannel | discord.ForumChannel):
            for thread in channel.threads:
                if not thread.is_private() and not thread.archived:
                    self._start(thread.id)
            archived = await self._fetcher.request(partial(archived_threads, channel))
            for room, last_message in archived.items():
                self._start(room, last_message)
            for room in self._cursors.keys() - archived.keys() - self._sweeps.keys():
                self._start(room)  # deleted while the bot was away, if Discord says so

    def _start(self, room: int, last_message: int | None = None) -> None:
        if room in self._running or self._cursors is None:
            return
        cursor = self._cursors.get(room) or Cursor(room, self._channel_id)
        sweep = self._sweeps.get(room) or Sweep(
            self._fetcher, self._history.clock, self._server, cursor, last_message
        )
        if sweep.due or not sweep.caught_up:
            self._sweeps[room] = sweep
            self._running.add(room)
            self._spawn(self._run(sweep))

    async def _run(self, sweep: Sweep) -> None:
        try:
            async with self._archived if sweep.archived and sweep.urgent else nullcontext():
                await sweep.run()
        except GoneError:
            self._history.deleted(self._server.id, sweep.cursor.room)
        finally:
            self._running.discard(sweep.cursor.room)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _my_roles(guild: discord.Guild) -> dict[int, int]:
    return {role.id: role.permissions.value & READING for role in guild.me.roles}


async def archived_threads(channel: discord.TextChannel | discord.ForumChannel) -> dict[int, int]:
    """The last message of each public one."""
    return {it.id: it.last_message_id or 0 async for it in channel.archived_threads(limit=None)}
