"""Slash commands, message menus and buttons, one feature a file. Importing one declares them."""

from bot.discord.commands import channels, explore, generate, imports, me, moderation, quiz, status

__all__ = ["channels", "explore", "generate", "imports", "me", "moderation", "quiz", "status"]
