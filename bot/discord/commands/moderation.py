"""The rest of `/markov-admin`: replies, blocked phrases, settings, ignoring and resetting."""

import discord
from discord import app_commands
from discord.app_commands import AppCommandChannel, AppCommandThread, Range

from bot.discord.client import Commands, Interaction, server_of
from bot.discord.commands.admin import require_admin
from bot.discord.commands.channels import notify
from bot.discord.components import Handler, button, choices, row
from bot.discord.exchange import Exchange, counted, handling, plain
from bot.errors import UserError
from bot.store import channels, guilds, learned, members, preferences
from bot.store.settings import SERVER, Consent
from bot.store.transaction import Transaction
from bot.text import DEFAULT_PREFIXES, Blocklist

Room = AppCommandChannel | AppCommandThread

_WEEK_MINUTES = 7 * 24 * 60
_CONFIRM_SECONDS = 300
_OPTED_IN = "I now learn only from members who use `/markov-me optin`. Please let them know."
_NAMED_PREFIXES = {"none": (), "default": DEFAULT_PREFIXES}


@app_commands.command(description="Choose when I reply in conversation")
@app_commands.describe(
    chance="Percent of messages that get an unprompted reply, such as 0.5",
    mentions="Answer when mentioned or replied to",
    channel="Only in this channel (default: the whole server)",
)
async def replies(
    interaction: Interaction,
    chance: Range[float, 0, 100] | None = None,
    mentions: bool | None = None,
    channel: Room | None = None,
) -> None:
    async with handling(interaction) as exchange:
        room = _room(channel)
        await exchange.server.write(preferences.set_replies, room, chance=chance, mentions=mentions)
        now = exchange.server.settings.replies_in(room, getattr(channel, "parent_id", room))
        await exchange.send(
            f"{_where(channel)}, I reply unprompted to **{now.chance:g}%** of messages, and I"
            f" {'answer' if now.mentions else 'ignore'} mentions."
        )


@app_commands.command(description="Stop my replies for a while; commands still work")
@app_commands.describe(minutes="How long; 0 lifts it", channel="Default: the whole server")
async def mute(
    interaction: Interaction, minutes: Range[int, 0, _WEEK_MINUTES], channel: Room | None = None
) -> None:
    async with handling(interaction) as exchange:
        until = int(exchange.bot.clock()) + minutes * 60 if minutes else 0
        await exchange.server.write(preferences.set_replies, _room(channel), muted_until=until)
        state = f"I will not reply until <t:{until}:f>" if minutes else "the mute is lifted"
        if not minutes and exchange.server.settings.replies_in().muted_until > exchange.bot.clock():
            state += ", but the whole server is still muted. Leave out `channel` to lift that"
        await exchange.send(f"{_where(channel)}, {state}.")


def _room(channel: Room | None) -> int:
    if channel and channel.type is discord.ChannelType.category:
        raise UserError("Name one channel, or leave `channel` out for the whole server.")
    return channel.id if channel else SERVER


def _where(channel: Room | None) -> str:
    return f"In {channel.mention}" if channel else "Across the server"


@app_commands.command(description="Keep a word or phrase out of all that I post")
@app_commands.describe(phrase="Case and punctuation do not matter")
async def block(interaction: Interaction, phrase: Range[str, 1, 100]) -> None:
    async with handling(interaction) as exchange:
        await exchange.server.write(preferences.block, phrase)
        await exchange.send("Blocked. I will never post that. `/markov-admin unblock` undoes it.")


