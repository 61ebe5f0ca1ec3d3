"""Learning a file, in transactions short enough for a running bot to take turns with."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from bot.errors import Reason, RefusedError
from bot.formats import Reading
from bot.formats.problems import FileError, Problem
from bot.message import SOON, Message
from bot.servers.cleaner import Cleaner
from bot.servers.state import State
from bot.store import cursors, learning, origins, shares, transfer, withdrawals
from bot.store.learning import KNOWN, LEARNED
from bot.store.numbering import Numbering
from bot.store.origins import Origin
from bot.store.transaction import Transaction
from bot.store.transfer import Manifest
from bot.tasks import ahead

log = logging.getLogger(__name__)

Progress = Callable[[float], object]

MAX_NAME = 100
"""An import goes by the end of its file's name: as much as fits a choice in Discord."""

MAX_ROOMS = 10_000
"""Channels and threads in an upload. Every command of the guild has to consider each of them."""
_MAX_VALUES = 15 * MAX_ROOMS
_NO_CHOICES = b',"members":[],"withdrawals":{},"cursors":[]}'

UNUSED = (
    "Text from a channel that the server does not have stays unused. To use it, import it again"
    " with {channel} or {share}."
)
AUTHORLESS = "Text with no author ids cannot follow opt-outs; {unimport} removes it."


class _Uploaded(msgspec.Struct):
    """All that is read of an uploaded export's header: where its messages are from."""

    places: msgspec.Raw
    settings: msgspec.Raw


@dataclass
class Summary:
    outcomes: Counter[str] = field(default_factory=Counter)
    authorless: bool = False
    channels: set[int] = field(default_factory=set)
    """The channels whose audience the text follows; zero if the file did not say which."""
    threads: bool = False
    """Whether it has threads that may be private."""

    def __str__(self) -> str:
        skipped = {why: n for why, n in self.outcomes.items() if why not in (LEARNED, KNOWN)}
        reasons = "; ".join(f"{count:,} {why}" for why, count in skipped.items())
        return (
            f"{self.outcomes[LEARNED]:,} learned, {self.outcomes[KNOWN]:,} already known,"
            f" {sum(skipped.values()):,} skipped{f' ({reasons})' if reasons else ''}"
        )

    def add(self, other: "Summary") -> None:
        self.outcomes += other.outcomes
        self.authorless |= other.authorless
        self.channels |= other.channels
        self.threads |= other.threads

    def advice(self, is_known: Callable[[int], object]) -> list[str]:
        """Sentences with slots for a front end's names: `channel`, `share` and `unimport`."""
        applies = {
            UNUSED: not all(map(is_known, self.channels)),
            "Text from a thread is only used once Discord lists it as public.": self.threads,
            AUTHORLESS: self.authorless,
        }
        return [sentence for sentence, holds in applies.items() if holds]


