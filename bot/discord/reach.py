"""The audience rule, applied: what a channel may draw on, and where a channel's text may go."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import discord

from bot.discord.audience import Barrier
from bot.discord.audience import describe as describe_outsider
from bot.discord.client import MarkovBot
from bot.discord.components import button, row
from bot.discord.messages import Learnable, can_read, lacks
from bot.errors import UserError
from bot.servers.server import Server
from bot.store import origins, shares

_NOTHING_HERE = (
    "I have nothing that I may use in this channel yet. Someone with Manage Server can teach me"
    " with `/markov-admin setup`."
)
_TOO_EARLY = "I have nothing to draw on yet. Chat a little, then try again!"
_NAMED = 4
_LINES = 6
_BUTTONS = 10


@dataclass
class Reach:
    origins: set[int]
    barriers: dict[int, Barrier]
    """Why each of the other channels is held back."""
    lacking: Sequence[str] = ()
    """The permissions that whoever asks would need to read the room's own history."""
    fed: bool = False
    """Whether a channel that is learned from may appear here, however little it holds."""


async def drawn_on(bot: MarkovBot, server: Server, room: Any, asker: discord.Permissions) -> Reach:
    """All that is shown in `room` must come from these origins. Nothing else decides that."""
    target = room.parent if isinstance(room, discord.Thread) else room
    # Until Discord has described a guild, discord.py makes one up that has no roles.
    if not isinstance(target, discord.abc.GuildChannel) or not target.guild.roles:
        raise UserError("I cannot see this channel yet. Please try again in a moment.")
    guild = target.guild
    target = guild.get_channel(target.id) or target
    await server.settle()
    await bot.watch.review(guild)
    settings, stored = server.settings, server.origins
    shared = shares.in_force(settings, stored.values())
    doubted = origins.doubted_threads(settings, stored.values())
    imported = {id_ for id_, it in stored.items() if it.shared and (it.channel, it.file) in shared}
    learned = set(filter(settings.learns, settings.channels))
    holding = {it.channel for id_, it in stored.items() if id_ not in imported}
    barriers = await bot.audience.barriers(
        target, {id_: (id_, "") in shared for id_ in holding | learned}
    )
    # A shared import is still held back by its channel's age restriction, if there is a channel.
    ours = {*settings.channels, *(share.channel for share in settings.shares)}
    named = {stored[id_].channel for id_ in imported}
    restricted = await bot.audience.barriers(
        target, {id_: True for id_ in named if id_ in ours or guild.get_channel(id_)}
    )
    # Whoever can see the room can read all that passed the rule, but not always the room itself.
    lacking = [] if (target.id, "") in shared else lacks(target, asker)
    closed = barriers.keys() | ({target.id} if lacking else set())
    allowed = {
        id_
        for id_, it in stored.items()
        if it.channel not in (restricted if id_ in imported else closed)
        and it.thread not in doubted
    }
    held_back = restricted | {id_: it for id_, it in barriers.items() if id_ in holding}
    return Reach(allowed, held_back, lacking, fed=bool(learned - closed))


def why_nothing(reach: Reach) -> str:
    """For a member, who must not find out whether other channels hold messages."""
    if reach.lacking:
        return (
            f"You need **{' and '.join(reach.lacking)}** here before I may draw on this channel for"
            " you."
        )
    return _TOO_EARLY if reach.fed else _NOTHING_HERE


def is_shared(server: Server, channel_id: int) -> bool:
    """Whether an admin has let the channel's text appear everywhere, and that still holds."""
    channel, share = server.settings.channels.get(channel_id), server.settings.share_of(channel_id)
    return bool(channel and channel.shared and not (share and share.lapsed))


@dataclass
class Limits:
    """Where some channels' text will not appear, as an admin is told of it."""

    lines: list[str]
    sources: set[int]
    """Those that are kept out of at least one channel."""
    buttons: discord.ui.View | None


async def describe(
    bot: MarkovBot, server: Server, admin: discord.Member, sources: Collection[int]
) -> Limits:
    guild = admin.guild
    await bot.watch.review(guild)
    shared = {id_: is_shared(server, id_) for id_ in sources}
    barred: dict[tuple[int, Barrier], list[int]] = defaultdict(list)
    for target in guild.channels:
        if isinstance(target, Learnable) and target.permissions_for(guild.me).view_channel:
            for source, barrier in (await bot.audience.barriers(target, shared)).items():
                barred[source, barrier].append(target.id)
            await asyncio.sleep(0)
    return _limits(server, admin, {key: listing(targets) for key, targets in barred.items()})


def explain(
    server: Server, admin: discord.Member, barriers: dict[int, Barrier]
) -> tuple[str, discord.ui.View | None]:
    """Tell an admin why a channel has nothing to draw on."""
    known = [pair for pair in barriers.items() if admin.guild.get_channel(pair[0])]
    limits = _limits(server, admin, dict.fromkeys(known, "this channel"))
    lines = ["Nothing that I have learned may appear here.", *limits.lines]
    if len(known) < len(barriers):
        lines.append("- Some text is from channels that I cannot find: see `/markov-admin status`.")
    lines.append("`/markov-admin learn` teaches me this channel's own messages.")
    return "\n".join(lines), limits.buttons


def _limits(
    server: Server, admin: discord.Member, barred: dict[tuple[int, Barrier], str]
) -> Limits:
    """Sources that are kept out of the same targets for the same reason share a line."""
    alike: dict[tuple[str, Barrier], list[int]] = defaultdict(list)
    for (source, barrier), targets in barred.items():
        alike[targets, barrier].append(source)
    lines = [
        f"- Text from {listing(sources)} stays out of {targets}: {barrier.reason}."
        for (targets, barrier), sources in alike.items()
    ]
    if len(lines) > _LINES:
        lines[_LINES:] = [
            "- There is more: give `/markov-admin status` a `channel` to see its own."
        ]
    shareable = dict.fromkeys(source for source, barrier in barred if barrier.shareable)
    sources = {source for source, _ in barred}
    lapses = {it.channel: it.lapsed for it in server.settings.shares if it.lapsed}
    lines[:0] = [
        f"- Sharing <#{id_}> has lapsed, because it was closed to {describe_outsider(who)}."
        for id_, who in lapses.items()
        if id_ in sources and not is_shared(server, id_)
    ][:_LINES]
    return Limits(lines, sources, _share_buttons(admin, shareable))


def _share_buttons(admin: discord.Member, channel_ids: Iterable[int]) -> discord.ui.View | None:
    """Only for channels that the admin can read: a label would give away another's name."""
    channels = [
        it for it in map(admin.guild.get_channel, channel_ids) if it and can_read(it, admin)
    ]
    return row(
        button("share", it.id, f"Share #{it.name[:50]} everywhere") for it in channels[:_BUTTONS]
    )


def listing(channel_ids: Sequence[int]) -> str:
    """Channels as they read in a sentence: "#a, #b and #c", or "#a, #b, #c and 57 more"."""
    names = [f"<#{id_}>" for id_ in channel_ids]
    if len(names) > _NAMED:
        names[_NAMED - 1 :] = [f"{len(names) - _NAMED + 1} more"]
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
