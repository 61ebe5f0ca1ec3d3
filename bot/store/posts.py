"""What the buttons on a generated message need after a restart: ids, and no text."""

import sqlite3
from collections.abc import Mapping

import msgspec

from bot.chain.index import Excerpt
from bot.chain.walk import Position
from bot.store.transaction import Transaction
from bot.store.withdrawals import id_at
from bot.text.media import Style

KEPT_DAYS = 90


class Post(msgspec.Struct, omit_defaults=True):
    seed: list[Excerpt] | None
    """Places where the seed was written, which are all that is kept of it."""
    sources: list[int]
    """Message ids."""
    words: int
    order: int | None
    position: Position | None
    authors: tuple[int, ...]
    channel: int
    style: Style | None = None
    picture: int = 0
    """For a meme, the id of the message or upload that was chosen for it, if one was."""


def save(tx: Transaction, posts: Mapping[int, Post]) -> None:
    """Each post goes by the Discord id of the interaction or message that asked for it."""
    rows = [(tx.slot, id_, msgspec.json.encode(post).decode()) for id_, post in posts.items()]
    tx.db.executemany("REPLACE INTO posts VALUES (?, ?, ?)", rows)


def get(tx: Transaction, post_id: int) -> Post | None:
    rows = tx.run("SELECT details FROM posts WHERE guild = ?1 AND id = ?", post_id)
    return msgspec.json.decode(rows[0][0], type=Post) if rows else None


def expire(db: sqlite3.Connection, now: float) -> None:
    db.execute("DELETE FROM posts WHERE id < ?", [id_at((now - KEPT_DAYS * 86_400) * 1000)])
