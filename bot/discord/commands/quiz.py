"""`/markov-quiz`: real message or generated?"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import discord
from discord import app_commands

from bot.brain.quiz import ask
from bot.discord.client import Interaction
from bot.discord.components import Handler, button, row
from bot.discord.exchange import handling, plain
from bot.errors import UserError

SECONDS = 45


@dataclass
class Round:
    host: int
    votes: dict[int, bool] = field(default_factory=dict)
    over: asyncio.Event = field(default_factory=asyncio.Event)


_rounds: dict[int, Round] = {}


@app_commands.command(name="markov-quiz", description="Real message or generated? Everyone votes")
async def quiz(interaction: Interaction) -> None:
    async with handling(interaction, private=False) as exchange:
        exchange.cool_down()
        question = await exchange.think(ask)
        heading = f"**Real or generated?**\n> {plain(question.text)}"
        buttons = [
            button("real", interaction.id, "Real", discord.ButtonStyle.primary),
            button("generated", interaction.id, "Generated", discord.ButtonStyle.primary),
            button("reveal", interaction.id, "Reveal"),
        ]
        playing = _rounds[interaction.id] = Round(interaction.user.id)
        try:
            hint = f"-# One vote each. The answer comes in {SECONDS} seconds."
            await exchange.send(f"{heading}\n{hint}", view=row(buttons))
            with suppress(TimeoutError):
                await asyncio.wait_for(playing.over.wait(), SECONDS)
        finally:
            del _rounds[interaction.id]
        right = sum(vote == question.real for vote in playing.votes.values())
        tally = f"{right} of {len(playing.votes)} got it right" if playing.votes else "Nobody voted"
        answer = f"It was **{'real' if question.real else 'generated'}**! {tally}."
        with suppress(discord.NotFound):  # a moderator may have removed it
            await interaction.edit_original_response(content=f"{heading}\n{answer}", view=None)


async def vote(interaction: Interaction, round_id: int, *, real: bool) -> None:
    async with handling(interaction) as exchange:
        votes = _find(round_id).votes
        if interaction.user.id in votes:
            raise UserError("You have already voted in this round.")
        votes[interaction.user.id] = real
        await exchange.send(f"You voted **{'real' if real else 'generated'}**. Good luck!")


async def reveal(interaction: Interaction, round_id: int) -> None:
    async with handling(interaction):
        playing = _find(round_id)
        if interaction.user.id != playing.host:
            raise UserError("Only whoever started this round can end it early. Not long now!")
        await interaction.response.defer()
        playing.over.set()


def _find(round_id: int) -> Round:
    if round_id not in _rounds:
        raise UserError("That round is over. Start another with `/markov-quiz`.")
    return _rounds[round_id]


BUTTONS: dict[str, Handler] = {
    "real": partial(vote, real=True),
    "generated": partial(vote, real=False),
    "reveal": reveal,
}
