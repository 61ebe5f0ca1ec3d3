"""A markovify model, saved with to_json()."""

import re
from collections.abc import Iterator

from bot.formats.document import Document
from bot.formats.problems import Problem
from bot.formats.source import Source
from bot.message import Message

_TAGGED = re.compile(r"(.+)::[^a-z]{1,12}", re.DOTALL)
_NEEDLESS_SPACE = re.compile(r" (?=[.,!?;:)]+(?: |$)|(?:n['’]t|['’](?:[sdm]|re|ve|ll))\b)|(?<=\() ")


def read(source: Source) -> Iterator[Message]:
    document = Document(source)
    if document.peek() == '"':  # json.dump(model.to_json()) encodes it twice
        document = Document(source, document.string())
    found = False
    if document.peek() != "[":  # which is a bare Chain
        for _ in document.keys("parsed_sentences"):
            if found := document.peek() == "[":
                yield from map(_sentence, document.messages(list[str]))
            else:
                document.skip()
    if not found:
        raise source.fault(Problem.NO_SENTENCES)


def _sentence(words: list[str]) -> Message:
    """A part-of-speech model spells a word "cake::NOUN", and makes a word of each comma."""
    text = " ".join(words)
    if "::" in text and all(tagged := list(map(_TAGGED.fullmatch, words))):
        text = _NEEDLESS_SPACE.sub("", " ".join(word[1] for word in tagged if word))
    return Message(text)
