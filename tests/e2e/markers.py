"""Following a marker word: into the bot's answers, onto its disk, and out of both again."""

import json

from tests.loopback import File, until

CHAT = ["we love cake a lot", "they love rain a lot", "we hate rain at night", "cake is good"]


def saying(marker):
    return f"{marker} is good at night"


async def admin(server, command, **options):
    return await server.admin.slash(server.general, f"markov-admin {command}", **options)


async def caught_up(server):
    """Wait until no history is being read, and give the status."""

    async def idle():
        reply = await admin(server, "status")
        return "reading history" not in whole(reply) and reply

    return await until(idle)


async def learn(server, *channels, **options):
    """Learn channels to the end of their history, and give the reply for the last."""
    replies = [await admin(server, "learn", channel=channel, **options) for channel in channels]
    await caught_up(server)
    return replies[-1]


async def rescan(server):
    assert "Rechecking" in (await admin(server, "rescan")).content
    await caught_up(server)


def whole(reply):
    """All that a reply says, over however many messages."""
    parts = dict.fromkeys([reply.message, *reply.followups])
    return "\n".join(part.text for part in parts)


async def says(member, channel, marker):
    """Whether the very next command can use the marker. A refusal must not suggest it either."""
    reply = await member.slash(channel, "markov", seed=marker)
    assert "reference" not in reply.text
    assert reply.ephemeral != (marker in reply.text), reply.text
    return not reply.ephemeral


async def assert_kept(server, bot, *markers):
    for marker in markers:
        assert await says(server.admin, server.general, marker), marker
        assert marker.encode() in bot.database_bytes(), marker


async def assert_gone(server, bot, *markers):
    for marker in markers:
        assert not await says(server.admin, server.general, marker), marker
    await until(lambda: not any(marker.encode() in bot.database_bytes() for marker in markers))


def export_of(*messages, authors=True):
    """The messages as they are now, in a file that an admin could import later."""
    rows = (
        {"text": message.content, "id": message.id, "channel_id": message.channel.id}
        | ({"author_id": message.author.id} if authors else {})
        for message in messages
    )
    return File("old.jsonl", "\n".join(map(json.dumps, rows)).encode())
