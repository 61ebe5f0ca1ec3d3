"""The one way that a generated message is posted, for commands, buttons and replies alike."""

import re
from collections.abc import Iterator
from typing import Any

import discord

from bot.discord.buttons import button, row
from bot.discord.memes import ALT_TEXT, Made
from bot.discord.responder import CHANGED, BaseResponder
from bot.discord.wording import plain
from bot.errors import UserError
from bot.speech.drafting import Saying
from bot.speech.generation import Request
from bot.speech.media import Find
from bot.text import render, split, without_command
from bot.text.markup import CUSTOM_EMOJI

_SPACED_EMOJI = re.compile(f" ?{CUSTOM_EMOJI.pattern}", re.ASCII)
_SMALL_PRINT = "\n-# "
_SEED_SHOWN = 60
_FEWEST_TO_MIX = 3
"""Any two words in a row come from one message."""


async def post(
    responder: BaseResponder,
    post_id: int,
    request: Request,
    saying: Saying,
    *,
    buttons: bool = True,
    **extras: Any,
) -> None:
    """The block list is checked again here, and the audience rule by `send`."""
    text = _with_small_print(postable(responder, saying.text), request, saying)
    if buttons:
        extras["view"] = row(
            [button("again", post_id, "Again"), button("sources", post_id, "Sources")]
        )
    await responder.send(text, verbatim=True, **extras)


async def post_meme(
    responder: BaseResponder, request: Request, saying: Saying, meme: Made, **extras: Any
) -> None:
    """Where the host lacks a font for the caption, that is written out too."""
    _check(responder, meme.caption)
    text = postable(responder, saying.text)
    text = _with_small_print("" if meme.legible else text, request, saying)
    await responder.send(text, verbatim=True, file=meme.file, **extras)


async def repost(responder: BaseResponder, gif: Find) -> None:
    """Discord shows a link that stands alone as the GIF itself."""
    _check(responder, gif.reference)
    note = "" if gif.fits else f"{_SMALL_PRINT}This one is only a guess for that seed."
    await responder.send(gif.reference + note, verbatim=True)


def usable_emoji(responder: BaseResponder, tag: str) -> bool:
    """Any other custom emoji would show as `:name:`."""
    emoji = responder.bot.get_emoji(discord.PartialEmoji.from_str(tag).id or 0)
    if not (emoji and emoji.is_usable()):
        return False
    return emoji.guild_id == responder.guild.id or responder.own_permissions.external_emojis


def postable(responder: BaseResponder, generated: str) -> str:
    """Less any command prefix and unusable emoji. If those were all of it, their names stand in."""
    text = _SPACED_EMOJI.sub(
        lambda tag: tag[0] if usable_emoji(responder, tag[0].strip()) else "", generated
    )
    if text != generated:  # what now comes first or together may be markup
        text = render(split(text.strip() or CUSTOM_EMOJI.sub(r"\g<name> ", generated)))
    _check(responder, generated, text)
    return without_command(text, responder.server.settings.ignore_prefixes)


def id_of(message: discord.Message) -> int:
    """What one of the bot's messages goes by: that which asked for it, or else itself."""
    if message.interaction_metadata:
        return message.interaction_metadata.id
    return (message.reference and message.reference.message_id) or message.id


def text_of(message: discord.Message) -> str:
    """The generated words of one of the bot's messages. A meme has them in its alt text."""
    described = (it.description or "" for it in message.attachments)
    captions = (it.removeprefix(ALT_TEXT) for it in described if it.startswith(ALT_TEXT))
    return next(captions, message.content.partition(_SMALL_PRINT)[0])


def _check(responder: BaseResponder, *texts: str) -> None:
    if any(responder.server.blocklist.blocks(text, whole=True) for text in texts):
        raise UserError(CHANGED)


def _with_small_print(text: str, request: Request, saying: Saying) -> str:
    notes = " ".join(_small_print(request, saying))
    return text + _SMALL_PRINT + notes if notes else text


def _small_print(request: Request, saying: Saying) -> Iterator[str]:
    if request.authors:
        yield f"Imitating {' and '.join(f'<@{author}>' for author in request.authors)}."
    if len(saying.shortened_to) > _SEED_SHOWN:
        yield "I could use only part of that seed."
    elif saying.shortened_to:
        yield f"I could use only “{plain(saying.shortened_to)}” from that seed."
    if request.words < _FEWEST_TO_MIX:
        yield "That is too few words to mix: try more `words`."
    elif not saying.original:
        why = "with that seed" if request.seed else "for that"
        yield f"There is little to mix {why}, so this is close to a real message."
