"""Speed, memory and disk beside markovify and cobe. Every phase runs alone, in a fresh process."""

import argparse
import asyncio
import gc
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import corpus

MEASURES = {
    "learn": ("Learning a file", "s", 1),
    "message": ("A message", "ms", 1e3),
    "message at 2": ("…at order 2", "ms", 1e3),
    "seeded": ("From a word anywhere", "ms", 1e3),
    "seeded at 2": ("…at order 2", "ms", 1e3),
    "cold": ("Cold start to first message", "ms", 1e3),
    "private": ("Private memory held", "MB", 1e-6),
    "held": ("…with pages mapped from files", "MB", 1e-6),
    "peak": ("Peak memory of the process", "MB", 1e-6),
    "disk": ("Disk", "MB", 1e-6),
    "index": ("…and the index beside it", "MB", 1e-6),
}
MESSAGES, SEEDS = 200, 40
KEY = "a key for the benchmark"


def memory():
    gc.collect()
    return corpus.memory(os.getpid()), corpus.memory(os.getpid(), "VmRSS")


def grown(before):
    """`getrusage` would report the parent's peak, which a child inherits."""
    private, held = (now - then for now, then in zip(memory(), before, strict=True))
    return {"private": private, "held": held, "peak": corpus.memory(os.getpid(), "VmHWM")}


async def timed(work):
    start = time.perf_counter()
    if asyncio.iscoroutine(result := work()):
        await result
    return time.perf_counter() - start


async def markovify_learns(folder):
    import markovify

    def learn():
        text = (folder / "corpus.txt").read_text("utf-8")
        model = markovify.NewlineText(text, well_formed=False)
        (folder / "model.json").write_text(model.to_json(), "utf-8")

    return {"learn": await timed(learn), "disk": (folder / "model.json").stat().st_size}


async def markovify_speaks(folder):
    import markovify

    before, start = memory(), time.perf_counter()
    model = markovify.NewlineText.from_json((folder / "model.json").read_text("utf-8"))
    model.make_sentence()
    found = {"cold": time.perf_counter() - start} | grown(before)
    model.compile(inplace=True)

    def from_word(word):
        with suppress(markovify.text.ParamError, KeyError):
            model.make_sentence_with_start(word, strict=False)

    seeds = json.loads((folder / "seeds.json").read_text())
    message = median([await timed(model.make_sentence) for _ in range(MESSAGES)])
    seeded = median([await timed(partial(from_word, word)) for word in seeds])
    return found | {
        "message": message,
        "message at 2": message,
        "seeded": seeded,
        "seeded at 2": seeded,
    }


async def cobe_learns(folder):
    from cobe.brain import Brain

    def learn():
        brain = Brain(str(folder / "model.cobe"))
        brain.start_batch_learning()
        for line in (folder / "corpus.txt").read_text("utf-8").split("\n"):
            brain.learn(line)
        brain.stop_batch_learning()

    return {"learn": await timed(learn), "disk": (folder / "model.cobe").stat().st_size}


async def cobe_speaks(folder):
    """With no time for more candidates: its default is to spend half a second on them."""
    from cobe.brain import Brain

    before, start = memory(), time.perf_counter()
    brain = Brain(str(folder / "model.cobe"))
    brain.reply("", loop_ms=0)
    found = {"cold": time.perf_counter() - start} | grown(before)
    seeds = json.loads((folder / "seeds.json").read_text())
    return found | {
        "message": median(
            [await timed(lambda: brain.reply("", loop_ms=0)) for _ in range(MESSAGES)]
        ),
        "seeded": median([await timed(lambda w=word: brain.reply(w, loop_ms=0)) for word in seeds]),
    }


async def we_learn(folder, key=""):
    import bot.cli  # noqa: F401  (imports are not timed, on any side)

    async def learn():
        async with corpus.our_guild(folder / "model.db", folder / "corpus.jsonl", key):
            pass

    seconds = await timed(learn)
    index = sum(file.stat().st_size for file in folder.glob("model.db.index/*"))
    return {"learn": seconds, "disk": (folder / "model.db").stat().st_size, "index": index}


async def we_speak(folder, key=""):
    import bot.cli  # noqa: F401
    from bot.errors import UserError
    from bot.speech import generation

    async def say(**options):
        await guild.settle()
        with suppress(UserError):
            await guild.think(guild.origins, generation.say, generation.Request(**options))

    before, start = memory(), time.perf_counter()
    async with corpus.our_guild(folder / "model.db", key=key) as guild:
        await say()
        found = {"cold": time.perf_counter() - start}
        await guild.cache.complete()
        found |= grown(before)
        seeds = json.loads((folder / "seeds.json").read_text())
        for name, order in (("", None), (" at 2", 2)):
            at_order = partial(say, order=order)
            seeded = [partial(at_order, seed=word, position="anywhere") for word in seeds]
            found[f"seeded{name}"] = median([await timed(it) for it in seeded])
            found[f"message{name}"] = median([await timed(at_order) for _ in range(MESSAGES)])
    return found


SIDES = {
    "markovify": (markovify_learns, markovify_speaks),
    "cobe": (cobe_learns, cobe_speaks),
    "markov-bot": (we_learn, we_speak),
    "…with a key": (partial(we_learn, key=KEY), partial(we_speak, key=KEY)),
}


def run_side(side, folder):
    found = {}
    for phase in "01":
        command = [sys.executable, "-m", __spec__.name, str(folder), "--phase", side, phase]
        found |= json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for path in folder.glob("model.*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return found


def compare(path, count, runs, sides):
    rows, rng = corpus.rows(path, count), Random(1)
    words = [word for row in rng.sample(rows, min(len(rows), 2000)) for word in row["text"].split()]
    results = {side: [] for side in sides}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus.write_rows(folder / "corpus.jsonl", rows)
        (folder / "corpus.txt").write_text(corpus.peer_text(row["text"] for row in rows), "utf-8")
        seeds = rng.sample([word for word in words if word.isalpha()], SEEDS)
        (folder / "seeds.json").write_text(json.dumps(seeds))
        for _ in range(runs):
            for side, found in results.items():
                found.append(run_side(side, folder))
    corpus.print_header(f"{len(rows):,} messages", *sides, "markovify ÷ markov-bot")
    for key, (title, unit, scale) in MEASURES.items():
        figures = {
            side: median(run[key] for run in found) * scale
            for side, found in results.items()
            if key in found[0]
        }
        cells = (f"{figures[side]:.4g} {unit}" if side in figures else "" for side in sides)
        compared = {"markovify", "markov-bot"} <= figures.keys()
        ratio = f"{figures['markovify'] / figures['markov-bot']:.1f}×" if compared else ""
        corpus.print_row(title, *cells, ratio)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[50_000, 500_000])
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of these")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=list(SIDES))
    parser.add_argument("--phase", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.phase:
        side, phase = arguments.phase
        print(json.dumps(asyncio.run(SIDES[side][int(phase)](arguments.corpus))))
    else:
        for count in arguments.messages:
            compare(arguments.corpus, count, arguments.runs, arguments.sides)
