from random import Random

import pytest

from bot.chain.walk import Walker
from bot.errors import UserError
from bot.speech.drafting import MAX_CHARACTERS
from bot.speech.lookup import UnknownWordError
from bot.speech.visible import NothingLearnedError
from bot.store import preferences


def is_original(text, corpus):
    """The rule, by brute force. These tests' words are alphabetic, and their marks are not."""

    def words(line):
        return [word for word in line.lower().replace(",", "").split() if word.isalpha()]

    said = words(text)
    allowed = min(15, round(0.7 * len(said)))
    runs = [" ".join(said[at : at + allowed + 1]) for at in range(len(said) - allowed)]
    lines = [f" {' '.join(words(line))} " for line in corpus]
    return len(said) > 1 and not any(f" {run} " in line for run in runs for line in lines)


async def test_a_hundred_messages_are_all_original_and_varied(pupil, chatter):
    await pupil.learn(*chatter)
    texts = await pupil.texts(100)
    assert all(is_original(text, chatter) for text in texts)
    assert len(set(texts)) == 100


@pytest.mark.parametrize("seed", range(8))
async def test_the_originality_flag_agrees_with_brute_force_despite_marks(pupil, seed):
    rng = Random(seed)
    pool = ["a", "B", "b,", "c", "d", "e", "😀", ":)", "<:cat:12>"]
    corpus = [" ".join(rng.choices(pool, k=rng.randint(1, 8))) for _ in range(rng.randint(3, 150))]
    await pupil.learn(*corpus[::2])
    await pupil.say()
    await pupil.learn(*corpus[1::2])
    for _ in range(25):
        saying = await pupil.say(words=rng.randint(1, 9), order=rng.choice([None, 1, 3]))
        assert saying.original == is_original(saying.text, corpus), saying.text


async def test_a_seed_matches_in_any_case_and_in_mid_message(pupil):
    await pupil.learn("we like green tea a lot", "it’s fine")
    saying = await pupil.say("GREEN!")
    assert saying.text == "green tea a lot"
    assert not saying.original
    assert (await pupil.say("It's")).text == "it’s fine"


async def test_a_rare_seed_is_looked_up_and_not_waited_for(pupil, chatter, monkeypatch):
    await pupil.learn(*chatter * 20, "axolotls really bake old boats at home")
    walks, walk = [], Walker.walk
    monkeypatch.setattr(Walker, "walk", lambda *a, **k: walks.append(walk(*a, **k)) or walks[-1])
    saying = await pupil.say("axolotls")
    assert saying.original
    assert all(len(walk.keys) and walk.keys[0] == walks[0].keys[0] for walk in walks if walk)


async def test_every_retry_keeps_the_seed(pupil, chatter):
    await pupil.learn(*chatter, *["hello"] * 2000)
    for text in await pupil.texts(30, "hello"):
        assert text.startswith("hello ")
        assert len(text.split()) >= 5


async def test_positions(pupil, chatter):
    await pupil.learn(*chatter)
    assert all(it.endswith(" tonight") for it in await pupil.texts(20, "tonight", position="end"))
    assert all(it.endswith(" boats") for it in await pupil.texts(5, "boats", position="end"))
    assert all(" boats " in it for it in await pupil.texts(20, "boats", position="anywhere"))


async def test_a_word_that_only_ends_messages_grows_both_ways_unless_told_not_to(pupil, chatter):
    await pupil.learn(*chatter)
    saying = await pupil.say("tonight")
    assert saying.original
    assert saying.text.endswith(" tonight")
    assert (await pupil.say("tonight", position="start")).text == "tonight"


async def test_two_messages_are_enough_to_mix(pupil):
    await pupil.learn("we love cake", "they love rain")
    assert set(await pupil.texts(20)) == {"we love rain", "they love cake"}


async def test_nobody_can_dictate_a_phrase(pupil, chatter):
    await pupil.learn(*chatter)
    saying = await pupil.say("cakes zxqv really bake hello")
    assert saying.text.startswith("really bake")
    assert saying.shortened_to == "really bake"
    assert not (await pupil.say("really bake !")).shortened_to


async def test_an_unknown_seed_gets_near_words(pupil, chatter):
    with pytest.raises(NothingLearnedError):
        await pupil.say()
    await pupil.learn(*chatter)
    with pytest.raises(UnknownWordError, match="neighbours"):
        await pupil.say("nieghbors")


@pytest.mark.parametrize("word", ["ha", "<:a_very_long_emoji_name:123456789012345678>"])
async def test_a_loop_stops_within_discords_limit(pupil, word):
    await pupil.learn(f"{word} " * min(300, 4000 // len(word)))
    for text in await pupil.texts(10, words=300):
        assert 0 < len(text) <= MAX_CHARACTERS


async def test_words_is_an_upper_bound(pupil, chatter):
    await pupil.learn(*chatter)
    for words in (1, 2, 5):
        texts = await pupil.texts(5, "really bake", words=words, position="anywhere")
        assert all(0 < len(text.split()) <= words for text in texts)


async def test_output_is_balanced_and_keeps_smileys(pupil):
    await pupil.learn("it is (very good) ok", "a **very good day**", "so good today :)")
    texts = await pupil.texts(60)
    assert any(text.endswith(":)") for text in texts)
    for text in texts:
        assert text.count("(") == text.replace(":)", "").count(")")
        assert text.count("**") % 2 == 0


async def test_japanese_is_mixed_and_joined_without_spaces(pupil):
    await pupil.learn("今日は猫が好きです", "私は猫が嫌いです")
    assert (await pupil.say("猫")).text in ("今日は猫が嫌いです", "私は猫が好きです")


async def test_a_blend_uses_both_members_however_unequal(pupil, chatter):
    await pupil.learn(*chatter * 2, author=1)
    await pupil.learn(*(f"zebra{n} really juggle green melons{n}" for n in range(10)), author=2)
    await pupil.learn("intruder really hide green intruder", author=3)
    small = ("zebra", "juggle", "melons")
    for text in await pupil.texts(30, authors=(1, 2)):
        assert any(word in text for word in small)
        assert {word for word in text.split() if not word.startswith(small)} - {"really", "green"}
        assert "intruder" not in text


async def test_a_blocked_phrase_is_never_spliced_together(pupil):
    await pupil.learn("we love cake", "they love rain")
    await pupil.server.write(preferences.block, "We love RAIN")
    assert "we love rain" not in await pupil.texts(30)
    await pupil.server.write(preferences.block, "love")
    with pytest.raises(UserError):
        await pupil.say()
