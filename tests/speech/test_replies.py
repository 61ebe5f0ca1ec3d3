"""Replies, on servers whose habits are known."""

from collections import Counter
from itertools import count, cycle, pairwise, product
from random import Random

import pytest

from bot.errors import UserError
from bot.message import Message
from bot.servers.turns import Speaker
from bot.speech import replies
from bot.store import channels, preferences, withdrawals
from bot.text import fold, split
from tests.speech.test_generation import is_original

MINUTE = 60_000 << 22
CUSTOMS = {
    "thanks": "np",
    "good morning": "hey there",
    "спокойной ночи": "сладких снов",
    "ただいま": "おかえり",
    "i passed the exam": "🎉",
}
LEADS = ["oh,", "ah,", "yeah,", "hmm,"]
CLAUSES = [" ".join(it) for it in product(["that is", "it sounds"], ["nice", "odd", "fair", "new"])]


class Chat:
    def __init__(self, pupil):
        self.server, self._minutes = pupil.server, count(10, 10)

    async def talk(self, *conversations, channel=1, linked=False):
        """Each lists authors with their texts, long after the last. A link goes to its first."""
        await self.server.write(channels.start, [channel], 0, None)
        messages = []
        for turns in conversations:
            first = next(self._minutes) * MINUTE
            for n, (author, text) in enumerate(turns):
                link = first if linked and n == len(turns) - 1 else 0
                messages.append(Message(text, first + n, channel, author_id=author, reply_to=link))
        self.server.inbox.messages += messages
        await self.server.settle()
        return messages

    async def customs(self, members=(2, 3, 4), **options):
        pairs = product(CUSTOMS.items(), members)
        return await self.talk(*([(1, a), (by, b)] for (a, b), by in pairs), **options)

    async def reply(self, prompt, **options):
        await self.server.settle()
        origins = [id_ for id_, origin in self.server.origins.items() if origin.channel == 1]
        return await self.server.think(origins, replies.reply, prompt, **options)

    async def texts(self, prompt, times=10, **options):
        return {(await self.reply(prompt, **options)).text for _ in range(times)}


@pytest.fixture
async def chat(pupil, chatter):
    chat = Chat(pupil)
    await chat.talk(*([(1, line)] for line in chatter))
    return chat


@pytest.fixture
async def lively(chat, chatter):
    """Each clause follows only half of the interjections, and questions get a yes or a no."""
    rng = Random(1)
    pairs = [
        f"{a} {b}"
        for (i, a), (j, b) in product(enumerate(LEADS), enumerate(CLAUSES))
        if (i + j) % 2
    ]
    statements = [[(1, line), (rng.randint(2, 9), rng.choice(pairs))] for line in chatter[::2]]
    questions = [
        [(1, f"do {line.partition(' ')[2]}?"), (rng.randint(2, 9), rng.choice(["yes", "no"]))]
        for line in chatter[1::8]
    ]
    return [it.text for it in await chat.talk(*statements, *questions)] + chatter


async def test_a_custom_is_kept_in_any_language(chat):
    await chat.customs()
    for prompt, answer in CUSTOMS.items():
        assert await chat.texts(prompt, 30) == {answer}
    assert await chat.texts("Thanks, zxqv!") == {"np"}


async def test_a_phrase_of_two_members_is_not_stock_however_often_they_write_it(chat):
    await chat.customs(members=(2, 3, 0) * 20)
    assert "np" not in await chat.texts("thanks")


async def test_six_words_are_not_stock(chat):
    long = "you are very welcome my friend"
    await chat.talk(*([(1, "thanks"), (by, long)] for by in range(2, 9)))
    assert long not in await chat.texts("thanks")


async def test_one_member_cannot_teach_a_custom_by_repeating_it(chat):
    await chat.customs()
    await chat.talk(*[[(1, "thanks"), (5, "hey there")]] * 60)
    said = Counter([(await chat.reply("thanks")).text for _ in range(10)])
    assert said["np"] >= 8


