"""Slash commands, message menus and buttons, one feature a file."""

from bot.discord.client import Commands, MarkovBot
from bot.discord.commands import channels, explore, generate, imports, me, moderation, quiz, status
from bot.discord.commands.admin import Admin
from bot.discord.components import router
from bot.discord.exchange import on_command_error

_MEMBER: Commands = (generate.markov, *explore.COMMANDS, quiz.quiz)
_ADMIN: Commands = (*channels.COMMANDS, status.status, *moderation.COMMANDS, *imports.COMMANDS)


def register(bot: MarkovBot) -> None:
    admin = Admin()
    for command in _ADMIN:
        admin.add_command(command)
    for command in _MEMBER:
        bot.tree.add_command(command)
    for group_or_menu in (me.group, admin, me.forget, explore.score_message):
        bot.tree.add_command(group_or_menu)
    bot.tree.error(on_command_error)
    bot.event(router(generate.BUTTONS | quiz.BUTTONS | channels.BUTTONS | moderation.BUTTONS))
