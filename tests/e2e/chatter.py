"""A server with some chat in it, for the tests of what members use."""

import re
from itertools import product
from random import Random

from tests.loopback import until

MARKER = "quokka"
"""The commonest word in #staff. No other message has it, or even the letter q."""

ALICE_ONLY = {"cats", "tea", "gardens", "violins", "gently"}
BOB_ONLY = {"dogs", "coffee", "engines", "drums", "loudly"}


def _lines(things, manner):
    openings = ["hello friends we", "Hello again they", "honestly we", "maybe they", "today you"]
    verbs = ["love", "want more", "talk about", "dream of", "sing about"]
    endings = [f"and smile {manner}", "with pizza", "at home tonight", "all day long"]
    every = [" ".join(parts) for parts in product(openings, verbs, things, endings)]
    return Random(manner).sample(every, 100)


ALICE = _lines(["cats", "tea", "gardens", "violins"], "gently")
BOB = _lines(["dogs", "coffee", "engines", "drums"], "loudly")
STAFF = _lines([f"{MARKER} {MARKER} {MARKER} {n}" for n in ("plans", "bans")], MARKER)


async def start(server, bot):
    """Run the bot with 200 lines learned in #general, and 100 in #staff that splice with them."""
    learned = server.general.seed(ALICE, server.alice) + server.general.seed(BOB, server.bob)
    server.staff.seed(STAFF, server.admin)
    await bot.start()
    await learn(server, server.general, 200)
    await learn(server, server.staff, 100)
    return learned


async def learn(server, channel, count):
    await admin(server, "learn", channel=channel)

    async def done():
        status = await admin(server, "status", channel=channel)
        return f": {count} message" in status.text and "up to date" in status.text

    await until(done)


async def admin(server, subcommand, **options):
    return await server.admin.slash(server.staff, f"markov-admin {subcommand}", **options)


def said(reply):
    """The words of a public message, in lower case and without its small print."""
    assert not reply.ephemeral, reply
    return re.findall(r"[\w']+", reply.content.partition("\n-# ")[0].lower())


def refusal(reply):
    """The text of a private notice."""
    assert reply.ephemeral, reply
    assert "went wrong" not in reply.content
    return reply.content


def assert_no_leak(server):
    for message in server.guild.discord.sent:
        assert message.channel is server.staff or MARKER not in message.text.lower(), message
