"""A markovify model, saved with to_json()."""

from collections.abc import Iterator

from bot.formats.document import Document
from bot.formats.problems import Problem
from bot.formats.source import Source
from bot.message import Message


def read(source: Source) -> Iterator[Message]:
    document = Document(source)
    found = False
    if document.peek() != "[":  # which is a bare Chain
        for _ in document.keys("parsed_sentences"):
            if found := document.peek() == "[":
                yield from (Message(" ".join(words)) for words in document.messages(list[str]))
            else:
                document.skip()
    if not found:
        raise source.fault(Problem.NO_SENTENCES)