async def _suggest_phrase(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    phrases = (
        server_of(interaction).settings.blocked if interaction.permissions.manage_guild else ()
    )
    return choices(phrase for phrase in phrases if Blocklist.normal(typed) in phrase)


@app_commands.command(description="Allow a blocked phrase again")
@app_commands.describe(phrase="Pick one from the list")
@app_commands.autocomplete(phrase=_suggest_phrase)
async def unblock(interaction: Interaction, phrase: Range[str, 1, 100]) -> None:
    async with handling(interaction) as exchange:
        await exchange.server.write(preferences.unblock, phrase)
        await exchange.send("Unblocked. I may post that again.")


@app_commands.command(description="Show or change this server's settings")
@app_commands.describe(
    consent="opt-out learns from all who do not object; opt-in only from those who ask",
    ignore_prefixes="Other bots' command prefixes, with spaces between; or default, or none",
    cooldown="Seconds between one member's commands",
)
async def settings(
    interaction: Interaction,
    consent: Consent | None = None,
    ignore_prefixes: Range[str, 1, 200] | None = None,
    cooldown: Range[float, 0, 3600] | None = None,
) -> None:
    async with handling(interaction) as exchange:
        server = exchange.server
        prefixes = None
        if ignore_prefixes:
            prefixes = _NAMED_PREFIXES.get(ignore_prefixes.lower(), tuple(ignore_prefixes.split()))
        if ignore_prefixes or cooldown is not None:
            await server.write(preferences.change, ignore_prefixes=prefixes, cooldown=cooldown)
        if consent == "opt-in" and (lost := len(await server.read(members.not_opted_in))):
            warning = (
                f"Opt-in erases **{counted(lost, 'message')}** by members who have not opted in."
            )
            await _confirm(exchange, warning, "opt-in", "Erase and switch")
            return
        notes = []
        if consent == "opt-in":
            await server.write(members.set_consent, consent)
            notes.append(_OPTED_IN)
        elif consent == "opt-out" and (await server.write(_end_opt_in, interaction.id)):
            notes.append("From now on I learn from everyone who has not opted out.")
            learned = list(filter(server.settings.learns, server.settings.channels))
            notes += await notify(exchange, learned)
        await exchange.send("\n".join([_describe(exchange), *notes]))


def _end_opt_in(tx: Transaction, now: int) -> bool:
    """What members wrote while they were promised opt-in must not slip in with a later sweep."""
    if tx.settings.consent != "opt-in":
        return False
    members.set_consent(tx, "opt-out")
    channels.skip_past(tx, now)
    return True


def _describe(exchange: Exchange) -> str:
    now = exchange.server.settings
    wishes = now.replies_in()
    return (
        f"Consent: **{now.consent}**\n"
        f"Ignored prefixes: {plain(' '.join(now.ignore_prefixes)) or 'none'}\n"
        f"Cooldown: {exchange.cooldown:g} s\n"
        f"Unprompted replies: {wishes.chance:g}%; mentions are"
        f" {'answered' if wishes.mentions else 'ignored'}\n"
        f"Blocked phrases: {len(now.blocked)}"
    )


async def confirm_opt_in(interaction: Interaction, asked_at: int) -> None:
    async with handling(interaction) as exchange:
        await _use_confirmation(exchange, asked_at)
        await exchange.server.write(members.set_consent, "opt-in")
        await exchange.send(f"Done. {_OPTED_IN}")


@app_commands.command(description="Erase a member's messages and skip them from now on")
@app_commands.describe(user="The member", ignored="False learns their new messages again")
async def ignore(interaction: Interaction, user: discord.User, ignored: bool = True) -> None:
    async with handling(interaction) as exchange:
        erased = await exchange.server.write(
            members.change, user.id, interaction.id, ignored=ignored
        )
        await exchange.send(
            f"I erased {counted(erased, 'message')} by {user.mention}, and will skip them."
            " `ignored:False` lets me learn their new ones."
            if ignored
            else f"I no longer skip {user.mention}. Any opt-out of their own still holds."
        )


@app_commands.command(description="Erase all that this server taught me, and stop learning")
async def reset(interaction: Interaction) -> None:
    async with handling(interaction) as exchange:
        await exchange.server.settle()
        count = sum((await exchange.server.read(learned.counts)).values())
        warning = (
            f"This erases **{counted(count, 'message')}** and stops all learning. Opt-outs stay."
        )
        await _confirm(exchange, warning, "reset", "Erase everything")


async def confirm_reset(interaction: Interaction, asked_at: int) -> None:
    async with handling(interaction) as exchange:
        await _use_confirmation(exchange, asked_at)
        await exchange.server.write(guilds.reset)
        exchange.bot.history.stop([exchange.guild.id])
        await exchange.send("All erased. `/markov-admin setup` starts afresh.")


async def _confirm(exchange: Exchange, warning: str, action: str, label: str) -> None:
    """The message is ephemeral, so only whoever asked can press."""
    press = button(action, int(exchange.bot.clock()), label, discord.ButtonStyle.danger)
    await exchange.send(
        f"{warning} It cannot be undone. To cancel, dismiss this.", view=row([press])
    )


async def _use_confirmation(exchange: Exchange, asked_at: int) -> None:
    require_admin(exchange)
    await exchange.replace_prompt("Erasing…")
    if exchange.bot.clock() - asked_at > _CONFIRM_SECONDS:
        raise UserError(
            "That button has expired, so I erased nothing. Please run the command again."
        )


COMMANDS: Commands = (replies, mute, block, unblock, settings, ignore, reset)
BUTTONS: dict[str, Handler] = {"opt-in": confirm_opt_in, "reset": confirm_reset}
