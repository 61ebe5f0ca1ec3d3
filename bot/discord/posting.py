"""The one way that a generated message is posted, for commands, buttons and replies alike."""

from collections.abc import Iterator
from typing import Any

import discord

from bot.discord.buttons import button, row
from bot.discord.responder import CHANGED, BaseResponder
from bot.discord.wording import plain
from bot.errors import UserError
from bot.speech.drafting import Saying
from bot.speech.generation import Request
from bot.text import without_command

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
    if responder.server.blocklist.blocks(saying.text):
        raise UserError(CHANGED)
    text = without_command(saying.text, responder.server.settings.ignore_prefixes)
    if notes := " ".join(_small_print(request, saying)):
        text += _SMALL_PRINT + notes
    if buttons:
        extras["view"] = row(
            [button("again", post_id, "Again"), button("sources", post_id, "Sources")]
        )
    await responder.send(text, verbatim=True, **extras)


def id_of(message: discord.Message) -> int:
    """What one of the bot's messages goes by: that which asked for it, or else itself."""
    if message.interaction_metadata:
        return message.interaction_metadata.id
    return (message.reference and message.reference.message_id) or message.id


def text_of(message: discord.Message) -> str:
    return message.content.partition(_SMALL_PRINT)[0]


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
        yield "There is little to mix yet, so this is close to a real message."
