"""The rest of `/markov-admin`: replies, blocked phrases, settings, ignoring and resetting."""

import discord
from discord.app_commands import AppCommandChannel, AppCommandThread, Range, describe

from bot.discord.buttons import button, row
from bot.discord.commands.channels import notify
from bot.discord.handlers import pressed, slash, suggesting
from bot.discord.responder import Responder
from bot.discord.wording import counted, plain
from bot.errors import UserError
from bot.settings import SERVER, Consent
from bot.text import DEFAULT_PREFIXES, Blocklist

Room = AppCommandChannel | AppCommandThread

_WEEK_MINUTES = 7 * 24 * 60
_CONFIRM_SECONDS = 300
_OPTED_IN = "I now learn only from members who use `/markov-me optin`. Please let them know."
_NAMED_PREFIXES = {"none": (), "default": DEFAULT_PREFIXES}


@slash("markov-admin replies", "Choose when I reply in conversation")
@describe(
    chance="Percent of messages that get an unprompted reply, such as 0.5",
    mentions="Answer when mentioned or replied to",
    channel="Only in this channel (default: the whole server)",
)
async def replies(
    responder: Responder,
    chance: Range[float, 0, 100] | None = None,
    mentions: bool | None = None,
    channel: Room | None = None,
) -> None:
    room = _room(channel)
    await responder.server.set_replies(room, chance=chance, mentions=mentions)
    now = responder.server.settings.replies_in(room, getattr(channel, "parent_id", room))
    await responder.send(
        f"{_where(channel)}, I reply unprompted to **{now.chance:g}%** of messages, and I"
        f" {'answer' if now.mentions else 'ignore'} mentions."
    )


@slash("markov-admin mute", "Stop my replies for a while; commands still work")
@describe(minutes="How long; 0 lifts it", channel="Default: the whole server")
async def mute(
    responder: Responder, minutes: Range[int, 0, _WEEK_MINUTES], channel: Room | None = None
) -> None:
    where, now = _where(channel), int(responder.bot.clock())
    until = now + minutes * 60 if minutes else 0
    await responder.server.set_replies(_room(channel), muted_until=until)
    text = f"{where}, the mute is lifted."
    if minutes:
        text = f"{where}, I will not reply until <t:{until}:f>."
    elif responder.server.settings.replies_in().muted_until > now:
        text += " The whole server is still muted. Leave out `channel` to lift that."
    await responder.send(text)


def _room(channel: Room | None) -> int:
    if channel and channel.type is discord.ChannelType.category:
        raise UserError("Name one channel, or leave `channel` out for the whole server.")
    return channel.id if channel else SERVER


def _where(channel: Room | None) -> str:
    return f"In {channel.mention}" if channel else "Across the server"


@slash("markov-admin block", "Keep a word or phrase out of all that I post")
@describe(phrase="Case and punctuation do not matter")
async def block(responder: Responder, phrase: Range[str, 1, 100]) -> None:
    await responder.server.block(phrase)
    await responder.send("Blocked. I will never post that. `/markov-admin unblock` undoes it.")


async def _suggest_phrase(responder: Responder, typed: str) -> list[str]:
    phrases = responder.server.settings.blocked if responder.is_admin else ()
    return [phrase for phrase in phrases if Blocklist.normal(typed) in phrase]


@slash("markov-admin unblock", "Allow a blocked phrase again")
@describe(phrase="Pick one from the list")
@suggesting("phrase", _suggest_phrase)
async def unblock(responder: Responder, phrase: Range[str, 1, 100]) -> None:
    await responder.server.unblock(phrase)
    await responder.send("Unblocked. I may post that again.")


