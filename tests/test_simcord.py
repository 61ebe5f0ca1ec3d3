"""A smoke test on simcord, a simulated Discord that shares no code or beliefs with the loopback."""

import time
from contextvars import Context
from random import Random

import aiohttp
import discord
import pytest
import simcord

from bot.config import Config
from bot.discord import commands, events, handlers  # noqa: F401
from bot.discord.history import Follower
from bot.servers.registry import Servers
from tests.e2e.chatter import ALICE
from tests.loopback import until


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """simcord answers within the process. Whatever it might miss must not reach the network."""
    monkeypatch.setattr(discord.http.Route, "BASE", "http://simcord.invalid/api/v10")
    monkeypatch.setattr(aiohttp.ClientSession, "_request", lambda *_, **__: pytest.fail("network"))


@pytest.fixture(autouse=True)
def _history_in_the_background(monkeypatch):
    """simcord waits for every task that a handler starts, and these run for days."""
    spawn = Follower._spawn
    monkeypatch.setattr(Follower, "_spawn", lambda *arguments: Context().run(spawn, *arguments))


async def test_setting_up_and_a_first_message(tmp_path):
    async with Servers.open(tmp_path / "markov.db", memory_mb=64, rng=Random(1)) as servers:
        bot = events.ListeningBot(Config(cooldown=0), servers, time.time)
        handlers.install(bot)
        async with simcord.run(bot, shard_count=1, settle_timeout=10) as env:
            await bot.register_commands()
            guild = env.create_guild()
            general = guild.create_text_channel("general")
            role = guild.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
            admin = guild.add_member(env.create_user("admin"), roles=[role])
            for line in ALICE[:20]:
                await admin.send(general, line)

            panel = (await admin.slash(general, "markov-admin setup")).response
            await admin.select(panel, [general], custom_id="setup:0")
            await until(lambda: not bot.history.progress(guild.id))
            await admin.click(panel, label="Say something")
            notice, post = general.history()[-2:]
            assert "I now learn" in notice.content
            assert post.content.split()[0].lower() in " ".join(ALICE).lower()

            sources = await admin.context_menu(general, "Show sources", post)
            assert f"/{general.id}/" in sources.response.content
            for command in ("markov-help", "markov-stats", "markov-admin status"):
                assert (await admin.slash(general, command)).response.components
            bot.history.stop(guild.id)
