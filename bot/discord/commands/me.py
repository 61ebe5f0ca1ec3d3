"""A member's own data: `/markov-me`, and "Forget this message"."""

import gzip
from io import BytesIO

import discord
from discord import app_commands

from bot import formats
from bot.discord.client import Interaction
from bot.discord.exchange import counted, handling
from bot.errors import UserError
from bot.store import learned, members, origins, withdrawals
from bot.store.transaction import Transaction

_PLAIN_BYTES = 4 << 20

group = app_commands.Group(name="markov-me", description="See and control what I keep of yours")


@group.command(description="What I keep of yours, and what you have chosen")
async def status(interaction: Interaction) -> None:
    async with handling(interaction) as exchange:
        server = exchange.server
        await server.settle()
        member = await server.read(members.get, exchange.member.id)
        stored = await server.read(learned.count_by, member.id)
        if member.ignored:
            learning = "An admin has told me not to learn from you."
        elif member.is_learned(server.settings.consent):
            learning = (
                "I learn from you in the channels that admins chose. `/markov-me optout` stops that"
                " and erases it all."
            )
        else:
            learning = "I do not learn from you. `/markov-me optin` changes that."
        lines = [
            f"I keep **{counted(stored, 'message')}** of yours from this server.",
            learning,
            f"Others may {'' if member.imitation else 'not '}imitate you. `/markov-me imitation`"
            " changes that.",
        ]
        if contact := exchange.bot.config.contact:
            lines.append(f"-# Privacy and contact: {contact}")
        await exchange.send("\n".join(lines))


@group.command(description="Erase your messages from my memory, and stop me learning from you")
async def optout(interaction: Interaction) -> None:
    async with handling(interaction) as exchange:
        erased = await exchange.server.write(
            members.change, exchange.member.id, interaction.id, choice="out", imitation=False
        )
        text = (
            f"Done. I erased {counted(erased, 'message')} of yours, and will not learn from you in"
            " this server. If you change your mind, use `/markov-me optin`."
        )
        if any(origin.file for origin in exchange.server.origins.values()):
            text += "\n-# Imported text that names no author stays. An admin can remove its file."
        await exchange.send(text)


@group.command(description="Let me learn from your new messages")
async def optin(interaction: Interaction) -> None:
    async with handling(interaction) as exchange:
        server, member_id = exchange.server, exchange.member.id
        await server.write(members.change, member_id, interaction.id, choice="in")
        if (await server.read(members.get, member_id)).ignored:
            raise UserError("Noted, but an admin has told me to skip you. Only they can undo that.")
        await exchange.send("Thanks! I will learn from what you write from now on.")


@group.command(description="Choose whether others may imitate you with /markov user:")
@app_commands.describe(allow="Whether they may")
async def imitation(interaction: Interaction, allow: bool) -> None:
    async with handling(interaction) as exchange:
        await exchange.server.write(
            members.change, exchange.member.id, interaction.id, imitation=allow
        )
        await exchange.send(
            "Others may now imitate you with `/markov user:`. Each post says that it is me."
            if allow
            else "Nobody but you may imitate you now."
        )


@group.command(description="Get a file of all that I keep of yours")
async def export(interaction: Interaction) -> None:
    async with handling(interaction) as exchange:
        exchange.cool_down()
        await exchange.server.settle()
        count, file = await exchange.server.read(_export, exchange.member.id)
        if not count:
            raise UserError("I keep no messages of yours from this server.")
        await exchange.send(
            f"Here is what I keep of yours: {counted(count, 'message')}.", file=file
        )


def _export(tx: Transaction, member_id: int) -> tuple[int, discord.File]:
    messages, known = list(learned.messages(tx, member_id)), origins.every(tx)
    for message in messages:
        message.channel_id, message.thread_id, *_ = known[message.origin]
        message.origin = 0
    data = formats.export_lines(messages)
    if len(data) > _PLAIN_BYTES:
        return len(messages), discord.File(BytesIO(gzip.compress(data)), "my-messages.jsonl.gz")
    return len(messages), discord.File(BytesIO(data), "my-messages.jsonl")


@app_commands.context_menu(name="Forget this message")
async def forget(interaction: Interaction, message: discord.Message) -> None:
    async with handling(interaction) as exchange:
        if message.author.id != exchange.member.id and not interaction.permissions.manage_messages:
            raise UserError("Only its author, or someone with Manage Messages, can do that.")
        erased = await exchange.server.write(withdrawals.forget, [message.id])
        await exchange.send(
            "Forgotten, for good." if erased else "I had not learned that one, and now never will."
        )
