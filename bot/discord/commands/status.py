"""`/markov-admin status`: counts, progress and problems, and never any text."""

from collections import Counter

import discord
from discord import app_commands

from bot.discord import reach
from bot.discord.client import Interaction
from bot.discord.commands.admin import Channel, channels_in
from bot.discord.exchange import Exchange, counted, handling, plain
from bot.discord.history import Progress
from bot.discord.messages import Learnable, missing_permissions
from bot.errors import UserError
from bot.store import learned, origins
from bot.store.transaction import Transaction

_SHOWN = 30


@app_commands.command(description="What I learn from, how far I am, and what is in the way")
@app_commands.describe(channel="Only this channel or category")
async def status(interaction: Interaction, channel: Channel | None = None) -> None:
    async with handling(interaction) as exchange:
        server, guild = exchange.server, exchange.guild
        # Before the counts, so that a channel that is called up to date has its full count.
        progress = {
            id_: exchange.bot.history.progress(guild.id, id_) for id_ in server.settings.channels
        }
        await server.settle()
        await exchange.bot.watch.review(guild)
        figures = await server.read(_figures)
        counts: Counter[int] = Counter()
        newest: Counter[int] = Counter()
        for id_, origin in server.origins.items():
            count, last = figures.get(id_, (0, 0))
            if origin.channel in server.settings.channels or guild.get_channel(origin.channel):
                counts[origin.channel] += count
                newest[origin.channel] = max(newest[origin.channel], last)
        ids = list(dict.fromkeys([*server.settings.channels, *counts]))
        if channel:
            asked = channels_in(exchange, channel.id)
            ids = [id_ for id_ in ids if id_ in asked]
        files = [] if channel else _imports(exchange, figures)
        if not ids and not files:
            raise UserError(
                f"I am not learning from {channel.mention if channel else 'any channel'} yet. Pick"
                " channels with `/markov-admin setup`."
            )
        ids.sort(key=lambda id_: not _missing(exchange, id_))  # problems must not be cut off

        lines = [f"I keep **{counted(sum(n for n, _ in figures.values()), 'message')}** in all."]
        if server.cache.partial:
            lines.append("Only the newest fit in my memory. My host can raise `memory_mb`.")
        ruled = {it.channel for it in server.origins.values() if not it.shared}
        ruled |= server.settings.channels.keys()
        ruled |= {share.channel for share in server.settings.shares if share.lapsed}
        sources = [id_ for id_ in ids if id_ in ruled]
        limits = await reach.describe(exchange.bot, server, exchange.member, sources)
        for id_ in ids[:_SHOWN]:
            facts = _facts(exchange, id_, counts[id_], newest[id_], progress.get(id_))
            if reach.is_shared(server, id_):
                facts.append("shared everywhere")
            elif id_ not in limits.sources:
                facts.append("may appear in any channel")
            lines.append(f"<#{id_}>: {' · '.join(facts)}")
        if len(ids) > _SHOWN:
            lines.append(f"…and {len(ids) - _SHOWN} more: name one, or its category, as `channel`.")
        await exchange.send("\n".join(lines + limits.lines + files), view=limits.buttons)


def _figures(tx: Transaction) -> dict[int, tuple[int, int]]:
    """For each origin, its number of messages and its newest."""
    return {id_: (n, learned.extent(tx, id_)[1]) for id_, n in learned.counts(tx).items()}


def _missing(exchange: Exchange, channel_id: int) -> list[str]:
    channel = exchange.guild.get_channel(channel_id)
    return missing_permissions(channel) if isinstance(channel, Learnable) else ["View Channel"]


def _facts(
    exchange: Exchange, channel_id: int, count: int, newest: int, progress: Progress | None
) -> list[str]:
    facts = [counted(count, "message")]
    if newest:
        facts.append(f"newest {discord.utils.format_dt(discord.utils.snowflake_time(newest), 'R')}")
    if missing := _missing(exchange, channel_id):
        facts.append(f"**I need {' and '.join(missing)}**")
    elif progress:
        facts.append(_progress(progress))
    elif exchange.server.settings.learns(channel_id):
        facts.append("up to date")
    if not exchange.server.settings.learns(channel_id):
        facts.append("not learning")
    return facts


def _progress(progress: Progress) -> str:
    text = f"reading history, {progress.done:.0%}"
    if (seconds := progress.seconds_left) is not None:
        left = f"{seconds / 3600:.0f} h" if seconds > 7200 else f"{max(seconds / 60, 1):.0f} min"
        text += f", about {left} left"
    if progress.threads_left:
        text += f", {counted(progress.threads_left, 'thread')} to go"
    return text


def _imports(exchange: Exchange, figures: dict[int, tuple[int, int]]) -> list[str]:
    counts: Counter[str] = Counter()
    unused: Counter[str] = Counter()
    for id_, origin in exchange.server.origins.items():
        if origin.file and id_ in figures:
            counts[origin.file] += figures[id_][0]
            if not origin.shared and not exchange.guild.get_channel(origin.channel):
                unused[origin.file] += figures[id_][0]
    lines = [
        f"Imported from {plain(name)}: {counted(count, 'message')}"
        + (f", **{unused[name]:,} unused**" if unused[name] else "")
        for name, count in counts.most_common(_SHOWN)
    ]
    stored = exchange.server.origins
    doubted = origins.doubted_threads(exchange.server.settings, stored.values())
    if held := sum(
        n for id_, (n, _) in figures.items() if id_ in stored and stored[id_].thread in doubted
    ):
        lines.append(f"I hold back {held:,} from threads that Discord does not list as public.")
    if unused:
        lines.append(
            "Unused text is from channels that this server does not have. Import it again with a"
            " `channel`, or with `share:everywhere`."
        )
    return lines
