"""Learning through Discord: a long history, history under a rate limit, and many busy guilds."""

import argparse
import asyncio
import gc
import json
import tempfile
import time
from contextlib import asynccontextmanager
from itertools import cycle
from pathlib import Path
from random import Random

import psutil

from benchmarks import corpus
from benchmarks.quality import Originality
from bot.text import DEFAULT_PREFIXES, fold, storable
from tests.loopback import BotProcess, Discord, RateLimit, until


@asynccontextmanager
async def world(**environment):
    with tempfile.TemporaryDirectory() as folder:
        async with Discord() as discord, BotProcess(discord, folder, **environment) as bot:
            yield discord, bot
            assert not discord.violations, discord.violations


async def stored(bot):
    guilds = json.loads((await bot.cli("stats", "--json")).stdout)["guilds"]
    return sum(guild["messages"] for guild in guilds)


def stored_words(texts):
    return [text.split("\n") for text in storable(texts, DEFAULT_PREFIXES) if text]


async def start_learning(discord, bot, texts):
    guild = discord.add_guild("A busy server")
    category = guild.add_channel("all", "category")
    channels = [guild.add_channel(f"c{n}", category=category) for n in range(8)]
    for n, channel in enumerate(channels):
        channel.seed(texts[n::8])
    await bot.start(watch_stalls=True)
    await guild.owner.slash(channels[0], "markov-admin learn", channel=category)
    return guild.owner, channels[0]


async def is_done(owner, channel):
    return "reading history" not in (await owner.slash(channel, "markov-admin status")).text


async def long_history(texts):
    async with world() as (discord, bot):
        owner, channel = await start_learning(discord, bot, texts)
        start, waits = time.perf_counter(), []
        while not await is_done(owner, channel):
            waits.append((await owner.slash(channel, "markov")).seconds_to_answer)
            await asyncio.sleep(0.2)
        seconds, pages = time.perf_counter() - start, len(discord.requested("history"))
        print(
            f"History: {await stored(bot):,} of {len(stored_words(texts)):,} storable messages in"
            f" {seconds:.0f} s and {pages:,} pages; the slowest of {len(waits)} answers meanwhile"
            f" took {max(waits) * 1000:.0f} ms."
        )
        await bot.restart()
        await until(lambda: is_done(owner, channel), every=0.5)
        said = [(await owner.slash(channel, "markov", seed="hello")).content for _ in range(50)]
        print(
            f"After a restart: {len(discord.requested('history')) - pages} pages. Of 50 answers to"
            f" seed:hello, {sum(fold(text.split()[0]) == 'hello' for text in said)} start with it,"
            f" {sum(map(Originality(stored_words(texts)), said))} are original"
            f" and {len(set(said))} differ:"
        )
        print(*(f"    {text}" for text in said), sep="\n")


async def rate_limited(texts):
    async with world() as (discord, bot):
        discord.rate_limit = RateLimit(5, 5.0)
        await start_learning(discord, bot, texts)
        await asyncio.sleep(62)
        times = [request.at for request in discord.requested("history")]
        made = sum(at < times[0] + 60 for at in times)
        print(
            f"Rate limit: {made} of the {8 * 60} requests allowed in a minute ({made / 480:.0%}),"
            f" and {discord.rate_limit.refused} answers of 429."
        )


async def many_guilds(texts, guilds=2000, rate=1000, seconds=60, memory_mb=32):
    async with world(MARKOV_MEMORY_MB=memory_mb) as (discord, bot):
        channels = [discord.add_guild(f"g{n}").add_channel("general") for n in range(guilds)]
        await bot.start(watch_stalls=True)
        for channel in channels:
            await channel.guild.owner.slash(channel, "markov-admin learn", channel=channel)
        process, rng, supply = psutil.Process(bot.pid), Random(1), cycle(texts)
        before, most, sent, asked = process.memory_info().rss, 0, [], []
        # The simulated Discord's own collections pause it for up to 0.3 s, and it holds the clock.
        gc.disable()
        bot.stalls.clear()
        start, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
        for tick in range(1, seconds * 50 + 1):
            for channel in rng.choices(channels, k=rate // 50):
                sent.append(next(supply))
                channel.post(channel.guild.owner, sent[-1])
            asked.append(asyncio.create_task(channel.guild.owner.slash(channel, "markov")))
            most = max(most, process.memory_info().rss)
            await asyncio.sleep(start + tick / 50 - time.perf_counter())
        took, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu
        waits = [reply.seconds_to_answer for reply in await asyncio.gather(*asked)]
        gc.enable()
        assert await bot.stop() == 0
        print(
            f"Many guilds: {len(sent):,} messages in {took:.0f} s over {guilds:,} guilds;"
            f" {await stored(bot):,} of {len(stored_words(sent)):,} storable ones stored."
            f" {len(waits):,} /markov, p99 {corpus.percentile(waits, 0.99) * 1000:.0f} ms."
            f" Memory went from {before / 1e6:.0f} to {most / 1e6:.0f} MB with a budget of"
            f" {memory_mb}; CPU {cpu / took:.0%}; longest stall {bot.longest_stall * 1000:.0f} ms."
        )


RUNS = {run.__name__: run for run in (long_history, rate_limited, many_guilds)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=RUNS)
    arguments = parser.parse_args()
    messages = [row["text"][:2000] for row in corpus.rows(arguments.corpus, 100_000)]
    for run in [RUNS[arguments.only]] if arguments.only else RUNS.values():
        asyncio.run(run(messages))
