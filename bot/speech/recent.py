"""The newest messages in scope, as words and as letters: all that topics and letter chains use.

Both read every word, which over millions of messages would take seconds.
"""

from functools import partial

import numpy as np

from bot.chain import deadline
from bot.chain.arrays import Numbers, running_total, spread
from bot.chain.index import Index
from bot.chain.lexicon import BOUNDARY, Lexicon
from bot.chain.messages import Messages
from bot.chain.segment import Segment
from bot.chain.suffixes import Suffixes
from bot.speech.visible import Visible
from bot.text import letters

GAP = " "
MAX_ORDER = 6
WINDOW = 2_000_000
"""Characters, each word's gap included: about 30,000 chat messages."""

_QUICK = 100_000
"""Words that are spelled out in a moment."""


def words(visible: Visible) -> Index:
    """The window stays where it is until its size has moved by a tenth."""
    since, size = visible.notes.kept.get("window", (None, 0))
    window = visible.index.within(visible.scope._replace(since=since))
    if abs(window.words - size) > size / 10:
        since = _window_start(visible.index)
        window = visible.index.within(visible.scope._replace(since=since))
        visible.notes.kept["window"] = since, window.words
    return window


def as_letters(visible: Visible) -> Index:
    """The same index as for words, over folded letters, with a gap before and after each word."""
    return Index.of(it.recall("letters", partial(_spelled, it)) for it in words(visible).segments)


def _window_start(index: Index) -> int | None:
    """The id of the oldest message that fits, or `None` if all do."""
    newest = [_newest(segment) for segment in index.segments]
    ids, lengths = (np.concatenate(column) for column in zip(*newest, strict=True))
    order = ids.argsort()[::-1]
    fitting = max(int(lengths[order].cumsum().searchsorted(WINDOW, "right")), 1)
    return int(ids[order[fitting - 1]]) if fitting < index.messages else None


def _newest(segment: Segment) -> tuple[Numbers, Numbers]:
    """The ids and lengths of enough of a segment's newest messages to fill the window."""
    messages, rows = segment.messages, segment.suffixes.by_id[::-1]
    rows = rows[segment.mask()[rows]][:WINDOW]
    lengths, left = [], WINDOW
    for some, positions in spread(messages.starts, rows):
        keys, sizes = messages.keys_at(positions), messages.sizes(rows[some])
        characters = segment.keys.starts[keys + 1] - segment.keys.starts[keys] + 1
        lengths.append(np.add.reduceat(characters, running_total(sizes)[:-1], dtype=np.int64))
        if (left := left - lengths[-1].sum()) < 0:
            break
    found = np.concatenate(lengths)
    return messages.columns.ids[rows[: len(found)]], found


def _spelled(segment: Segment) -> Segment | None:
    deadline.check(slow=segment.size > _QUICK)
    messages, rows = segment.messages, segment.rows()
    used = np.unique(messages.lexicon.folds_to[messages.word_counts(rows) > 0])
    texts = [spelled and spelled + GAP for spelled in (letters(segment.keys[n]) for n in used.data)]
    texts[BOUNDARY] = chr(BOUNDARY) + GAP
    points = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    alphabet = np.flatnonzero(np.bincount(points))
    lexicon, numbers = Lexicon.of("\n".join(["", *map(chr, alphabet[1:]), ""]).encode(), str)
    codes = numbers.astype(np.min_scalar_type(len(numbers)))[alphabet.searchsorted(points)]
    sizes = np.zeros(len(segment.keys), np.uint32)
    sizes[used] = list(map(len, texts))
    starts, pieces = running_total(sizes), []
    for _, positions in spread(messages.starts, rows):
        pieces += [codes[offsets] for _, offsets in spread(starts, messages.keys_at(positions))]
    spelled = Messages.numbered(
        messages.columns.take(rows), lexicon, np.concatenate([*pieces, codes[:1]])
    )
    has_letters = np.diff(spelled.starts) > 2
    return (
        Segment(Suffixes.of(spelled, MAX_ORDER, marks=False), has_letters)
        if has_letters.any()
        else None
    )
