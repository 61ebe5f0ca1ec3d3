import textwrap

from bot.formats import plain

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
