"""A progress bar on standard error, shown on a terminal once work has taken half a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], object]]:
    """Gives a function to call with the fraction that is done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    with tqdm(desc=title, total=1, bar_format=layout, delay=0.5, leave=False) as bar:
        yield lambda done: bar.update(min(done, 1) - bar.n)