async def test_a_link_counts_over_who_spoke_next(chat):
    await chat.talk(
        *([(1, "thanks"), (by, "lunch"), (by + 5, "np")] for by in (2, 3, 4)), linked=True
    )
    assert await chat.texts("thanks") == {"np"}


async def test_neither_a_late_message_nor_ones_own_is_an_answer(chat):
    await chat.talk(*([turn] for by in (2, 3, 4) for turn in [(1, "thanks"), (by, "lunch")]))
    await chat.talk(*([(by, "thanks"), (by, "bye")] for by in (2, 3, 4)))
    assert not {"lunch", "bye"} & await chat.texts("thanks")


async def test_members_elsewhere_neither_make_a_custom_nor_a_stock_phrase(chat):
    await chat.customs(members=(2, 3))
    await chat.customs(members=range(4, 12), channel=2)
    await chat.talk(*([(by, "lunch")] for by in (2, 3, 4)))
    asked = await chat.talk(*[[(1, "cheers")]] * 3)
    chat.server.inbox.messages += [
        Message("lunch", it.id + 1, 2, author_id=by, reply_to=it.id)
        for by, it in enumerate(asked, 2)
    ]
    assert "np" not in await chat.texts("thanks")
    assert "lunch" not in await chat.texts("cheers")


@pytest.mark.parametrize("gone", ["thanks", "np"])
async def test_a_custom_goes_with_either_half_of_it(chat, gone):
    messages = await chat.customs()
    assert await chat.texts("thanks") == {"np"}
    await chat.server.write(withdrawals.forget, [it.id for it in messages if it.text == gone][:2])
    assert "np" not in await chat.texts("thanks")


async def test_a_blocked_phrase_is_no_reply(chat):
    await chat.customs()
    await chat.server.write(preferences.block, "np")
    assert "np" not in await chat.texts("thanks")


async def test_a_custom_does_not_address_somebody_else(chat):
    await chat.talk(*([(1, "thanks"), (by, "np <@123456789012345678>")] for by in range(2, 9)))
    await chat.customs()
    assert await chat.texts("thanks") == {"np"}


async def test_a_reaction_does_not_call_somebody_by_another_members_name(chat, lively, chatter):
    talks = zip(chatter[::7], cycle(range(2, 9)), cycle(CLAUSES[:3]))
    await chat.talk(
        *([(77, line), (by, f"zoe, {clause}")] for line, by, clause in talks),
        *([(1, line)] for line in chatter * 3),
    )
    for prompt in chatter[:40]:
        assert "zoe" not in (await chat.reply(prompt)).text


async def test_a_run_of_idle_reactions_gives_way_to_the_subject(chat, lively):
    await chat.talk([(2, "my cats really love pizza at home")])
    said = [(await chat.reply("sadly my cats never bake pizza")).text for _ in range(40)]
    assert 3 <= sum("pizza" in text for text in said) <= 20


async def test_a_bare_mention_gets_a_whole_message(chat, lively):
    assert all(len(text.split()) >= 5 for text in await chat.texts(""))


async def test_a_question_gets_an_answer_and_a_statement_a_reaction(chat, lively):
    assert await chat.texts("do my cats bake socks?", 3) <= {"yes", "no"}
    for text in await chat.texts("sadly my cats never bake socks", 5):
        assert text.split(" ", 1)[1] in CLAUSES


async def test_an_open_question_gets_its_subject_and_no_yes_or_no(chat, lively, chatter):
    await chat.talk(*([(1, f"why {line}?"), (2, "maybe for fun")] for line in chatter[::5]))
    await chat.talk([(2, "my cats really love pizza at home")])
    assert not {"yes", "no"} & await chat.texts("why my cats bake socks?")
    assert all("pizza" in text for text in await chat.texts("why my cats bake pizza?"))
    assert await chat.texts("do my cats bake pizza", 1) <= {"yes", "no"}


