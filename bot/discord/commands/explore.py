"""Seeing the chain: letters, scores, pictures and statistics."""

import asyncio
from importlib import import_module
from io import BytesIO
from typing import Any

import discord
from discord import app_commands
from discord.app_commands import Range

from bot.discord.client import Commands, Interaction
from bot.discord.commands.generate import suggest
from bot.discord.exchange import Exchange, counted, handling, plain
from bot.errors import UserError
from bot.speech import babbling, lookup, recent, scoring
from bot.text import join, learnable, split

_MAX_LETTERS = 1500


@app_commands.command(name="markov-letters", description="Make up text letter by letter")
@app_commands.describe(
    start="The first letters",
    length="How many letters (default 200)",
    order="Letters of context: 1 is gibberish, 6 is nearly words (default 3)",
)
async def babble(
    interaction: Interaction,
    start: Range[str, 1, 100] = "",
    length: Range[int, 1, _MAX_LETTERS] = 200,
    order: Range[int, 1, recent.MAX_ORDER] = 3,
) -> None:
    async with handling(interaction, private=False) as exchange:
        exchange.cool_down()
        known = start and await exchange.think(babbling.known_ending, start)
        if start and not known:
            raise UserError("I have not seen those letters here. Try another start, or none.")
        text = await exchange.think(babbling.babble, known, length, order)
        if known != babbling.letters_of(start):
            text += "\n-# I have not seen that whole start here, so I used the end of it."
        await exchange.send(text)


@app_commands.command(name="markov-score", description="How typical of this server is a text?")
@app_commands.describe(text="The text to score")
async def score(interaction: Interaction, text: Range[str, 1, scoring.MAX_TEXT]) -> None:
    async with handling(interaction) as exchange:
        await _score(exchange, text)


@app_commands.context_menu(name="Score this message")
async def score_message(interaction: Interaction, message: discord.Message) -> None:
    async with handling(interaction) as exchange:
        await _score(exchange, message.content)


async def _score(exchange: Exchange, text: str) -> None:
    exchange.cool_down()
    # Cleaned as the messages that it is compared with were, which also keeps spoilers hidden.
    (words,) = learnable([text], ())
    found, share = await exchange.think(scoring.rank, join(words))
    lines = [f"That is more typical than **{share:.0%}** of messages here."]
    if found.surprise and len(words) > 1:
        lines.append(f"The most surprising word: **{plain(found.surprise[:100])}**")
    figures = f"{found.words.per_step:.2f} a word"
    if found.letters:
        figures += f", {found.letters.per_step:.2f} a letter"
    await exchange.send("\n".join([*lines, f"-# Log probability: {figures}."]))


async def _suggest_word(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    """A graph takes one word, so a phrase must not be offered."""
    return await suggest(interaction, join(split(typed)[:1]))


@app_commands.command(name="markov-graph", description="Draw the chain around a word")
@app_commands.describe(word="Leave it out to see which letters follow which")
@app_commands.autocomplete(word=_suggest_word)
async def graph(interaction: Interaction, word: Range[str, 1, 100] = "") -> None:
    async with handling(interaction, private=False) as exchange:
        exchange.cool_down()
        if word:
            around = await exchange.think(lookup.neighbours, word, lookup.DRAWN)
            title, edges = f"After **{plain(around.word)}**:", around.after
            picture = await asyncio.to_thread(lambda: _pictures().draw_graph(*around))
        else:
            alphabet, table = await exchange.think(babbling.transitions)
            title = "Which letter follows which (a dot is a gap). The surest steps:"
            steps = [
                (f"{first} → {alphabet[row.argmax()]}", row.max())
                for first, row in zip(alphabet, table, strict=True)
            ]
            edges = sorted(steps, key=lambda step: -step[1])[: lookup.DRAWN]
            picture = await asyncio.to_thread(lambda: _pictures().draw_matrix(alphabet, table))
        lines = [f"{n}. {plain(to)} · {chance:.1%}" for n, (to, chance) in enumerate(edges, 1)]
        file = discord.File(
            BytesIO(picture), "chain.png", description="A picture of the listed steps"
        )
        await exchange.send("\n".join([title, *lines]), file=file)


def _pictures() -> Any:
    """matplotlib takes half a second and 40 MB to import, so it waits until it is needed."""
    return import_module("bot.pictures")


@app_commands.command(name="markov-stats", description="What this channel can draw on")
async def stats(interaction: Interaction) -> None:
    async with handling(interaction, private=False) as exchange:
        exchange.cool_down()
        found = await exchange.think(lookup.totals)
        top = ", ".join(f"{plain(word)} ({count:,})" for word, count in found.top)
        await exchange.send(
            f"Here I can draw on **{counted(found.messages, 'message')}** and"
            f" **{counted(found.words, 'word')}**, {found.distinct:,} of them different."
            + (f"\nTop words: {top}" if top else "")
        )


COMMANDS: Commands = (babble, score, graph, stats)
