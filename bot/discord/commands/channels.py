"""`/markov-admin setup`, `learn`, `stop` and `rescan`: which channels are learned from."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import discord
from discord import ChannelType
from discord.app_commands import describe

from bot.discord import limits
from bot.discord.buttons import button, row
from bot.discord.handlers import Channel, pressed, slash
from bot.discord.messages import announce, channels_in, missing_permissions
from bot.discord.responder import Responder
from bot.discord.wording import counted, listing
from bot.errors import UserError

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


@slash("markov-admin setup", "Pick channels from a menu and start learning")
async def setup(responder: Responder) -> None:
    picker: discord.ui.ChannelSelect[Any] = discord.ui.ChannelSelect(
        custom_id="setup:0", channel_types=_KINDS, max_values=25, placeholder="Pick channels"
    )
    await responder.send(
        "Which channels should I learn from? I will read their history, and post one notice in"
        " each on how to opt out. Their text will only reach people who can already read it.",
        view=row([picker]),
    )


@pressed("setup", admin=True)
async def picked(responder: Responder, _: int) -> None:
    data: Any = responder.interaction.data
    await _learn(responder, [int(value) for value in data["values"]], history=True, share=None)


@slash("markov-admin learn", "Learn from a channel, or from each channel of a category")
@describe(
    channel="Its public threads are learned too",
    history="Also learn its past messages (default yes)",
    share="Where its text may appear (default: only to people who can already read it)",
)
async def learn(
    responder: Responder, channel: Channel, history: bool | None = None, share: Share | None = None
) -> None:
    await _learn(responder, [channel.id], history=history, share=share)


async def _learn(
    responder: Responder, picks: Sequence[int], *, history: bool | None, share: Share | None
) -> None:
    server, guild = responder.server, responder.guild
    ids = list(dict.fromkeys(id_ for pick in picks for id_ in channels_in(responder.guild, pick)))
    if not ids:
        raise UserError("That category has no channels that I can learn from.")
    lacking = {id_: missing_permissions(guild.get_channel(id_)) for id_ in ids}
    started = [id_ for id_ in ids if "View Channel" not in lacking[id_]]
    if not started:
        raise UserError(_unseen(ids))
    for id_ in started:
        # Learning more of a shared channel shares more of it.
        stays_shared = not share and server.settings.learns(id_) and server.settings.is_shared(id_)
        if share == "everywhere" or stays_shared:
            require_reader(responder, id_)

    floor: int | None = responder.interaction.id if history is False else 0
    if share and history is None:
        floor = None  # changing who may see a channel is no request for more of its past
    shared = None if share is None else share == "everywhere"
    with _restarting(responder, started):
        new = await server.learn(started, floor, shared)

    names = listing(started)
    lines = [f"Learning from {names}, from now on." if floor else f"Learning from {names}."]
    if hidden := [id_ for id_ in ids if id_ not in started]:
        lines.append(f"- {_unseen(hidden)}")
    for missing in dict.fromkeys(tuple(lacking[id_]) for id_ in started if lacking[id_]):
        where = listing([id_ for id_ in started if tuple(lacking[id_]) == missing])
        lines.append(f"- To read the history of {where}, I need **{' and '.join(missing)}** there.")
    lines += await notify(responder, new)
    if everywhere := [id_ for id_ in started if server.settings.is_shared(id_)]:
        lines.append(f"- Text from {listing(everywhere)} is shared everywhere.")
    held = await limits.describe(responder.bot, responder.member, started)
    lines += held.lines
    lines.append(
        "Chat a little, then try `/markov`."
        if floor
        else "Try `/markov` in a moment. `/markov-admin status` shows my progress."
    )
    await responder.send("\n".join(lines), view=held.buttons)


def require_reader(responder: Responder, channel_id: int) -> None:
    if missing_permissions(responder.guild.get_channel(channel_id), responder.member):
        raise UserError(
            f"Only an admin who can read <#{channel_id}> may share its text everywhere, and I must"
            " be able to see it too."
        )


@contextmanager
def _restarting(responder: Responder, ids: Sequence[int]) -> Iterator[None]:
    """Keep sweeps from writing over cursors that change within."""
    history, guild = responder.bot.history, responder.guild
    history.stop(guild.id, ids)
    try:
        yield
    finally:
        history.stop(
            guild.id, ids
        )  # a live message, or another admin, may have started one meanwhile
        history.review(guild, stopped_too=True)


def _unseen(ids: Sequence[int]) -> str:
    return f"I cannot see {listing(ids)}. Give me **View Channel** there and try again."


async def notify(responder: Responder, ids: Sequence[int]) -> list[str]:
    """Tell channels' members how to have their say. Gives a line on those left to the admin."""
    notice, rooms = (
        _NOTICES[responder.server.settings.consent],
        map(responder.guild.get_channel, ids),
    )
    posted = await asyncio.gather(*(announce(room, notice) for room in rooms))
    untold = [id_ for id_, done in zip(ids, posted, strict=True) if not done]
    if not untold:
        return []
    return [f"- I could not post in {listing(untold)}: please tell members about `/markov-me`."]


@pressed("share", admin=True)
async def share_everywhere(responder: Responder, channel_id: int) -> None:
    require_reader(responder, channel_id)
    await responder.server.share(channel_id, shared=True)
    await responder.bot.watch.review(responder.guild)
    await responder.send(
        f"Text from <#{channel_id}> may now appear in any channel, unless it is age-restricted"
        " or a spoiler. Making the channel more private ends that, and so does"
        " `/markov-admin learn` with `share:audience`.",
        view=row([button("unshare", channel_id, "Undo")]),
    )


@pressed("unshare", admin=True)
async def unshare(responder: Responder, channel_id: int) -> None:
    await responder.server.share(channel_id, shared=False)
    await responder.send(f"Text from <#{channel_id}> now only reaches people who can read it.")


@slash("markov-admin stop", "Stop learning from a channel")
@describe(channel="Or a category", forget="Also erase what it taught me (default no)")
async def stop(responder: Responder, channel: Channel, forget: bool = False) -> None:
    ids = channels_in(responder.guild, channel.id)
    if not forget and not any(map(responder.server.settings.learns, ids)):
        raise UserError(
            f"I am not learning from {channel.mention}. To erase anything that it taught me"
            " before, add `forget:True`."
        )
    erased = await responder.server.stop(ids, forget=forget)
    responder.bot.history.stop(responder.guild.id, ids)
    await responder.send(
        f"I stopped learning from {channel.mention}, and erased {counted(erased, 'message')}."
        if forget
        else f"I stopped learning from {channel.mention}. What I learned stays in use. To erase it,"
        " repeat this with `forget:True`."
    )


@slash("markov-admin rescan", "Recheck history for edits and deletions")
@describe(channel="Or a category (default: every channel that I know)")
async def rescan(responder: Responder, channel: Channel | None = None) -> None:
    server = responder.server
    asked = channels_in(responder.guild, channel.id) if channel else server.settings.channels
    ids = [id_ for id_ in asked if id_ in server.settings.channels]
    if not ids:
        raise UserError("There is nothing to recheck. Start with `/markov-admin learn`.")
    with _restarting(responder, ids):
        await server.rescan(ids)
    await responder.send(
        f"Rechecking {listing(ids)}. `/markov-admin status` shows my progress, and any"
        " permission that I lack."
    )
