"""DiscordChatExporter's JSON: one channel or thread, with ids for everything."""

import re
from collections.abc import Iterator

import msgspec

from bot.formats.document import Document, well_formed
from bot.formats.fields import Id, parse_time
from bot.formats.source import Source
from bot.message import Message

PRIVATE = "this is an export of {}, which are never learned into a server."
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


class _Reference(msgspec.Struct):
    type: str | None = None


class _Message(msgspec.Struct, rename="camel"):
    id: Id
    content: str
    author: _User
    type: str = "Default"
    timestamp_edited: str | None = None
    mentions: tuple[_User, ...] = ()
    reference: _Reference | None = None
    forwarded_message: object = None


def read(source: Source) -> Iterator[Message]:
    """Reads up to the first message at once, so that a private export is refused on opening."""
    document = Document(source)
    keys = document.keys()
    guild = channel = None
    for key in keys:
        if key == "guild":
            guild = document.read(_Guild)
        elif key == "channel":
            channel = document.read(_Channel)
        elif key != "messages":
            document.skip()
        elif guild and channel:
            return _messages(source, document, keys, *_locate(source, guild, channel))
        else:
            break
    raise document.fault(
        'a DiscordChatExporter file has "guild" and "channel", then "messages", but this does not.'
    )


def _locate(source: Source, guild: _Guild, channel: _Channel) -> tuple[int, int]:
    """The ids of the channel and of the thread, if it is one."""
    if not guild.id or channel.type.startswith("Direct"):
        raise source.fault(PRIVATE.format("direct or group messages"))
    if channel.type == "GuildPrivateThread":
        raise source.fault(PRIVATE.format("a private thread's messages"))
    if channel.type.endswith("Thread"):
        return channel.category_id or 0, channel.id or 0
    return channel.id or 0, 0


def _messages(
    source: Source, document: Document, keys: Iterator[str], channel_id: int, thread_id: int
) -> Iterator[Message]:
    for message in document.messages(_Message):
        if reason := _reason_to_skip(message):
            source.skipped[reason] += 1
            continue
        yield Message(
            well_formed(_with_mentions(message)),
            message.id or 0,
            channel_id,
            thread_id,
            message.author.id or 0,
            edited=parse_time(message.timestamp_edited or ""),
        )
    for _ in keys:
        document.skip()
    document.finish()


def _reason_to_skip(message: _Message) -> str | None:
    if message.type not in ("Default", "Reply"):
        return "system messages"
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
