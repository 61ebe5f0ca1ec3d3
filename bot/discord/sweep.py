"""Reading one room's history, newest first: messages, edits and deletions that were missed."""

import asyncio
from collections.abc import Callable

import discord
from msgspec.structs import replace

from bot.brain.guild import Guild
from bot.discord.messages import Learnable, missing_permissions, to_learn
from bot.store import cursors
from bot.store.chains import LAST_ID
from bot.store.cursors import Cursor, Page

PAGE = 100
RECHECKED = 1_000
"""After a gap, this many of the newest messages are checked at once."""
MONTH = 30 * 86_400

_REQUESTS_A_SECOND = 40
"""Discord allows a bot 50 in all; replies need the rest."""


class UnreadableError(Exception):
    """The history came back empty because the bot may no longer read it."""


class Pace:
    """Spaces out the history requests of a whole process."""

    def __init__(self) -> None:
        self._any = asyncio.Lock()
        self._slow = asyncio.Lock()

    async def turn(self, *, slow: bool) -> None:
        if slow:
            async with self._slow:
                await asyncio.sleep(1)
        await self._any.acquire()
        asyncio.get_running_loop().call_later(1 / _REQUESTS_A_SECOND, self._any.release)


class Sweep:
    def __init__(
        self,
        client: discord.Client,
        guild: Guild,
        cursor: Cursor,
        pace: Pace,
        clock: Callable[[], float],
    ) -> None:
        self.cursor = cursor
        self.caught_up = False
        """Whether nothing is missing between the cursor and the live messages."""
        self._client = client
        self._guild = guild
        self._pace = pace
        self._clock = clock
        self._room = client.get_partial_messageable(cursor.room, guild_id=guild.id)
        self._bottom = self._newest_stored = 0

    @property
    def due(self) -> bool:
        return bool(self.cursor.before) or self._clock() - self.cursor.swept_at > MONTH

    async def run(self, last_message: int = 0) -> None:
        """Close the gap behind the live messages, then go on with the whole history if due."""
        await self._guild.write(cursors.enter, self.cursor)
        channel = self._guild.settings.channels.get(self.cursor.channel)
        oldest, self._newest_stored = await self._guild.read(cursors.extent, self.cursor.room)
        learning = bool(channel and channel.learning)
        if not learning and not self._newest_stored:
            return
        floor = channel.floor if channel and learning else LAST_ID
        self._bottom = min(floor, oldest - 1)
        top = LAST_ID if learning else self._newest_stored + 1

        position = top
        if not self.caught_up:
            position = await self._catch_up(top, last_message, learning, floor)
            self.caught_up = True
        if self.due:
            position = min(self.cursor.before or position, top)
        while self.due:
            page = await self._fetch(position, slow=bool(self.cursor.swept_at))
            await self._commit(replace(self.cursor, before=position), page, floor)
            position = self.cursor.before

    async def _catch_up(self, position: int, synced: int, learning: bool, floor: int) -> int:
        """A first sweep goes on from its first page; otherwise the gap must be closed first."""
        fresh = self.cursor.before == LAST_ID
        checked = 0
        while True:
            page = await self._fetch(position, slow=False)
            position, checked = page.low, checked + len(page.ids)
            synced = max([synced, *page.ids])
            closed = checked >= RECHECKED and (position <= self.cursor.synced or not learning)
            if fresh or closed or position <= self._bottom:
                await self._commit(replace(self.cursor, synced=synced), page, floor)
                return position
            await self._guild.write(cursors.record, self.cursor, page)

    async def _commit(self, cursor: Cursor, page: Page, floor: int) -> None:
        if page.low <= self._bottom:
            whole = cursor.whole or not floor
            cursor = replace(cursor, before=0, swept_at=int(self._clock()), whole=whole)
        else:
            cursor = replace(cursor, before=min(cursor.before, page.low))
        await self._guild.write(cursors.record, cursor, page)
        self.cursor = cursor

    async def _fetch(self, before: int, *, slow: bool) -> Page:
        await self._pace.turn(slow=slow)
        start = discord.Object(before) if before < LAST_ID else None
        found = [m async for m in self._room.history(limit=PAGE, before=start, oldest_first=False)]
        if not found:
            await self._confirm_access()
        assert self._client.user
        chat = (to_learn(message, self._client.user.id, self.cursor.channel) for message in found)
        ids = {message.id for message in found}
        # What was stored after this sweep began is too new for the page to contradict.
        high = min(before - 1, self._newest_stored)
        return Page(min(ids) if len(ids) == PAGE else 0, high, ids, list(filter(None, chat)))

    async def _confirm_access(self) -> None:
        """Without the permission, history is empty and not an error. The cache may be behind."""
        assert self._client.user
        for _ in range(3):
            await self._pace.turn(slow=False)
        server = await self._client.fetch_guild(self._guild.id, with_counts=False)
        channel = await server.fetch_channel(self.cursor.channel)
        me = await server.fetch_member(self._client.user.id)
        if not isinstance(channel, Learnable) or missing_permissions(channel, me):
            raise UnreadableError
