"""Messages: those of members, and those of the bot with their embeds, components and files."""

import itertools
import re

from tests.loopback.clock import created_at
from tests.loopback.media import Attachment

REPLY = 19
MENUS = (3, 8)
EPHEMERAL = 1 << 6
LOADING = 1 << 7
HAS_SNAPSHOT = 1 << 14
USER_MENTION = re.compile(r"<@!?(\d+)>")
ROLE_MENTION = re.compile(r"<@&(\d+)>")
CUSTOM_EMOJI = re.compile(r"<a?:(\w+):(\d+)>")
SNAPSHOT_KEYS = (
    *("type", "content", "mentions", "mention_roles", "attachments", "embeds"),
    *("timestamp", "edited_timestamp", "flags", "components"),
)


class Message:
    # Benchmarks hold millions, so all that is unusual about one goes in `fields`.
    __slots__ = ("author", "channel", "content", "fields", "id")
    ephemeral = False

    def __init__(self, id_, channel, author, content, fields=None):
        self.id = id_
        self.channel = channel
        self.author = author
        self.content = content
        self.fields = fields

    def __repr__(self):
        return f"<Message in {self.channel}: {self.content!r}>"

    @property
    def url(self):
        return f"https://discord.com/channels/{self.channel.guild.id}/{self.channel.id}/{self.id}"

    @property
    def replies(self):
        """The bot's messages that reply to this one."""
        return [sent for sent in self.channel.sent if sent.reply_to is self]

    @property
    def attachments(self):
        return (self.fields or {}).get("attachments", [])

    @property
    def stickers(self):
        return (self.fields or {}).get("sticker_items", [])

    @property
    def reactions(self):
        """Who has reacted with each emoji."""
        return (self.fields or {}).get("reactions", {})

    def carry(self, files=(), stickers=()):
        """Add uploads and stickers, with no event."""
        added = [Attachment(self.channel.discord, file) for file in files]
        carried = {"attachments": self.attachments + added, "sticker_items": [*stickers]}
        self.fields = (self.fields or {}) | carried

    def react(self, member, emoji):
        """With no event, as the bot does not ask for those."""
        reactions = self.reactions | {str(emoji): [*self.reactions.get(str(emoji), []), member]}
        self.fields = (self.fields or {}) | {"reactions": reactions}

    def remove_files(self):
        for attachment in self.attachments:
            attachment.delete()
        self.fields["attachments"] = []
        self.edit(self.content)

    def edit(self, content):
        self.content = content
        self.update(edited_timestamp=self.channel.discord.clock.now().isoformat())

    def pin(self):
        """An update that is not an edit."""
        self.update(pinned=True)

    def update(self, **fields):
        self.fields = (self.fields or {}) | fields
        if not self.ephemeral:
            self.channel.dispatch("MESSAGE_UPDATE", self.gateway_payload())

    def delete(self):
        self.channel.remove(self)
        ids = {"id": str(self.id), "channel_id": str(self.channel.id)}
        self.channel.dispatch("MESSAGE_DELETE", ids)

    def make_reply(self, original, ping=True):
        self.fields |= {
            "type": REPLY,
            "message_reference": original.reference(0),
            "referenced_message": original.payload(),
        }
        if ping:
            users = [*self.payload()["mentions"], original.author.user.payload()]
            self.fields["mentions"] = list({user["id"]: user for user in users}.values())

    def make_forward(self, original):
        payload = original.payload()
        self.fields |= {
            "flags": HAS_SNAPSHOT,
            "message_reference": original.reference(1),
            "message_snapshots": [{"message": {key: payload[key] for key in SNAPSHOT_KEYS}}],
        }

    def make_webhook_post(self):
        id_ = str(self.channel.discord.clock.old_id())
        author = self.author.user.payload() | {"id": id_, "bot": True, "discriminator": "0000"}
        self.fields |= {"webhook_id": id_, "author": author}

    def reference(self, kind):
        return {
            "type": kind,
            "message_id": str(self.id),
            "channel_id": str(self.channel.id),
            "guild_id": str(self.channel.guild.id),
        }

    def payload(self):
        users = self.channel.discord.users
        mentioned = dict.fromkeys(map(int, USER_MENTION.findall(self.content)))
        return {
            "id": str(self.id),
            "channel_id": str(self.channel.id),
            "type": 0,
            "author": self.author.user.payload(),
            "content": self.content,
            "timestamp": created_at(self.id).isoformat(),
            "edited_timestamp": None,
            "mentions": [users[id_].payload() for id_ in mentioned if id_ in users],
            "mention_roles": ROLE_MENTION.findall(self.content),
            "mention_everyone": False,
            "embeds": [],
            "components": [],
            "flags": 0,
            "pinned": False,
            "tts": False,
            **(self.fields or {}),
            "attachments": [attachment.payload() for attachment in self.attachments],
            "sticker_items": [sticker.item() for sticker in self.stickers],
            "reactions": [reaction_payload(*reaction) for reaction in self.reactions.items()],
        }

    def gateway_payload(self):
        """Unlike history, events say who the author is in the guild."""
        payload = self.payload()
        if "webhook_id" not in payload:
            payload["member"] = self.author.payload()
            del payload["member"]["user"]
        return payload


