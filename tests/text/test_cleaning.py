import pytest
from hypothesis import given

from bot.text import DEFAULT_PREFIXES, join, learnable, without_command
from tests.text.strategies import messages, seeded


def kept(text, prefixes=DEFAULT_PREFIXES):
    return join(learnable([text], prefixes)[0])


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("it ends ||with\na twist|| sadly", "it ends sadly"),
        ("`a || b` is ||secret|| code", "`a || b` is code"),
        ("try ```py\nprint(1)\n``` instead", "try instead"),
        ("look ```never closed", "look"),
        ("> they said\nI reply", "I reply"),
        ("mine\n>>> theirs\nstill theirs", "mine"),
        ("- > quoted in a list\nmine", "mine"),
        ("# Title\n- one\n2. two\n-# small", "Title one two small"),
        ("see https://example.com/a?b=c now", "see now"),
        ("see (<https://example.com>), ok", "see ok"),
        ("join discord.gg/abc or WWW.example.com", "join or"),
        ("read [the docs](https://example.com/a_(b)) first", "read the docs first"),
        ("見てhttps://example.com/a", "見て"),
        ("write to a.b+c@example.co.uk, please", "write to please"),
        ("key sk-abcdefghijklmnopqrstuv here", "key here"),
        ("hash 9f86d081884c7d659a2feaa0c55ad015 here", "hash here"),
        ("id 123e4567-e89b-12d3-a456-426614174000", "id"),
        ("a\x00b\x01 \u202ec\ud800\td", "ab c d"),
        ("ht\x00tps://example.com hidden", "hidden"),
        ("so " + "o" * 200 + " long", "so long"),
        ("||all of it||", ""),
        (" \n ", ""),
    ],
)
def test_what_is_never_stored_is_removed(text, left):
    assert kept(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "...well",
        "$x^2$ is",
        "/etc/fstab is",
        ":)",
        "-5 degrees",
        "-_- no",
        ">_< ouch",
        "42.",
        "awww.that node.js/react thing",
        "call document.getElementsByTagName on ubuntu-6.10-desktop-i386.iso",
        "<:a1b2c3d4e5f6g7h8i9j0k1:123456789012345678> @someone",
        "👨‍👩‍👧 می‌خواهم",
    ],
)
def test_ordinary_text_is_kept_whole(text):
    assert kept(text) == text


@pytest.mark.parametrize("text", ["!play song", " ?help", "!8ball will it", "M!p song", ".rank"])
def test_other_bots_commands_are_skipped(text):
    assert kept(text) == ""


def test_a_prefix_that_is_a_word_needs_a_space():
    assert kept("pls beg", ["pls"]) == ""
    assert kept("plsss no", ["pls"]) == "plsss no"
    assert kept("!play song", ["pls", ""]) == "!play song"


@seeded
@given(messages)
def test_exported_text_is_learned_as_the_same_words(text):
    [words] = learnable([text], ())
    assert learnable([join(words)], ()) == [words]
    assert all(word and "\n" not in word and "\x00" not in word for word in words)


@pytest.mark.parametrize(
    ("text", "posted"),
    [
        ("!play song a lot", "play song a lot"),
        ("m!skip, please", "skip, please"),
        ("! play", "play"),
        ("!pls beg now", "beg now"),
        *[(it, it) for it in ("...and then", "$100 each", "/etc/fstab is", "plsease", "go !play")],
    ],
)
def test_a_post_never_starts_like_a_command(text, posted):
    assert without_command(text, ["pls"]) == posted
