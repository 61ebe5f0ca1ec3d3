"""Reading one room's history, newest first: messages, edits and deletions that were missed.

A sweep first *catches up*, from the newest message down to where the room's cursor says that
nothing is missing. Then, if that is due, it *goes on* through the rest of the history.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple, TypeVar

import aiohttp
import discord
from msgspec.structs import replace

from bot.discord.messages import Learnable, missing_permissions, to_learn
from bot.errors import UnavailableError
from bot.servers.server import Server
from bot.store import cursors
from bot.store.cursors import Cursor, Page
from bot.store.learned import LAST_ID
from bot.store.transaction import Transaction
from bot.tasks import uninterrupted

T = TypeVar("T")
Report = Callable[[BaseException, str], object]
log = logging.getLogger(__name__)

_PAGE = 100
_RECHECKED = 1_000
"""After a gap, this many of the newest messages are checked at once."""
_MONTH = 30 * 86_400
_REQUESTS_A_SECOND = 40
"""Discord allows a bot 50, over all its processes; replies need the rest."""
_LONGEST_PAUSE = 600
_UNKNOWN_CHANNEL = 10003


class GoneError(Exception):
    """Discord says that the room was deleted."""


class UnreadableError(Exception):
    """The room exists, but the bot may not read its history."""


class Fetcher:
    """All the history requests of a process: spaced out, and repeated until they work."""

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

    async def messages(self, guild_id: int, cursor: Cursor, before: int) -> list[discord.Message]:
        """One page. It is only empty if there really is nothing."""
        room = self.client.get_partial_messageable(cursor.room, guild_id=guild_id)
        start = discord.Object(before) if before < LAST_ID else None

        async def page() -> list[discord.Message]:
            return [it async for it in room.history(limit=_PAGE, before=start, oldest_first=False)]

        if found := await self.request(page):
            return found
        await self._confirm_access(guild_id, cursor.channel)
        return await self.request(page)  # the permission may only just have come back

    async def _confirm_access(self, guild_id: int, channel_id: int) -> None:
        """Without the permission, history is empty and not an error. The cache may be behind."""
        assert self.client.user
        guild = await self.request(partial(self.client.fetch_guild, guild_id, with_counts=False))
        channel = await self.request(partial(guild.fetch_channel, channel_id))
        me = await self.request(partial(guild.fetch_member, self.client.user.id))
        if not isinstance(channel, Learnable) or missing_permissions(channel, me):
            raise UnreadableError


class _Range(NamedTuple):
    """The ids that a sweep has to read: what may be learned, and what is stored."""

    top: int
    bottom: int
    oldest_stored: int
    newest_stored: int
    """When the sweep began. What is stored later is too new for its pages to contradict."""
    learns_all: bool


def _survey(tx: Transaction, cursor: Cursor) -> _Range | None:
    """`None` if the room is not learned from and has nothing stored."""
    cursors.enter(tx, cursor)
    oldest, newest = cursors.extent(tx, cursor.room)
    if tx.settings.learns(cursor.channel):
        floor = tx.settings.channels[cursor.channel].floor
        return _Range(LAST_ID, min(floor, oldest - 1), oldest, newest, learns_all=not floor)
    return _Range(newest + 1, oldest - 1, oldest, newest, learns_all=False) if newest else None


class Sweep:
    def __init__(
        self,
        fetcher: Fetcher,
        clock: Callable[[], float],
        server: Server,
        cursor: Cursor,
        last_message: int | None,
    ) -> None:
        """`last_message` is given for an archived thread alone, and shows if it has a gap."""
        self.cursor = cursor
        self.archived = last_message is not None
        self._last_message = last_message or 0
        self.caught_up = self.archived and not self._fresh and self._last_message <= cursor.synced
        """Whether nothing is missing between the cursor and the live messages."""
        self._fetcher = fetcher
        self._clock = clock
        self._server = server
        self._went_on: tuple[float, int] | None = None
        """When, and from which id."""

    @property
    def _fresh(self) -> bool:
        return self.cursor.before == LAST_ID

    @property
    def due(self) -> bool:
        """Whether the whole history is being read, or should be again."""
        return bool(self.cursor.before) or self._clock() - self.cursor.swept_at > _MONTH

    @property
    def urgent(self) -> bool:
        """Whether there is more to do than the monthly recheck."""
        return not (self.caught_up and self.cursor.swept_at)

    def estimate(self) -> tuple[float, float | None]:
        """The fraction that is done and the seconds left, going by the time that ids stand for."""
        cursor = self.cursor
        if self._fresh or not cursor.before:
            return 0, None
        left = max(cursor.before - cursor.room, 0)  # no message is older than its room
        done = max(1 - left / max(cursor.synced - cursor.room, 1), 0)
        since, start = self._went_on or (0, cursor.before)
        covered = start - cursor.before
        return done, (self._clock() - since) * left / covered if covered > 0 else None

    async def run(self) -> None:
        ids = await self._persist(partial(self._server.write, _survey, self.cursor))
        if not ids:
            return
        position = ids.top if self.caught_up else await self._catch_up(ids)
        self.caught_up = True
        if self.due:
            await self._go_on(ids, min(self.cursor.before or position, ids.top))

    async def _catch_up(self, ids: _Range) -> int:
        """Read until the gap is closed, and give the id that was reached.

        The cursor moves only with the last page, so a kill before that leaves the gap on record.
        """
        position, newest, checked = ids.top, self._last_message, 0
        # These have no gap of their own to close: one reads everything next, one learns nothing.
        fresh, stopped = self._fresh, ids.top < LAST_ID
        while True:
            page = await self._fetch(ids, position)
            position, newest, checked = page.low, max([newest, *page.ids]), checked + len(page.ids)
            closed = checked >= _RECHECKED and (stopped or position <= self.cursor.synced)
            if fresh or closed or position <= ids.bottom:
                before = min(self.cursor.before, position)
                await self._advance(ids, page, replace(self.cursor, synced=newest, before=before))
                return position
            await self._record(page, self.cursor)

    async def _go_on(self, ids: _Range, position: int) -> None:
        self._went_on = self._clock(), position
        while position:
            if not self.urgent:
                await self._fetcher.dawdle()
            page = await self._fetch(ids, position)
            await self._advance(ids, page, replace(self.cursor, before=page.low))
            position = self.cursor.before

    async def _fetch(self, ids: _Range, before: int) -> Page:
        fetcher, me = self._fetcher, self._fetcher.client.user
        assert me
        found = await self._persist(partial(fetcher.messages, self._server.id, self.cursor, before))
        held = {message.id for message in found}
        chat = (to_learn(message, me.id, self.cursor.channel) for message in found)
        # A short page is the last, but only an empty one may erase what is stored below it.
        more = len(held) == _PAGE or (held and ids.oldest_stored < min(held))
        low = min(held) if more else 0
        return Page(low, min(before - 1, ids.newest_stored), held, list(filter(None, chat)))

    async def _advance(self, ids: _Range, page: Page, cursor: Cursor) -> None:
        if page.low <= ids.bottom:
            whole = cursor.whole or ids.learns_all
            cursor = replace(cursor, before=0, swept_at=int(self._clock()), whole=whole)
        await self._record(page, cursor)

    async def _record(self, page: Page, cursor: Cursor) -> None:
        await self._persist(partial(self._server.write, cursors.record, cursor, page))
        self.cursor = cursor

    async def _persist(self, work: Callable[[], Awaitable[T]]) -> T:
        return await self._fetcher.persist(self.cursor.room, work)
