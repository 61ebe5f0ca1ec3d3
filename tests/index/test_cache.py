import asyncio
import time
from random import Random
from types import SimpleNamespace

import pytest

from bot.index import stretches
from bot.index.workshop import Workshop
from bot.message import Message
from bot.servers.registry import Servers
from bot.speech import generation, lookup
from bot.speech.lookup import UnknownWordError
from bot.store import channels, learned, withdrawals
from tests.pupil import Pupil


@pytest.fixture
async def keyed(tmp_path):
    """With a key, an index stays in memory."""
    async with Servers.open(tmp_path / "keyed.db", "key", memory_mb=64, rng=Random(1)) as servers:
        yield Pupil(servers)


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
    budget.limit = int(sum(held for held, _ in budget.loaded.values()) * 2.5)
    for pupil.server in (guilds[0], guilds[2], guilds[1]):
        assert (await pupil.say()).original
    assert list(budget.loaded) == [guilds[2].cache, guilds[1].cache]


async def test_an_index_in_memory_that_exceeds_the_budget_has_the_newest_messages(keyed):
    await keyed.learn(*["ancient words"] * 1000, *["recent words"] * 1000)
    keyed.servers.budget.limit = 50_000
    assert (await keyed.say("recent")).text == "recent words"
    with pytest.raises(UnknownWordError):
        await keyed.say("ancient")
    assert keyed.server.cache.over_budget


async def test_two_large_servers_share_the_budget_and_do_not_evict_each_other(
    keyed, chatter, monkeypatch
):
    monkeypatch.setattr("bot.index.workshop.STORED_FROM", 100_000)
    both = [keyed.servers.get(id_) for id_ in (1, 2)]
    for keyed.server in both:
        await keyed.learn(*chatter * 20)
    keyed.servers.budget.limit = 2_000_000  # either would fit alone
    pages, page = [], learned.page
    monkeypatch.setattr(learned, "page", lambda *a, **k: pages.append(1) or page(*a, **k))
    for _ in range(3):
        for keyed.server in both:
            await keyed.say()
    settled = len(pages)
    for _ in range(5):
        for keyed.server in both:
            await keyed.say()
    assert len(pages) == settled
    assert sum(held for held, _ in keyed.servers.budget.loaded.values()) <= 2_000_000 * 1.25


async def test_changes_during_a_load_are_not_lost(pupil, chatter, monkeypatch):
    monkeypatch.setattr(learned, "PAGE_BYTES", 300)
    ids = await pupil.learn(*(f"{line} w{n}" for n, line in enumerate(chatter)))
    loading = asyncio.create_task(pupil.server.cache.complete())
    changes = 0
    while not loading.done() and changes < 200:
        changes += 1
        pupil.server.inbox.deleted += [ids[changes], ids[-changes]]
        pupil.server.inbox.messages.append(Message(f"early{changes} bird", changes, 1))
        await pupil.servers.flush()
    await loading
    await pupil.server.cache.complete()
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
    """A page is a few messages, and all the others wait, once read, until `go` is set."""
    held = SimpleNamespace(reached=asyncio.Event(), go=asyncio.Event())
    rebuild = Workshop.rebuild

    async def slow_rebuild(*arguments):
        stretch = await rebuild(*arguments)
        held.reached.set()
        await held.go.wait()
        return stretch

    monkeypatch.setattr(learned, "PAGE_BYTES", 1000)
    monkeypatch.setattr(Workshop, "rebuild", slow_rebuild)
    return held


async def test_the_newest_messages_answer_while_the_rest_are_read(pupil, chatter, held_load):
    await pupil.learn("ancient plans", *chatter, "recent plans")
    assert (await pupil.say("recent")).text == "recent plans"
    asking = asyncio.create_task(pupil.say("ancient"))
    await held_load.reached.wait()
    assert not asking.done()
    held_load.go.set()
    assert (await asking).text.startswith("ancient plans")


async def test_an_import_that_outruns_the_reading_does_not_pile_up(
    pupil, chatter, held_load, monkeypatch
):
    monkeypatch.setattr(stretches, "_BACKLOG", 20_000)
    rng, stored = Random(1), set()

    async def indexed():
        return await pupil.think(lambda it: sorted(one.id for one in it.index.sample(999, rng)))

    for start in range(0, len(chatter), 50):
        for some in (chatter[start : start + 40], chatter[start + 40 : start + 50]):
            stored |= set(await pupil.learn(*some))
            erased = rng.sample(sorted(stored), 3)
            await pupil.server.write(withdrawals.forget, erased)
            stored -= set(erased)
            assert set(found := await indexed()) <= stored
            assert len(set(found)) == len(found) < 150
    held_load.go.set()
    await pupil.server.cache.complete()
    assert await indexed() == sorted(stored)


async def test_an_erasure_reaches_messages_that_are_being_read(pupil, chatter, held_load):
    secret, *_ = await pupil.learn("secret plans", *chatter)
    asking = asyncio.create_task(pupil.say("secret"))
    await held_load.reached.wait()
    await pupil.server.write(withdrawals.forget, [secret])
    held_load.go.set()
    with pytest.raises(UnknownWordError):
        await asking


async def test_callers_who_gave_up_do_not_queue_more_work(pupil):
    await pupil.learn("public plans")
    ran = []
    waiting = [asyncio.create_task(pupil.server.cache.use(ran.append)) for _ in range(8)]
    await asyncio.sleep(0)
    for task in waiting:
        task.cancel()
    await pupil.say()
    assert len(ran) == 1


async def test_a_refusal_waits_for_every_part_of_a_large_index(keyed, chatter, monkeypatch):
    monkeypatch.setattr(learned, "PAGE_BYTES", 1000)
    keyed.servers.workshop.largest = 10_000
    await keyed.learn(*chatter * 2, "middling plans", *chatter)
    look = stretches.look
    monkeypatch.setattr(stretches, "look", lambda *it: time.sleep(0.06) or look(*it))
    assert (await keyed.say("middling")).text.startswith("middling plans")


async def test_a_refusal_is_not_final_if_the_rest_arrived_meanwhile(pupil, chatter, held_load):
    await pupil.learn("ancient plans", *chatter)
    await pupil.say()
    await held_load.reached.wait()
    loop = asyncio.get_running_loop()

    def slowly(visible):
        loop.call_soon_threadsafe(held_load.go.set)
        time.sleep(0.05)
        return lookup.neighbours(visible, "ancient")

    assert (await pupil.think(slowly)).after == [("plans", 1)]


async def test_totals_wait_for_every_message(pupil, chatter, monkeypatch):
    monkeypatch.setattr(learned, "PAGE_BYTES", 1000)
    await pupil.learn(*chatter)
    assert (await pupil.server.statistics(pupil.server.origins)).messages == 500


@pytest.mark.parametrize("older", ["alike", "much longer"])
async def test_an_index_that_exceeds_the_budget_comes_to_rest(keyed, chatter, monkeypatch, older):
    monkeypatch.setattr(learned, "PAGE_BYTES", 1000)
    keyed.servers.budget.limit, keyed.servers.workshop.largest = 600_000, 150_000
    await keyed.learn(*(chatter * 20 if older == "alike" else ["la " * 300] * 2000), *chatter * 2)
    await keyed.say()
    await asyncio.wait_for(keyed.server.cache.prepare(), 20)
    assert keyed.server.cache.over_budget
    assert (await keyed.think(lookup.totals)).messages >= 1000
