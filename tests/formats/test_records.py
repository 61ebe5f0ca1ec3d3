import json

import pytest

from bot.message import Message

ANN = 200000000000000001
RECORDS = {
    "list": '[{"type":"message","user":"U1","text":"we love cake"}]',
    "strings": ["we love cake"],
    "lines": '{"id": 1, "body": "we love cake"}\n{"id": 2, "body": null}',
    "lines with other ids": '{"id": "t1_x", "text": "we love cake"}',
    "under a key": {"people": [{"name": "Ann"}], "messages": [{"content": "we love cake"}]},
    "on one line": '{"data": {"quotes": ["we love cake"], "tags": ["x"]}}',
    "nested": [{"tweet": {"id": "1", "full_text": "we love cake"}}],
    "conversations": {"chats": {"list": [{"name": "x", "messages": [{"text": "we love cake"}]}]}},
    "runs": {"messages": [{"text": ["we ", {"type": "bold", "text": "love"}, " cake"]}]},
    "html": [{"content": "<b>we</b> love<br/>cake"}],
    "events and bots": [
        {"ts": "1", "subtype": "channel_join", "text": "<@U1> has joined the channel"},
        {"ts": "2", "bot_id": "B1", "text": "beep"},
        {"ts": "3", "text": "<@U12>:  we love cake<https://a.io|a>"},
    ],
}


@pytest.mark.parametrize("name", RECORDS)
def test_the_text_is_found(read, name):
    reading = read(RECORDS[name])
    assert (reading.format, [it.strip() for it in reading.texts]) == ("records", ["we love cake"])


def test_an_unclear_key_is_asked_for(read, refusal):
    content = {"pairs": [{"q": "secret", "a": {"said": "we love cake"}}]}
    assert "The columns are: q, a.said." in refusal(content)
    assert read(content, column="a.said").texts == ["we love cake"]
    assert read('{"text": "a", "title": "b"}', column="title").texts == ["b"]


def test_discords_own_records_keep_their_ids(read):
    record = {
        "id": ANN + 2,
        "channel_id": str(ANN + 1),
        "author": {"id": str(ANN)},
        "content": "hi",
    }
    reading = read([record, record | {"author": {"id": "9", "bot": True}}])
    assert reading.messages == [Message("hi", ANN + 2, ANN + 1, 0, ANN)]


def test_metas_escaped_bytes_are_decoded(read):
    content = "café".encode().decode("latin-1")
    assert read([{"sender_name": "Ann", "timestamp_ms": 1, "content": content}]).texts == ["café"]


def test_every_cut_keeps_the_whole_records_before_it(read):
    records = [json.dumps({"text": "é🐈", "n": -1.5, "ok": True}, ensure_ascii=it) for it in (0, 1)]
    start = f'{{"messages": [{records[0]}'.encode()
    content = start + f", {records[0]}, {records[1]}]}}".encode()
    for end in range(len(start), len(content)):
        reading = read(content[:end])
        assert reading.texts == ["é🐈"] * content[:end].count(b"true}")
        assert "cut short" in str(reading.cut_short)
