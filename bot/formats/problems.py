"""All that can be wrong with a file. No sentence quotes a message or names a front end's option."""

from enum import Enum
from typing import Any

from bot.errors import UserError


class Problem(Enum):
    UNREADABLE = "it cannot be read ({reason})."
    UNWRITABLE = "it cannot be written ({reason})."
    DAMAGED = "the compressed data is cut short or damaged. Copy the file again."
    TOO_LARGE = "it holds more than the limit of {limit:,} bytes."
    BOMB = "it unpacks to over {limit} times its size, like a compression bomb. Unpack it first."
    LONG_LINE = "the line is longer than {limit:,} characters."
    NOT_TEXT = "this is not {encoding} text, but binary data or another encoding. Save it as UTF-8."
    NO_SUCH_ENCODING = "there is no encoding called {encoding}. Try utf-8, utf-16 or cp1252."

    NO_SUCH_FORMAT = "the format must be one of {formats}."
    UNKNOWN = "this is none of the formats that can be read. If it is plain text, name it .txt."
    UNKNOWN_JSON = (
        "the format of this JSON is unknown. The known ones are jsonl, records (a list of objects),"
        " exporter-json, discord-package, markov-discord-json and markovify."
    )
    UNKNOWN_LOG = (
        "its lines have times, as a log's do, but no speaker and message can be told apart."
    )
    ARCHIVE = "this archive cannot be opened: only a zip can, and not inside another. Unpack it."
    LOCKED_ZIP = "this zip has a password, or a rare kind of compression. Unpack it."
    EMPTY_ZIP = "this zip holds no files to import."
    MANY_FILES = "this zip holds more than {limit:,} files. Unpack it."
    DOCUMENT = "PDF, RTF, XML and office documents cannot be read. Save it as plain text or CSV."
    HTML_OR_TXT = "HTML and TXT exports cannot be read. Export the channel again, choosing JSON."
    PRIVATE = "this is an export of direct messages or a private thread, which are never learned."

    NOT_JSON = "it does not open as JSON. Remove what is above the JSON, or name plain text .txt."
    BAD_JSON = "the JSON is malformed. Copy or export the file again."
    CUT_SHORT = "the JSON is cut short here. Copy or export the file again for the rest."
    BAD_LINE = 'the JSON is malformed or cut short. Each line must be like {{"text": "hello"}}.'
    LONG_VALUE = "one JSON value is longer than {limit:,} characters."
    MORE_JSON = "more follows the end of the JSON. Keep each export in its own file."
    MISSING = '"{key}" is missing.'
    BAD_ID = '"{key}" must be a whole number below 2^63, with no decimal point or exponent.'
    BAD_VALUE = '"{key}" has the wrong kind of value.'
    BAD_RECORD = "this is not the kind of JSON value that the format has here."
    NO_CHANNEL = 'a DiscordChatExporter file has "guild" and "channel", then "messages".'
    NO_SENTENCES = (
        "this markovify model was saved without its sentences, which cannot be recovered from its"
        " chain. Import the original text, or save the model with retain_original=True."
    )

    NEWER_EXPORT = "a newer markov-bot wrote this export. Upgrade to read it."
    BAD_HEADER = "the export's header is cut short or damaged."
    BAD_STATE = "not a valid export ({reason})."
    NO_SUCH_PLACE = "a message names a place that line 1 lacks."
    MANY_CHANNELS = "an upload can hold {limit:,} channels and threads."
    SHORT_EXPORT = "the export is cut short after {found:,} of {total:,} messages. Copy it again."

    WHICH_COLUMN = "it is not clear which column holds the text. The columns are: {columns}."
    NO_SUCH_COLUMN = 'there is no column "{column}". The columns are: {columns}.'
    NO_HEADER = "the table has no header to say which of its columns, 1 to {total}, holds the text."
    NO_COLUMNS = "a header with the column Content is needed."
    BAD_ROW = "the row has {found} fields where the header has {total}. Mend or export it again."
    BAD_QUOTE = "a quotation mark is unmatched, or the row is too long. The file may be cut short."
    ROUNDED_ID = (
        "AuthorID is not a whole Discord id, and opt-outs depend on it. Spreadsheets round ids"
        " (as in 1.23E+17): use the file as it was exported, or export JSON."
    )

    OTHER_DATABASE = "this SQLite file is not markov-discord's: it has no markov_input_data table."
    BAD_DATABASE = "the database cannot be read ({reason}). Stop its bot, then copy it again."
    SEVERAL_SERVERS = "it holds the messages of {total} servers ({ids}). Import it into one."
    BAD_TAGS = "its tags are not a message's ids."

    COLUMN_ORDER = 'the columns must be a to z and then ".", in that order.'
    ROW_ORDER = 'the rows must be a to z and then ".", in that order.'
    ROW_COUNT = 'a matrix has 27 rows, a to z and then ".", but this has {found}.'
    VALUE_COUNT = "it should have 27 values, but has {found}."
    NOT_A_NUMBER = 'the value for "{column}" is not a number.'
    NEGATIVE = 'the value for "{column}" is negative.'
    BAD_SUM = "it should sum to about 1, but sums to {found:.4g}."


_PLACES = {
    "message": "{name}, line {line} (message {message}): {sentence}",
    "line": "{name}, line {line}: {sentence}",
    "row": "{name}, row {row}: {sentence}",
    "letter": '{name}, row "{letter}": {sentence}',
    "byte": "{name}, near byte {byte:,}: {sentence}",
}


class FileError(UserError):
    """A problem with the file `name`. The facts that are keys of `_PLACES` say where it is."""

    def __init__(self, name: str, problem: Problem, **facts: Any) -> None:
        self.name, self.problem, self.facts = printable(name), problem, facts
        self.kept = 0
        """How many messages an import had stored by then."""

    def __str__(self) -> str:
        frame = next((_PLACES[it] for it in _PLACES if self.facts.get(it)), "{name}: {sentence}")
        if self.kept:
            frame += " The {kept:,} messages before that are kept; the mended file adds the rest."
        sentence = printable(self.problem.value.format(**self.facts))
        return frame.format(name=self.name, sentence=sentence, kept=self.kept, **self.facts)


def printable(name: str) -> str:
    """A file's name is its sender's text, and must not steer a terminal."""
    return "".join(character if character.isprintable() else "?" for character in name)
