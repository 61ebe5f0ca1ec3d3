"""The flags of text and voice channels, which discord.py drops."""

from typing import Any

from bot.discord.gates import VIEW

_HIDDEN = 1 << 17
_SPOILER = 1 << 21


class ChannelFlags:
    def __init__(self) -> None:
        self.hidden: set[int] = set()
        """The bot may not view these, so Discord has made up their names and settings."""
        self.spoilers: set[int] = set()

    def note(self, guild_id: str, channel: dict[str, Any]) -> None:
        """Read a channel's payload before discord.py does, and shut one that is hidden."""
        id_, flags = int(channel["id"]), channel.get("flags") or 0
        self.hidden.discard(id_)
        self.spoilers.discard(id_)
        if flags & _HIDDEN:
            self.hidden.add(id_)
            channel["permission_overwrites"] = [{"id": guild_id, "type": 0, "deny": VIEW}]
        elif flags & _SPOILER:
            self.spoilers.add(id_)
