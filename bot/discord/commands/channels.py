"""`/markov-admin setup`, `learn`, `stop` and `rescan`: which channels are learned from."""

import asyncio
from collections.abc import Sequence
from typing import Any, Literal

import discord
from discord import ChannelType, app_commands

from bot.discord import reach
from bot.discord.client import Commands, Interaction
from bot.discord.commands.admin import Channel, chosen, require_admin, require_reader
from bot.discord.components import Handler, row
from bot.discord.exchange import Exchange, counted, handling
from bot.discord.messages import Learnable, missing_permissions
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
    "opt-out": "I now learn from this channel, to mix new messages with `/markov`. To keep your"
    " messages out, and erase any that I have, use `/markov-me optout`.",
    "opt-in": "I now learn from this channel, to mix new messages with `/markov`, but only from"
    " members who use `/markov-me optin`. `/markov-me optout` undoes that and erases it all.",
}


@app_commands.command(description="Pick channels from a menu and start learning")
async def setup(interaction: Interaction) -> None:
    async with handling(interaction) as exchange:
        menu: discord.ui.ChannelSelect[Any] = discord.ui.ChannelSelect(
            custom_id="setup:0", channel_types=_KINDS, max_values=25, placeholder="Pick channels"
        )
        await exchange.send(
            "Which channels should I learn from? I will read their history, and post one notice in"
            " each on how to opt out. Their text only appears where everyone could read it anyway.",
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
    share="Where its text may appear (default: only where everyone could read it anyway)",
)
async def learn(
    interaction: Interaction, channel: Channel, history: bool = True, share: Share | None = None
) -> None:
    async with handling(interaction) as exchange:
        await _learn(exchange, [channel.id], history=history, share=share)


async def _learn(
    exchange: Exchange, picks: Sequence[int], *, history: bool, share: Share | None
) -> None:
    guild, server = exchange.guild, exchange.server
    ids = list(dict.fromkeys(id_ for pick in picks for id_ in chosen(exchange, pick)))
    if not ids:
        raise UserError("That category has no channels that I can learn from.")
    started: list[Learnable] = []
    lines = []
    for id_ in ids:
        channel = server.get_channel(id_)
        if isinstance(channel, Learnable) and channel.permissions_for(server.me).view_channel:
            started.append(channel)
        else:
            lines.append(f"I cannot see <#{id_}>: give me **View Channel** there and try again.")
    for channel in started:
        if share == "everywhere":
            require_reader(exchange, channel.id)
        exchange.bot.history.stop_channel(server.id, channel.id)

    floor, shared = 0 if history else exchange.interaction.id, share and share == "everywhere"
    try:
        new = await guild.write(channels.start, [it.id for it in started], floor, shared)
    finally:
        exchange.bot.history.review(server)
    told = await asyncio.gather(*(_notify(exchange, it, it.id in new) for it in started))
    limits, shareable = await reach.describe(exchange.bot, guild, server, [it.id for it in started])
    for channel, notified in zip(started, told, strict=True):
        lines.append(f"Learning from {channel.mention}{'' if history else ', from now on'}.")
        if missing := missing_permissions(channel):
            lines.append(f"- To read its history, I need **{' and '.join(missing)}** there.")
        if not notified:
            lines.append("- I could not post there, so please tell members of `/markov-me optout`.")
        lines += [f"- Its text will appear {limit}." for limit in limits[channel.id]]
    if started:
        lines.append("Try `/markov` in a moment. `/markov-admin status` shows how far I am.")
    await exchange.send("\n".join(lines), view=reach.share_buttons(server, shareable))


async def _notify(exchange: Exchange, channel: Learnable, is_new: bool) -> bool:
    """Tell a channel's members, once. False if that is left to the admin."""
    if not is_new:
        return True
    allowed = channel.permissions_for(exchange.server.me).send_messages
    if isinstance(channel, discord.ForumChannel) or not allowed:
        return False
    try:
        await channel.send(_NOTICES[exchange.guild.settings.consent])
    except discord.HTTPException:
        return False
    return True


async def share_everywhere(interaction: Interaction, channel_id: int) -> None:
    async with handling(interaction) as exchange:
        require_admin(exchange)
        require_reader(exchange, channel_id)
        await exchange.guild.write(channels.share, channel_id)
        await exchange.send(
            f"Text from <#{channel_id}> may now appear everywhere, age restriction aside. To undo"
            " that, use `/markov-admin learn` with `share:audience`."
        )


@app_commands.command(description="Stop learning from a channel")
@app_commands.describe(channel="Or a category", forget="Also erase what it taught me (default no)")
async def stop(interaction: Interaction, channel: Channel, forget: bool = False) -> None:
    async with handling(interaction) as exchange:
        ids = chosen(exchange, channel.id)
        if not forget and not any(map(exchange.guild.settings.learns, ids)):
            raise UserError(f"I am not learning from {channel.mention}. `forget:True` erases it.")
        erased = await exchange.guild.write(channels.stop, ids, forget=forget)
        for id_ in ids:
            exchange.bot.history.stop_channel(exchange.server.id, id_)
        await exchange.send(
            f"I stopped learning from {channel.mention}"
            + (
                f", and erased {counted(erased, 'message')}."
                if forget
                else ". What I learned stays in use; `forget:True` erases it."
            )
        )


@app_commands.command(description="Recheck history for edits and deletions")
@app_commands.describe(channel="Or a category (default: every channel that I know)")
async def rescan(interaction: Interaction, channel: Channel | None = None) -> None:
    async with handling(interaction) as exchange:
        guild, history = exchange.guild, exchange.bot.history
        asked = chosen(exchange, channel.id) if channel else guild.settings.channels
        ids = [id_ for id_ in asked if id_ in guild.settings.channels]
        if not ids:
            raise UserError("There is nothing to recheck. Start with `/markov-admin learn`.")
        for id_ in ids:
            history.stop_channel(guild.id, id_)
        try:
            await guild.write(cursors.restart, ids)
        finally:
            history.review(exchange.server, stopped_too=True)
        await exchange.send(
            f"Rechecking {reach.listing([f'<#{id_}>' for id_ in ids])}. "
            "`/markov-admin status` shows how far I am, and any permission that I lack."
        )


COMMANDS: Commands = (setup, learn, stop, rescan)
BUTTONS: dict[str, Handler] = {"setup": picked, "share": share_everywhere}
