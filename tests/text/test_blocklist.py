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


@pytest.mark.parametrize(
    ("phrase", "blocked", "allowed"),
    [
        ("frak*", ["frak", "FRAKKING hell", "**fr**akked"], ["refrak", "fra kindly"]),
        ("*cat", ["cat", "a wildcat!"], ["cats", "music at home"]),
        ("*ass*", ["classy", "ass"], ["was sad"]),
        ("green* tea", ["greenish tea", "greentea"], ["greenish teapot", "greenish hot tea"]),
        ("кот*", ["Котики"], ["скот"]),
        ("**cat**", ["cat"], ["cats", "wildcat"]),
        ("f*ck", ["f*ck"], ["flock"]),
        ("*️⃣", ["*️⃣"], ["*"]),
    ],
)
def test_a_star_at_either_end_of_a_word_matches_any_letters(phrase, blocked, allowed):
    blocklist = Blocklist([Blocklist.normal(phrase)])
    assert [text for text in blocked + allowed if blocklist.blocks(text)] == blocked


def test_commas_part_a_list():
    assert Blocklist.listed("Darn, heck,frak* ,, darn，猫, *") == ["darn", "heck", "frak*", "猫"]


@pytest.mark.parametrize(
    "text",
    [
        *["FAGGOTS!", "f4gg0t", "faaaggot", "**fag**got", "f a g g o t", "ｆａｇｇｏｔ"],
        *["so retarded", "what a retard", "shut up fag", "<:faggot:1>", "du Schwuchtel", "пидоры"],
    ],
)
def test_slurs_are_blocked_only_when_asked(text):
    assert Blocklist([], slurs=True).blocks(text)
    assert not Blocklist(["ass"]).blocks(text)


@pytest.mark.parametrize(
    "text",
    [
        *["fuck this shit, you damn bastard", "Scunthorpe", "you sniggered", "the niggardly host"],
        *["Niger and Nigeria", "the raccoon is spicy", "the flame retardant", "go ok", "you go,ok"],
        *["a chink in the armour", "the Maine Coon", "it is spic and span", "you have 600k"],
        *["wooops", "tran ny", "elf a gg ot", "il a du retard", "mit bedste fag", "mtoto wa kike"],
        *["he visto a Kike", "el gato negro", "paki check the door", "plus tard", "il fagotto"],
    ],
)
def test_swearing_innocent_words_and_other_languages_are_no_slurs(text):
    assert not Blocklist([], slurs=True).blocks(text)


def test_a_doubtful_word_may_be_a_seed_but_not_a_whole_post():
    blocklist = Blocklist([], slurs=True)
    assert not blocklist.blocks("retard")
    assert blocklist.blocks("lol retard", whole=True)
    assert blocklist.blocks("I saw a retard today")
    assert not blocklist.blocks("je suis en retard", whole=True)
