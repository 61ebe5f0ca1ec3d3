import json

import pytest

from bot.message import Message


def message(content="hello", **fields):
    return {"id": "7", "type": "Default", "content": content, "author": {"id": "8"}, **fields}


def export(*messages, guild="1", kind="GuildTextChat"):
    channel = {"id": "2", "type": kind, "categoryId": "3"}
    return {"guild": {"id": guild}, "channel": channel, "messages": messages, "messageCount": 99}


def test_a_channel(read):
    reading = read(export(message(type="Reply", timestampEdited="1970-01-01T01:00:02.5+01:00")))
    assert (reading.format, reading.from_discord) == ("exporter-json", True)
    assert reading.messages == [Message("hello", 7, 2, 0, 8, edited=2500)]


def test_a_reply_names_what_it_answers(read):
    reading = read(export(message(type="Reply", reference={"messageId": "6", "channelId": "2"})))
    assert reading.messages == [Message("hello", 7, 2, 0, 8, reply_to=6)]


def test_a_thread_belongs_to_its_parent(read):
    reading = read(export(message(), kind="GuildPublicThread"))
    assert reading.messages == [Message("hello", 7, channel_id=3, thread_id=2, author_id=8)]


def test_an_empty_export_is_valid(read):
    assert read(export()).messages == []


def test_what_members_did_not_write_is_skipped(read):
    reading = read(
        export(
            message(type="GuildMemberJoin"),
            message(type="46"),
            message(author={"id": "9", "isBot": True}),
            message(reference={"type": "Forward"}),
            message(forwardedMessage={"content": "hello"}),
        )
    )
    assert reading.messages == []
    assert reading.skipped == {"system messages": 2, "bots": 1, "forwards": 2}


def test_mentions_become_ids_again(read):
    mentions = [{"id": "4", "name": "Ann"}, {"id": "5", "name": "lee", "nickname": "Ann Lee (x)"}]
    reading = read(export(message("@Ann Lee (x), @Ann's @Anna @everyone", mentions=mentions)))
    assert reading.texts == ["<@5>, <@4>'s @Anna @everyone"]


@pytest.mark.parametrize(
    "where", [{"guild": "0"}, {"kind": "DirectGroupTextChat"}, {"kind": "GuildPrivateThread"}]
)
def test_private_conversations_are_refused(refusal, where):
    assert "never learned" in refusal(export(message("secret"), **where))


def test_messages_from_nowhere_are_refused(refusal):
    assert '"guild" and "channel"' in refusal({"messages": [message("secret")]})


def test_a_bad_message_is_named(refusal):
    error = refusal(export(message(), message("secret", author={"id": 1.5e17})))
    assert '(message 2): "author.id" must be a whole number' in error


def test_placeholders_are_not_words(read):
    reading = read(export(message("thanks @Unknown see #deleted-channel @Unknowns")))
    assert reading.texts == ["thanks see @Unknowns"]


def test_a_file_that_ends_in_mid_message_keeps_the_whole_ones(read):
    content = json.dumps(export(message(), message("secret")), indent=2)
    reading = read(content[: content.index("secret") + 3])
    assert reading.texts == ["hello"]
    assert str(reading.cut_short).startswith("file, line 22 (message 2): the JSON is cut short")
