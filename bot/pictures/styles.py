"""The three styles of meme: where each puts the picture and the words."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate

from PIL import Image, ImageDraw

from bot.pictures.lettering import Lettering, Pen, spaced_words
from bot.pictures.opening import Size
from bot.text.media import Style

_OUTLINED = Pen("white", leading=1.06, narrowing=0.8, swelling=0.018, outline=0.07)
_TITLE = Pen("white", leading=1.15)
_SUBTITLE = Pen("#e4e4e4")
_BAR = Pen("black", leading=1.2, narrowing=0.88, swelling=0.006)

_PAUSE = re.compile(r"[,.:;!?…—、。，！？،؟]\s*$")
_SHORT = 16  # characters that look better on one line than on two


@dataclass(frozen=True)
class Words:
    text: str
    title: str
    pictures: Mapping[str, Image.Image]
    """Characters that stand for custom emoji."""

    def set(self, text: str, pen: Pen) -> Lettering:
        return Lettering(text, self.pictures, pen)


@dataclass(frozen=True)
class Layout:
    """The picture goes on a background, with its corner at `corner`, and under the overlay."""

    background: str
    corner: Size
    overlay: Image.Image


def _classic(picture: Size, words: Words) -> Layout:
    """Outlined capitals along the top and bottom. A sliver of a picture gets bars to hold them."""
    width, height = max(picture[0], picture[1] * 9 // 16), max(picture[1], picture[0] * 2 // 5)
    margin = min(width, height) // 30
    room = width - 2 * margin
    top, bottom = (words.set(half.upper(), _OUTLINED) for half in _halves(words.text))
    largest = min(width / 6.5, height / 6)
    size = min(half.size_within(room, height * 0.26, largest) for half in (top, bottom))
    on_one_line = top.size_within(room, size * 1.3, size)
    if on_one_line > size * 0.68:  # a second line at the top tends to cover a face
        size = on_one_line
    overlay = Image.new("RGBA", (width, height))
    overlay.alpha_composite(top.draw(room, size, margin))
    block = bottom.draw(room, size, margin)
    overlay.alpha_composite(block, (0, height - block.height))
    return Layout("black", ((width - picture[0]) // 2, (height - picture[1]) // 2), overlay)


def _poster(picture: Size, words: Words) -> Layout:
    """A thin frame on black, with a large title and a line under it."""
    unit = max(picture) / 100
    border, gap, line = round(7 * unit), round(1.2 * unit), max(1, round(0.4 * unit))
    width = max(picture[0], round(90 * unit)) + 2 * border
    margin = round(2 * unit)
    room = width - 4 * margin
    title = words.set(words.title.upper(), _TITLE)
    text = words.set("" if words.text == words.title else words.text, _SUBTITLE)
    blocks = [
        part.draw(room, part.size_within(room, tallest * unit, largest * unit), margin)
        for part, tallest, largest in ((title, 15, 12), (text, 22, 5.6))
        if part
    ]
    y = border + picture[1] + gap + margin // 2
    height = y + sum(block.height - 2 * margin for block in blocks) + 3 * margin
    overlay = Image.new("RGBA", (width, height))
    left = (width - picture[0]) // 2
    frame = left - gap, border - gap, left + picture[0] + gap - 1, border + picture[1] + gap - 1
    ImageDraw.Draw(overlay).rectangle(frame, outline="white", width=line)
    for block in blocks:
        overlay.alpha_composite(block, (margin, y))
        y += block.height - 2 * margin
    return Layout("black", (left, border), overlay)


def _caption(picture: Size, words: Words) -> Layout:
    """Black words on a white bar above the picture."""
    width = max(picture[0], picture[1] * 9 // 16)
    margin = width // 28
    room, text = width - 2 * margin, words.set(words.text, _BAR)
    side = sum(picture) / 2
    bar = text.draw(room, text.size_within(room, side * 0.3, side / 11), margin)
    overlay = Image.new("RGBA", (width, bar.height + picture[1]))
    overlay.alpha_composite(bar)
    return Layout("white", ((width - picture[0]) // 2, bar.height), overlay)


STYLES: dict[Style, Callable[[Size, Words], Layout]] = {
    "classic": _classic,
    "poster": _poster,
    "caption": _caption,
}


def _halves(text: str) -> tuple[str, str]:
    """A set-up and a punch line: parted near the middle, and at a pause if there is one."""
    if len(text) <= _SHORT and text.isascii():
        return "", text

    def awkwardness(cut: int) -> float:
        return abs(cut / len(text) - 0.5) - 0.25 * bool(_PAUSE.search(text[:cut]))

    cut = min([0, *accumulate(map(len, spaced_words(text)[:-1]))], key=awkwardness)
    return text[:cut].rstrip(" ,、，،"), text[cut:]
