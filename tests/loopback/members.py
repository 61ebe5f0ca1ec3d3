"""Roles, members, and the bot's own application."""

from dataclasses import dataclass, field

from discord import Permissions

from tests.loopback import commands
from tests.loopback.clock import created_at

MESSAGE_CONTENT_FLAG = 1 << 19


@dataclass(frozen=True)
class User:
    id: int
    name: str
    bot: bool = False

    def payload(self):
        return {
            "id": str(self.id),
            "username": self.name,
            "global_name": None,
            "discriminator": "0",
            "avatar": None,
            "primary_guild": None,
            "public_flags": 0,
            "flags": 0,
            "bot": self.bot,
        }


@dataclass(eq=False)
class Application:
    """An entry in the developer portal. `message_content` is the privileged intent's switch."""

    user: User
    owner: User
    token: str
    message_content: bool = True
    commands: list = field(default_factory=list)

    @property
    def id(self):
        return self.user.id

    def payload(self):
        flags = MESSAGE_CONTENT_FLAG if self.message_content else 0
        return {
            "id": str(self.id),
            "name": self.user.name,
            "description": "",
            "owner": self.owner.payload(),
            "flags": flags,
            "flags_new": str(flags),
            "verify_key": "0" * 64,
            "bot_public": True,
            "bot_require_code_grant": False,
            "redirect_uris": [],
            "eligible_oauth2_scopes": [],
            "explicit_content_filter": 0,
            "approximate_guild_count": 0,
            "approximate_user_install_count": 0,
            "approximate_user_authorization_count": 0,
            **dict.fromkeys(["icon", "type", "team", "interactions_endpoint_url"]),
            "role_connections_verification_url": None,
        }


@dataclass(eq=False)
class Role:
    guild: object = field(repr=False)
    id: int
    name: str
    permissions: Permissions
    position: int
    managed_by: User | None = None

    @property
    def mention(self):
        return f"<@&{self.id}>"

    def edit(self, **permissions):
        """Grant or take away permissions, by discord.py's names for them."""
        with self.guild.changing_permissions():
            self.permissions.update(**permissions)
            self.guild.dispatch("GUILD_ROLE_UPDATE", {"role": self.payload()})

    def delete(self):
        with self.guild.changing_permissions():
            self.guild.roles.remove(self)
            for member in self.guild.members.values():
                member.roles = [role for role in member.roles if role is not self]
            for channel in self.guild.channels:
                channel.overwrites.pop(self, None)
            self.guild.dispatch("GUILD_ROLE_DELETE", {"role_id": str(self.id)})

    def payload(self):
        return {
            "id": str(self.id),
            "name": self.name,
            "permissions": str(self.permissions.value),
            "position": self.position,
            "color": 0,
            "colors": {"primary_color": 0, "secondary_color": None, "tertiary_color": None},
            "hoist": False,
            "mentionable": False,
            "icon": None,
            "unicode_emoji": None,
            "flags": 0,
            "managed": self.managed_by is not None,
            **({"tags": {"bot_id": str(self.managed_by.id)}} if self.managed_by else {}),
        }


@dataclass(eq=False)
class Member:
    guild: object = field(repr=False)
    user: User
    roles: list = field(repr=False)

    slash = commands.slash
    autocomplete = commands.autocomplete
    menu = commands.menu
    press = commands.press
    select = commands.select
    choose = commands.choose

    @property
    def id(self):
        return self.user.id

    @property
    def name(self):
        return self.user.name

    @property
    def mention(self):
        return f"<@{self.id}>"

    @property
    def role(self):
        """A bot's managed role."""
        return next(role for role in self.roles if role.managed_by == self.user)

    def set_roles(self, *roles):
        """Replace all roles but a managed one."""
        with self.guild.changing_permissions():
            self.roles = [*(role for role in self.roles if role.managed_by), *roles]
            # Without the members intent, a bot hears only of its own changes.
            if self is self.guild.me:
                self.guild.dispatch("GUILD_MEMBER_UPDATE", self.payload())

    def leave(self):
        del self.guild.members[self.id]

    def payload(self):
        return {
            "user": self.user.payload(),
            "roles": [str(role.id) for role in self.roles],
            "joined_at": created_at(self.id).isoformat(),
            "flags": 0,
            **dict.fromkeys(["pending", "mute", "deaf"], False),
            **dict.fromkeys(["nick", "avatar", "banner", "premium_since"]),
            "communication_disabled_until": None,
        }