@slash("markov-admin settings", "Show or change this server's settings")
@describe(
    consent="opt-out learns from all who do not object; opt-in only from those who ask",
    ignore_prefixes="Other bots' command prefixes, with spaces between; or default, or none",
    cooldown="Seconds between one member's commands",
)
async def settings(
    responder: Responder,
    consent: Consent | None = None,
    ignore_prefixes: Range[str, 1, 200] | None = None,
    cooldown: Range[float, 0, 3600] | None = None,
) -> None:
    server = responder.server
    prefixes = None
    if ignore_prefixes:
        prefixes = _NAMED_PREFIXES.get(ignore_prefixes.lower(), tuple(ignore_prefixes.split()))
    if ignore_prefixes or cooldown is not None:
        await server.configure(ignore_prefixes=prefixes, cooldown=cooldown)
    if consent == "opt-in" and (lost := await server.lost_by_opt_in()):
        warning = f"Opt-in erases **{counted(lost, 'message')}** by members who have not opted in."
        await _confirm(responder, warning, "opt-in", "Erase and switch")
        return
    changed = consent and await server.switch_consent(consent, responder.interaction.id)
    notes = [_OPTED_IN] if consent == "opt-in" else []
    if changed and consent == "opt-out":
        notes.append("From now on I learn from everyone who has not opted out.")
        notes += await notify(responder, server.settings.learned)
    await responder.send("\n".join([_describe(responder), *notes]))


def _describe(responder: Responder) -> str:
    now = responder.server.settings
    wishes = now.replies_in()
    return (
        f"Consent: **{now.consent}**\n"
        f"Ignored prefixes: {plain(' '.join(now.ignore_prefixes)) or 'none'}\n"
        f"Cooldown: {responder.bot.cooldown_in(responder.server):g} s\n"
        f"Unprompted replies: {wishes.chance:g}%; mentions are"
        f" {'answered' if wishes.mentions else 'ignored'}\n"
        f"Blocked phrases: {len(now.blocked)}"
    )


@pressed("opt-in", admin=True)
async def confirm_opt_in(responder: Responder, asked_at: int) -> None:
    await _use_confirmation(responder, asked_at)
    await responder.server.switch_consent("opt-in", responder.interaction.id)
    await responder.send(f"Done. {_OPTED_IN}")


@slash("markov-admin ignore", "Erase a member's messages and skip them from now on")
@describe(user="The member", ignored="False learns their new messages again")
async def ignore(responder: Responder, user: discord.User, ignored: bool = True) -> None:
    erased = await responder.server.ignore(user.id, responder.interaction.id, ignored)
    await responder.send(
        f"I erased {counted(erased, 'message')} by {user.mention}, and will skip them."
        " `ignored:False` lets me learn their new ones."
        if ignored
        else f"I no longer skip {user.mention}. Any opt-out of their own still holds."
    )


@slash("markov-admin reset", "Erase all that this server taught me, and stop learning")
async def reset(responder: Responder) -> None:
    count = (await responder.server.totals()).messages
    warning = f"This erases **{counted(count, 'message')}** and stops all learning. Opt-outs stay."
    await _confirm(responder, warning, "reset", "Erase everything")


@pressed("reset", admin=True)
async def confirm_reset(responder: Responder, asked_at: int) -> None:
    await _use_confirmation(responder, asked_at)
    await responder.server.reset()
    responder.bot.history.stop(responder.guild.id)
    await responder.send("All erased. `/markov-admin setup` starts afresh.")


async def _confirm(responder: Responder, warning: str, action: str, label: str) -> None:
    """The message is ephemeral, so only whoever asked can press."""
    press = button(action, int(responder.bot.clock()), label, discord.ButtonStyle.danger)
    await responder.send(
        f"{warning} It cannot be undone. To cancel, dismiss this.", view=row([press])
    )


async def _use_confirmation(responder: Responder, asked_at: int) -> None:
    await responder.replace_prompt("Erasing…")
    if responder.bot.clock() - asked_at > _CONFIRM_SECONDS:
        raise UserError(
            "That button has expired, so I erased nothing. Please run the command again."
        )
