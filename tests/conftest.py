"""Fixtures for end-to-end tests. The docstring of tests.loopback is the guide to them."""

import sys

import pytest

from tests.loopback import BotProcess, Discord, UsualServer
from tests.pupil import chatter, pupil  # noqa: F401  (fixtures)


@pytest.fixture
async def discord():
    async with Discord() as discord:
        yield discord
    if discord.violations:
        pytest.fail("\n".join(["The bot broke Discord's rules:", *discord.violations]))


@pytest.fixture
def server(discord):
    return UsualServer(discord)


@pytest.fixture
async def make_bot(discord, tmp_path):
    bots = []

    def make(**environment):
        bots.append(BotProcess(discord, tmp_path / f"bot-{len(bots)}", **environment))
        return bots[-1]

    yield make
    for bot in bots:
        await bot.kill()
        sys.stderr.writelines(bot.lines)  # pytest shows this only for a test that failed


@pytest.fixture
def bot(make_bot):
    return make_bot()
