"""Whether messages are original, varied and sensible, beside markovify's.

Originality is checked here by substring search, independently of the bot's index. `--sense` needs
torch and transformers, and downloads the judge, distilbert/distilgpt2, from huggingface.co.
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
from bot.speech.replies import reply
from bot.text import DEFAULT_PREFIXES, fold, is_word, join, learnable, split

SAMPLES = 300
IN_A_ROW = 150
HELD_OUT = 2_000
COMMON_WORDS = 150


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


class Judge:
    """Sense is how much more probable the judge finds a message than its shuffle, per token."""

    def __init__(self):
        from torch import tensor
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self.tensor = tensor
        self.tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
        self.model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
        self.model.requires_grad_(False)

    def loss(self, texts):
        """The mean, over the texts, of the loss per token. Texts of one length go in a batch."""
        batches = defaultdict(list)
        for ids in self.tokenizer([self.tokenizer.bos_token + text for text in texts]).input_ids:
            batches[len(ids)].append(ids)
        tensors = map(self.tensor, batches.values())
        return sum(self.model(ids, labels=ids).loss.item() * len(ids) for ids in tensors) / len(
            texts
        )

    def sense(self, texts):
        rng = Random(1)
        shuffled = [" ".join(rng.sample(words, len(words))) for words in map(str.split, texts)]
        return self.loss(shuffled) - self.loss(texts)


def judged(text):
    return bool(text) and 8 <= len(text.split()) <= 20


async def measure(say, seeds, is_original, judge, real_sense):
    seeded = [await say(word) for word in seeds]
    free = [await say("") for _ in range(SAMPLES)]
    sensible = list(filter(judged, free))
    while judge and len(sensible) < SAMPLES:
        sensible += filter(judged, [await say("")])
    return (
        f"{fmean(map(bool, seeded)):.1%}",
        f"{fmean(map(is_original, seeded)):.1%}",
        f"{fmean(map(is_original, free)):.1%}",
        f"{len(set(filter(None, free[:IN_A_ROW]))) / IN_A_ROW:.1%}",
        f"{judge.sense(sensible) / real_sense:.0%}" if judge else "",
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


async def compare(rows, folder, judge):
    rng = Random(1)
    messages = list(filter(None, learnable([row["text"] for row in rows], DEFAULT_PREFIXES)))
    words = [word for message in messages for word in message if word.isalpha()]
    real = [text for text in map(join, messages) if judged(text)]
    real_sense = judge and judge.sense(rng.sample(real, min(len(real), SAMPLES * 2)))
    settings = rng.choices(words, k=SAMPLES), Originality(messages), judge, real_sense
    corpus.write_rows(folder / "corpus.jsonl", rows)
    async with corpus.our_guild(None, folder / "corpus.jsonl") as guild:
        corpus.print_row(
            f"{len(rows):,}", "markov-bot", *await measure(our_voice(guild), *settings)
        )
    corpus.print_row(f"{len(rows):,}", "markovify", *await measure(peer_voice(rows), *settings))


async def held_out(rows, folder):
    """Scores and replies, on messages that were not learned."""
    rng = Random(1)
    rows = rng.sample(rows, len(rows))
    unseen = learnable([row["text"] for row in rows[:HELD_OUT]], DEFAULT_PREFIXES)
    corpus.write_rows(folder / "corpus.jsonl", rows[HELD_OUT:])
    async with corpus.our_guild(None, folder / "corpus.jsonl") as guild:

        def preferences(visible):
            def likelihood(words):
                return scoring.score(visible, join(words)).words.log_probability

            long = [words for words in unseen if 6 <= len(words) <= 100]
            return [likelihood(words) > likelihood(rng.sample(words, len(words))) for words in long]

        def replies(visible):
            census = visible.index.followers(())
            common = sorted(census.counts)[-COMMON_WORDS]
            for words in unseen:
                count = {key: census.get(visible.vocabulary.find(key)) for key in keys_of(words)}
                if content := {key for key, n in count.items() if 0 < n < common and key.isalpha()}:
                    yield bool(content & set(keys_of(split(reply(visible, join(words)).text))))

        preferred = await guild.think(guild.origins, preferences)
        held = await guild.think(guild.origins, lambda visible: list(replies(visible))[:200])
    print(f"\nThe word score prefers {fmean(preferred):.1%} of {len(preferred)} to their shuffles.")
    print(f"{fmean(held):.1%} of {len(held)} replies hold a content word of their prompt.")


async def main(path, counts, judge):
    seed(1)  # markovify uses the global generator
    rows = corpus.rows(path)
    corpus.print_header(
        "Messages", "", "Seeds answered", "…and original", "Unseeded original", "Distinct", "Sense"
    )
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            await compare(rows[:count], Path(folder), judge)
        await held_out(rows[: max(*counts, 2 * HELD_OUT)], Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[500, 5_000, 500_000])
    parser.add_argument("--sense", action="store_true")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.corpus, arguments.messages, Judge() if arguments.sense else None))
