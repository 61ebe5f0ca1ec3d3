"""How many messages a second each reader gives, by processor time."""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import print_row, rows
from bot import formats
from tests.formats import samples

COUNT = 100_000


def files(texts):
    def each(template):
        return "".join(map(template.format, texts)).encode()

    def dumped(value):
        return json.dumps(value, indent=1).encode()

    dated = [((1 << 60) + (n << 24), 1 << 58, text) for n, text in enumerate(texts)]
    yield each("{}\n")
    yield b"".join(json.dumps({"id": i, "text": t}).encode() + b"\n" for i, _, t in dated)
    yield each("3/12/22, 9:06 PM - Ann: {}\n")
    yield each("1\n00:00:01,000 --> 00:00:04,000\n{}\n\n")
    yield samples.exporter_csv(dated).replace(b"Author", b"User", 2).replace(b",Att", b",", 1)
    yield dumped([{"type": "message", "user": "U1", "text": text} for text in texts])
    yield dumped(
        [{"ID": i, "Timestamp": "", "Contents": t, "Attachments": ""} for i, _, t in dated]
    )
    yield samples.exporter_json(dated, 20)
    yield samples.exporter_csv(dated)
    yield dumped([{"message": text} for text in texts])
    yield samples.markov_discord_sqlite(dated, 20, 1)
    yield dumped({"parsed_sentences": [text.split() for text in texts]})


def measure(path):
    start = time.process_time()
    with formats.open_file(path) as reading:
        count = sum(map(len, reading.batches(1000)))
    print_row(f"`{reading.format}`", f"{round(count / (time.process_time() - start), -4):,.0f}")


def main(corpus, prose):
    texts = [" ".join(row["text"].split()) for row in rows(corpus, COUNT)]
    with TemporaryDirectory() as folder:
        for content in files(texts):
            (path := Path(folder, "file")).write_bytes(content)
            measure(path)
    if prose:
        measure(prose)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("prose", type=Path, nargs="?", help="a book, as plain text")
    main(**vars(parser.parse_args()))
