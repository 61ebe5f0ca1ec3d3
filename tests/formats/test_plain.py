import textwrap

import pytest

from bot.formats import plain
from bot.text import fold, split

SENTENCES = [
    "The ferry left the harbour an hour late, and nobody on the upper deck seemed to mind it.",
    "Gulls followed as far as the lighthouse before they turned back towards the fish market.",
    "By noon the island was a grey line that would not come any nearer however long we looked.",
]
PARAGRAPH = " ".join(SENTENCES)


def test_wrapped_paragraphs_are_prose(read):
    wrapped = textwrap.fill(PARAGRAPH, 60)
    reading = read(f"The crossing\n\n{wrapped}\n\n{wrapped}\n")
    assert (reading.format, reading.texts) == ("prose", ["The crossing", *SENTENCES * 2])


def test_one_line_of_several_sentences_is_prose(read):
    assert read(PARAGRAPH).texts == SENTENCES


def test_a_sentence_on_each_line_is_lines(read):
    assert read("\n".join(SENTENCES * 5)).format == "lines"


def test_chat_of_even_length_is_lines(read):
    chat = "".join(f"message number {n} is about cats and other animals\n" for n in range(50))
    assert read(chat).format == "lines"


def test_an_endless_paragraph_loses_nothing_at_the_cuts(read, monkeypatch):
    monkeypatch.setattr(plain, "MAX_PARAGRAPH", 211)
    assert read(" ".join(SENTENCES * 40), format="prose").texts == SENTENCES * 40


@pytest.mark.parametrize(
    "sentence",
    [
        "“Who are you?” said the cat.",
        "“Why?” Pierre asked.",
        "Wir essen z. B. Kuchen am 3. Oktober.",
        "Das ist der 3. Kuchen, vgl. Nr. 5.",
        "« Qui es-tu ? » dit le chat.",
        "— Кто ты? — спросил А. С. Пушкин.",
        "「誰だ？」と猫が言った。",
        "I am 30.",
        "मैं घर जा रहा हूँ।",
    ],
)
def test_a_sentence_is_one_message(read, sentence):
    assert read(sentence).texts == [sentence]
    assert read(f"{sentence} Then we left.").texts == [sentence, "Then we left."]


def test_a_danda_ends_a_sentence(read):
    assert len(read("मैं घर जा रहा हूँ। वह बाज़ार जा रही है।").texts) == 2


def test_a_line_break_inside_a_chinese_word_leaves_no_space(read):
    [text] = read("他每天都喝很多咖\n啡和绿茶。").texts
    assert "咖啡" in map(fold, split(text))


def test_japanese_chat_is_lines(read):
    assert read("今日は猫が好きです\n私は猫が嫌いです\nそうですね。").format == "lines"


def test_only_the_book_is_read_from_project_gutenberg(read):
    mark = "*** {} OF THE PROJECT GUTENBERG EBOOK THE CROSSING ***\n"
    book = (
        f"Terms.\n\n{mark.format('START')}[Illustration]\n{PARAGRAPH}\n{mark.format('END')}Terms."
    )
    assert read(book).texts == SENTENCES
