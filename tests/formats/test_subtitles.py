import pytest

SUBTITLES = {
    "srt": "1\n00:00:01,000 --> 00:00:04,000\n<i>We love cake.</i>",
    "wrapped": "1\n00:00:01,000 --> 00:00:04,000\n{\\an8}ANN: We love\ncake. [bell rings]\n\n"
    "2\n00:00:05,000 --> 00:00:06,000\n♪ ♪\n",
    "double-spaced": "1\n\n00:00:01,000 --> 00:00:04,000\n\nWe love\n\ncake.\n\n\n\n",
    "vtt": "WEBVTT\n\nNOTE a\nnote\n\nfirst\n00:01.000 --> 00:04.000 line:0\n"
    "<v Ann>We love cake.\n\nNOTE more\n\nsecond\n00:05.000 --> 00:06.000\n(sighs)",
    "rolling": "WEBVTT\n\n00:01.000 --> 00:02.000\n \nWe<00:01.500><c> love cake.</c>\n\n"
    "00:02.000 --> 00:03.000\nWe love cake.\n \n",
    "sbv": "0:00:01.000,0:00:04.000\nWe love cake.",
    "ass": "[Script Info]\nTitle: x\n\n[Events]\n"
    "Dialogue: 0,0:00:01.00,0:00:04.00,Default,Ann,0,0,0,,{\\i1}We love\\Ncake.",
    "microdvd": "{25}{100}We love|cake.",
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_only_what_was_said_is_read(read, name):
    reading = read(SUBTITLES[name])
    assert (reading.format, reading.texts) == ("subtitles", ["We love cake."])


def test_each_speaker_has_a_message(read):
    cue = "1\n00:00:01,000 --> 00:00:04,000\n- Tea &amp; cake?\n- Yes,\nplease.\n\n"
    assert read(f"{cue}2\n00:00:05,000 --> 00:00:06,000\n42\n").texts == [
        "Tea & cake?",
        "Yes, please.",
        "42",
    ]
