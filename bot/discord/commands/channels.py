"""`/markov-admin setup`, `learn`, `stop` and `rescan`: which channels are learned from."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import discord
from discord import ChannelType, app_commands

from bot.discord import reach
from bot.discord.client import Commands, Interaction
from bot.discord.commands.admin import Channel, channels_in, require_admin, require_reader
from bot.discord.components import Handler, button, row
from bot.discord.exchange import Exchange, counted, handling
from bot.discord.messages import Learnable, missing_permissions
from bot.discord.reach import is_shared, listing
from bot.errors import UserError
from bot.store import channels, cursors

Share = Literal["audience", "everywhere"]

_KINDS = [
    ChannelType.text,
    ChannelType.news,
    ChannelType.voice,
    ChannelType.forum,
    ChannelType.media,
    ChannelType.category,
]
_NOTICES = {
    "opt-out": "I now learn from the messages in this channel, to mix new ones with `/markov`. To"
    " keep yours out, and erase any that I have, use `/markov-me optout`.",
    "opt-in": "I now learn from the messages in this channel, to mix new ones with `/markov`, but"
    " only from members who use `/markov-me optin`. `/markov-me optout` erases yours again.",
}


@app_commands.command(description="Pick channels from a menu and start learning")
async def setup(interaction: Interaction) -> None:
    async with handling(interaction) as exchange:
        menu: discord.ui.ChannelSelect[Any] = discord.ui.ChannelSelect(
            custom_id="setup:0", channel_types=_KINDS, max_values=25, placeholder="Pick channels"
        )
        await exchange.send(
            "Which channels should I learn from? I will read their history, and post one notice in"
            " each on how to opt out. Their text will only reach people who can already read it.",
            view=row([menu]),
        )


async def picked(interaction: Interaction, _: int) -> None:
    async with handling(interaction) as exchange:
        require_admin(exchange)
        data: Any = interaction.data
        await _learn(exchange, [int(value) for value in data["values"]], history=True, share=None)


@app_commands.command(description="Learn from a channel, or from each channel of a category")
@app_commands.describe(
    channel="Its public threads are learned too",
    history="Also learn its past messages (default yes)",
    share="Where its text may appear (default: only to people who can already read it)",
)
async def learn(
    interaction: Interaction,
    channel: Channel,
    history: bool | None = None,
    share: Share | None = None,
) -> None:
    async with handling(interaction) as exchange:
        await _learn(exchange, [channel.id], history=history, share=share)


async def _learn(
    exchange: Exchange, picks: Sequence[int], *, history: bool | None, share: Share | None
) -> None:
    server, guild = exchange.server, exchange.guild
    ids = list(dict.fromkeys(id_ for pick in picks for id_ in channels_in(exchange, pick)))
    if not ids:
        raise UserError("That category has no channels that I can learn from.")
    visible = [
        channel
        for channel in map(guild.get_channel, ids)
        if isinstance(channel, Learnable) and channel.permissions_for(guild.me).view_channel
    ]
    started = [channel.id for channel in visible]
    if not started:
        raise UserError(_unseen(ids))
    for id_ in started:
        # Learning more of a shared channel shares more of it.
        stays_shared = not share and server.settings.learns(id_) and is_shared(server, id_)
        if share == "everywhere" or stays_shared:
            require_reader(exchange, id_)

    floor: int | None = exchange.interaction.id if history is False else 0
    if share and history is None:
        floor = None  # changing who may see a channel is no request for more of its past
    shared = None if share is None else share == "everywhere"
    with _restarting(exchange, started):
        new = await server.write(channels.start, started, floor, shared)

    lines = [f"Learning from {listing(started)}{', from now on' if floor else ''}."]
    if hidden := [id_ for id_ in ids if id_ not in started]:
        lines.append(f"- {_unseen(hidden)}")
    lines += _unreadable(visible)
    lines += await notify(exchange, new)
    if everywhere := [id_ for id_ in started if is_shared(server, id_)]:
        lines.append(f"- Text from {listing(everywhere)} is shared everywhere.")
    limits = await reach.describe(exchange.bot, server, exchange.member, started)
    lines += limits.lines
    lines.append(
        "Chat a little, then try `/markov`."
        if floor
        else "Try `/markov` in a moment. `/markov-admin status` shows my progress."
    )
    await exchange.send("\n".join(lines), view=limits.buttons)


@contextmanager
def _restarting(exchange: Exchange, ids: Sequence[int]) -> Iterator[None]:
    """Keep sweeps from writing over cursors that change within."""
    history, guild = exchange.bot.history, exchange.guild
    for id_ in ids:
        history.stop_channel(guild.id, id_)
    try:
        yield
    finally:
        for id_ in ids:  # a live message, or another admin, may have started one meanwhile
            history.stop_channel(guild.id, id_)
        history.review(guild, stopped_too=True)


def _unseen(ids: Sequence[int]) -> str:
    return f"I cannot see {listing(ids)}. Give me **View Channel** there and try again."


def _unreadable(visible: Sequence[Learnable]) -> list[str]:
    lacking: dict[str, list[int]] = {}
    for channel in visible:
        if missing := missing_permissions(channel):
            lacking.setdefault(" and ".join(missing), []).append(channel.id)
    return [
        f"- To read the history of {listing(ids)}, I need **{names}** there."
        for names, ids in lacking.items()
    ]


async def notify(exchange: Exchange, ids: Sequence[int]) -> list[str]:
    """Tell channels' members how to have their say. Gives a line on those left to the admin."""
    posted = await asyncio.gather(*(_post_notice(exchange, id_) for id_ in ids))
    untold = [id_ for id_, done in zip(ids, posted, strict=True) if not done]
    if not untold:
        return []
    return [f"- I could not post in {listing(untold)}: please tell members about `/markov-me`."]


