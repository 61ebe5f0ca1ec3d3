"""The functions that migration 002 calls, to read what schema 1 kept as the ids of words."""

import json
import sqlite3
import struct
from functools import lru_cache

from bot.text import fold


def provide(db: sqlite3.Connection) -> None:
    @lru_cache(maxsize=200_000)
    def word(guild: int, id_: int) -> bytes:
        sql = "SELECT bytes FROM words w JOIN old_texts t ON t.id = text WHERE guild=? AND w.id=?"
        return b"".join(text for (text,) in db.execute(sql, (guild, id_)))

    def spelled(guild: int, ids: bytes) -> bytes:
        return b"\n".join([word(guild, id_) for (id_,) in struct.iter_unpack("<I", ids)])

    def quoted(guild: int, details: str) -> str:
        """A post, with its seed as places in its sources."""
        post = json.loads(details)
        seed = [fold(word(guild, id_).decode()) for id_ in post.pop("seed")]
        sql = "SELECT bytes FROM chains c JOIN old_texts t ON t.id = text WHERE guild=? AND c.id=?"
        post["seed"] = [] if seed else None
        for source in post["sources"] if seed else ():
            for (ids,) in db.execute(sql, (guild, source)):
                keys = list(map(fold, spelled(guild, ids).decode().split("\n")))
                starts = [at for at in range(len(keys)) if keys[at : at + len(seed)] == seed]
                post["seed"] += [[source, at, len(seed), len(keys)] for at in starts[:1]]
        return json.dumps(post)

    db.create_function("spelled", 2, spelled)
    db.create_function("quoted", 2, quoted)
