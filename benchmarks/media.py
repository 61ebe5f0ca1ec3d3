"""Choosing among very many pictures, GIFs and stickers, without Discord in the way."""

import argparse
import asyncio
import json
import tempfile
import time
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import corpus
from bot.message import Message
from bot.servers.registry import Servers
from bot.store import channels
from bot.text.media import PICTURE

PUBLIC, STAFF = 1, 2
ROUNDS = 100


def messages(texts, words, references, rng):
    """Each text is answered by two references: half of them GIFs, with three words in the link."""
    said = cycle(texts)
    for number in range(references * 3 // 2):
        text, media = "", ()
        if number % 3 == 0:
            text = next(said)
        elif number % 3 == 1:
            text = f"https://tenor.com/view/{'-'.join(rng.choices(words, k=3))}-gif-{number}"
        else:
            media = (PICTURE if number % 5 else "sticker:1",)
        channel = STAFF if number // 30 % 4 == 0 else PUBLIC
        yield Message(text, number + 1 << 32, channel, author_id=number % 7 + 1, media=media)


async def milliseconds(ask, prompts):
    times = []
    for prompt in prompts:
        start = time.perf_counter()
        await ask(prompt)
        times.append(1000 * (time.perf_counter() - start))
    return {"median_ms": round(median(times), 1), "slowest_ms": round(max(times))}


async def main(texts, references):
    rng = Random(1)
    words = [word for text in texts[:20_000] for word in text.split() if word.isalpha()]
    with tempfile.TemporaryDirectory() as folder:
        async with Servers.open(Path(folder, "markov.db"), memory_mb=1024, rng=rng) as servers:
            server = servers.get(1)
            await server.write(channels.start, [PUBLIC, STAFF], 0, None)
            await server.switch_media(True)
            for message in messages(texts, words, references, rng):
                server.hear(message)
                if len(server.inbox) == 50_000:
                    await servers.flush()
            await servers.flush()
            await server.cache.prepare()

            public = [id_ for id_, it in server.origins.items() if it.channel == PUBLIC]
            seeds, prompts = rng.sample(words, ROUNDS), rng.sample(texts, ROUNDS)
            for name, ask, asked in (
                ("gif", lambda it: server.gif(public, it, 1), [""] * ROUNDS),
                ("gif by a word", lambda it: server.gif(public, it, 1), seeds),
                ("gif by a sentence", lambda it: server.gif(public, it, 1), prompts),
                ("picture by a word", lambda it: server.pictures(public, it), seeds),
                ("in conversation", lambda it: server.instead_of_words(public, it, 0), prompts),
                ("reaction", lambda it: server.fitting_emoji(public, it, 0), prompts),
                ("switching off", server.switch_media, [False]),
            ):
                print(json.dumps({"what": name} | await milliseconds(ask, asked)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--references", type=int, default=1_000_000)
    arguments = parser.parse_args()
    asyncio.run(main([row["text"] for row in corpus.rows(arguments.corpus)], arguments.references))
