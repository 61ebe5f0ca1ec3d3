"""All that a front end can ask of one server. Each verb enforces its own rules.

Verbs that draw on messages take the origins that may show where the answer goes.
"""

from collections.abc import Callable, Collection, Coroutine, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

from bot.message import Message
from bot.servers import exporting, importing, media, saying
from bot.servers.state import Question, State, Work
from bot.speech import babbling, lookup, quiz, scoring
from bot.speech.media import title
from bot.speech.replies import gestures
from bot.store import channels, cursors, guilds, members, origins, preferences, shares, withdrawals

P = ParamSpec("P")
T = TypeVar("T")
Verb = Callable[Concatenate[State, P], Coroutine[Any, Any, T]]


def _writes(work: Work[P, T]) -> Verb[P, T]:
    return lambda server, /, *args, **kwargs: server.write(work, *args, **kwargs)


def _reads(work: Work[P, T]) -> Verb[P, T]:
    async def verb(server: State, /, *args: P.args, **kwargs: P.kwargs) -> T:
        await server.settle()
        return await server.read(work, *args, **kwargs)

    return verb


def _thinks(work: Question[P, T]) -> Verb[Concatenate[Iterable[int], P], T]:
    return lambda server, scope, /, *args, **kwargs: server.think(scope, work, *args, **kwargs)


class Server(State):
    # Saying things
    say = saying.say
    reply = saying.reply
    recall = saying.recall
    sources = saying.sources
    keep_sources = saying.keep_sources
    forget_sources = saying.forget_sources
    remembers = saying.remembers
    alias_post = saying.alias_post
    quiz = _thinks(quiz.ask)
    babble = _thinks(babbling.babble)

    # Pictures, GIFs and stickers
    gif = media.gif
    pictures = media.pictures
    title = _thinks(title)
    instead_of_words = media.instead_of_words
    fitting_emoji = _thinks(gestures.fitting_emoji)
    keep_meme = media.keep_meme
    recall_meme = media.recall_meme

    # Looking things up
    complete = _thinks(lookup.complete)
    neighbours = _thinks(lookup.neighbours)
    score = _thinks(scoring.score)
    rank = _thinks(scoring.rank)
    known_ending = _thinks(babbling.known_ending)
    transitions = _thinks(babbling.transitions)

    async def statistics(self, scope: Iterable[int]) -> lookup.Totals:
        await self.cache.complete()
        return await self.think(scope, lookup.totals)

    # Members
    standing = _reads(members.standing)
    lost_by_opt_in = _reads(members.not_opted_in)
    opt_in = _writes(members.opt_in)
    allow_imitation = _writes(members.allow_imitation)
    ignored = _reads(members.ignored)
    is_forgotten = _reads(withdrawals.is_forgotten)

    async def forget(self, message_ids: Collection[int]) -> int:
        self.turns.forget(message_ids)
        return await self.write(withdrawals.forget_on_request, message_ids)

    async def opt_out(self, member_id: int, now: int) -> int:
        self.turns.forget_member(member_id)
        return await self.write(members.opt_out, member_id, now)

    async def ignore(self, member_id: int, now: int, ignored: bool) -> int:
        if ignored:
            self.turns.forget_member(member_id)
        return await self.write(members.ignore, member_id, now, ignored)

    # Channels
    learn = _writes(channels.learn)
    take_in = _writes(channels.take_in)
    date_categories = _writes(channels.date_categories)
    stop = _writes(channels.stop)
    rescan = _writes(cursors.restart)
    cursors = _reads(cursors.every)
    share = _writes(channels.share)
    unshare = _writes(channels.unshare)
    note_shares = _writes(shares.record)

    # Settings
    configure = _writes(preferences.change)
    set_replies = _writes(preferences.set_replies)
    speak_only_in = _writes(preferences.speak_only_in)
    hush = _writes(preferences.hush)
    switch_consent = _writes(preferences.switch_consent)
    switch_media = _writes(preferences.switch_media)
    block = _writes(preferences.block)
    unblock = _writes(preferences.unblock)

    # Files
    import_file = importing.import_file
    unimport = _writes(importing.remove)
    export = exporting.export
    export_member = exporting.export_member
    classic = exporting.classic

    # The server as a whole
    totals = _reads(guilds.totals)
    holdings = _reads(origins.holdings)
    reset = _writes(guilds.reset)
    leave = _writes(guilds.leave)

    async def erase(self) -> None:
        await self.read(guilds.require_stored)
        await self.write(guilds.purge)

    # Live events, which wait for the next group commit
    def hear(self, message: Message) -> None:
        if message.edited:
            self.turns.forget([message.id])
        if self.in_use if message.edited else self.settings.learns(message.channel_id):
            self.inbox.messages.append(message)

    def hear_deleted(self, messages: Collection[int] = (), rooms: Iterable[int] = ()) -> None:
        self.turns.forget(messages)
        if self.in_use:
            self.inbox.deleted += messages
            self.inbox.deleted_rooms += rooms

    def heard_all(self, room: int, up_to: int) -> None:
        self.inbox.synced[room] = up_to

    # What the audience rule needs to know
    @property
    def shared(self) -> set[shares.Key]:
        return shares.in_force(self.settings, self.origins.values())

    @property
    def doubted_threads(self) -> set[int]:
        return origins.doubted_threads(self.settings, self.origins.values())

    async def confirm_public(self, threads: Iterable[int]) -> None:
        if found := self.doubted_threads.intersection(threads):
            await self.write(origins.confirm_public, found)
