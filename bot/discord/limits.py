"""Telling admins where the audience rule keeps a channel's text out, and why."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import discord

from bot.discord import audience
from bot.discord.audience import Barrier
from bot.discord.buttons import button, row
from bot.discord.client import MarkovBot
from bot.discord.messages import Learnable, missing_permissions
from bot.discord.wording import listing
from bot.settings import Settings

_LINES = 6
_BUTTONS = 10


class Limits(NamedTuple):
    """Where some channels' text will not appear, as an admin is told of it."""

    lines: list[str]
    sources: set[int]
    """Those that are kept out of at least one channel."""
    buttons: discord.ui.View | None


async def describe(bot: MarkovBot, admin: discord.Member, sources: Collection[int]) -> Limits:
    await bot.watch.review(guild := admin.guild)
    settings = bot.servers.get(guild.id).settings
    shared = {id_: settings.is_shared(id_) for id_ in sources}
    barred: dict[tuple[int, Barrier], list[int]] = defaultdict(list)
    for target in guild.channels:
        if isinstance(target, Learnable) and target.permissions_for(guild.me).view_channel:
            for source, barrier in (await bot.audience.barriers(target, shared)).items():
                barred[source, barrier].append(target.id)
            await asyncio.sleep(0)
    return _limits(settings, admin, {key: listing(targets) for key, targets in barred.items()})


def explain(settings: Settings, admin: discord.Member, barriers: dict[int, Barrier]) -> Limits:
    """Tell an admin why a channel has nothing to draw on."""
    known = [pair for pair in barriers.items() if admin.guild.get_channel(pair[0])]
    limits = _limits(settings, admin, dict.fromkeys(known, "this channel"))
    lines = ["Nothing that I have learned may appear here.", *limits.lines]
    if len(known) < len(barriers):
        lines.append("- Some text is from channels that I cannot find: see `/markov-admin status`.")
    lines.append("`/markov-admin learn` teaches me this channel's own messages.")
    return limits._replace(lines=lines)


def _limits(now: Settings, admin: discord.Member, barred: dict[tuple[int, Barrier], str]) -> Limits:
    """Sources that are kept out of the same targets for the same reason share a line."""
    alike: dict[tuple[str, Barrier], list[int]] = defaultdict(list)
    for (source, barrier), targets in barred.items():
        alike[targets, barrier].append(source)
    held = {source for source, _ in barred}
    lapses = {it.channel: it.lapsed for it in now.shares if it.lapsed and it.channel in held}
    lines = [
        f"- Sharing <#{id_}> has lapsed, because it was closed to {audience.describe(who)}."
        for id_, who in lapses.items()
        if not now.is_shared(id_)
    ] + [
        f"- Text from {listing(sources)} stays out of {targets}: {barrier.reason}."
        for (targets, barrier), sources in alike.items()
    ]
    if len(lines) > _LINES:
        lines[_LINES:] = ["- There is more: give `/markov-admin status` a `channel` to see it."]
    shareable = dict.fromkeys(admin.guild.get_channel(id_) for id_, it in barred if it.shareable)
    # Only for channels that the admin can read: a label would give away another's name.
    offered = [it for it in shareable if it and not missing_permissions(it, admin)][:_BUTTONS]
    buttons = [button("share", it.id, f"Share #{it.name[:50]} everywhere") for it in offered]
    return Limits(lines, held, row(buttons))
