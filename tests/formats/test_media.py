"""The files that say which messages had pictures and stickers."""

import json
import sqlite3
from contextlib import closing

from bot.text.media import PICTURE
from tests.formats.test_exporter_json import export, message

FILES = "https://cdn.discordapp.com/attachments/1/2"
NAMES = ["a.png", "SPOILER_a.png", "a.mp3"]


def media(reading):
    return [it.media for it in reading.messages]


def test_an_exporters_json(read):
    uploads = [message(attachments=[{"fileName": name}]) for name in NAMES]
    reading = read(export(*uploads, message("", stickers=[{"id": "5"}])))
    assert media(reading) == [(PICTURE,), (), (), ("sticker:5",)]


def test_a_data_package(read):
    rows = [
        {
            "ID": 7,
            "Timestamp": "",
            "Contents": "hi",
            "Attachments": f"{FILES}/b.txt {FILES}/{it}?ex=1",
        }
        for it in NAMES
    ]
    assert media(read(rows, "messages.json")) == [(PICTURE,), (), ()]


def test_markov_discords_database(read):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE markov_input_data (string, tags, custom, markovId)")
        rows = [[json.dumps({"attachments": [f"{FILES}/{name}"]})] for name in NAMES]
        db.executemany("INSERT INTO markov_input_data VALUES ('hi', '7,2,1', ?, '1')", rows)
        db.commit()
        assert media(read(db.serialize())) == [(PICTURE,), (), ()]
