"""A blind reading: can a reader tell the bot's messages from real ones, and do its replies fit?

`write` makes FOLDER/sheet.txt and FOLDER/key.json. Give the sheet alone to a reader who has not
seen the corpus or the code. Save the answer as FOLDER/answer.json, and run `score`.
"""

import argparse
import asyncio
import json
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import fmean, median

from benchmarks import corpus
from bot.errors import UserError
from bot.speech import generation
from bot.speech.replies import reply
from bot.text import fold, is_word, split

SAID = 300
SHOWN = {"plain": 100, "seeded": 100, "real": 150}
PROMPTS = 100
JUDGED_LENGTHS = range(5, 31)
"""Anything shorter passes for real."""
HELD_OUT = 1 / 6
A_MINUTE = 60_000 << 22
"""As a difference between message ids."""
NEAR_COPY = 0.8

TASK = """\
Part 1 lists messages from a chat, out of context. People typed some of them, carelessly at times.
A program spliced the others out of parts of such messages. Read each, and decide which it is.

Part 2 lists prompts from that chat, each with three replies. Choose every reply that a person might
sensibly have made to its prompt. A reply that is only on a related subject does not count.

Answer with JSON of this form: {"spliced": ["M3", "M8"], "sensible": ["R1a", "R1c", "R4b"]}
"""


def keys_of(text):
    return tuple(key for key in map(fold, split(text)) if is_word(key))


def answered(rows):
    """Prompts and their real replies: by link, or in a corpus without links, by who spoke next."""
    by_id, last_in, linked, next_up = {}, {}, [], []
    for row in rows:
        if prompt := by_id.get(row.get("reply_to")):
            linked.append((prompt["text"], row["text"]))
        last = last_in.get(row["channel_id"])
        soon = last and int(row["id"]) - int(last["id"]) <= A_MINUTE
        if soon and last["author_id"] != row["author_id"]:
            next_up.append((last["text"], row["text"]))
        by_id[row["id"]] = last_in[row["channel_id"]] = row
    return [pair for pair in linked or next_up if 2 <= len(split(pair[0])) <= 20]


class Learned:
    """The messages that the bot was given, searched without its index."""

    def __init__(self, rows):
        messages = [keys_of(row["text"]) for row in rows]
        self.uses = Counter(key for keys in messages for key in keys)
        self.messages = set(messages)
        self.holding = defaultdict(list)
        for keys in self.messages:
            for key in set(keys):
                self.holding[key].append(keys)

    def nearly_holds(self, keys):
        """Whether one message has most of these keys in this order, perhaps with others between."""
        one_of = len(keys) - int(len(keys) * NEAR_COPY)
        rarest = sorted(keys, key=self.uses.__getitem__)[:one_of]
        rivals = {message for key in rarest for message in self.holding[key]}
        return any(kept_in_order(keys, message) > NEAR_COPY * len(keys) for message in rivals)


def kept_in_order(ours, theirs):
    """The longest common subsequence's length, a row of the usual table being one integer."""
    places, every = defaultdict(int), (1 << len(ours)) - 1
    for place, key in enumerate(ours):
        places[key] |= 1 << place
    unmatched = every
    for key in theirs:
        matches = unmatched & places[key]
        unmatched = (unmatched + matches | unmatched - matches) & every
    return len(ours) - unmatched.bit_count()


async def interview(rows, seeds, prompts):
    """What the bot says unprompted, from each seed, and to each prompt."""
    with tempfile.TemporaryDirectory() as folder:
        corpus.write_rows(file := Path(folder, "learned.jsonl"), rows)
        async with corpus.our_guild(None, file) as server:

            async def text(work, argument):
                with suppress(UserError):
                    return (await server.think(server.origins, work, argument)).text
                return ""

            return (
                [await text(generation.say, generation.Request()) for _ in range(SAID)],
                [await text(generation.say, generation.Request(seed)) for seed in seeds],
                [await text(reply, prompt) for prompt in prompts],
            )


def guards(learned, real, plain, seeded, replies):
    """Short, repeated or copied messages would pass for real without deserving to."""
    long = [keys for keys in map(keys_of, plain + seeded) if len(keys) > 5]
    stock = fmean(keys_of(it) in learned.messages for it in replies)
    lengths = (median(len(split(text)) for text in texts) for texts in (plain, real))
    return {
        "Median words, the bot's and real": " and ".join(f"{length:g}" for length in lengths),
        "Distinct messages": f"{len(set(map(keys_of, plain))) / len(plain):.0%}",
        "Near copies": f"{fmean(map(learned.nearly_holds, long)):.0%}",
        "Distinct replies": f"{len(set(replies)) / len(replies):.0%}",
        "Replies that are a real message": f"{stock:.0%}",
    }


def write(path, folder, messages):
    rng, rows = Random(), corpus.rows(path)
    end = round(len(rows) * (1 - HELD_OUT))
    given, held_out = rows[:end][-messages:], rows[end:]
    learned = Learned(given)
    real = [row["text"] for row in held_out if len(split(row["text"])) < JUDGED_LENGTHS.stop]
    rng.shuffle(real)
    openers = {key for text in real for key in keys_of(text)[:1] if key.isalpha()}
    seeds = [key for key in openers if learned.uses[key] >= 3]
    exchanges = answered(held_out)
    seeds = rng.sample(seeds, min(len(seeds), 2 * SHOWN["seeded"]))
    exchanges = rng.sample(exchanges, min(len(exchanges), PROMPTS))
    plain, seeded, replies = asyncio.run(interview(given, seeds, [it for it, _ in exchanges]))

    shown = [
        (kind, text)
        for kind, texts in zip(SHOWN, (plain, seeded, real), strict=True)
        for text in [it for it in texts if len(split(it)) in JUDGED_LENGTHS][: SHOWN[kind]]
    ]
    rng.shuffle(shown)
    lines, key = [TASK, "PART 1"], {"spliced": {}, "sensible": {}}
    for number, (kind, text) in enumerate(shown, start=1):
        lines.append(f"M{number}: {text}")
        key["spliced"][f"M{number}"] = kind
    lines.append("\nPART 2")
    for number, ((prompt, answer), ours) in enumerate(zip(exchanges, replies, strict=True), 1):
        lines.append(f"\nPrompt: {prompt}")
        offered = {"the bot's": ours, "real": answer, "random": rng.choice(real)}
        for letter, kind in zip("abc", rng.sample(list(offered), 3), strict=True):
            lines.append(f"R{number}{letter}: {offered[kind]}")
            key["sensible"][f"R{number}{letter}"] = kind
    key["guards"] = guards(learned, real, plain, seeded, replies)
    folder.mkdir(parents=True)
    (folder / "sheet.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    (folder / "key.json").write_text(json.dumps(key, indent=1))


def score(folder):
    key, answer = (json.loads((folder / name).read_text()) for name in ("key.json", "answer.json"))
    corpus.print_header("Measure", "Result")
    for verdict in ("spliced", "sensible"):
        chosen = Counter(key[verdict][label] for label in set(answer[verdict]))
        for kind, count in sorted(Counter(key[verdict].values()).items()):
            corpus.print_row(f"Called {verdict}: {kind}", f"{chosen[kind]} of {count}")
    for guard, result in key["guards"].items():
        corpus.print_row(guard, result)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    writing = commands.add_parser("write")
    writing.add_argument("corpus", type=Path)
    writing.add_argument("folder", type=Path)
    writing.add_argument("--messages", type=int, default=100_000)
    commands.add_parser("score").add_argument("folder", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "write":
        write(arguments.corpus, arguments.folder, arguments.messages)
    else:
        score(arguments.folder)
