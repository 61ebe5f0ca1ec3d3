"""`/markov-quiz`: real message or generated?"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import discord
from discord import app_commands

from bot.discord.client import Interaction
from bot.discord.components import Handler, button, row
from bot.discord.exchange import handling, plain
from bot.errors import UserError
from bot.speech.quiz import Question, ask

SECONDS = 45


@dataclass
class Round:
    host: int
    question: Question
    votes: dict[int, bool] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        return f"**Real or generated?**\n> {plain(self.question.text)}"

    @property
    def result(self) -> str:
        real = self.question.real
        right = sum(vote == real for vote in self.votes.values())
        tally = f"{right} of {len(self.votes)} got it right" if self.votes else "Nobody voted"
        return f"{self.heading}\nIt was **{_name(real)}**! {tally}."


_rounds: dict[int, Round] = {}


@app_commands.command(name="markov-quiz", description="Real message or generated? Everyone votes")
async def quiz(interaction: Interaction) -> None:
    async with handling(interaction, private=False) as exchange:
        exchange.cool_down()
        playing = Round(interaction.user.id, await exchange.think(ask))
        buttons = [
            button("real", interaction.id, "Real", discord.ButtonStyle.primary),
            button("generated", interaction.id, "Generated", discord.ButtonStyle.primary),
            button("reveal", interaction.id, "Reveal"),
        ]
        hint = f"-# One vote each. The answer comes <t:{int(exchange.bot.clock()) + SECONDS}:R>."
        _rounds[interaction.id] = playing
        try:
            await exchange.send(f"{playing.heading}\n{hint}", view=row(buttons))
            await asyncio.sleep(SECONDS)
        finally:
            unrevealed = _rounds.pop(interaction.id, None)
        if unrevealed:
            with suppress(discord.NotFound):  # a moderator may have removed it
                await interaction.edit_original_response(content=playing.result, view=None)


async def vote(interaction: Interaction, round_id: int, *, real: bool) -> None:
    async with handling(interaction) as exchange:
        votes = _find(round_id).votes
        if interaction.user.id in votes:
            raise UserError("You have already voted in this round.")
        votes[interaction.user.id] = real
        await exchange.send(f"You voted **{_name(real)}**. Good luck!")


async def reveal(interaction: Interaction, round_id: int) -> None:
    async with handling(interaction):
        playing = _find(round_id)
        if interaction.user.id != playing.host:
            raise UserError("Only whoever started this round can end it early. Not long now!")
        del _rounds[round_id]
        await interaction.response.edit_message(content=playing.result, view=None)


def _name(real: bool) -> str:
    return "real" if real else "generated"


def _find(round_id: int) -> Round:
    if round_id not in _rounds:
        raise UserError("That round is over. Start another with `/markov-quiz`.")
    return _rounds[round_id]


BUTTONS: dict[str, Handler] = {
    "real": partial(vote, real=True),
    "generated": partial(vote, real=False),
    "reveal": reveal,
}