class BotMessage(Message):
    """A message from the bot, which follows its later edits."""

    def __init__(self, channel, body, files=()):
        flags = body.get("flags") or 0
        fields = {"flags": flags, "tts": bool(body.get("tts"))}
        super().__init__(channel.discord.clock.new_id(), channel, channel.guild.me, "", fields)
        self.ephemeral = bool(flags & EPHEMERAL)
        self.deleted = False
        self.reply_to = None
        self.allowed_mentions = None
        self._take(body, files)

    def __repr__(self):
        return f"<BotMessage in {self.channel}: {self.text!r}>"

    @property
    def tts(self):
        return self.fields["tts"]

    @property
    def files(self):
        return [attachment.file for attachment in self.attachments]

    @property
    def loading(self):
        return bool(self.fields["flags"] & LOADING)

    @property
    def embeds(self):
        return self.fields.get("embeds", [])

    @property
    def components(self):
        """Every button, menu and text display, as Discord's JSON, out of their rows."""
        return list(flattened(self.fields.get("components", [])))

    @property
    def buttons(self):
        return [part.get("label") for part in self.components if part["type"] == 2]

    @property
    def picked(self):
        """For each menu, the ids or the labels that it shows as picked."""
        return [
            [int(value["id"]) for value in part.get("default_values", [])]
            + [option["label"] for option in part.get("options", []) if option.get("default")]
            for part in self.components
            if part["type"] in MENUS
        ]

    @property
    def text(self):
        """All that a reader sees: content, embeds, labels and the descriptions of files."""
        parts = [self.content]
        parts += [text for embed in self.embeds for text in embed_texts(embed)]
        parts += [
            c.get(key) for c in self.components for key in ("content", "label", "placeholder")
        ]
        parts += [file.description for file in self.files]
        return "\n".join(filter(None, parts))

    def show(self):
        self.channel.discord.sent.append(self)
        if not self.ephemeral:
            self.channel.publish(self)
        return self

    def revise(self, body, files):
        """Apply the bot's edit, in which a key that is left out stays as it was."""
        self._take(body, files)
        edited = None if self.loading else self.channel.discord.clock.now().isoformat()
        flags = self.fields["flags"] & ~LOADING | (body.get("flags") or 0) & ~EPHEMERAL
        self.update(flags=flags, edited_timestamp=edited)

    def delete(self):
        self.deleted = True
        self.channel.discord.sent.remove(self)
        if not self.ephemeral:
            super().delete()

    def _take(self, body, files):
        self.content = body.get("content", self.content) or ""
        self.allowed_mentions = body.get("allowed_mentions", self.allowed_mentions)
        self.fields |= {key: body[key] or [] for key in ("embeds", "components") if key in body}
        number(self.fields.get("components", []), itertools.count(1))
        if "attachments" in body or files:
            kept = {str(attachment["id"]) for attachment in body.get("attachments") or []}
            self.fields["attachments"] = [old for old in self.attachments if str(old.id) in kept]
            self.carry(files, self.stickers)


def reaction_payload(emoji, members):
    custom = CUSTOM_EMOJI.fullmatch(emoji)
    return {
        "emoji": {"name": custom[1], "id": custom[2]} if custom else {"name": emoji, "id": None},
        "count": len(members),
        "me": any(member is member.guild.me for member in members),
    }


def number(components, ids):
    """Discord gives an id to each component that came without one."""
    for component in components:
        component.setdefault("id", next(ids))
        number(component.get("components", []), ids)


def flattened(components):
    for component in components:
        if "components" in component:
            accessory = [component["accessory"]] if "accessory" in component else []
            yield from flattened(component["components"] + accessory)
        else:
            yield component


def embed_texts(embed):
    yield embed.get("author", {}).get("name", "")
    yield embed.get("title", "")
    yield embed.get("description", "")
    for field in embed.get("fields", []):
        yield field["name"]
        yield field["value"]
    yield embed.get("footer", {}).get("text", "")