@dataclass
class Import:
    server: State
    file: Reading
    channel: int = 0
    """Treat all of it as this channel's text."""
    shared: bool = False
    trusted: bool = False
    """Whether one of our own exports may also set settings and consent: only for the host."""
    rooms: set[tuple[int, int]] = field(default_factory=set)
    """The channels and threads so far, which the files of one upload count together."""

    def __post_init__(self) -> None:
        self.summary = Summary()
        self._name = self.file.import_name[-MAX_NAME:]
        self._numbering = Numbering()
        self._latest: dict[int, Message] = {}
        self._origins: set[Origin] = set()
        self._doubted = origins.doubted_threads(self.server.settings, self.server.origins.values())
        self._manifest = self._read_header() if self.file.header else None

    async def run(self, on_progress: Progress = id) -> Summary:
        restoring = self._manifest if self.trusted else None
        if restoring:
            await self.server.write(transfer.restore_choices, restoring)
        runs = self.file.batches(1_000, trusted=self.trusted)
        read = partial(asyncio.to_thread, self._next_batch, runs)
        pace = self.server.in_bulk() if self.trusted else nullcontext()
        cleaner = Cleaner(may_start=self.trusted)

        async def clean() -> list[Message] | None:
            if batch := await next_read():
                await asyncio.to_thread(learning.clean, batch, self._prefixes, cleaner.storable)
            return batch

        try:
            with cleaner:
                async with pace, ahead(read) as next_read, ahead(clean) as next_batch:
                    while batch := await next_batch():
                        self.summary.outcomes += await self.server.write(self._store, batch)
                        on_progress(self.file.progress())
        except FileError as error:
            error.kept = self.summary.outcomes[LEARNED]
            log.info("Guild %d: an import broke off; %d learned", self.server.id, error.kept)
            raise
        if restoring:
            await self.server.write(transfer.restore_progress, restoring)
        self.summary.outcomes += self.file.skipped
        log.info(
            "Guild %d: imported a file (%s); %s", self.server.id, self.file.format, self.summary
        )
        return self.summary

    def _read_header(self) -> Manifest:
        try:
            if self.trusted:
                return msgspec.json.decode(self.file.header, type=Manifest)
            upload = msgspec.json.encode(msgspec.json.decode(self.file.header, type=_Uploaded))
            if upload.count(b",") > _MAX_VALUES:  # each takes far more memory than text
                raise FileError(self.file.name, Problem.MANY_CHANNELS, limit=MAX_ROOMS)
            return msgspec.json.decode(upload[:-1] + _NO_CHOICES, type=Manifest)
        except (msgspec.DecodeError, RecursionError) as error:
            raise FileError(self.file.name, Problem.BAD_STATE, line=1, reason=error) from None

    @property
    def _prefixes(self) -> Sequence[str] | None:
        return None if self._manifest else self.server.settings.ignore_prefixes

    def _next_batch(self, runs: Iterator[list[Message]]) -> list[Message]:
        batch: list[Message] = []
        # Small for an upload, so that a running bot's other work has turns.
        left = 3_000_000 if self.trusted else 200_000
        while left > 0 and (run := next(runs, None)):
            batch += run
            left -= sum([len(message.text) for message in run]) + 10 * len(run)
        if self._manifest:
            for message in batch:
                message.edited = self._manifest.withdrawals.get(message.id, 0)
        self._numbering.number(unnumbered := [message for message in batch if not message.id])
        for message in unnumbered:
            self._link_to_last_speaker(message)
        return batch

    def _link_to_last_speaker(self, message: Message) -> None:
        """Made-up ids do not keep the order of a conversation."""
        room = message.thread_id or message.channel_id
        last, self._latest[room] = self._latest.get(room, message), message
        if last.author_id != message.author_id and 0 <= message.sent - last.sent <= SOON:
            message.reply_to = message.reply_to or last.id

    def _store(self, tx: Transaction, batch: list[Message]) -> Counter[str]:
        wanted = self._unfetched(tx, batch) if self.file.from_discord else batch
        self.summary.authorless |= not all(message.author_id for message in batch)
        outcomes = learning.learn(
            tx,
            wanted,
            partial(self._number, tx),
            prefixes=self._prefixes,
            overrule=bool(self.channel or self.shared),
        )
        return outcomes + Counter({KNOWN: len(batch) - len(wanted)})

    def _unfetched(self, tx: Transaction, batch: list[Message]) -> list[Message]:
        """A copy of a channel is only of use where Discord's own history has not been read.

        What that history lacked was deleted, or is by a member who opted out.
        """
        whole = {room: it for room, it in cursors.every(tx).items() if it.whole}
        if self.file.format == "exporter-csv":
            if (self.channel or batch[0].channel_id) in whole:
                return []
            superseded = withdrawals.superseded(tx, [row.id for row in batch if row.sent])
            return [row for row in batch if row.id not in superseded]
        withdrawals.erase_stand_ins(tx, [row.id for row in batch])
        chosen = tx.settings.channels
        gapless = {id_ for id_, it in chosen.items() if it.learning and not it.floor}
        read = {room: it.synced for room, it in whole.items() if it.channel in gapless}
        return [it for it in batch if not 0 < it.id <= read.get(it.thread_id or it.channel_id, 0)]

    def _number(self, tx: Transaction, channel: int, thread: int, exported: int) -> int:
        """The id of the origin that a message is stored under."""
        mirror = self.file.from_discord
        given = Origin(channel, thread, self._name, not channel and not mirror, mirror)
        if self._manifest:
            if not 0 < exported <= len(self._manifest.origins):
                raise FileError(self.file.name, Problem.NO_SUCH_PLACE)
            given = self._manifest.origins[exported - 1]
        origin = self._placed(given)
        number = origins.number(tx, origin)
        if origin.file and origin not in self._origins:
            self._origins.add(origin)
            self._note_terms(tx, given, origin)
        return number

    def _note_terms(self, tx: Transaction, given: Origin, origin: Origin) -> None:
        """An upload must not open up what was stored before it, so it is believed in little."""
        believed = self.trusted or origin.thread not in self._doubted
        if origin.thread and believed and self._shows_public(given):
            origins.confirm_public(tx, [origin.thread])
        elif origin.thread:
            self.summary.threads = True
        key = origin.channel, origin.file
        if self.shared:
            if (self.trusted or self.channel) and tx.settings.share_of(*key):
                shares.record(tx, afresh=[key])
        elif origin.shared and self._manifest and not tx.settings.share_of(*key):
            exported = self._manifest.settings.share_of(given.channel, given.file)
            if exported:
                shares.record(tx, [replace(exported, file=origin.file)])

    def _shows_public(self, given: Origin) -> bool:
        """DiscordChatExporter's private threads are refused, and our own exports say."""
        if self._manifest:
            return not given.file or given.thread in self._manifest.settings.public_threads
        return self.file.format == "exporter-json"

    def _placed(self, given: Origin) -> Origin:
        origin = given
        if not self.trusted:  # all of an upload goes by its name, for `remove` to find
            origin = origin._replace(file=self._name)
        elif self.channel or self.shared:
            origin = origin._replace(file=origin.file or self._name)
        if self.channel and self.channel not in (origin.channel, origin.thread):
            # Discord's history would contradict ids from another channel; a CSV file has none.
            mirror = self.file.format == "exporter-csv"
            thread = 0 if self._shows_public(given) else origin.thread
            origin = Origin(self.channel, thread, origin.file, False, mirror)
        if self.shared:
            origin = origin._replace(shared=True)
        self.rooms.add((origin.channel, origin.thread))
        if len(self.rooms) > MAX_ROOMS and not self.trusted:
            raise FileError(self.file.name, Problem.MANY_CHANNELS, limit=MAX_ROOMS)
        if not origin.shared and origin.file:
            self.summary.channels.add(origin.channel)
        return origin


async def import_file(
    server: State, file: Reading, on_progress: Progress = id, **options: Any
) -> Summary:
    """`options` are those of `Import`, which reads an export's header, and that may be long."""
    return await (await asyncio.to_thread(Import, server, file, **options)).run(on_progress)


def remove(tx: Transaction, name: str) -> int:
    """Erase an import as a whole, and say how many messages that was."""
    name = name[-MAX_NAME:]
    if not name or all(origin.file != name for origin in origins.every(tx).values()):
        raise RefusedError(Reason.NO_SUCH_IMPORT)
    erased = origins.erase(tx, lambda origin: origin.file == name)
    shares.record(tx)
    return tx.tell_erased(erased, "an import was removed")
