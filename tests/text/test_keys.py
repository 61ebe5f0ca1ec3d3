import pytest
from hypothesis import given

from bot.text import fold, is_word, letters, split
from tests.text.strategies import messages, seeded


@pytest.mark.parametrize(
    ("word", "key", "counts", "spelling"),
    [
        ("**GREEN**,", "green", True, "green"),
        ("Don’t", "don't", True, "dont"),
        ("don`t", "don't", True, "dont"),
        ("(C++)", "c++", True, "c"),
        ("C#,", "c#", True, "c"),
        ("well--known2x", "well--known2x", True, "well known x"),
        ("nice😀", "nice", True, "nice"),
        ("Ｓtraße™", "strasse", True, "strasse"),
        ("İyi", "iyi", True, "iyi"),
        ("हिंदी।", "हिंदी", True, "हिंदी"),
        ("「猫」\x01", "猫", True, "猫"),
        ("3.14!", "3.14", True, ""),
        ("<@!1>,", "<@1>", True, ""),
        ("<t:1:R>", "<t:1:R>", True, ""),
        ("<a:Wave:1>\x01", "<a:Wave:1>", False, ""),
        ("❤️", "❤", False, ""),
        ("1️⃣", "1⃣", False, ""),
        ("ℹ️", "ℹ", False, ""),
        ("👨‍👩‍👧", "👨‍👩‍👧", False, ""),
        (":)", ":)", False, ""),
    ],
)
def test_keys(word, key, counts, spelling):
    assert (fold(word), is_word(key), letters(key)) == (key, counts, spelling)


@seeded
@given(messages)
def test_a_key_is_never_empty_and_is_its_own_key(text):
    for key in map(fold, split(text)):
        assert key
        assert fold(key) == key
