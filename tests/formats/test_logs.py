import pytest

LOGS = {
    "irc": "[09:05] <ann> we love cake\n[09:06] *** bob joined",
    "irssi": "--- Log opened Sat Mar 12 09:05:00 2022\n09:05 <@ann> we love cake\n"
    "09:06 -!- bob [b@host] has quit [Quit: bye]\n09:07  * ann waves",
    "hexchat": "Mar 12 09:05:01 <ann>\twe \x0304love\x03 cake\nMar 12 09:06:00 *\tbob has joined",
    "weechat": "2022-03-12 09:05:00\t-->\tbob has joined\n2022-03-12 09:05:01\t@ann\twe love cake",
    "no times": "<ann> we love cake\n=== bob is now known as rob",
    "bridged": "09:05 <+bridge> [discord] <Ann Lee> we love cake",
    "iso": "2022-03-12T09:05:00.123Z #cake <ann> we love cake",
    "game": "[09:05:00] [Server thread/INFO]: <ann> we love cake\n"
    "[09:05:01] [Server thread/INFO]: bob joined the game",
    "stream": "# Start logging at 2022-03-12 09:00:00 CET\n[09:05:00]  ann: we love cake\n"
    "[09:05:02] bob has been timed out.\n[09:05:03] cy: <Media omitted>",
    "android": "3/12/22, 9:06 PM - +44 7700 900123: we love cake\n"
    "3/12/22, 9:07 PM - Ann: <Media omitted>",
    "android, new": "3/12/22, 9:05\u202fp.\xa0m. - Messages are encrypted. Tap to learn more.\n"
    '3/12/22, 9:05\u202fPM - Ann changed the subject to "cake: why"\n'
    "3/12/22, 9:06\u202fPM - Ann Lee: @447700900123 we love cake <This message was edited>",
    "iphone": "[12.03.22, 21:06:01] Ann Lee: we love cake\n"
    "\u200e[12.03.22, 21:06:09] Bob: \u200eimage omitted",
    "no-break spaces": "3/12/22,\xa09:06\xa0PM\xa0-\xa0Ann:\xa0we love cake",
    "finnish": "12.3.2022 klo 21.06 - Ann: we love cake",
    "korean": "2022년 3월 12일 오후 9:06, 민수 : we love cake",
    "name first": "Ann Lee (09:05:01): we love cake",
    "copied": "Ann Lee — Today at 9:05 PM\nwe love cake",
    "copied, dated": "Ann Lee, [12.03.22 21:06]\nwe love cake",
    "no speaker": "[00:12.50]we love cake",
}


@pytest.mark.parametrize("name", LOGS)
@pytest.mark.parametrize("times", [1, 9])
def test_only_what_was_said_is_read(read, name, times):
    reading = read(f"{LOGS[name]}\n" * times)
    assert reading.format == "log"
    assert reading.texts == ["we love cake"] * times


def test_a_message_may_have_several_lines(read):
    reading = read(
        "3/12/22, 9:06 PM - Ann: we love\n\n10:30 cake\nps: a lot\n3/12/22, 9:07 PM - Bob left\n"
        "3/12/22, 9:08 PM - Cy: ok: fine"
    )
    assert reading.texts == ["we love\n10:30 cake\nps: a lot", "ok: fine"]
    assert reading.skipped == {"system messages": 1}


def test_chat_that_quotes_a_log_is_not_one(read):
    assert read("look at this\n[09:05] <ann> we love cake\nso true\nha").format == "lines"


def test_a_log_of_an_unknown_layout_is_refused(refusal):
    assert "as a log's do" in refusal("ann@09:05:01~secret\n" * 9)
