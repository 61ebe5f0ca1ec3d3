"""Buttons and menus that survive a restart, because they keep nothing in memory.

A custom id is an action and a number, such as `again:123`. The action picks a handler, and the
number is all that it is told: a channel, a time, or a post that the database remembers.
"""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import discord

from bot.discord.client import Interaction

ACTIONS: dict[str, Callable[[Interaction, int], Awaitable[None]]] = {}
"""Filled by `handlers.pressed`. Old posts go on using these names, so none may change."""


def button(
    action: str, number: int, label: str, style: discord.ButtonStyle = discord.ButtonStyle.secondary
) -> discord.ui.Button[Any]:
    return discord.ui.Button(custom_id=f"{action}:{number}", label=label, style=style)


def row(items: Iterable[discord.ui.Item[Any]]) -> discord.ui.View | None:
    view = discord.ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()  # or discord.py would keep it in memory for ever
    return view if view.children else None


async def on_interaction(interaction: Interaction) -> None:
    if interaction.type is not discord.InteractionType.component:
        return
    action, _, number = (interaction.custom_id or "").partition(":")
    if action in ACTIONS and number.isdecimal():
        await ACTIONS[action](interaction, int(number))
    else:
        text = "That button no longer works. Please run the command again."
        await interaction.response.send_message(text, ephemeral=True)
