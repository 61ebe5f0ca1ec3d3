"""What all of `/markov-admin` shares."""

import discord
from discord import app_commands

from bot.discord.exchange import NOT_ADMIN, Exchange
from bot.discord.messages import Learnable, can_read
from bot.errors import UserError

Channel = app_commands.AppCommandChannel
"""Unlike discord.py's own types, this needs no cache, so deleted or hidden channels do no harm."""


@app_commands.default_permissions(manage_guild=True)
class Admin(app_commands.Group, name="markov-admin"):
    """Choose what the bot learns and how it behaves"""

    async def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        if not interaction.permissions.manage_guild:  # a server can override default permissions
            raise app_commands.MissingPermissions(["manage_guild"])
        return True


def require_admin(exchange: Exchange) -> None:
    """For buttons, which may be pressed after the permission was lost."""
    if not exchange.is_admin:
        raise UserError(NOT_ADMIN)


def channels_in(exchange: Exchange, channel_id: int) -> list[int]:
    """The channel, or each channel of a category."""
    channel = exchange.guild.get_channel(channel_id)
    if isinstance(channel, discord.CategoryChannel):
        return [child.id for child in channel.channels if isinstance(child, Learnable)]
    return [channel_id]


def require_reader(exchange: Exchange, channel_id: int) -> None:
    if not can_read(exchange.guild.get_channel(channel_id), exchange.member):
        raise UserError(
            f"Only an admin who can read <#{channel_id}> may share its text everywhere, and I must"
            " be able to see it too."
        )
