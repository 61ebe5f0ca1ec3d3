"""One guild, as the front ends see it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from bot.chain import deadline
from bot.chain.index import Index
from bot.chain.segment import Scope
from bot.errors import UnavailableError
from bot.index.cache import IndexCache
from bot.memo import Memo
from bot.servers.inbox import Inbox
from bot.speech.visible import Notes, NothingLearnedError, Visible
from bot.store import guilds
from bot.store.origins import Origin
from bot.store.settings import Settings
from bot.store.transaction import Transaction
from bot.text import Blocklist

if TYPE_CHECKING:
    from bot.servers.registry import Servers

P = ParamSpec("P")
T = TypeVar("T")

_SCOPES_NOTED = 16
_WAIT_FOR_NEW_MESSAGES = 0.5

_blocklist = lru_cache(maxsize=256)(Blocklist)


class Server:
    def __init__(self, servers: Servers, guild_id: int) -> None:
        self.id = guild_id
        self.settings = Settings()
        """To read; changes go through `write`."""
        self.origins: dict[int, Origin] = {}
        self.revision = 0
        self.inbox = Inbox()
        self.committing = Inbox()
        self.cache = IndexCache(servers.workshop, servers.budget, guild_id)
        self._servers = servers
        self._notes: Memo[Scope, Notes] = Memo(_SCOPES_NOTED)

    @property
    def in_use(self) -> bool:
        """Until it is, not even the ids of edited and deleted messages are kept."""
        return bool(self.origins or self.settings.channels)

    @property
    def blocklist(self) -> Blocklist:
        return _blocklist(self.settings.blocked)

    async def write(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Commit the inbox and then `work`, in one transaction."""
        (result,) = await self._servers.commit([self], lambda tx: work(tx, *args, **kwargs))
        return result

    async def read(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        database = self._servers.database
        return await database.read(lambda db: work(Transaction(db, self.id), *args, **kwargs))

    async def think(
        self,
        origins: Iterable[int],
        work: Callable[Concatenate[Visible, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run `work` in a worker thread, on the messages in some origins."""
        scope = Scope(frozenset(origins))
        if not scope.origins:
            raise NothingLearnedError

        notes = self._notes.recall(scope, Notes)

        def answer(whole: Index) -> T:
            with deadline.running():
                if not (index := whole.within(scope)).messages:
                    raise NothingLearnedError
                visible = Visible(index, scope, self.blocklist, notes, self._servers.rng)
                return work(visible, *args, **kwargs)

        return await self.cache.use(answer)

    async def settle(self) -> None:
        """Catch up with all that has happened so far, here and in other processes.

        While the database cannot be written, new messages may wait, but erasures may not.
        """
        if self.inbox.erases or self.committing.erases:
            await self._servers.flush([self])
        elif self.inbox.messages or self.committing.messages:
            with suppress(TimeoutError, UnavailableError):
                await asyncio.wait_for(self._servers.flush([self]), _WAIT_FOR_NEW_MESSAGES)
        stored = await self._servers.database.read(lambda db: guilds.revision(db, self.id))
        if stored != self.revision:
            await self._servers.refresh()
