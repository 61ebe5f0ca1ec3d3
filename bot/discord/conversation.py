"""Answering when spoken to, and now and then unprompted."""

import logging
from typing import Any

import discord

from bot.brain import speech
from bot.brain.corpus import NothingLearnedError
from bot.brain.guild import Guild
from bot.discord import posting, reach
from bot.discord.client import MarkovBot
from bot.discord.messages import is_chat, may_send
from bot.errors import HostError, UserError
from bot.text import join, learnable

log = logging.getLogger(__name__)

_NOTHING = (
    "I have nothing that I may use here yet. Someone with Manage Server can teach me with"
    " `/markov-admin setup`."
)


async def consider(bot: MarkovBot, guild: Guild, message: discord.Message) -> None:
    room = message.channel
    if not is_chat(message) or not message.guild:
        return
    parent = room.parent_id if isinstance(room, discord.Thread) else room.id
    wishes = guild.settings.replies_in(room.id, parent)
    addressed = bool(wishes.mentions) and _is_addressed(message, message.guild.me)
    if not addressed and bot.brain.rng.random() * 100 >= (wishes.chance or 0):
        return
    if wishes.muted_until > bot.clock() or not message.guild.get_channel(parent):
        return
    permissions = room.permissions_for(message.guild.me)
    # Cleaned, so that no answer gives away a spoiler.
    (prompt,) = learnable([message.content], guild.settings.ignore_prefixes)
    if not may_send(room, permissions) or not (addressed or prompt):
        return
    if addressed or not bot.cooldowns.wait((room.id,), bot.config.reply_cooldown):
        await _answer(bot, guild, message, join(prompt), addressed, permissions)


async def _answer(
    bot: MarkovBot,
    guild: Guild,
    message: discord.Message,
    prompt: str,
    addressed: bool,
    permissions: discord.Permissions,
) -> None:
    """Unprompted, it says something new or nothing."""
    room = message.channel
    try:
        places = (await reach.drawn_on(bot, guild, room)).places
        saying = await guild.think(places, speech.reply, prompt, message.id)
        if not addressed and not saying.original:
            return
        text, view = posting.present(guild, message.id, speech.REPLY, saying)
    except HostError:
        raise
    except UserError as error:
        if not addressed:
            return
        text, view = _NOTHING if isinstance(error, NothingLearnedError) else str(error), None
    extras: dict[str, Any] = {"view": view} if view else {}
    if permissions.read_message_history:
        extras["reference"] = message.to_reference(fail_if_not_exists=False)
    try:
        await room.send(text, **extras)
    except discord.HTTPException as error:
        log.warning("Discord refused a reply in %d with code %d", room.id, error.code)


def _is_addressed(message: discord.Message, me: discord.Member) -> bool:
    replied_to = message.reference.resolved if message.reference else None
    own_role = me.guild.self_role
    return (
        me.id in message.raw_mentions
        or (own_role is not None and own_role.id in message.raw_role_mentions)
        or (isinstance(replied_to, discord.Message) and replied_to.author.id == me.id)
    )
