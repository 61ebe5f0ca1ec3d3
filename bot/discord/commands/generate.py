"""`/markov`, with its buttons and autocomplete."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import discord
from discord import app_commands
from discord.app_commands import AppCommandChannel, AppCommandThread, Range

from bot.chain.walk import Position
from bot.discord import posting, reach
from bot.discord.client import Interaction, server_of
from bot.discord.components import Handler, choices
from bot.discord.exchange import Exchange, counted, handling
from bot.discord.messages import may_send
from bot.errors import UserError
from bot.speech import generation, lookup
from bot.speech.generation import MAX_ORDER, MAX_SEED, MAX_WORDS, Request
from bot.speech.visible import NothingLearnedError
from bot.store import learned, members, posts
from bot.store.posts import Post

_SUGGEST_WITHIN = 2.0
_LINKS = 20


async def suggest(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    """Autocomplete cannot be deferred. If the index is cold, it loads for the next keystroke."""
    server = server_of(interaction)
    with suppress(TimeoutError, UserError):
        async with asyncio.timeout(_SUGGEST_WITHIN):
            room, asker = interaction.channel, interaction.permissions
            origins = (await reach.drawn_on(interaction.client, server, room, asker)).origins
            return choices(await server.think(origins, lookup.complete, typed))
    return []


@app_commands.command(description="Say something new, the way this server talks")
@app_commands.rename(partner="with")
@app_commands.describe(
    seed="A word or phrase to build on",
    user="Imitate this member, if they allow it",
    partner="Blend in a second member",
    channel="Use only this channel's messages",
    words="The most words to use (default 30)",
    order="Words of context: low is wilder, high is saner (default automatic)",
    position="Where the seed goes (default start)",
    tts="Read it aloud",
)
@app_commands.autocomplete(seed=suggest)
async def markov(
    interaction: Interaction,
    seed: Range[str, 1, MAX_SEED] = "",
    user: discord.User | None = None,
    partner: discord.User | None = None,
    channel: AppCommandChannel | AppCommandThread | None = None,
    words: Range[int, 1, MAX_WORDS] = 30,
    order: Range[int, 1, MAX_ORDER] | None = None,
    position: Position | None = None,
    tts: bool = False,
) -> None:
    async with handling(interaction, private=False) as exchange:
        if tts and not interaction.permissions.send_tts_messages:
            raise UserError("You need Send Text-to-Speech Messages here to use `tts`.")
        voices = [user or interaction.user, partner] if partner else [user]
        if any(voice and voice.bot for voice in voices):
            raise UserError("I do not learn from bots. Pick a person to imitate.")
        authors = tuple(dict.fromkeys(voice.id for voice in voices if voice))
        request = Request(seed, words, order, position, authors)
        await _post(exchange, request, channel.id if channel else 0, tts=tts)


async def again(interaction: Interaction, post_id: int) -> None:
    async with handling(interaction, private=False) as exchange:
        if not may_send(interaction.channel, interaction.permissions):
            raise UserError("You need to be able to send messages here to press Again.")
        post = await _recall(exchange, post_id)
        request = Request("", post.words, post.order, post.position, post.authors)
        try:
            if post.seed is not None:
                request = replace(request, seed=await exchange.think(lookup.spell, post.seed))
            await _post(exchange, request, post.channel)
        except lookup.UnknownWordError:
            raise UserError("I can no longer use that seed. Try another with `/markov`.") from None


async def _post(exchange: Exchange, request: Request, channel: int, *, tts: bool = False) -> None:
    server = exchange.server
    origins = await exchange.origins()
    for author in request.authors:
        if author != exchange.member.id and not (await server.read(members.get, author)).imitation:
            raise UserError(
                f"<@{author}> has not agreed to be imitated. They can allow it with"
                " `/markov-me imitation allow:True`."
            )
    exchange.cool_down()
    chosen = origins & _origins_in(exchange, channel) if channel else origins
    try:
        saying = await server.think(
            origins, generation.say, replace(request, origins=frozenset(chosen))
        )
    except NothingLearnedError:
        if chosen == origins:
            raise
        raise UserError(
            f"I have nothing from <#{channel}> that I may use here. Pick another `channel`, or"
            " leave it out."
        ) from None
    text, view = posting.present(server, exchange.interaction.id, request, saying, channel)
    await exchange.send(text, view=view, tts=tts)


def _origins_in(exchange: Exchange, channel: int) -> set[int]:
    """A thread, a channel with its threads, or all of a category."""
    found = exchange.guild.get_channel(channel)
    rooms = {channel, *(child.id for child in getattr(found, "channels", ()))}
    return {id_ for id_, it in exchange.server.origins.items() if rooms & {it.channel, it.thread}}


async def sources(interaction: Interaction, post_id: int) -> None:
    async with handling(interaction) as exchange:
        server = exchange.server
        post = await _recall(exchange, post_id)
        allowed = await exchange.origins()
        stored = await server.read(learned.locate, post.sources)
        shown = {
            id_: server.origins[stored[id_]] for id_ in post.sources if stored.get(id_) in allowed
        }
        if not shown:
            raise UserError("The messages behind this one are forgotten, or may not be shown here.")
        links = [
            f"- https://discord.com/channels/{server.id}/{origin.room}/{id_}"
            for id_, origin in shown.items()
            if id_ > 0 and exchange.guild.get_channel(origin.channel)
        ]
        total = len(set(post.sources))
        lines = [f"Stitched from {counted(total, 'message')}:", *links[:_LINKS]]
        if len(links) > _LINKS:
            lines.append(f"- and {len(links) - _LINKS} more")
        if len(links) < len(shown):
            lines.append(f"- {len(shown) - len(links)} from imported files, with no link")
        if len(shown) < total:
            lines.append(f"- {total - len(shown)} since forgotten, or not to be shown here")
        await exchange.send("\n".join(lines))


async def _recall(exchange: Exchange, post_id: int) -> Post:
    server = exchange.server
    waiting = server.inbox.posts.get(post_id) or server.committing.posts.get(post_id)
    if post := waiting or await server.read(posts.get, post_id):
        return post
    raise UserError("I no longer remember how that one was made. Ask for a new one with `/markov`.")


BUTTONS: dict[str, Handler] = {"again": again, "sources": sources}
