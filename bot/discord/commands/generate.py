"""`/markov`, with its buttons and autocomplete."""

import discord
from discord.app_commands import AppCommandChannel, AppCommandThread, Range, describe, rename

from bot.chain.walk import Position
from bot.discord import posting
from bot.discord.handlers import pressed, slash, suggesting
from bot.discord.messages import channels_in, may_send
from bot.discord.responder import Responder
from bot.discord.wording import counted
from bot.errors import UserError
from bot.speech.generation import MAX_ORDER, MAX_SEED, MAX_WORDS, Request
from bot.speech.lookup import UnknownWordError

_LINKS = 20


async def suggest(responder: Responder, typed: str) -> list[str]:
    return await responder.server.complete(await responder.origins(), typed)


@slash("markov", "Say something new, the way this server talks", public=True)
@describe(
    seed="A word or phrase to build on",
    user="Imitate this member, if they allow it",
    partner="Blend in a second member",
    channel="Use only this channel's messages",
    words="The most words to use (default 30)",
    order="Words of context: low is wilder, high is saner (default automatic)",
    position="Where the seed goes (default start)",
    tts="Read it aloud",
)
@rename(partner="with")
@suggesting("seed", suggest)
async def markov(
    responder: Responder,
    seed: Range[str, 1, MAX_SEED] = "",
    user: discord.User | None = None,
    partner: discord.User | None = None,
    channel: AppCommandChannel | AppCommandThread | None = None,
    words: Range[int, 1, MAX_WORDS] = 30,
    order: Range[int, 1, MAX_ORDER] | None = None,
    position: Position | None = None,
    tts: bool = False,
) -> None:
    if tts and not responder.permissions.send_tts_messages:
        raise UserError("You need Send Text-to-Speech Messages here to use `tts`.")
    voices = [user or responder.member, partner] if partner else [user]
    if any(voice and voice.bot for voice in voices):
        raise UserError("I do not learn from bots. Pick a person to imitate.")
    authors = tuple(dict.fromkeys(voice.id for voice in voices if voice))
    request = Request(seed, words, order, position, authors)
    await _post(responder, request, channel.id if channel else 0, tts=tts)


@pressed("again", public=True)
async def again(responder: Responder, post_id: int) -> None:
    if not may_send(responder.room, responder.permissions):
        raise UserError("You need to be able to send messages here to press Again.")
    try:
        await _post(responder, *await responder.server.recall(await responder.origins(), post_id))
    except UnknownWordError:
        raise UserError("I can no longer use that seed. Try another with `/markov`.") from None


async def _post(responder: Responder, request: Request, channel: int, *, tts: bool = False) -> None:
    responder.cool_down()
    origins, post_id = await responder.origins(), responder.interaction.id
    rooms = [channel, *channels_in(responder.guild, channel)] if channel else []
    saying = await responder.server.say(
        origins, request, asker=responder.member.id, post_id=post_id, rooms=rooms
    )
    await posting.post(responder, post_id, request, saying, tts=tts)


@pressed("sources")
async def sources(responder: Responder, post_id: int) -> None:
    found = await responder.server.sources(await responder.origins(), post_id)
    shown = {id_: origin for id_, origin in found.items() if origin}
    if not shown:
        raise UserError("The messages behind this one are forgotten, or may not be shown here.")
    links = [
        f"- https://discord.com/channels/{responder.guild.id}/{origin.room}/{id_}"
        for id_, origin in shown.items()
        if id_ > 0 and responder.guild.get_channel(origin.channel)
    ]
    lines = [f"Stitched from {counted(len(found), 'message')}:", *links[:_LINKS]]
    if len(links) > _LINKS:
        lines.append(f"- and {len(links) - _LINKS} more")
    if len(links) < len(shown):
        lines.append(f"- {len(shown) - len(links)} from imported files, with no link")
    if len(shown) < len(found):
        lines.append(f"- {len(found) - len(shown)} since forgotten, or not to be shown here")
    await responder.send("\n".join(lines))
