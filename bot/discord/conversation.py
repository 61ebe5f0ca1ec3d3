"""Answering when spoken to, and now and then unprompted."""

import logging
import re
from typing import Any

import discord

from bot.discord import posting
from bot.discord.client import MarkovBot
from bot.discord.messages import is_chat, may_send, permissions_of_author
from bot.discord.responder import BaseResponder
from bot.errors import HostError, UserError
from bot.servers.server import Server
from bot.servers.turns import Speaker
from bot.speech.replies import REPLY
from bot.text import join, learnable

log = logging.getLogger(__name__)

_QUICK_TURNS = 4
"""A member gets so many answers at once, and then one for each cooldown."""


async def consider(bot: MarkovBot, server: Server, message: discord.Message) -> None:
    room = message.channel
    if not is_chat(message) or not message.guild:
        return
    parent = room.parent_id if isinstance(room, discord.Thread) else room.id
    wishes = server.settings.replies_in(room.id, parent)
    me = message.guild.me
    text, mentions = _own_mention(me).subn(" ", message.content)
    addressed = bool(wishes.mentions and (mentions or _answered_post(message, me)))
    if not addressed and bot.servers.rng.random() * 100 >= (wishes.chance or 0):
        return
    if wishes.muted_until > bot.clock() or not message.guild.get_channel(parent):
        return
    # Cleaned, so that no answer gives away a spoiler.
    (prompt,) = learnable([text], server.settings.ignore_prefixes)
    if not may_send(room, room.permissions_for(me)) or not (addressed or prompt):
        return
    if addressed:
        key = ("mention", server.id, message.author.id)
        early = bot.cooldowns.wait(key, bot.cooldown_in(server), _QUICK_TURNS)
    else:
        early = bot.cooldowns.wait(("unprompted", room.id), bot.config.reply_cooldown)
    if not early:
        await _MessageResponder(bot, message).answer(join(prompt), addressed)


class _MessageResponder(BaseResponder):
    def __init__(self, bot: MarkovBot, message: discord.Message) -> None:
        super().__init__(bot, message.author, message.channel, permissions_of_author(message))
        self._message = message

    async def answer(self, prompt: str, addressed: bool) -> None:
        id_, post = self._message.id, _answered_post(self._message, self.guild.me)
        try:
            saying = await self.server.reply(
                await self.origins(),
                prompt,
                id_,
                addressed=addressed,
                speaker=Speaker(self.room.id, self._message.author.id),
                quoted=post.content.partition(posting.SMALL_PRINT)[0] if post else "",
            )
            await posting.post(self, id_, REPLY, saying)
        except HostError:
            raise
        except UserError as error:
            if addressed:
                await self._deliver(self.explain(error))

    async def _deliver(self, text: str, **extras: Any) -> None:
        if self.room.permissions_for(self.guild.me).read_message_history:
            extras["reference"] = self._message.to_reference(fail_if_not_exists=False)
        try:
            await self.room.send(text, **extras)
        except discord.HTTPException as error:
            log.warning("Discord refused a reply in %d with code %d", self.room.id, error.code)


def _own_mention(me: discord.Member) -> re.Pattern[str]:
    """It is no part of the prompt. Discord offers the bot's role too, under the same name."""
    role = me.guild.self_role
    return re.compile(f"<@!?{me.id}>" + (f"|{role.mention}" if role else ""))


def _answered_post(message: discord.Message, me: discord.Member) -> discord.Message | None:
    original = message.reference.resolved if message.reference else None
    return original if isinstance(original, discord.Message) and original.author == me else None
