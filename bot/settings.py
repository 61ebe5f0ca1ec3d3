"""What a guild's admins have chosen. Stored as one JSON document, and replaced as a whole."""

from typing import Literal

from msgspec import Struct, field

from bot.text import DEFAULT_PREFIXES

Consent = Literal["opt-out", "opt-in"]
Filter = Literal["slurs", "off"]

SERVER = 0
"""Stands for the whole server where a channel is expected."""


class Channel(Struct, omit_defaults=True):
    """A channel that is learned from, or once was."""

    learning: bool = True
    floor: int = 0
    """Only messages with a greater id are learned."""
    shared: bool = False
    """With every channel."""
    shared_with: tuple[int, ...] = ()
    """With just these."""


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
    """The terms on which a channel's text, or one imported file's part of it, is shared."""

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
    """For a thread, a channel, a category or the server. `None` follows the next of these."""

    speak: bool | None = None
    chance: float | None = None
    mentions: bool | None = None
    muted_until: float = 0
    reactions: float | None = None
    """The percentage of messages that get an emoji."""


class Settings(Struct, omit_defaults=True):
    consent: Consent = "opt-out"
    ignore_prefixes: tuple[str, ...] = DEFAULT_PREFIXES
    cooldown: float | None = None
    """`None` follows the host's configuration."""
    media: bool | None = None
    """Whether references to pictures, GIFs and stickers are kept; `None` until an admin chooses."""
    blocked: tuple[str, ...] = ()
    filter: Filter = "slurs"
    order: int = 0
    """Zero is automatic."""
    notice_once: bool = True
    """Whether many channels that are started together share one notice."""
    channels: dict[int, Channel] = field(default_factory=dict)
    categories: dict[int, int] = field(default_factory=dict)
    """Those whose new channels are taken in, each with the least id that counts as new."""
    stopped: tuple[int, ...] = ()
    """Channels that were stopped by name, and so are not learned along with their category."""
    replies: dict[int, Replies] = field(default_factory=dict)
    shares: tuple[Share, ...] = ()
    public_threads: tuple[int, ...] = ()
    """Those among imported threads that are known to be public."""

    @property
    def learned(self) -> list[int]:
        return list(filter(self.learns, self.channels))

    def learns(self, channel: int) -> bool:
        return channel in self.channels and self.channels[channel].learning

    def takes_in(self, channel: int, category: int) -> bool:
        """Whether a channel is due to be learned because its category is."""
        return (
            category in self.categories and not self.learns(channel) and channel not in self.stopped
        )

    def share_of(self, channel: int, file: str = "") -> Share | None:
        return next((it for it in self.shares if it.key == (channel, file)), None)

    def shared_with(self, channel: int) -> tuple[int, ...]:
        """Where an admin has let all of a channel's text appear, unless that has lapsed."""
        given, terms = self.channels.get(channel), self.share_of(channel)
        if not given or (terms and terms.lapsed):
            return ()
        return (SERVER,) if given.shared else given.shared_with

    def is_shared(self, channel: int, target: int = SERVER) -> bool:
        return not {SERVER, target}.isdisjoint(self.shared_with(channel))

    def replies_in(self, *rooms: int) -> Replies:
        """What holds in a room, given its id, its channel's and its category's. Any mute counts."""
        levels = [self.replies[id_] for id_ in (*rooms, SERVER) if id_ in self.replies]
        return Replies(
            speak=next((level.speak for level in levels if level.speak is not None), True),
            chance=next((level.chance for level in levels if level.chance is not None), 0),
            mentions=next((level.mentions for level in levels if level.mentions is not None), True),
            reactions=next((it.reactions for it in levels if it.reactions is not None), 0),
            muted_until=max((level.muted_until for level in levels), default=0),
        )

    def is_invited(self, *rooms: int) -> bool:
        """Whether an admin has asked for the bot in this very room, channel or category."""
        levels = (self.replies[id_] for id_ in rooms if id_ in self.replies)
        return any(level.speak or level.chance for level in levels)

    def chance_in(self, *rooms: int, of: Literal["chance", "reactions"] = "chance") -> float:
        """Of an unprompted reply or a reaction. The server's holds only where the bot learns."""
        own = (getattr(self.replies[id_], of) for id_ in rooms if id_ in self.replies)
        welcome = any(map(self.learns, rooms)) or any(own)
        return float(getattr(self.replies_in(*rooms), of)) if welcome else 0
