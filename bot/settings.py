"""What a guild's admins have chosen. Stored as one JSON document, and replaced as a whole."""

from typing import Literal

from msgspec import Struct, field

from bot.text import DEFAULT_PREFIXES

Consent = Literal["opt-out", "opt-in"]

SERVER = 0
"""Stands for the whole server among the channels of `Settings.replies`."""


class Channel(Struct, omit_defaults=True):
    """A channel that is learned from, or once was."""

    learning: bool = True
    floor: int = 0
    """Only messages with a greater id are learned."""
    shared: bool = False


class Gate(Struct, omit_defaults=True):
    """Who has one permission in one channel. Each field overrides those above it."""

    open: bool
    granted: frozenset[int] = frozenset()
    """Roles, as are the next two."""
    denied: frozenset[int] = frozenset()
    allowed: frozenset[int] = frozenset()
    members: dict[int, bool] = field(default_factory=dict)


class Outsider(Struct, frozen=True, omit_defaults=True):
    """Someone who cannot read a channel: one member, or anyone with just these roles."""

    roles: tuple[int, ...] = ()
    member: int = 0


class Share(Struct, omit_defaults=True):
    """The terms on which a channel's text, or one imported file's part of it, goes everywhere."""

    channel: int
    file: str = ""
    readers: list[Gate] = field(default_factory=list)
    """As when it was shared, for each permission that reading takes."""
    lapsed: Outsider | None = None
    """One of those readers who was shut out later."""

    @property
    def key(self) -> tuple[int, str]:
        return self.channel, self.file


class Replies(Struct, omit_defaults=True):
    """In a channel, `None` follows the server."""

    chance: float | None = None
    mentions: bool | None = None
    muted_until: float = 0


class Settings(Struct, omit_defaults=True):
    consent: Consent = "opt-out"
    ignore_prefixes: tuple[str, ...] = DEFAULT_PREFIXES
    cooldown: float | None = None
    """`None` follows the host's configuration."""
    blocked: tuple[str, ...] = ()
    channels: dict[int, Channel] = field(default_factory=dict)
    replies: dict[int, Replies] = field(default_factory=dict)
    shares: tuple[Share, ...] = ()
    public_threads: tuple[int, ...] = ()
    """Those among imported threads that are known to be public."""

    @property
    def learned(self) -> list[int]:
        return list(filter(self.learns, self.channels))

    def learns(self, channel: int) -> bool:
        return channel in self.channels and self.channels[channel].learning

    def share_of(self, channel: int, file: str = "") -> Share | None:
        return next((it for it in self.shares if it.key == (channel, file)), None)

    def is_shared(self, channel: int) -> bool:
        """Whether an admin has let all of a channel's text appear everywhere, and that holds."""
        given = channel in self.channels and self.channels[channel].shared
        return given and not ((share := self.share_of(channel)) and share.lapsed)

    def replies_in(self, *channels: int) -> Replies:
        """What holds in a channel, given its id and then its parent's. Any mute counts."""
        levels = [self.replies[id_] for id_ in (*channels, SERVER) if id_ in self.replies]
        return Replies(
            chance=next((level.chance for level in levels if level.chance is not None), 0),
            mentions=next((level.mentions for level in levels if level.mentions is not None), True),
            muted_until=max((level.muted_until for level in levels), default=0),
        )
