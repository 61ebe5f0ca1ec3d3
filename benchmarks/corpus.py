"""What the benchmarks share: the corpus, our learning path, and printing figures."""

import json
import lzma
import sys
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path
from random import Random

GUILD = 1


def rows(path, count=None):
    with (lzma.open if str(path).endswith(".xz") else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in islice(file, count)]


def write_rows(path, some):
    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in some)


def peer_text(texts):
    """The messages as markovify's NewlineText takes them."""
    return "\n".join(" ".join(text.split()) for text in texts)


@asynccontextmanager
async def our_guild(database, file=None, key=""):
    """The guild in a database, after learning a file as `markov-bot import` does."""
    from bot import formats
    from bot.servers.importing import Import
    from bot.servers.registry import Servers

    async with Servers.open(database, key, memory_mb=4096, rng=Random(1)) as servers:
        guild = servers.get(GUILD)
        if file:
            with formats.open_file(file) as reading:
                await Import(guild, reading, trusted=True).run()
            await guild.cache.prepare()
        yield guild


def memory(pid, field="RssAnon"):
    """In bytes. By default what is private, and so not what is mapped from files."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024


def processor_seconds(pid):
    import psutil

    return sum(psutil.Process(pid).cpu_times()[:2])


def percentile(values, share):
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |")
    sys.stdout.flush()


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
