"""Other programs' files, made from (id, author id, text) rows."""

import csv
import io
import json
import sqlite3
from contextlib import closing

from discord.utils import snowflake_time


def exporter_json(rows, channel, kind="GuildTextChat", guild=1):
    messages = [
        {"id": str(id_), "type": "Default", "content": text, "author": {"id": str(author)}}
        for id_, author, text in rows
    ]
    head = {"guild": {"id": str(guild)}, "channel": {"id": str(channel), "type": kind}}
    return json.dumps(head | {"messages": messages}, indent=2).encode()


def exporter_csv(rows):
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"])
    for id_, author, text in rows:
        sent = snowflake_time(id_).isoformat(timespec="milliseconds")
        writer.writerow([author, "someone", sent, text, "", ""])
    return file.getvalue().encode()


def markov_discord_sqlite(rows, channel, guild, threads=None):
    """`threads` gives the thread of each message that is in one."""

    def tags(id_):
        return ",".join(map(str, filter(None, [id_, (threads or {}).get(id_), channel, guild])))

    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE markov_input_data (string, tags, markovId)")
        db.executemany(
            "INSERT INTO markov_input_data VALUES (?, ?, ?)",
            [(text, tags(id_), str(guild)) for id_, _, text in rows],
        )
        db.commit()
        return db.serialize()
