"""Other programs' files, made from (id, author id, text) rows."""

import csv
import io
import json
import sqlite3
import zipfile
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


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def data_package(guild):
    """Member 8's files by name. Only channels 21 and 25 are open ones of this guild."""
    here, elsewhere = {"guild": {"id": str(guild)}}, {"guild": {"id": "999"}}
    members = {
        "README.txt": "Welcome to your secret package",
        "account/user.json": '{"id": "8", "email": "secret"}',
        "activity/events.json": '{"text": "secret"}',
        "messages/index.json": '{"22": "secret"}',
        "messages/c25/channel.json": json.dumps({"id": "25", "type": 0} | here),
        "messages/c25/messages.csv": "ID,Timestamp,Contents,Attachments\n75,,so do we,\n",
    }
    for id_, about, text in [
        (21, {"type": "GUILD_TEXT"} | here, "we love cake"),
        (22, {"type": "DM"}, "secret"),
        (23, {"type": "GUILD_TEXT"} | elsewhere, "secret"),
        (24, {"type": "PRIVATE_THREAD"} | here, "secret"),
    ]:
        message = {"ID": id_ + 50, "Timestamp": "", "Contents": text, "Attachments": ""}
        members[f"messages/c{id_}/channel.json"] = json.dumps({"id": str(id_)} | about)
        members[f"messages/c{id_}/messages.json"] = json.dumps([message])
    return members
