"""Reading history, and catching up on what happened while the bot was away."""

import re
from datetime import timedelta

from tests.e2e.mirror import (
    cursor,
    differences,
    finished,
    learn,
    lines,
    mirrored,
    said,
    status,
    stored,
)
from tests.loopback import RateLimit, until


def add_channel(server, name, kind="text"):
    return server.guild.add_channel(name, kind, only=[server.verified, server.me.role])


async def test_every_kind_of_room_is_learned_newest_first(discord, server, bot):
    general, alice = server.general, server.alice
    news, voice, forum = (add_channel(server, kind, kind) for kind in ("news", "voice", "forum"))
    active = general.add_thread("active")
    archived = general.add_thread("archived", archived=True)
    private = general.add_thread("private", private=True)
    posts = [forum.add_thread(f"post {number}", archived=True) for number in range(105)]
    history = general.seed(lines(350), alice, server.bob)
    for room in (news, voice, active, archived, private, server.staff):
        room.seed(lines(120, room.name), alice)
    for post in posts:
        post.seed(["gardens need rain", "roses need light"], alice)
    await bot.start()
    await discord.settle()
    assert not discord.requested("history")

    held = discord.faults.hold(channel=general, after=1)
    await learn(server, general, news, voice, forum)
    await until(lambda: stored(bot, server.guild).keys() >= said(news, voice, *posts).keys())
    assert said(general).keys() & stored(bot, server.guild) == {it.id for it in history[-99:]}
    held.release()
    rooms = general, news, voice, active, archived, *posts
    await mirrored(bot, *rooms)

    reply = await alice.slash(posts[0], "markov", seed="gardens")
    assert reply.content.startswith("gardens need")
    assert not reply.ephemeral

    posts[1].post(alice, "an old post wakes up")
    new = forum.add_post(alice, "new", "a new post begins")
    private.post(alice, "this stays between us")
    voice.post(alice, "can you hear me")
    await mirrored(bot, *rooms, new)
    await finished(server, forum)

    await bot.stop()
    posts[2].post(alice, "said and archived meanwhile")
    posts[2].archive()
    discord.requests.clear()
    await bot.start()
    await mirrored(bot, *rooms, new)
    await finished(server, forum)
    assert not any(discord.requested("history", post) for post in posts[3:])


async def test_progress_is_shown_and_survives_a_restart(discord, server, bot):
    general = server.general
    age = discord.clock.now() - discord.clock.now().replace(year=2019, month=2, day=1)
    for step in range(30):  # evenly over the channel's life
        general.seed(lines(100, f"era{step}"), server.alice, ago=age * (step + 1) / 30)
    held = discord.faults.hold(after=15)
    await bot.start()
    await learn(server, general)
    await held.reached()
    shown = re.search(r"reading history, (\d+)%, about \d+ min left", await status(server, general))
    assert 40 <= int(shown[1]) <= 60
    assert not (await server.bob.slash(general, "markov", seed="era0")).ephemeral

    assert await bot.stop() == 0
    assert "ERROR" not in bot.log
    assert len(stored(bot, server.guild)) == 1499  # one of the 1,500 is the bot's notice
    held.release()
    discord.requests.clear()
    await bot.start()
    await mirrored(bot, general)
    await finished(server, general)
    assert len(discord.requested("history")) == 10 + 16  # the recheck, and what was left

    discord.requests.clear()
    await bot.restart()
    await finished(server, general)
    assert len(discord.requested("history")) == 10


async def test_a_long_gap_is_closed_despite_live_messages_and_a_kill(discord, server, bot):
    general, alice = server.general, server.alice
    general.seed(lines(1500), alice)
    await bot.start()
    await learn(server, general)
    await finished(server, general)
    await bot.stop()
    synced = cursor(bot, general).synced

    for text in lines(1550, "missed"):
        general.post(alice, text)
    held = discord.faults.hold(after=12)
    await bot.start()
    await held.reached()
    live = general.post(alice, "said across the gap")
    await until(lambda: live.id in stored(bot, server.guild))
    assert cursor(bot, general).synced == synced
    await bot.kill()
    held.release()

    discord.requests.clear()
    discord.faults.fail(503, after=11)
    await bot.start()
    await mirrored(bot, general)
    await finished(server, general)
    assert len(discord.requested("history")) == 16 + 1  # only the failed page is asked for twice
    live = general.post(alice, "said with no gap")
    await until(lambda: cursor(bot, general).synced == live.id)


