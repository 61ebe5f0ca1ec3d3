"""The audience rule, applied: what a channel may draw on, and where a channel's text may go."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import discord

from bot.brain.guild import Guild
from bot.discord.audience import Barrier
from bot.discord.client import MarkovBot
from bot.discord.components import button, row
from bot.discord.messages import Learnable
from bot.errors import UserError

_NAMED = 4
_BUTTONS = 10


@dataclass
class Reach:
    places: set[int]
    barriers: dict[int, Barrier]
    """Why each of the other channels is held back."""


async def drawn_on(bot: MarkovBot, guild: Guild, room: Any) -> Reach:
    """All that is shown in `room` must come from these places. Nothing else decides that."""
    target = room.parent if isinstance(room, discord.Thread) else room
    if not isinstance(target, discord.abc.GuildChannel):
        raise UserError("I cannot see this channel yet. Please try again in a moment.")
    target = target.guild.get_channel(target.id) or target
    await guild.settle()
    places = guild.places
    chosen = guild.settings.channels
    usual = {place.channel for place in places.values() if not place.shared}
    barriers = await bot.audience.barriers(
        target, {id_: id_ in chosen and chosen[id_].shared for id_ in usual}
    )
    # A shared import is still held back by its channel's age restriction, if there is a channel.
    imported = {place.channel for place in places.values() if place.shared}
    restricted = await bot.audience.barriers(
        target, {id_: True for id_ in imported if id_ in chosen or target.guild.get_channel(id_)}
    )
    allowed = {
        id_
        for id_, place in places.items()
        if place.channel not in (restricted if place.shared else barriers)
    }
    return Reach(allowed, restricted | barriers)


async def describe(
    bot: MarkovBot, guild: Guild, server: discord.Guild, sources: Collection[int]
) -> tuple[dict[int, list[str]], list[int]]:
    """Where each source's text will not appear, and the sources that sharing would help."""
    chosen = guild.settings.channels
    shared = {id_: id_ in chosen and chosen[id_].shared for id_ in sources}
    barred: dict[int, dict[Barrier, list[str]]] = {id_: defaultdict(list) for id_ in sources}
    for target in server.channels:
        if isinstance(target, Learnable) and target.permissions_for(server.me).view_channel:
            for source, barrier in (await bot.audience.barriers(target, shared)).items():
                barred[source][barrier].append(target.mention)
            await asyncio.sleep(0)
    lines = {
        source: [f"not in {listing(targets)}: {why.reason}" for why, targets in found.items()]
        for source, found in barred.items()
    }
    return lines, [source for source, found in barred.items() if any(b.shareable for b in found)]


def listing(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more


def explain(
    server: discord.Guild, barriers: dict[int, Barrier]
) -> tuple[str, discord.ui.View | None]:
    """Tell an admin why a channel has nothing to draw on."""
    known = [(id_, barrier) for id_, barrier in barriers.items() if server.get_channel(id_)]
    lines = [f"- <#{id_}> is held back: {barrier.reason}." for id_, barrier in known[:_BUTTONS]]
    if len(known) < len(barriers):
        lines.append("- Some text is from channels that I cannot find: see `/markov-admin status`.")
    text = "\n".join(
        [
            "Nothing that I have learned may appear in this channel.",
            *lines,
            "Teach me this channel with `/markov-admin learn`, or share another one everywhere.",
        ]
    )
    return text, share_buttons(server, [id_ for id_, barrier in known if barrier.shareable])


def share_buttons(server: discord.Guild, channel_ids: list[int]) -> discord.ui.View | None:
    channels = filter(None, map(server.get_channel, channel_ids[:_BUTTONS]))
    return row(button("share", it.id, f"Share #{it.name[:50]} everywhere") for it in channels)
