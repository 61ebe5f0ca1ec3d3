"""Asking an admin once more before something that cannot be undone."""

import discord

from bot.discord.buttons import button, row
from bot.discord.responder import Responder
from bot.errors import UserError

_CONFIRM_SECONDS = 300


async def confirm(responder: Responder, warning: str, action: str, label: str) -> None:
    """The message is ephemeral, so only whoever asked can press."""
    press = button(action, int(responder.bot.clock()), label, discord.ButtonStyle.danger)
    await responder.send(
        f"{warning} It cannot be undone. To cancel, dismiss this.", view=row([press])
    )


async def use_confirmation(responder: Responder, asked_at: int) -> None:
    await responder.replace_prompt("Erasing…")
    if responder.bot.clock() - asked_at > _CONFIRM_SECONDS:
        raise UserError(
            "That button has expired, so I erased nothing. Please run the command again."
        )
