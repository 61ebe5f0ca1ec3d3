"""A guild: its roles, members and channels, and the bot's coming and going."""

from contextlib import contextmanager

from discord import ChannelType, Permissions

from tests.loopback.channels import Channel
from tests.loopback.clock import MILLISECOND, created_at
from tests.loopback.media import Emoji, Sticker
from tests.loopback.members import Member, Role

EVERYONE_MAY = (
    "view_channel",
    "read_message_history",
    "send_messages",
    "send_messages_in_threads",
    "use_application_commands",
    "embed_links",
    "attach_files",
    "add_reactions",
    "external_emojis",
    "connect",
)


class Guild:
    def __init__(self, discord, name):
        self.discord = discord
        self.id = discord.clock.guild_id()
        self.name = name
        self.joined = False
        self.available = True
        self.joined_at = created_at(self.id)
        self.system_channel = None
        self.channels = []
        self.threads = []
        self.members = {}
        self.emojis = []
        self.stickers = []
        permissions = Permissions(**dict.fromkeys(EVERYONE_MAY, True))
        self.everyone = Role(self, self.id, "@everyone", permissions, 0)
        self.roles = [self.everyone]
        self.owner = self.add_member("owner")
        self.me = self.add_member(discord.application.user)

    def __repr__(self):
        return f"<Guild {self.name}>"

    def shard(self, count):
        return self.id // MILLISECOND % count

    def add_role(self, name, managed_by=None, **permissions):
        id_ = self.discord.next_id()
        role = Role(self, id_, name, Permissions(**permissions), len(self.roles), managed_by)
        self.roles.append(role)
        self.dispatch("GUILD_ROLE_CREATE", {"role": role.payload()})
        return role

    def add_member(self, user, *roles, bot=False):
        """Add a new user by name, or another guild's `member.user`. A bot gets a managed role."""
        if isinstance(user, str):
            user = self.discord.add_user(user, bot=bot)
        managed = [self.add_role(user.name, managed_by=user)] if user.bot else []
        self.members[user.id] = member = Member(self, user, [*managed, *roles])
        return member

    def add_channel(self, name, kind="text", *, category=None, nsfw=False, only=None):
        """Add a text, news, voice, stage_voice, forum, media or category channel.

        `only` lists the roles and members who may see it; name `guild.me` to include the bot.
        """
        channel = Channel(self, self.discord.next_id(), name, ChannelType[kind], category, nsfw)
        if category:
            channel.overwrites = dict(category.overwrites)
        if only is not None:
            channel.restrict_to(only)
        self.channels.append(channel)
        self.discord.channels[channel.id] = channel
        self.dispatch("CHANNEL_CREATE", channel.gateway_payload())
        return channel

    def add_emoji(self, name, picture=b""):
        emoji = Emoji(self, self.discord.next_id(), name, picture)
        self.emojis.append(emoji)
        self.dispatch("GUILD_EMOJIS_UPDATE", {"emojis": [e.payload() for e in self.emojis]})
        return emoji

    def add_sticker(self, name):
        sticker = Sticker(self, self.discord.next_id(), name)
        self.stickers.append(sticker)
        self.dispatch("GUILD_STICKERS_UPDATE", {"stickers": [s.payload() for s in self.stickers]})
        return sticker

    def join(self):
        """Invite the bot."""
        self.joined = True
        self.joined_at = self.discord.clock.now()
        self.dispatch("GUILD_CREATE", self.payload())

    def leave(self):
        """Remove the bot."""
        self.dispatch("GUILD_DELETE", {"id": str(self.id)})
        self.joined = False

    def begin_outage(self):
        self.dispatch("GUILD_DELETE", {"id": str(self.id), "unavailable": True})
        self.available = False

    def end_outage(self):
        self.available = True
        self.dispatch("GUILD_CREATE", self.payload() | {"unavailable": False})

    def dispatch(self, event, data):
        if self.joined and self.available:
            self.discord.gateway.dispatch(self, event, data | {"guild_id": str(self.id)})

    @contextmanager
    def changing_permissions(self):
        """Tell the bot of each channel that looks different to it afterwards."""
        before = {
            channel: (channel.visible, channel.gateway_payload()) for channel in self.channels
        }
        yield
        for channel, (was_visible, payload) in before.items():
            if channel.gateway_payload() != payload:
                self.dispatch("CHANNEL_UPDATE", channel.gateway_payload())
            if channel.visible and not was_visible:
                threads = [t.payload() for t in self.active_threads() if t.parent is channel]
                sync = {"channel_ids": [str(channel.id)], "threads": threads, "members": []}
                self.dispatch("THREAD_LIST_SYNC", sync)

    def active_threads(self):
        return [thread for thread in self.threads if thread.visible and not thread.archived]

    def payload(self):
        return {
            "id": str(self.id),
            "name": self.name,
            "owner_id": str(self.owner.id),
            "joined_at": self.joined_at.isoformat(),
            "system_channel_id": self.system_channel and str(self.system_channel.id),
            "preferred_locale": "en-US",
            "member_count": len(self.members),
            "members": [self.me.payload()],
            "roles": [role.payload() for role in self.roles],
            "channels": [channel.gateway_payload() for channel in self.channels],
            "threads": [thread.payload() for thread in self.active_threads()],
            "features": [],
            "emojis": [emoji.payload() for emoji in self.emojis],
            "stickers": [sticker.payload() for sticker in self.stickers],
        }
