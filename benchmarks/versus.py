"""Speed, memory and disk beside markovify. Every phase runs alone, in a fresh process."""

import argparse
import asyncio
import gc
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median

import psutil

from benchmarks import corpus

MEASURES = {
    "learn": ("Learning a file", "s", 1),
    "message": ("An original message, median", "ms", 1e3),
    "seeded": ("From a word anywhere, median", "ms", 1e3),
    "cold": ("Cold start to first message", "s", 1),
    "held": ("Memory that a loaded guild holds", "MB", 1e-6),
    "peak": ("Peak memory of the process", "MB", 1e-6),
    "disk": ("Disk", "MB", 1e-6),
}
MESSAGES, SEEDS = 200, 40


def resident():
    gc.collect()
    return psutil.Process().memory_info().rss


def peak():
    """`getrusage` would report the parent's peak, which a child inherits."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


async def timed(work):
    start = time.perf_counter()
    if asyncio.iscoroutine(result := work()):
        await result
    return time.perf_counter() - start


async def peer_learns(folder):
    import markovify

    def learn():
        text = (folder / "corpus.txt").read_text("utf-8")
        model = markovify.NewlineText(text, well_formed=False)
        (folder / "model.json").write_text(model.to_json(), "utf-8")

    return {"learn": await timed(learn), "disk": (folder / "model.json").stat().st_size}


async def peer_speaks(folder):
    import markovify

    before, start = resident(), time.perf_counter()
    model = markovify.NewlineText.from_json((folder / "model.json").read_text("utf-8"))
    model.make_sentence()
    found = {"cold": time.perf_counter() - start, "peak": peak(), "held": resident() - before}
    model.compile(inplace=True)

    def from_word(word):
        with suppress(markovify.text.ParamError, KeyError):
            model.make_sentence_with_start(word, strict=False)

    seeds = json.loads((folder / "seeds.json").read_text())
    return found | {
        "message": median([await timed(model.make_sentence) for _ in range(MESSAGES)]),
        "seeded": median([await timed(lambda word=word: from_word(word)) for word in seeds]),
    }


async def we_learn(folder):
    import bot.cli  # noqa: F401  (imports are not timed, on either side)

    async def learn():
        async with corpus.our_guild(folder / "markov.db", folder / "corpus.jsonl"):
            pass

    seconds = await timed(learn)
    return {"learn": seconds, "disk": sum(f.stat().st_size for f in folder.glob("markov.db*"))}


async def we_speak(folder):
    import bot.cli  # noqa: F401
    from bot.errors import UserError
    from bot.speech import generation

    async def say(**options):
        await guild.settle()
        with suppress(UserError):
            await guild.think(guild.origins, generation.say, generation.Request(**options))

    before, start = resident(), time.perf_counter()
    async with corpus.our_guild(folder / "markov.db") as guild:
        await say()
        found = {"cold": time.perf_counter() - start, "peak": peak(), "held": resident() - before}
        seeds = json.loads((folder / "seeds.json").read_text())
        seeded = [await timed(lambda w=word: say(seed=w, position="anywhere")) for word in seeds]
        messages = [await timed(say) for _ in range(MESSAGES)]
    return found | {"message": median(messages), "seeded": median(seeded)}


PHASES = {phase.__name__: phase for phase in (peer_learns, we_learn, peer_speaks, we_speak)}


def run_phase(name, folder):
    command = [sys.executable, "-m", __spec__.name, str(folder), "--phase", name]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def compare(path, count, runs):
    rows, rng = corpus.rows(path, count), Random(1)
    words = [word for row in rng.sample(rows, min(len(rows), 2000)) for word in row["text"].split()]
    results = {"peer": [], "we": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus.write_rows(folder / "corpus.jsonl", rows)
        (folder / "corpus.txt").write_text(corpus.peer_text(row["text"] for row in rows), "utf-8")
        seeds = rng.sample([word for word in words if word.isalpha()], SEEDS)
        (folder / "seeds.json").write_text(json.dumps(seeds))
        for _ in range(runs):
            (folder / "markov.db").unlink(missing_ok=True)
            results["peer"].append(
                run_phase("peer_learns", folder) | run_phase("peer_speaks", folder)
            )
            results["we"].append(run_phase("we_learn", folder) | run_phase("we_speak", folder))
    corpus.print_header(f"{len(rows):,} messages", "markovify", "markov-bot", "Ratio")
    for key, (title, unit, scale) in MEASURES.items():
        peer, we = (median(run[key] for run in side) * scale for side in results.values())
        corpus.print_row(title, f"{peer:.4g} {unit}", f"{we:.3g} {unit}", f"{peer / we:.1f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[50_000, 500_000])
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of these")
    parser.add_argument("--phase", choices=PHASES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.phase:
        print(json.dumps(asyncio.run(PHASES[arguments.phase](arguments.corpus))))
    else:
        for count in arguments.messages:
            compare(arguments.corpus, count, arguments.runs)
