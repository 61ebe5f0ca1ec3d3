"""One guild, as the front ends see it."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from bot.brain.corpus import Corpus, NothingLearnedError, View
from bot.brain.inbox import Inbox
from bot.brain.mind import Mind
from bot.chain.part import Scope
from bot.errors import UnavailableError
from bot.store import guilds
from bot.store.ledger import Ledger
from bot.store.places import Place
from bot.store.settings import Settings
from bot.text import Blocklist

if TYPE_CHECKING:
    from bot.brain.brain import Brain

P = ParamSpec("P")
T = TypeVar("T")

_REMEMBERED_SAYINGS = 300
_WAIT_FOR_NEW_MESSAGES = 0.5

_blocklist = lru_cache(maxsize=256)(Blocklist)


class Guild:
    def __init__(self, brain: Brain, guild_id: int) -> None:
        self.id = guild_id
        self.settings = Settings()
        """To read; changes go through `write`."""
        self.places: dict[int, Place] = {}
        self.revision = 0
        self.inbox = Inbox()
        self.committing = Inbox()
        self.mind = Mind(brain.database, guild_id, brain.budget)
        self._brain = brain
        self._recent: deque[int] = deque(maxlen=_REMEMBERED_SAYINGS)

    @property
    def in_use(self) -> bool:
        """Until it is, not even the ids of edited and deleted messages are kept."""
        return bool(self.places or self.settings.channels)

    @property
    def blocklist(self) -> Blocklist:
        return _blocklist(self.settings.blocked)

    async def write(
        self, work: Callable[Concatenate[Ledger, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Commit the inbox and then `work`, in one transaction."""
        (result,) = await self._brain.commit([self], lambda ledger: work(ledger, *args, **kwargs))
        return result

    async def read(
        self, work: Callable[Concatenate[Ledger, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        database = self._brain.database
        return await database.read(lambda db: work(Ledger(db, self.id), *args, **kwargs))

    async def think(
        self,
        places: Iterable[int],
        work: Callable[Concatenate[View, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run `work` in a worker thread, on the messages in some places."""
        scope = Scope(frozenset(places))
        if not scope.places:
            raise NothingLearnedError

        def answer(corpus: Corpus) -> T:
            index = corpus.index.within(scope)
            if not index.messages:
                raise NothingLearnedError
            view = View(corpus, scope, index, self.blocklist, self._recent, self._brain.rng)
            return work(view, *args, **kwargs)

        return await self.mind.use(answer)

    async def settle(self) -> None:
        """Catch up with all that has happened so far, here and in other processes.

        While the database cannot be written, new messages may wait, but erasures may not.
        """
        if self.inbox.erases or self.committing.erases:
            await self._brain.flush([self])
        elif self.inbox.messages or self.committing.messages:
            with suppress(TimeoutError, UnavailableError):
                await asyncio.wait_for(self._brain.flush([self]), _WAIT_FOR_NEW_MESSAGES)
        stored = await self._brain.database.read(lambda db: guilds.revision(db, self.id))
        if stored != self.revision:
            await self._brain.refresh()
