"""DiscordChatExporter's JSON: one channel or thread, with ids for everything."""

import re
from collections.abc import Iterator

import msgspec

from bot.formats.document import Document
from bot.formats.fields import Id, parse_time
from bot.formats.problems import Problem
from bot.formats.source import SYSTEM, Source
from bot.message import Message
from bot.text.media import carried

_PLACEHOLDER = re.compile(r" ?(?<!\w)(?:@Unknown|@deleted-role|#deleted-channel)(?![\w-])")
_MAX_MENTIONS = 200
"""As many as fit in a message. More would only make the search for their names slow."""


class _Guild(msgspec.Struct):
    id: Id


class _Channel(msgspec.Struct, rename="camel"):
    id: Id
    type: str = ""
    category_id: Id = 0


class _User(msgspec.Struct, rename="camel"):
    id: Id
    name: str | None = None
    nickname: str | None = None
    is_bot: bool = False


class _Reference(msgspec.Struct, rename="camel"):
    type: str | None = None
    message_id: Id = 0


class _Attachment(msgspec.Struct, rename="camel"):
    file_name: str = ""


class _Sticker(msgspec.Struct):
    id: Id = 0


class _Message(msgspec.Struct, rename="camel"):
    id: Id
    content: str
    author: _User
    type: str = "Default"
    timestamp_edited: str | None = None
    mentions: tuple[_User, ...] = ()
    attachments: tuple[_Attachment, ...] = ()
    stickers: tuple[_Sticker, ...] = ()
    reference: _Reference | None = None
    forwarded_message: object = None


def read(source: Source) -> Iterator[Message]:
    document = Document(source)
    guild = channel = room = None
    for key in document.keys("guild", "channel", "messages"):
        if key == "guild":
            guild = document.read(_Guild)
        elif key == "channel":
            channel = document.read(_Channel)
        elif guild and channel:
            if not guild.id or channel.type.startswith(("Direct", "GuildPrivateThread")):
                raise source.fault(Problem.PRIVATE)
            is_thread = channel.type.endswith("Thread")
            room = (channel.category_id, channel.id) if is_thread else (channel.id, 0)
            yield from _messages(source, document, room[0] or 0, room[1] or 0)
        else:
            break
    if not room:
        raise document.fault(Problem.NO_CHANNEL)


def _messages(source: Source, document: Document, channel: int, thread: int) -> Iterator[Message]:
    for it in document.messages(_Message):
        if reason := _reason_to_skip(it):
            source.skipped[reason] += 1
        else:
            text = without_placeholders(_with_mentions(it))
            edited = parse_time(it.timestamp_edited or "")
            author, link = it.author.id or 0, (it.reference and it.reference.message_id) or 0
            message = Message(text, it.id or 0, channel, thread, author, edited, reply_to=link)
            if it.attachments or it.stickers:
                files = (file.file_name for file in it.attachments)
                message.media = carried(files, (sticker.id or 0 for sticker in it.stickers))
            yield message


def without_placeholders(text: str) -> str:
    """Less what the exporter writes for a mention that it could not look up."""
    return _PLACEHOLDER.sub("", text) if "@" in text or "#" in text else text


def _reason_to_skip(message: _Message) -> str | None:
    if message.type not in ("Default", "Reply"):
        return SYSTEM
    if message.author.is_bot:
        return "bots"
    if message.forwarded_message or (message.reference and message.reference.type == "Forward"):
        return "forwards"
    return None


def _with_mentions(message: _Message) -> str:
    """The content with "@Display Name" as Discord had it, so that a name is not taken for words."""
    if not message.mentions or "@" not in message.content:
        return message.content
    users = [user for user in message.mentions[:_MAX_MENTIONS] if user.id]
    ids = {user.name: user.id for user in users} | {user.nickname: user.id for user in users}
    # Longest first: "@Ann Lee" is not "@Ann".
    names = sorted(filter(None, ids), key=len, reverse=True)

    def restore(after: str) -> str:
        for name in names:
            if after.startswith(name) and not re.match(r"\w", after[len(name) :], re.ASCII):
                return f"<@{ids[name]}>{after[len(name) :]}"
        return f"@{after}"

    # Discord allows no "@" in a username, and nicknames with one are rare enough to stay as text.
    first, *rest = message.content.split("@", _MAX_MENTIONS)
    return first + "".join(map(restore, rest))