async def test_every_reply_is_stock_or_an_original_walk_and_few_are_stock(chat, lively, chatter):
    edges = {pair for line in lively for pair in pairwise(map(fold, split(line)))}
    said = [(await chat.reply(prompt)).text for prompt in Random(2).sample(chatter, 60)]
    stock = [text for text in said if not is_original(text, lively)]
    assert all(lively.count(text) >= 3 and len(text.split()) <= 5 for text in stock)
    assert len(stock) <= 15
    assert all(edges.issuperset(pairwise(map(fold, split(text)))) for text in said)
    assert len(set(said)) >= 25


async def test_the_only_known_word_is_built_on_even_where_reactions_abound(chat, lively):
    await chat.talk([(2, "my cats really love pizza at home")])
    assert all("pizza" in text for text in await chat.texts("what about pizza tomorrow?"))


async def test_earlier_turns_give_the_subject_until_there_is_a_new_one(chat, lively):
    await chat.talk([(2, "my cats really love pizza at home")], [(2, "we never eat soup in town")])
    earlier = ["zxqv", "what about pizza", "we really sell socks"]
    assert all("pizza" in text for text in await chat.texts("tell me more", earlier=earlier))
    assert all("soup" in text for text in await chat.texts("and soup", earlier=earlier))


async def test_an_order_makes_it_a_plain_walk(chat):
    await chat.customs()
    assert "np" not in await chat.texts("thanks", order=1)


async def test_a_reply_builds_on_the_rarest_known_word_and_never_echoes(pupil, chatter):
    await pupil.learn(*chatter, "my cats really love pizza at home")
    prompt = "well what about pizza tonight"
    (prompt_id,) = await pupil.learn(prompt)
    for _ in range(10):
        text = (await pupil.think(replies.reply, prompt, prompt_id)).text
        assert "pizza" in text
        assert "about" not in text
    assert (await pupil.think(replies.reply, "zxqv")).original
    assert (await pupil.think(replies.reply, chatter[0])).text != chatter[0]


async def test_a_reply_prefers_a_thing_to_a_rarer_word_that_cannot_stand_alone(pupil, chatter):
    pizza = ["we really bake pizza", "they often sell pizza", "my cats love pizza at home"]
    await pupil.learn(*chatter, *pizza, "we know how they paint maps")
    assert "pizza" in (await pupil.think(replies.reply, "how is pizza")).text


async def test_a_reply_prefers_a_plain_word_to_a_rarer_number(pupil, chatter):
    pizza = ["we really bake pizza at home", "they often sell pizza in town"]
    await pupil.learn(*chatter, *pizza, "today we never count 3.14 for fun")
    assert "pizza" in (await pupil.think(replies.reply, "3.14 pizza")).text


async def test_a_greeting_is_not_echoed_even_if_that_is_the_custom(chat):
    await chat.talk(*([(1, "gm"), (by, "GM!")] for by in range(2, 9)))
    await chat.talk(*([(1, "gm"), (by, "morning all")] for by in range(2, 5)))
    assert await chat.texts("gm") == {"morning all"}


@pytest.fixture
async def polite(chat, lively, chatter):
    """Nobody answers the greetings, each of which is its author's only message."""
    forms = ["morning", "good morning", "morning all", "good night", "night folks"] * 3
    talks = [[(by, text)] for by, text in enumerate(forms, 100)]
    talks += [
        [(to, "it is good"), (by, "🙂"), (to, "thanks"), (by, "np"), (by, "sorry"), (by, "look")]
        for by, to in pairwise(range(2, 6))
    ]
    talks += [[(1, "thanks"), (newcomer, "morning all")] for newcomer in range(300, 305)]
    # With enough other text for these to reach the largest segment, which the phrasebook reads.
    await chat.talk(*talks, *([(1, line)] for line in chatter * 3))
    return chat


@pytest.mark.parametrize(
    ("prompt", "fitting"),
    [
        ("good morning", {"morning", "morning all"}),
        ("Good morning, Zoe!", {"morning", "good morning", "morning all"}),
        ("gm", {"morning", "good morning", "morning all"}),
        ("goodnight all", {"good night", "night folks"}),
        ("thanks Zoe 🎉", {"np"}),
        ("my cats bake socks, thanks!", {"np"}),
    ],
)
async def test_a_formula_gets_its_custom_or_a_greeting_back(polite, prompt, fitting):
    assert await polite.texts(prompt) <= fitting


