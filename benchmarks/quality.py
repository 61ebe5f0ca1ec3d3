"""Whether messages are original and varied, beside markovify's.

Originality is checked here by substring search, independently of the bot's index.
"""

import argparse
import asyncio
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from random import Random, seed
from statistics import fmean

import markovify

from benchmarks import corpus
from bot.errors import UserError
from bot.speech import generation, scoring
from bot.text import DEFAULT_PREFIXES, fold, is_word, join, learnable, split

SAMPLES = 300
IN_A_ROW = 150
HELD_OUT = 2_000


def keys_of(words):
    return [key for key in map(fold, words) if is_word(key)]


class Originality:
    def __init__(self, messages):
        self.lines_with = defaultdict(list)
        for keys in map(keys_of, messages):
            line = f" {' '.join(keys)} "
            for key in set(keys):
                self.lines_with[key].append(line)

    def was_said(self, run):
        phrase = f" {' '.join(run)} "
        return any(phrase in line for line in min((self.lines_with[key] for key in run), key=len))

    def __call__(self, text):
        keys = keys_of(split(text or ""))
        allowed = min(15, round(0.7 * len(keys)))
        runs = (keys[at : at + allowed + 1] for at in range(len(keys) - allowed))
        return len(keys) > 1 and not any(map(self.was_said, runs))


async def measure(say, seeds, is_original):
    seeded = [await say(word) for word in seeds]
    free = [await say("") for _ in range(SAMPLES)]
    return (
        f"{fmean(map(bool, seeded)):.1%}",
        f"{fmean(map(is_original, seeded)):.1%}",
        f"{fmean(map(is_original, free)):.1%}",
        f"{len(set(filter(None, free[:IN_A_ROW]))) / IN_A_ROW:.1%}",
    )


def our_voice(guild):
    async def say(word):
        with suppress(UserError):
            return (await guild.think(guild.origins, generation.say, generation.Request(word))).text

    return say


def peer_voice(rows):
    text = corpus.peer_text(row["text"] for row in rows)
    model = markovify.NewlineText(text, well_formed=False).compile()

    async def say(word):
        with suppress(markovify.text.ParamError, KeyError):
            return (
                model.make_sentence_with_start(word, strict=False)
                if word
                else model.make_sentence()
            )

    return say


async def compare(rows, folder):
    rng = Random(1)
    messages = list(filter(None, learnable([row["text"] for row in rows], DEFAULT_PREFIXES)))
    words = [word for message in messages for word in message if word.isalpha()]
    settings = rng.choices(words, k=SAMPLES), Originality(messages)
    corpus.write_rows(folder / "corpus.jsonl", rows)
    async with corpus.our_guild(None, folder / "corpus.jsonl") as guild:
        corpus.print_row(
            f"{len(rows):,}", "markov-bot", *await measure(our_voice(guild), *settings)
        )
    corpus.print_row(f"{len(rows):,}", "markovify", *await measure(peer_voice(rows), *settings))


async def held_out(rows, folder):
    """Scores, on messages that were not learned."""
    rng = Random(1)
    rows = rng.sample(rows, len(rows))
    unseen = learnable([row["text"] for row in rows[:HELD_OUT]], DEFAULT_PREFIXES)
    corpus.write_rows(folder / "corpus.jsonl", rows[HELD_OUT:])
    async with corpus.our_guild(None, folder / "corpus.jsonl") as guild:

        async def likelihood(words):
            found = await guild.think(guild.origins, scoring.score, join(words))
            return found.words.log_probability

        preferred = [
            await likelihood(words) > await likelihood(rng.sample(words, len(words)))
            for words in unseen
            if 6 <= len(words) <= 100
        ]
    print(f"\nThe word score prefers {fmean(preferred):.1%} of {len(preferred)} to their shuffles.")


async def main(path, counts):
    seed(1)  # markovify uses the global generator
    rows = corpus.rows(path)
    corpus.print_header(
        "Messages", "", "Seeds answered", "…and original", "Unseeded original", "Distinct"
    )
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            await compare(rows[:count], Path(folder))
        await held_out(rows[: max(*counts, 2 * HELD_OUT)], Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[500, 5_000, 500_000])
    arguments = parser.parse_args()
    asyncio.run(main(arguments.corpus, arguments.messages))
