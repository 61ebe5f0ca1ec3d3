"""A markovify model, saved with to_json()."""

from collections.abc import Iterator

from bot.formats.document import Document, well_formed
from bot.formats.source import Source
from bot.message import Message

_NO_SENTENCES = (
    "this markovify model was saved without its sentences, and they cannot be recovered from its "
    "chain. Import the original text, or save the model with retain_original=True."
)


def read(source: Source) -> Iterator[Message]:
    document = Document(source)
    if document.peek() == "[":  # a bare Chain
        raise source.fault(_NO_SENTENCES)
    found = False
    for key in document.keys():  # noqa: SIM118 (not a dict)
        if key == "parsed_sentences" and document.peek() == "[":
            found = True
            for words in document.messages(list[str]):
                yield Message(well_formed(" ".join(words)))
        elif key == "chain" and document.peek() == '"':  # the whole chain is one string
            document.skip_long_string()
        else:
            document.skip()
    document.finish()
    if not found:
        raise source.fault(_NO_SENTENCES)
