import pytest
from hypothesis import given

from bot.text import fold, is_word, learnable, render, split
from tests.text.strategies import messages, seeded


@pytest.mark.parametrize(
    "text",
    [
        "it is (very good) ok",
        "a **very *good* day** and ***more** so* ~~not~~ __this__",
        "fine :) sad :( wink ;) <3 :'( good:)) (: -_- ^_^ D:",
        "(nice :)) and (ok :) then)",
        "don't take the dogs' 'big bone' 'til the '90s",
        'a 5" nail, "version 5" and print("")',
        "snake_case is 2*3 or 2 * 3, not a[1:] or f(x)",
        "run `f(a || *b` and \\*this",
        '„so“ « oui » “yes” 彼は「猫」と"犬"が好き',
        "<:snake_:1> ¯\\_(ツ)_/¯ :smile:",
        "Τι λέει;",
        "-5 degrees",
    ],
)
def test_well_formed_messages_are_unchanged(text):
    assert render(split(text)) == text


@pytest.mark.parametrize(
    ("spliced", "message"),
    [
        ("it is (very good day**", "it is very good day"),
        ("a **very good) ok", "a very good ok"),
        ('she said "never :)', "she said never :)"),
        ("(a **b) c**", "(a b) c"),
        ("one` and `two", "one and two"),
        ("'hello there", "hello there"),
        ("a ( b", "a b"),
        ("call f(x.", "call f(x)."),
        ("then x).y", "then (x).y"),
        ("猫」が好き、", "猫が好き"),
        ("and so, :", "and so"),
        ("> - # not a quote", "not a quote"),
        ("( > not a quote", "not a quote"),
        ("1. not a list", "1 not a list"),
        ("||not hidden||", "not hidden"),
        ("a||b c||d", "a|\u200b|b c|\u200b|d"),
        ("[a](https://a.io)", "[a]\u200b(https://a.io)"),
        ("(", "("),
        ("😀(</a b:3>", "😀(</a b:3>)"),
    ],
)
def test_splices_are_mended(spliced, message):
    assert render(split(spliced)) == message


def word_keys(words):
    return "".join(filter(is_word, map(fold, words)))


@seeded
@given(messages, messages)
def test_rendering_keeps_the_words_and_opens_no_block(first, second):
    head, tail = learnable([first, second], ())
    if words := head[len(head) // 2 :] + tail[: len(tail) // 2]:
        message = render(words)
        assert message.strip()
        assert not message.startswith(("> ", ">>> ", "# ", "- ", "* ", "1. "))
        assert "\x01" not in message
        assert "```" not in message
        assert message.count("||") < 2
        if not any(word.endswith("\x01") for word in words):
            assert word_keys(split(message)) == word_keys(words)
