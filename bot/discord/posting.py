"""A generated message as it is posted: its small print and its buttons."""

import discord

from bot.discord.components import button, row
from bot.discord.exchange import plain
from bot.servers.server import Server
from bot.speech.generation import Request, Saying
from bot.store.posts import Post

_SEED_SHOWN = 60
_FEWEST_TO_MIX = 3
"""Any two words in a row come from one message."""


def present(
    server: Server, post_id: int, request: Request, saying: Saying, channel: int = 0
) -> tuple[str, discord.ui.View | None]:
    """Remember what the buttons will need, and give the text and the buttons."""
    server.inbox.posts[post_id] = Post(
        saying.seed,
        saying.sources,
        request.words,
        request.order,
        request.position,
        request.authors,
        channel,
    )
    notes = []
    if request.authors:
        notes.append(f"Imitating {' and '.join(f'<@{author}>' for author in request.authors)}.")
    if used := saying.shortened_to:
        part = f"“{plain(used)}” from" if len(used) <= _SEED_SHOWN else "part of"
        notes.append(f"I could use only {part} that seed.")
    if request.words < _FEWEST_TO_MIX:
        notes.append("That is too few words to mix: try more `words`.")
    elif not saying.original:
        notes.append("There is little to mix yet, so this is close to a real message.")
    text = f"{saying.text}\n-# {' '.join(notes)}" if notes else saying.text
    return text, row([button("again", post_id, "Again"), button("sources", post_id, "Sources")])
