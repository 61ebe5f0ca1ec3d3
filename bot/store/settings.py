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

    @property
    def learns_anywhere(self) -> bool:
        return any(channel.learning for channel in self.channels.values())

    def learns(self, channel: int) -> bool:
        return channel in self.channels and self.channels[channel].learning

    def replies_in(self, *channels: int) -> Replies:
        """What holds in a channel, given its id and then its parent's. Any mute counts."""
        levels = [self.replies[id_] for id_ in (*channels, SERVER) if id_ in self.replies]
        return Replies(
            chance=next((level.chance for level in levels if level.chance is not None), 0),
            mentions=next((level.mentions for level in levels if level.mentions is not None), True),
            muted_until=max((level.muted_until for level in levels), default=0),
        )