async def _post_notice(exchange: Exchange, channel_id: int) -> bool:
    channel = exchange.guild.get_channel(channel_id)
    if not isinstance(channel, discord.abc.Messageable):  # a forum has only threads
        return False
    if not channel.permissions_for(exchange.guild.me).send_messages:
        return False
    try:
        await channel.send(_NOTICES[exchange.server.settings.consent])
    except discord.HTTPException:
        return False
    return True


async def share_everywhere(interaction: Interaction, channel_id: int) -> None:
    async with handling(interaction) as exchange:
        require_admin(exchange)
        require_reader(exchange, channel_id)
        await exchange.server.write(channels.share, channel_id)
        await exchange.bot.watch.review(exchange.guild)
        await exchange.send(
            f"Text from <#{channel_id}> may now appear in any channel, unless it is age-restricted"
            " or a spoiler. Making the channel more private ends that, and so does"
            " `/markov-admin learn` with `share:audience`.",
            view=row([button("unshare", channel_id, "Undo")]),
        )


async def unshare(interaction: Interaction, channel_id: int) -> None:
    async with handling(interaction) as exchange:
        require_admin(exchange)
        await exchange.server.write(channels.unshare, channel_id)
        await exchange.send(f"Text from <#{channel_id}> now only reaches people who can read it.")


@app_commands.command(description="Stop learning from a channel")
@app_commands.describe(channel="Or a category", forget="Also erase what it taught me (default no)")
async def stop(interaction: Interaction, channel: Channel, forget: bool = False) -> None:
    async with handling(interaction) as exchange:
        ids = channels_in(exchange, channel.id)
        if not forget and not any(map(exchange.server.settings.learns, ids)):
            raise UserError(
                f"I am not learning from {channel.mention}. To erase anything that it taught me"
                " before, add `forget:True`."
            )
        erased = await exchange.server.write(channels.stop, ids, forget=forget)
        for id_ in ids:
            exchange.bot.history.stop_channel(exchange.guild.id, id_)
        text = f"I stopped learning from {channel.mention}"
        if forget:
            text += f", and erased {counted(erased, 'message')}."
        else:
            text += ". What I learned stays in use. To erase it, repeat this with `forget:True`."
        await exchange.send(text)


@app_commands.command(description="Recheck history for edits and deletions")
@app_commands.describe(channel="Or a category (default: every channel that I know)")
async def rescan(interaction: Interaction, channel: Channel | None = None) -> None:
    async with handling(interaction) as exchange:
        server = exchange.server
        asked = channels_in(exchange, channel.id) if channel else server.settings.channels
        ids = [id_ for id_ in asked if id_ in server.settings.channels]
        if not ids:
            raise UserError("There is nothing to recheck. Start with `/markov-admin learn`.")
        with _restarting(exchange, ids):
            await server.write(cursors.restart, ids)
        await exchange.send(
            f"Rechecking {listing(ids)}. `/markov-admin status` shows my progress, and any"
            " permission that I lack."
        )


COMMANDS: Commands = (setup, learn, stop, rescan)
BUTTONS: dict[str, Handler] = {"setup": picked, "share": share_everywhere, "unshare": unshare}
