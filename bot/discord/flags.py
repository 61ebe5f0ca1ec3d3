"""The flags of text and voice channels, which discord.py drops."""

from typing import Any

import discord

_HIDDEN = 1 << 17
_SPOILER = 1 << 21


class ChannelFlags:
    def __init__(self) -> None:
        self._flags: dict[int, int] = {}

    def is_hidden(self, channel_id: int) -> bool:
        """Whether the bot may not view it, so that Discord has made up its name and settings."""
        return bool(self._flags.get(channel_id, 0) & _HIDDEN)

    def is_spoiler(self, channel_id: int) -> bool:
        return self._flags.get(channel_id, 0) & (_SPOILER | _HIDDEN) == _SPOILER

    def note(self, guild_id: str, channel: dict[str, Any]) -> None:
        """Read a channel's payload before discord.py does, and shut one that is hidden."""
        flags = channel.get("flags") or 0
        if flags & (_HIDDEN | _SPOILER):
            self._flags[int(channel["id"])] = flags
        else:
            self._flags.pop(int(channel["id"]), None)
        if flags & _HIDDEN:
            view = discord.Permissions(view_channel=True).value
            channel["permission_overwrites"] = [{"id": guild_id, "type": 0, "deny": view}]
