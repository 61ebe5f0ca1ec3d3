"""History as a background job: one follower a channel, and one sweep for each of its rooms."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

import discord

from bot.brain.brain import Brain
from bot.brain.guild import Guild
from bot.discord.messages import Learnable, missing_permissions
from bot.discord.sweep import Pace, Sweep, UnreadableError
from bot.errors import UserError
from bot.store import cursors
from bot.store.chains import LAST_ID
from bot.store.cursors import Cursor

log = logging.getLogger(__name__)

_UNKNOWN_CHANNEL = 10003
_DAY = 86_400
_LONGEST_PAUSE = 600
_ARCHIVED_AT_ONCE = 8


class Progress(NamedTuple):
    done: float
    """Of the channel's own history, by time."""
    seconds_left: float | None
    threads_left: int


class History:
    def __init__(self, client: discord.Client, brain: Brain, clock: Callable[[], float]) -> None:
        self.client = client
        self.clock = clock
        self.pace = Pace()
        self._brain = brain
        self._followers: dict[int, dict[int, Follower]] = {}
        """By guild, then by channel."""

    def review(self, server: discord.Guild, *, stopped_too: bool = False) -> None:
        """Follow the channels that are learned from and can be read, and no others.

        With `stopped_too`, also recheck what is still stored from channels that were stopped.
        """
        guild = self._brain.guild(server.id)
        for channel_id in guild.settings.channels:
            self._review(server, channel_id, stopped_too or guild.settings.learns(channel_id))

    def _review(self, server: discord.Guild, channel_id: int, wanted: bool) -> "Follower | None":
        followers = self._followers.setdefault(server.id, {})
        channel = server.get_channel(channel_id)
        if server.unavailable or (isinstance(channel, Learnable) and missing_permissions(channel)):
            self.stop_channel(server.id, channel_id)
        elif wanted and channel_id not in followers:
            followers[channel_id] = Follower(self, self._brain.guild(server.id), channel_id)
        return followers.get(channel_id)

    def stop(self, guild_ids: Iterable[int] | None = None) -> None:
        for guild_id in list(self._followers if guild_ids is None else guild_ids):
            for follower in self._followers.pop(guild_id, {}).values():
                follower.cancel()

    def stop_channel(self, guild_id: int, channel_id: int) -> None:
        if follower := self._followers.get(guild_id, {}).pop(channel_id, None):
            follower.cancel()

    def deleted(self, guild_id: int, room: int) -> None:
        guild = self._brain.guild(guild_id)
        if guild.in_use:
            guild.inbox.deleted_rooms.append(room)
        self.stop_channel(guild_id, room)

    def has_no_gap(self, server: discord.Guild, channel_id: int, room: int) -> bool:
        """Whether a live message may move its room's cursor. A new thread starts being followed."""
        follower = self._review(server, channel_id, wanted=True)
        return bool(follower and follower.has_no_gap(room))

    def progress(self, guild_id: int, channel_id: int) -> Progress | None:
        """`None` if nothing is being fetched."""
        follower = self._followers.get(guild_id, {}).get(channel_id)
        return follower.progress() if follower else None


class Follower:
    """Lasts for as long as the bot hears all that happens in the channel."""

    def __init__(self, history: History, guild: Guild, channel_id: int) -> None:
        self._history = history
        self._guild = guild
        self._channel_id = channel_id
        self._sweeps: dict[int, Sweep] = {}
        self._busy: set[int] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._archived = asyncio.Semaphore(_ARCHIVED_AT_ONCE)
        self._cursors: dict[int, Cursor] | None = None
        self._listing = True
        self._started = history.clock()
        self._spawn(self._follow())

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def has_no_gap(self, room: int) -> bool:
        if room not in self._sweeps and self._cursors is not None:
            self._start(room)
        return room in self._sweeps and self._sweeps[room].caught_up

    def progress(self) -> Progress | None:
        urgent = {room for room in self._busy if not self._sweeps[room].cursor.swept_at}
        urgent |= {room for room in self._busy if not self._sweeps[room].caught_up}
        if not urgent and not self._listing:
            return None
        threads = len(urgent - {self._channel_id})
        if self._channel_id not in urgent:
            return Progress(float(not self._listing), None, threads)
        cursor = self._sweeps[self._channel_id].cursor
        if cursor.before in (0, LAST_ID):
            return Progress(0, None, threads)
        # Ids are timestamps, and no message is older than its channel.
        first = (self._cursors or {}).get(cursor.room, cursor).before
        left, covered = (
            max(cursor.before - cursor.room, 0),
            min(first, cursor.synced) - cursor.before,
        )
        seconds = (self._history.clock() - self._started) * left / covered if covered > 0 else None
        return Progress(1 - left / max(cursor.synced - cursor.room, 1), seconds, threads)

    async def _follow(self) -> None:
        while True:
            await self._persist(self._channel_id, self._visit)
            self._listing = False
            await asyncio.sleep(_DAY)

    async def _visit(self) -> None:
        """Start a sweep for each room that needs one."""
        client = self._history.client
        channel = client.get_channel(self._channel_id)
        if not isinstance(channel, Learnable):
            await client.fetch_channel(self._channel_id)  # absence alone does not mean deletion
            raise UnreadableError
        self._cursors = await self._guild.read(cursors.every, channel.id)
        seen = {channel.id}
        if not isinstance(channel, discord.ForumChannel):
            self._start(channel.id)
        if isinstance(channel, discord.TextChannel | discord.ForumChannel):
            for thread in channel.threads:
                if not thread.is_private() and not thread.archived:
                    seen.add(thread.id)
                    self._start(thread.id)
            await self._history.pace.turn(slow=False)
            async for thread in channel.archived_threads(limit=None):
                seen.add(thread.id)
                self._start(thread.id, archived_at=thread.last_message_id or 0)
        for room in self._cursors.keys() - seen:
            self._start(room)  # deleted while the bot was away, if Discord says so

    def _start(self, room: int, archived_at: int | None = None) -> None:
        """`archived_at` is an archived thread's last message, which shows if it has a gap."""
        history = self._history
        cursor = (self._cursors or {}).get(room) or Cursor(room, self._channel_id)
        sweep = self._sweeps.get(room)
        if not sweep:
            sweep = Sweep(history.client, self._guild, cursor, history.pace, history.clock)
            quiet = archived_at is not None and archived_at <= cursor.synced
            sweep.caught_up = quiet and cursor.before != LAST_ID
        if room not in self._busy and (sweep.due or not sweep.caught_up):
            self._sweeps[room] = sweep
            self._busy.add(room)
            self._spawn(self._sweep(sweep, archived_at))

    async def _sweep(self, sweep: Sweep, archived_at: int | None) -> None:
        urgent = archived_at is not None and not sweep.caught_up
        async with self._archived if urgent else nullcontext():
            await self._persist(sweep.cursor.room, partial(sweep.run, archived_at or 0))
        self._busy.discard(sweep.cursor.room)

    async def _persist(self, room: int, work: Callable[[], Awaitable[None]]) -> None:
        """Try until it works, or until Discord says that the room is gone."""
        pause = 1
        while True:
            try:
                return await work()
            except Exception as error:
                if isinstance(error, discord.NotFound) and error.code == _UNKNOWN_CHANNEL:
                    return self._history.deleted(self._guild.id, room)
                if isinstance(error, discord.Forbidden | UnreadableError):
                    pause = _LONGEST_PAUSE  # many refusals get a bot banned
                cause = error if isinstance(error, UserError) else type(error).__name__
                log.warning("History of %d waits %d s: %s", room, pause, cause)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
