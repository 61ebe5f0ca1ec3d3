"""The usual server at its usual size: 60 channels, and a gate that the unverified can read."""

from tests.e2e import chatter
from tests.e2e.markers import saying


def enlarge(server):
    """Adds `gate`, and the categories `community` (with #general) and `hobbies`: 39 channels."""
    guild, members = server.guild, [server.verified, server.me.role]
    server.gate = guild.add_channel("verify-here", only=[guild.everyone])
    server.community, server.hobbies, events = (
        guild.add_channel(name, "category", only=members)
        for name in ("Community", "Hobbies", "Events")
    )
    server.general.move_to(server.community)
    for category, count in ((server.community, 19), (server.hobbies, 19), (events, 18)):
        for n in range(count):
            guild.add_channel(f"{category.name.lower()}-{n}", category=category)
    assert sum(channel.kind.name == "text" for channel in guild.channels) == 60
    server.general.seed([*chatter.ALICE, *chatter.BOB, saying("wombat")], server.alice, server.bob)


def notices(server):
    return [message for message in server.guild.discord.sent if "I now learn" in message.content]