async def test_changes_while_offline_are_found_at_once_monthly_or_by_rescan(discord, server, bot):
    general, alice = server.general, server.alice
    doomed = add_channel(server, "doomed")
    kept, gone = general.add_thread("kept"), general.add_thread("gone")
    rooms = [doomed, doomed.add_thread("inside"), gone, general.add_thread("old", archived=True)]
    history = general.seed(lines(1150), alice)
    aside = kept.seed(lines(5, "aside"), alice)
    for room in rooms:
        room.seed(["quokka lives here"], alice)
    await bot.start()
    await learn(server, general, doomed)
    await mirrored(bot, general, kept, *rooms)
    await finished(server, general, doomed)
    await bot.stop()

    for room in (doomed, *rooms[2:]):
        room.delete()
    history[-1].delete()
    history[-900].edit("a recent edit")
    aside[0].delete()
    aside[1].edit("an edit in a thread")
    stale = {it.id: it.content for it in history[:2]}
    history[0].delete()
    history[1].edit("an ancient edit")
    discord.skip(days=29)
    await bot.start()
    await finished(server, general)
    await discord.settle()
    await until(lambda: stored(bot, server.guild) == said(general, kept) | stale)
    await bot.stop()
    assert b"quokka" not in bot.database_bytes()

    discord.skip(days=2)
    held = discord.faults.hold(channel=general, after=10)
    await bot.start()
    await held.reached()
    await finished(server, general)  # a monthly recheck is nothing to wait for
    held.release()
    await mirrored(bot, general, kept)
    pages = {it.query.get("before"): it.at for it in discord.requested("history", general)}
    *_, earlier, later = sorted(pages.values())
    assert later - earlier > 0.9  # slowly; a busy machine only makes it more so

    with discord.gateway.lost():
        history[2].delete()
        history[3].edit("an edit that nobody announced")
    await server.admin.slash(general, "markov-admin rescan")
    await mirrored(bot, general, kept)


async def test_an_empty_page_after_a_lost_permission_erases_nothing(discord, server, bot):
    general, other = server.general, add_channel(server, "voice", "voice")
    for channel in (general, other):
        channel.seed(lines(150), server.alice)
    await bot.start()
    await learn(server, general, other)
    await finished(server, general, other)

    with discord.gateway.lost():
        general.overwrite(server.me, read_message_history=False)
    await server.admin.slash(server.staff, "markov-admin rescan", channel=general)
    await bot.wait_for_log("a permission is missing")
    assert stored(bot, server.guild) == said(general, other)

    # The permission is back by the time that the bot asks why the page was empty.
    with discord.gateway.lost():
        other.overwrite(server.me, read_message_history=False)
    held = discord.faults.hold(channel=other)
    await server.admin.slash(server.staff, "markov-admin rescan", channel=other)
    await held.reached()
    other.overwrite(server.me, read_message_history=True)
    held.release()
    await finished(server, other)
    assert stored(bot, server.guild) == said(general, other)

    general.hide()
    general.post(server.alice, "said while the bot was shut out")
    general.overwrite(server.me, view_channel=True, read_message_history=True)
    await mirrored(bot, general, other)


async def test_a_page_on_its_way_brings_nothing_back(discord, server, bot):
    general, alice, bob = server.general, server.alice, server.bob
    thread = general.add_thread("doomed")
    thread.seed(["quokka in a thread"], alice)
    deleted, edited, _ = general.seed(["quokka one", "quokka two", "this one stays"], alice)
    (bobs,) = general.seed(["quokka by bob"], bob)
    server.bot_commands.seed(["quokka in a stopped channel"], alice)
    held = discord.faults.hold(times=3)
    await bot.start()
    await learn(server, general, server.bot_commands)
    await until(lambda: held.struck == 3)

    deleted.delete()
    edited.edit("the second thought")
    thread.delete()
    live = general.post(alice, "newer than the page")
    await bob.slash(general, "markov-me optout")
    await server.admin.slash(general, "markov-admin stop", channel=server.bot_commands, forget=True)
    await until(lambda: live.id in stored(bot, server.guild))
    held.release()
    await finished(server, general)
    await discord.settle()
    assert differences(stored(bot, server.guild), said(general)) == [(bobs.id, None, bobs.content)]
    await bot.stop()
    assert b"quokka" not in bot.database_bytes()


async def test_the_past_is_learned_when_asked_for_and_within_the_rate_limit(discord, server, bot):
    general = server.general
    general.seed(lines(650), server.alice, ago=timedelta(hours=1))
    discord.rate_limit = RateLimit(3, 0.5)
    await bot.start()
    await learn(server, general, history=False)
    live = general.post(server.alice, "only this is learned")
    await finished(server, general)
    await until(lambda: stored(bot, server.guild) == {live.id: live.content})
    assert len(discord.requested("history")) == 1

    await learn(server, general)
    await mirrored(bot, general)
    assert discord.rate_limit.refused == 0
