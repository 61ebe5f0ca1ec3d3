import pytest

from bot.message import Message

HEADER = "AuthorID,Author,Date,Content,Attachments,Reactions\n"
ROW = '"8","ann","1970-01-01T01:00:02.5000000+01:00","two\n\n""lines""","",""\n'
CLEAN = HEADER + ROW


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";") + "\n;;;;;\n",
        HEADER.replace(",", ";").replace("\n", ";\n") + ROW.replace(",", ";")[:-1] + ";\n",
        CLEAN + HEADER + '"8","ann","","Pinned a message.","",""\n',
        'Content,Date,Author,Author ID\n"two\n\n""lines""",1970-01-01T00:00:02.5Z,ann,8',
    ],
)
def test_forms(read, content):
    reading = read(content, "Guild [1] - Text - chat [22] [part 2].csv")
    assert (reading.format, reading.from_discord) == ("exporter-csv", True)
    assert reading.messages == [Message('two\n\n"lines"', channel_id=22, author_id=8, sent=2500)]


@pytest.mark.parametrize(
    ("name", "channel"),
    [("renamed.csv", 0), ("Guild_-_chat_200000000000000001.csv", 200000000000000001)],
)
def test_the_channel_comes_from_the_name(read, name, channel):
    assert read(CLEAN, name).messages[0].channel_id == channel


@pytest.mark.parametrize("date", ["20-May-18 04:09 PM", "2018-05-20T16:09:44", "2018-05-20"])
def test_vague_dates_are_left_out(read, date):
    assert read(f"{HEADER}8,ann,{date},hi,,").messages == [Message("hi", author_id=8)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1.23E+17,ann,,secret,,", "AuthorID"),
        ('8,ann,,"secret\nand', "a quotation mark"),
        ("8,secret", "the row has 2 fields"),
    ],
)
def test_faults_name_the_line(refusal, row, cause):
    assert f"line 5: {cause}" in refusal(CLEAN + row)


def test_direct_messages_are_refused(refusal):
    assert "never learned" in refusal(CLEAN, "Direct Messages - Private - ann [5].csv")


def test_the_header_of_2018_has_no_author_ids(read):
    reading = read('Author;Date;Content;Attachments;\nann#0001;05-Oct-18 12:08 PM;"we love cake";;')
    assert (reading.format, reading.messages) == ("exporter-csv", [Message("we love cake")])


def test_placeholders_are_not_words(read):
    rows = "8,ann,,thanks @Unknown see #deleted-channel,,\n8,ann,,Left the group.,,"
    reading = read(HEADER + rows)
    assert (reading.texts, reading.skipped) == (["thanks see"], {"system messages": 1})
