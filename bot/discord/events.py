"""Gateway events. Any may come twice, late or out of order, and the store allows for that."""

import logging
from collections.abc import Iterable
from contextlib import suppress

import discord

from bot.discord import conversation
from bot.discord.client import MarkovBot
from bot.discord.messages import home_of, to_learn

log = logging.getLogger(__name__)

_GREETING = (
    "Hello! I learn how a server talks, and mix that into new messages. I read nothing until"
    " someone with Manage Server picks channels with `/markov-admin setup`. Then try `/markov`."
)


def register(bot: MarkovBot) -> None:
    events = Events(bot)
    for name in dir(events):
        if name.startswith("on_"):
            setattr(bot, name, getattr(events, name))


class Events:
    def __init__(self, bot: MarkovBot) -> None:
        self._bot = bot

    async def on_ready(self) -> None:
        log.info("Ready: connected as %s to %d server(s)", self._bot.user, len(self._bot.guilds))

    async def on_shard_connect(self, shard: int) -> None:
        self._bot.live_shards.add(shard)

    on_shard_resumed = on_shard_connect

    async def on_shard_disconnect(self, shard: int) -> None:
        self._bot.live_shards.discard(shard)

    async def on_message(self, message: discord.Message) -> None:
        if not message.guild:
            return
        server = self._bot.servers.get(message.guild.id)
        if server.settings.learns(home := home_of(message.channel)):
            if chat := to_learn(message, message.guild.me.id, home):
                server.inbox.messages.append(chat)
            if self._bot.history.has_no_gap(message.guild, home, message.channel.id):
                server.inbox.synced[message.channel.id] = message.id
        await conversation.consider(self._bot, server, message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        me = self._bot.user  # a guild has no `me` until Discord has described it
        if me and message.guild and message.edited_at:  # pins and link previews are updates too
            server = self._bot.servers.get(message.guild.id)
            chat = to_learn(message, me.id, home_of(message.channel))
            if chat and server.in_use:
                server.inbox.messages.append(chat)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._forget(event.guild_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self._forget(event.guild_id, event.message_ids)

    def _forget(self, guild_id: int | None, ids: Iterable[int]) -> None:
        if guild_id and (server := self._bot.servers.get(guild_id)).in_use:
            server.inbox.deleted.extend(ids)

    async def on_thread_join(self, thread: discord.Thread) -> None:
        """Discord lists a channel's threads some time after the bot has gained access to it."""
        self._bot.watch.invalidate(thread.guild.id)
        if self._bot.servers.get(thread.guild.id).settings.learns(home := home_of(thread)):
            self._bot.history.has_no_gap(thread.guild, home, thread.id)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self._bot.history.deleted(event.guild_id, event.thread_id)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._bot.history.deleted(channel.guild.id, channel.id)

    async def on_roll_call(self, shard: int, guild_ids: set[int]) -> None:
        """A new session, in which nothing that was missed is replayed."""
        self._bot.history.stop(guild.id for guild in self._bot.guilds if guild.shard_id == shard)
        await self._bot.presence.roll_call(shard, guild_ids)

    async def on_membership(self, guild_id: int, present: bool) -> None:
        await self._bot.presence.change(guild_id, present)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._bot.history.stop([guild.id])
        self._bot.history.review(guild, stopped_too=True)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._bot.history.stop([guild.id])

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)
        if self._bot.servers.get(guild.id).settings.channels:
            return
        for channel in (guild.system_channel, *guild.text_channels):
            if channel and channel.permissions_for(guild.me).send_messages:
                with suppress(discord.HTTPException):
                    await channel.send(_GREETING)
                return

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._bot.history.stop([guild.id])
