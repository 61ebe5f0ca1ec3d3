"""Telling admins where the audience rule keeps text out, and why, and offering to let it in."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import discord
from xxhash import xxh3_64_intdigest

from bot.discord.audience import Barrier, describe
from bot.discord.buttons import button, row
from bot.discord.client import MarkovBot
from bot.discord.gates import readers_of
from bot.discord.messages import can_read, levels_of, speaking_channels
from bot.discord.wording import listing
from bot.servers.server import Server

SHOWN = 2

Buttons = list[discord.ui.Button[Any]]


@dataclass
class Hold:
    """Channels that have the same readers, and are kept out of some others for the same reason.

    So one press never lets a private channel in along with ordinary ones.
    """

    barrier: Barrier
    pairs: list[tuple[int, int]]
    """Of a source and a target."""

    @property
    def sources(self) -> list[int]:
        return list(dict.fromkeys(source for source, _ in self.pairs))

    @property
    def targets(self) -> list[int]:
        return list(dict.fromkeys(target for _, target in self.pairs))

    @property
    def key(self) -> int:
        """What its button is told, so that a press shares exactly what was shown or nothing."""
        return xxh3_64_intdigest(repr(sorted(self.pairs)).encode())

    def line(self, where: str = "") -> str:
        sources, targets = listing(self.sources, 2), where or listing(self.targets, 3)
        return f"Text from {sources} stays out of {targets}: {self.barrier.reason}."

    def offer(self, admin: discord.Member, action: str = "let-in") -> Buttons:
        """Only for channels that the admin can read: a label would give away another's name."""
        first = admin.guild.get_channel(self.sources[0])
        if not (first and self.barrier.shareable and can_read(first, admin)):
            return []
        what = f"#{first.name[:50]}" if len(self.sources) == 1 else f"these {len(self.sources)}"
        return [button(action, self.key, f"Let {what} in", discord.ButtonStyle.primary)]


async def that_matter(bot: MarkovBot, server: Server, guild: discord.Guild) -> list[Hold]:
    """What stands between where the bot learns and where it speaks, the most text first.

    It may speak in channels that nobody has thought of, such as a server's gate. So only those that
    an admin named count, and learned ones that lose most of the text.
    """
    settings, sizes = server.settings, await weights(server, guild)
    barred = {}
    for target in speaking_channels(guild, settings):
        invited = settings.is_invited(*levels_of(guild, target))
        if invited or settings.learns(target.id):
            found = await _barriers(bot, server, sizes, target)
            most = is_most(found, sizes)
            barred[target.id] = {
                id_: it for id_, it in found.items() if most or (invited and it.shareable)
            }
    return sorted(_grouped(guild, barred), key=lambda it: -sum(map(sizes.__getitem__, it.sources)))


async def about(
    bot: MarkovBot, server: Server, admin: discord.Member, ids: Collection[int], most: int = 1
) -> tuple[list[str], Buttons]:
    """The first that matters of some channels. Of a single one, any is worth a line."""
    holds = await that_matter(bot, server, admin.guild)
    holds = [hold for hold in holds if any(id_ in ids for id_ in hold.sources)][:1]
    offers = holds[0].offer(admin) if holds else []
    if len(ids) == 1 and not holds:
        targets = speaking_channels(admin.guild, server.settings)
        barred = {it.id: await _barriers(bot, server, ids, it) for it in targets}
        holds = _grouped(admin.guild, barred)[:most]
    if len(ids) == 1 and any(hold.barrier.shareable for hold in holds):
        offers += everywhere(admin, ids)
    return [hold.line() for hold in holds], offers


def of_room(guild: discord.Guild, room: Any, barriers: Mapping[int, Barrier]) -> list[Hold]:
    target = getattr(room, "parent_id", room.id)
    return sorted(_grouped(guild, {target: barriers}), key=lambda it: -len(it.pairs))


async def weights(server: Server, guild: discord.Guild) -> Counter[int]:
    """The messages of each channel under the rule, and one more, as history may be on its way."""
    sizes, shared = Counter(server.settings.learned), server.shared
    for origin, count, _ in await server.holdings():
        if not (origin.shared and (origin.channel, origin.file) in shared):
            sizes[origin.channel] += count
    return Counter({id_: size for id_, size in sizes.items() if guild.get_channel(id_)})


def is_most(channels: Iterable[int], sizes: Counter[int]) -> bool:
    return sum(sizes[id_] for id_ in channels) * 2 > sizes.total()


def explain(
    server: Server, admin: discord.Member, heading: str, holds: Sequence[Hold]
) -> tuple[str, discord.ui.View | None]:
    """Tell an admin why the channel that they are in has little to draw on."""
    shown = holds[:SHOWN]
    sources = [id_ for hold in shown for id_ in hold.sources]
    lines = [*lapses(server, sources).values(), *(hold.line("this channel") for hold in shown)]
    if not holds:
        lines.append("It is from channels that I cannot find: see `/markov-admin status`.")
    offers = [offer for hold in shown for offer in hold.offer(admin)]
    if offers and len(sources) == 1:
        offers += everywhere(admin, sources)
    return "\n- ".join([heading, *lines]), row(offers)


def lapses(server: Server, sources: Collection[int]) -> dict[int, str]:
    """A line on each of the first few whose share has lapsed."""
    found = {
        it.channel: f"Sharing <#{it.channel}> has lapsed: it was closed to {describe(it.lapsed)}."
        for it in server.settings.shares
        if it.lapsed and it.channel in sources and not server.settings.shared_with(it.channel)
    }
    return dict(list(found.items())[:SHOWN])


def everywhere(admin: discord.Member, sources: Iterable[int]) -> Buttons:
    channels = map(admin.guild.get_channel, sources)
    return [
        button("share", it.id, f"Share #{it.name[:50]} everywhere")
        for it in channels
        if it and can_read(it, admin)
    ]


async def _barriers(
    bot: MarkovBot, server: Server, sources: Iterable[int], target: discord.abc.GuildChannel
) -> dict[int, Barrier]:
    await asyncio.sleep(0)  # a large server has many thousands of pairs
    await bot.watch.review(target.guild)
    shared = {id_: server.settings.is_shared(id_, target.id) for id_ in sources}
    return await bot.audience.barriers(target, shared)


def _grouped(guild: discord.Guild, barred: Mapping[int, Mapping[int, Barrier]]) -> list[Hold]:
    """`barred` goes by target, and then by source."""
    sources = filter(None, map(guild.get_channel, {id_ for it in barred.values() for id_ in it}))
    readers = {channel.id: readers_of(channel) for channel in sources}
    alike: dict[tuple[Hashable, Barrier], list[tuple[int, int]]] = defaultdict(list)
    for target, barriers in barred.items():
        for source in sorted(barriers.keys() & readers.keys()):
            alike[readers[source], barriers[source]].append((source, target))
    return [Hold(barrier, pairs) for (_, barrier), pairs in alike.items()]