async def test_a_formula_without_a_custom_is_taken_up_and_gets_no_stray_emoji(polite):
    await polite.talk(
        *([(by, "🙂")] for by in range(400, 420)), [(2, "we are sorry for the socks")]
    )
    for prompt in ("sorry!", "sorry socks"):
        assert all("sorry" in text for text in await polite.texts(prompt))


@pytest.mark.parametrize("emoji", ["😢", "<:sob:123456789012345678>"])
async def test_a_formula_gets_the_emoji_that_members_write_with_it(polite, emoji):
    for text in (f"sorry {emoji}", emoji):
        await polite.talk(*([(by, "look"), (by, text), (by, "look")] for by in (2, 3, 4)))
    assert await polite.texts("sorry") == {emoji}


async def test_a_word_that_is_tacked_on_to_anything_is_no_custom(chat, chatter):
    answers = enumerate(["lol"] * 7 + ["all good"] * 4 + chatter[:9], 2)
    talks = [[(by, "look"), (by + 1, "sorry"), (by, text), (by + 1, "ok")] for by, text in answers]
    await chat.talk(*talks, *([(1, f"lol {line}")] for line in chatter * 3))
    assert await chat.texts("sorry") == {"all good"}


async def test_a_formulas_word_in_a_sentence_is_no_formula(polite):
    assert not {"good morning", "morning all"} & await polite.texts("we bake every morning")


async def test_a_greeting_back_is_stock_here_and_not_blocked(polite):
    await polite.talk(*([(by, "morning crew")] for by in (200, 201)))
    await polite.talk(*([(by, "morning folks")] for by in range(220, 224)))
    await polite.talk(*([(by, "morning crew")] for by in range(202, 220)), channel=2)
    await polite.server.write(preferences.block, "morning folks")
    assert await polite.texts("morning", 30) == {"good morning", "morning all"}


@pytest.mark.parametrize(("verb", "more"), [("opt_out", []), ("ignore", [True])])
async def test_a_members_earlier_turns_go_with_their_messages(chat, verb, more):
    leaving, staying, turns = Speaker(1, 2), Speaker(1, 3), chat.server.turns
    turns.take(leaving, 1, "pizza")
    turns.take(staying, 2, "soup")
    await getattr(chat.server, verb)(leaving.member, 1, *more)
    assert turns.take(leaving, 3, "more") == []
    assert turns.take(staying, 4, "more") == ["soup"]


async def test_a_turn_that_is_forgotten_on_request_is_no_longer_weighed(chat):
    speaker, turns = Speaker(1, 2), chat.server.turns
    turns.take(speaker, 1, "pizza")
    turns.take(speaker, 2, "soup")
    await chat.server.forget([1])
    assert turns.take(speaker, 3, "more") == ["soup"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(15))
async def test_any_small_chat_gives_a_reply_from_its_own_words(pupil, seed):
    rng, chat = Random(seed), Chat(pupil)
    words = ["oh,", "ok", "no?", "we", "love", "tea.", "😀", "...", "猫が好き", "(yes)"]

    def line():
        return " ".join(rng.choices(words, k=rng.choice([1, 1, 2, 3, 5, 40])))

    sizes = [rng.randint(1, 4) for _ in range(rng.choice([1, 3, 80]))]
    talks = [[(rng.randrange(5), line()) for _ in range(size)] for size in sizes]
    messages = await chat.talk(*talks, linked=seed % 2)
    known = {fold(word) for it in messages for word in split(it.text)}
    for prompt in ["", "zxqv", "ok " * 600, *(line() for _ in range(8))]:
        try:
            text = (await chat.reply(prompt, prompt_id=messages[0].id)).text
        except UserError:
            assert len(known) < 3
        else:
            assert {*map(fold, split(text))} <= known | {"."}
            assert [*map(fold, split(text))] != [*map(fold, split(prompt))]
