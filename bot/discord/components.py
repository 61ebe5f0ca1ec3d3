"""Buttons, menus and autocomplete choices. They keep no state in memory, and survive a restart.

A component's custom id is an action and a number, such as `again:123`. One table routes them.
"""

from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

import discord
from discord import app_commands

from bot.discord.client import Interaction

Handler = Callable[[Interaction, int], Awaitable[None]]

_MOST_CHOICES = 25
_LONGEST_CHOICE = 100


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


def choices(options: Iterable[str]) -> list[app_commands.Choice[str]]:
    """The first of the options that Discord can list."""
    fitting = [option for option in options if len(option) <= _LONGEST_CHOICE]
    return [app_commands.Choice(name=option, value=option) for option in fitting[:_MOST_CHOICES]]


def router(handlers: dict[str, Handler]) -> Callable[[Interaction], Coroutine[Any, Any, None]]:
    async def on_interaction(interaction: Interaction) -> None:
        if interaction.type is discord.InteractionType.component and interaction.custom_id:
            action, _, number = interaction.custom_id.partition(":")
            await handlers[action](interaction, int(number))

    return on_interaction
