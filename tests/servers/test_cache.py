import asyncio
from random import Random
from types import SimpleNamespace

import pytest

from bot.index.cache import IndexCache
from bot.message import Message
from bot.servers.registry import Servers
from bot.speech import generation, lookup
from bot.speech.lookup import UnknownWordError
from bot.store import channels, learned, withdrawals


async def test_learning_does_not_load_the_index(pupil, chatter):
    await pupil.learn(*chatter)
    assert not pupil.servers.budget.loaded


async def test_the_least_recently_used_guild_leaves_memory_and_comes_back(pupil, chatter):
    guilds = [pupil.servers.get(id_) for id_ in (1, 2, 3)]
    for guild in guilds:
        pupil.server = guild
        await pupil.learn(*chatter)
    await pupil.say()
    budget = pupil.servers.budget
    budget.limit = int(sum(budget.loaded.values()) * 2.5)
    for pupil.server in (guilds[0], guilds[2], guilds[1]):
        assert (await pupil.say()).original
    assert list(budget.loaded) == [guilds[2].cache, guilds[1].cache]


async def test_a_guild_larger_than_the_budget_uses_its_newest_messages(pupil, monkeypatch):
    monkeypatch.setattr(learned, "PAGE", 100)
    await pupil.learn(*["ancient words"] * 1000, *["recent words"] * 1000)
    pupil.servers.budget.limit = 50_000
    assert (await pupil.say("recent")).text == "recent words"
    with pytest.raises(UnknownWordError):
        await pupil.say("ancient")
    assert pupil.server.cache.partial


async def test_changes_during_a_load_are_not_lost(pupil, chatter, monkeypatch):
    monkeypatch.setattr(learned, "PAGE", 5)
    ids = await pupil.learn(*(f"{line} w{n}" for n, line in enumerate(chatter)))
    loading = asyncio.create_task(pupil.say())
    changes = 0
    while not loading.done() and changes < 200:
        changes += 1
        pupil.server.inbox.deleted += [ids[changes], ids[-changes]]
        pupil.server.inbox.messages.append(Message(f"early{changes} bird", changes, 1))
        await pupil.servers.flush()
    await loading
    assert changes > 1
    assert (await pupil.think(lookup.totals)).messages == 500 - changes
    assert (await pupil.think(lookup.neighbours, f"early{changes}")).after == [("bird", 1)]


async def test_another_process_can_add_and_erase(pupil):
    (secret,) = await pupil.learn("secret plans")
    await pupil.say("secret")
    async with Servers.open(pupil.servers.database.path, memory_mb=64, rng=Random(1)) as other:
        await other.get(1).write(withdrawals.forget, [secret])
        await other.get(1).write(channels.start, [2], 0, None)
        other.get(1).inbox.messages.append(Message("public plans", 5, 2))
    await pupil.learn("secret santa")
    assert (await pupil.think(generation.say, generation.Request("secret"))).text == "secret santa"
    assert (await pupil.say("public")).text == "public plans"


@pytest.fixture
def held_load(monkeypatch):
    """Loads wait, after reading their messages, until `go` is set."""
    held = SimpleNamespace(reached=asyncio.Event(), go=asyncio.Event(), count=0)
    load = IndexCache._load

    async def slow_load(cache):
        corpus = await load(cache)
        held.count += 1
        held.reached.set()
        await held.go.wait()
        return corpus

    monkeypatch.setattr(IndexCache, "_load", slow_load)
    return held


async def test_an_erasure_reaches_a_load_that_was_dropped_halfway(pupil, held_load):
    secret, _ = await pupil.learn("secret plans", "public plans")
    asking = asyncio.create_task(pupil.say("secret"))
    await held_load.reached.wait()
    pupil.server.cache.drop()
    await pupil.server.write(withdrawals.forget, [secret])
    held_load.go.set()
    with pytest.raises(UnknownWordError):
        await asking


async def test_callers_who_gave_up_do_not_queue_more_work(pupil, held_load):
    await pupil.learn("public plans")
    ran = []
    waiting = [asyncio.create_task(pupil.server.cache.use(ran.append)) for _ in range(8)]
    await held_load.reached.wait()
    for task in waiting:
        task.cancel()
    held_load.go.set()
    await pupil.say()
    assert (len(ran), held_load.count) == (1, 1)
