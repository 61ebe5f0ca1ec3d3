import subprocess
import sys

import pytest

from bot.text import fold, join, sentences, split


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello, you :) - 😀", ["Hello,", "you", ":)", "-", "😀"]),
        ("!play ||x|| https://a.io\x00", ["!play", "||x||", "https://a.io"]),
        ("use </mod ban user:12>, ok", ["use", "</mod ban user:12>,", "ok"]),
        ("hi<:wave:1><@2>!", ["hi\x01", "<:wave:1>\x01", "<@2>!"]),
        ("私は「猫」が好き。", ["私\x01", "は\x01", "「猫」\x01", "が\x01", "好き。"]),
        ("e-mail猫", ["e-mail\x01", "猫"]),
        ("สวัสดีครับ", ["สวัสดี\x01", "ครับ"]),
    ],
)
def test_text_splits_into_words_and_joins_again(text, words):
    assert split(text) == words
    assert join(words) == text.replace("\x00", "")


def test_japanese_is_spliced_without_spaces():
    first, second = split("今日は猫が好きです"), split("私は猫が嫌いです")
    assert fold(first[2]) == fold(second[2]) == "猫"
    assert join(first[:2] + second[2:]) == "今日は猫が嫌いです"
    assert join(first[:3]) == "今日は猫"


def test_sentences_do_not_end_at_a_title():
    assert sentences("Mr. Fox met Dr. Owl. Really? はい。そう。") == [
        "Mr. Fox met Dr. Owl.",
        "Really?",
        "はい。",
        "そう。",
    ]


def test_spaced_scripts_do_not_load_icu():
    code = "import sys, bot.text as t; t.learnable(['é <@1>x'], ()); print('icu4py' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
