"""Framed answers. Unlike embeds, they need no permission, and may hold buttons between lines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import discord
from discord import ui

from bot.discord.wording import clickable

Part = str | Sequence[ui.Item[Any]]
"""A paragraph, or a row of buttons or one menu."""

_LIMIT = 3_900
"""Discord takes 4,000 characters, and small print may follow."""
_MORE = "\n…and more than fits here."


def card(title: str, parts: Iterable[Part], command_ids: Mapping[str, int]) -> ui.LayoutView:
    """Empty parts are left out. A paragraph that starts in bold starts a section."""
    frame: ui.Container[Any] = ui.Container(accent_colour=discord.Colour.blurple())
    left = _LIMIT
    for part in filter(None, [f"## {title}", *parts]):
        if not isinstance(part, str):
            frame.add_item(ui.ActionRow(*part))
        elif left > 0:
            if part.startswith("**"):
                frame.add_item(ui.Separator())
            text = clickable(part, command_ids)
            frame.add_item(
                ui.TextDisplay(
                    text if len(text) <= left else text[:left].rpartition("\n")[0] + _MORE
                )
            )
            left -= len(text)
    view = ui.LayoutView(timeout=None).add_item(frame)
    view.stop()  # or discord.py would keep it in memory for ever
    return view
