import asyncio
from random import Random
from types import SimpleNamespace

import pytest

from bot.brain import lookup, speech
from bot.brain.brain import Brain
from bot.brain.lookup import UnknownWordError
from bot.brain.mind import Mind
from bot.message import Message
from bot.store import chains, channels, withdrawals


async def test_learning_does_not_load_the_index(pupil, chatter):
    await pupil.learn(*chatter)
    assert not pupil.brain.budget.loaded


async def test_the_least_recently_used_guild_leaves_memory_and_comes_back(pupil, chatter):
    guilds = [pupil.brain.guild(id_) for id_ in (1, 2, 3)]
    for guild in guilds:
        pupil.guild = guild
        await pupil.learn(*chatter)
    await pupil.say()
    budget = pupil.brain.budget
    budget.limit = int(sum(budget.loaded.values()) * 2.5)
    for pupil.guild in (guilds[0], guilds[2], guilds[1]):
        assert (await pupil.say()).original
    assert list(budget.loaded) == [guilds[2].mind, guilds[1].mind]


async def test_a_guild_larger_than_the_budget_uses_its_newest_messages(pupil, monkeypatch):
    monkeypatch.setattr(chains, "PAGE", 100)
    await pupil.learn(*["ancient words"] * 1000, *["recent words"] * 1000)
    pupil.brain.budget.limit = 50_000
    assert (await pupil.say("recent")).text == "recent words"
    with pytest.raises(UnknownWordError):
        await pupil.say("ancient")
    assert pupil.guild.mind.partial


async def test_changes_during_a_load_are_not_lost(pupil, chatter, monkeypatch):
    monkeypatch.setattr(chains, "PAGE", 5)
    ids = await pupil.learn(*(f"{line} w{n}" for n, line in enumerate(chatter)))
    loading = asyncio.create_task(pupil.say())
    changes = 0
    while not loading.done() and changes < 200:
        changes += 1
        pupil.guild.inbox.deleted += [ids[changes], ids[-changes]]
        pupil.guild.inbox.messages.append(Message(f"early{changes} bird", changes, 1))
        await pupil.brain.flush()
    await loading
    assert changes > 1
    assert (await pupil.think(lookup.totals)).messages == 500 - changes
    assert (await pupil.think(lookup.neighbours, f"early{changes}")).after == [("bird", 1)]


async def test_another_process_can_add_and_erase(pupil):
    (secret,) = await pupil.learn("secret plans")
    await pupil.say("secret")
    async with Brain.open(pupil.brain.database.path, memory_mb=64, rng=Random(1)) as other:
        await other.guild(1).write(withdrawals.forget, [secret])
        await other.guild(1).write(channels.start, [2], 0, None)
        other.guild(1).inbox.messages.append(Message("public plans", 5, 2))
    await pupil.learn("secret santa")
    assert (await pupil.think(speech.say, speech.Request("secret"))).text == "secret santa"
    assert (await pupil.say("public")).text == "public plans"


@pytest.fixture
def held_load(monkeypatch):
    """Loads wait, after reading their messages, until `go` is set."""
    held = SimpleNamespace(reached=asyncio.Event(), go=asyncio.Event(), count=0)
    load = Mind._load

    async def slow_load(mind):
        corpus = await load(mind)
        held.count += 1
        held.reached.set()
        await held.go.wait()
        return corpus

    monkeypatch.setattr(Mind, "_load", slow_load)
    return held


async def test_an_erasure_reaches_a_load_that_was_dropped_halfway(pupil, held_load):
    secret, _ = await pupil.learn("secret plans", "public plans")
    asking = asyncio.create_task(pupil.say("secret"))
    await held_load.reached.wait()
    pupil.guild.mind.drop()
    await pupil.guild.write(withdrawals.forget, [secret])
    held_load.go.set()
    with pytest.raises(UnknownWordError):
        await asking


async def test_callers_who_gave_up_do_not_queue_more_work(pupil, held_load):
    await pupil.learn("public plans")
    ran = []
    waiting = [asyncio.create_task(pupil.guild.mind.use(ran.append)) for _ in range(8)]
    await held_load.reached.wait()
    for task in waiting:
        task.cancel()
    held_load.go.set()
    await pupil.say()
    assert (len(ran), held_load.count) == (1, 1)
