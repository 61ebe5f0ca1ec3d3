"""Every command in servers full of spam, while a quiet server goes on asking."""

import argparse
import asyncio
import gzip
import json
import tempfile
import time
from pathlib import Path

from benchmarks import corpus
from tests.loopback import BotProcess, Discord, File, until

PASTA = " ".join(f"pasta{n % 97}x"[n % 4 :] for n in range(400))[:2000]
SPAM = {
    "200 × one word 1,000 times": ("ha", ["ha " * 1000] * 200),
    "2,000 × `lol` 500 times": ("lol", ["lol " * 500] * 2000),
    "20,000 copies of a copypasta": (PASTA[:480], [PASTA] * 20_000),
    "An upload of 20 million words": ("a", ["a " * 2000] * 10_000),
    "Near misses": ("no", [f"{'no ' * 60}yes " * 10] * 2000),
    "20,000 long words, all different": (
        "x",
        [" ".join(f"{'x' * 80}{n}y{k}" for k in range(20)) for n in range(1000)],
    ),
}


def commands(word):
    long = (f"{word} " * 250)[:499]
    return [
        ("markov", {}),
        ("markov", {"seed": word, "words": 300}),
        ("markov", {"seed": long, "words": 300}),
        ("markov", {"seed": f"{long[:490]} the", "position": "anywhere", "order": 4}),
        ("markov", {"seed": long, "words": 300, "position": "end", "order": 1}),
        ("markov", {"seed": f"{word[:20]}zq"}),
        ("markov-letters", {"start": long[:100], "length": 1500, "order": 6}),
        ("markov-score", {"text": (long * 8)[:4000]}),
        ("markov-graph", {"word": word.split()[0]}),
        ("markov-graph", {}),
        ("markov-stats", {}),
        ("markov-quiz", {}),
        ("markov-me status", {}),
        ("markov-admin status", {}),
    ]


async def teach(channel, name, texts):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    file = File(f"{name}.jsonl.gz", gzip.compress(lines.encode()))
    reply = await channel.guild.owner.slash(channel, "markov-admin import", file=file)
    await until(lambda: "learned" in reply.text, 600)


async def slowest(channel, word):
    """The slowest command in a server, and its seconds."""
    owner, found = channel.guild.owner, []
    for name, options in commands(word):
        reply = await owner.slash(channel, name, **options)
        assert "reference" not in reply.text, reply.text
        found.append((reply.seconds_to_answer, f"`/{name}`"))
    reply = await owner.autocomplete(channel, "markov", seed=f"{word} " * (90 // len(word)))
    found.append((reply.seconds_to_answer, "autocomplete"))
    began = time.perf_counter()
    mention = channel.post(owner, f"{channel.guild.me.mention} {(f'{word} ' * 900)[:1900]}")
    await until(lambda: mention.replies, every=0.002)
    return max(*found, (time.perf_counter() - began, "a mention"))


async def main(texts):
    with tempfile.TemporaryDirectory() as folder:
        async with Discord() as discord, BotProcess(discord, folder) as bot:
            discord.patience = 600
            quiet, *spammed = (
                discord.add_guild().add_channel("chat") for _ in range(len(SPAM) + 1)
            )
            await bot.start()
            waits, peak = [], 0

            async def watch():
                nonlocal peak
                while True:
                    waits.append((await quiet.guild.owner.slash(quiet, "markov")).seconds_to_answer)
                    peak = max(peak, corpus.memory(bot.pid))
                    await asyncio.sleep(0.03)

            for channel in (quiet, *spammed):
                await teach(channel, "chat", texts)
            await quiet.guild.owner.slash(quiet, "markov-graph")  # loads the drawing library
            watching = asyncio.create_task(watch())
            corpus.print_header("Spam", "Slowest command there", "Slowest `/markov` elsewhere")
            for channel, (title, (word, spam)) in zip(spammed, SPAM.items(), strict=True):
                await teach(channel, "spam", spam)
                waits.clear()
                seconds, name = await slowest(channel, word)
                corpus.print_row(title, f"{seconds:.2f} s, {name}", f"{max(waits) * 1000:.0f} ms")
            waits.clear()
            seconds, name = max(
                await asyncio.gather(*map(slowest, spammed, (word for word, _ in SPAM.values())))
            )
            corpus.print_row(
                "All six at once", f"{seconds:.2f} s, {name}", f"{max(waits) * 1000:.0f} ms"
            )
            watching.cancel()
            resident = corpus.memory(bot.pid, "VmHWM")
            print(
                f"\nPeak: {peak / 1e6:.0f} MB private, {resident / 1e6:.0f} MB with mapped files."
            )
            assert "ERROR" not in bot.log, bot.log


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    asyncio.run(main([row["text"] for row in corpus.rows(parser.parse_args().corpus, 5_000)]))
