"""`/markov-quiz`: real message or generated?"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import discord

from bot.discord.buttons import button, row
from bot.discord.handlers import pressed, slash
from bot.discord.responder import Responder
from bot.discord.wording import plain
from bot.errors import UserError
from bot.speech.quiz import Question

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


@slash("markov-quiz", "Real message or generated? Everyone votes", public=True)
async def quiz(responder: Responder) -> None:
    responder.cool_down()
    playing = Round(responder.member.id, await responder.server.quiz(await responder.origins()))
    buttons = [
        button("real", responder.interaction.id, "Real", discord.ButtonStyle.primary),
        button("generated", responder.interaction.id, "Generated", discord.ButtonStyle.primary),
        button("reveal", responder.interaction.id, "Reveal"),
    ]
    hint = f"-# One vote each. The answer comes <t:{int(responder.bot.clock()) + SECONDS}:R>."
    _rounds[responder.interaction.id] = playing
    try:
        await responder.send(f"{playing.heading}\n{hint}", view=row(buttons))
        await asyncio.sleep(SECONDS)
    finally:
        unrevealed = _rounds.pop(responder.interaction.id, None)
    if unrevealed:
        with suppress(discord.NotFound):  # a moderator may have removed it
            await responder.interaction.edit_original_response(content=playing.result, view=None)


async def vote(responder: Responder, round_id: int, *, real: bool) -> None:
    votes = _find(round_id).votes
    if responder.member.id in votes:
        raise UserError("You have already voted in this round.")
    votes[responder.member.id] = real
    await responder.send(f"You voted **{_name(real)}**. Good luck!")


pressed("real")(partial(vote, real=True))
pressed("generated")(partial(vote, real=False))


@pressed("reveal")
async def reveal(responder: Responder, round_id: int) -> None:
    playing = _find(round_id)
    if responder.member.id != playing.host:
        raise UserError("Only whoever started this round can end it early. Not long now!")
    del _rounds[round_id]
    await responder.interaction.response.edit_message(content=playing.result, view=None)


def _name(real: bool) -> str:
    return "real" if real else "generated"


def _find(round_id: int) -> Round:
    if round_id not in _rounds:
        raise UserError("That round is over. Start another with `/markov-quiz`.")
    return _rounds[round_id]
