import pytest
from hypothesis import given

from bot.text import Blocklist
from tests.text.strategies import messages, seeded

PHRASES = ["ass", "Green Tea", "黒猫", "👍", "🇫🇷", "<:frog:7>", "कम", "c++"]


@pytest.mark.parametrize(
    "text",
    [
        *["ASS", "the ass's hat", "x/ass", "**a**ss", "a\u200bs\xads", "ａｓｓ", "ass™", "猫ass猫"],
        *["green... *tea*!", "greentea", "私の黒猫です", "黒、猫", "ok👍🏽", "🇩🇪🇫🇷"],
        *["<a:renamed:7>", "<:big_ass:9>", "बहुत कम।", "I like C++."],
    ],
)
def test_blocked(text):
    assert Blocklist(PHRASES).blocks(text)


@pytest.mark.parametrize(
    "text",
    [
        "class",
        "assume",
        "cl\u200bass",
        "green teapot",
        "黒い猫",
        "🇦🇫🇷🇺",
        "<:frog:8>",
        "कमी",
        "plan c",
    ],
)
def test_not_blocked(text):
    assert not Blocklist(PHRASES).blocks(text)


def test_a_phrase_has_one_stored_form():
    assert Blocklist.normal("  **Green**,  TEA! ") == "green tea"
    assert Blocklist.normal("黒 猫") == "黒猫"
    assert Blocklist.normal("?! ...") == ""
    assert not Blocklist(["?!"]).blocks("what?!")


@seeded
@given(messages)
def test_the_stored_form_blocks_the_phrase(phrase):
    normal = Blocklist.normal(phrase)
    assert Blocklist([normal]).blocks(phrase) == bool(normal)
    assert Blocklist.normal(normal) == normal
