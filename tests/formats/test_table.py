import pytest

from bot.message import Message

ANN = 200000000000000001


@pytest.mark.parametrize(
    "content",
    [
        'text\n"we love cake, a lot"',
        "Cakes\n\nText\nwe love cake, a lot",
        'id,user,Message\n1,ann,"we love cake, a lot"',
        "sep=;\nCakes;;\n\nline;who;Comment Text\n1;ann;we love cake, a lot\n;;",
        "when\tbody\n[09:05]\twe love cake, a lot",
        ',content,likes\n0,"we love cake, a lot"',
    ],
)
def test_the_text_column_is_found(read, content):
    reading = read(content, "chat.csv")
    assert (reading.format, reading.messages) == ("table", [Message("we love cake, a lot")])


def test_a_table_is_recognised_whatever_it_is_called(read, refusal):
    assert read("user,text\nann,we love cake").texts == ["we love cake"]
    assert "Q, A, label" in refusal("Q,A,label\nsecret,so do we,0")


def test_tabs_need_no_quoting(read):
    assert read('n\ttext\n1\t"we" love cake\n2\t"ok\n').texts == ['"we" love cake', '"ok']


def test_a_stray_quote_far_down_a_tabbed_file_is_text(read):
    assert read("n\ttext\n" + "1\tok\n" * 300 + '2\t"we" love\n').texts[-1] == '"we" love'


def test_an_unclear_column_is_asked_for(read, refusal):
    content = "Q,A,label\nwe love cake,so do we,0"
    assert "The columns are: Q, A, label." in refusal(content, "chat.csv")
    assert 'no column "B". The columns are: Q, A' in refusal(content, "chat.csv", column="B")
    assert read(content, "chat.csv", column="a").texts == ["so do we"]
    assert "text, body" in refusal("text,body\nsecret,secret", "chat.csv")


def test_without_a_header_a_column_goes_by_number(read, refusal):
    content = "ham\twe love secret cake\nspam\tso do we\n"
    assert "no header" in refusal(content)
    assert read(content, column="2").texts == ["we love secret cake", "so do we"]


def test_discords_ids_are_kept_for_opt_outs_and_the_audience(read, refusal):
    header = "id,channel_id,user_id,text\n"
    assert read(f"{header}{ANN + 2},{ANN + 1},{ANN},hi").messages == [
        Message("hi", ANN + 2, ANN + 1, 0, ANN)
    ]
    assert read("id,user_id,text\n7,8,hi").messages == [Message("hi")]
    assert "Spreadsheets round" in refusal(f"{header}7,2,2.00E+17,secret")


def test_a_comma_that_was_not_quoted_loses_no_text(refusal):
    assert "line 3: the row has 3 fields" in refusal("n,text\n1,a\n2,secret, b\n3,c", "chat.csv")
