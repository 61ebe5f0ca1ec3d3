"""A caption, wrapped and sized to fit a box, in whichever fonts and emoji it needs."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from icu4py.breakers import CharacterBreaker
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from bot.pictures import fonts
from bot.pictures.fonts import Face
from bot.text.words import GLUE, split

# Lengths are in ems, unless they are a box's or a font's size.
_MEASURED_AT = 100
_EMOJI, _EMOJI_ADVANCE = 1.0, 1.12
_CAPITAL = 0.714
_OVERHANG = 0.5  # room for accents and tails around a line
_SMALLEST = 12

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufe00-\ufe0f\U000e0020-\U000e007f]")
_LONGEST_CLUSTER = 4
"""A letter keeps this many characters, so that piled-up accents stay within their line."""


@dataclass(frozen=True)
class Pen:
    colour: str
    leading: float = 1.25
    narrowing: float = 1.0
    """Applies to Latin, Greek and Cyrillic letters."""
    swelling: float = 0.0
    outline: float = 0.0


@dataclass(frozen=True)
class _Cluster:
    """What a reader takes for one character."""

    text: str
    source: Face | Image.Image


_Line = list[_Cluster]


class Lettering:
    """Text that is ready to be set. `pictures` replaces some of its characters with images."""

    def __init__(self, text: str, pictures: Mapping[str, Image.Image], pen: Pen) -> None:
        self._pen = pen
        directions = (unicodedata.bidirectional(character) for character in text)
        self._leftwards = next((d for d in directions if d in ("L", "R", "AL")), "L") != "L"
        words = [list(_clusters(word, pictures)) for word in spaced_words(text)]
        self._words = [(word, self._width(word)) for word in words if word]

    def __bool__(self) -> bool:
        return any(_trimmed(word) for word, _ in self._words)

    def size_within(self, width: float, height: float, largest: float) -> int:
        """The largest font size that fits. Words are cut only when they would else be tiny."""
        widest = max((self._width(_trimmed(word)) for word, _ in self._words), default=0)
        size = min(largest, max(largest / 2, width / (widest or 1)))
        while (
            size > _SMALLEST and len(self._lines(width / size)) * self._pen.leading * size > height
        ):
            size *= 0.95
        return max(_SMALLEST, int(size))

    def draw(self, width: int, size: int, margin: int) -> Image.Image:
        """Centred lines of at most `width`, with a transparent margin on every side."""
        lines, step = self._even_lines(width / size), self._pen.leading * size
        block = Image.new("RGBA", (width + 2 * margin, round(len(lines) * step) + 2 * margin))
        for row, line in enumerate(lines):
            runs = [self._run(run, size) for run in _runs(line, self._leftwards)]
            x = (block.width - sum(advance for _, advance in runs)) / 2
            middle = margin + (row + 0.5) * step
            for picture, advance in reversed(runs) if self._leftwards else runs:
                corner = (
                    round(x + (advance - picture.width) / 2),
                    round(middle - picture.height / 2),
                )
                block.alpha_composite(picture, corner)
                x += advance
        return _outlined(block, self._pen.outline * size) if self._pen.outline else block

    def _lines(self, width: float) -> list[_Line]:
        lines: list[_Line] = []
        room = -math.inf
        for word, advance in self._pieces(width):
            space = self._width(word[-1:]) if word[-1].text == " " else 0
            if advance - space > room:
                lines.append([])
                room = width
            lines[-1] += word
            room -= advance
        return [trimmed for line in lines if (trimmed := _trimmed(line))]

    def _pieces(self, width: float) -> Iterator[tuple[_Line, float]]:
        for word, advance in self._words:
            if advance > width and self._width(_trimmed(word)) > width:
                yield from (([cluster], self._width([cluster])) for cluster in word)
            else:
                yield word, advance

    def _even_lines(self, width: float) -> list[_Line]:
        """As few lines as fit, but no wider than they must be, so that none is a lone word."""
        widths = (self._width(_trimmed(word)) for word, _ in self._words)
        widest = max((found for found in widths if found <= width), default=0)
        lines = self._lines(width)
        while (width := width * 0.96) > max(1, widest):
            if len(narrower := self._lines(width)) > len(lines):
                break
            lines = narrower
        return lines

    def _width(self, line: _Line) -> float:
        return sum(self._advance(run) for run in _runs(line, self._leftwards))

    def _advance(self, run: _Line) -> float:
        source = run[0].source
        if not isinstance(source, Face):
            return _EMOJI_ADVANCE
        length = source.at(_MEASURED_AT).getlength("".join(cluster.text for cluster in run))
        return length / _MEASURED_AT * self._narrowing(source)

    def _narrowing(self, face: Face) -> float:
        return self._pen.narrowing if face == fonts.MAIN else 1.0

    def _run(self, run: _Line, size: int) -> tuple[Image.Image, float]:
        """A picture whose centre is that of the run's capitals, and the room that it takes."""
        source, advance = run[0].source, self._advance(run) * size
        if not isinstance(source, Face):
            side = round(_EMOJI * size)
            return ImageOps.contain(source, (side, side), Image.Resampling.LANCZOS), advance
        narrowing, overhang = self._narrowing(source), round(2 * _OVERHANG * size)
        mask = Image.new("L", (round(advance / narrowing) + overhang, size + overhang))
        ImageDraw.Draw(mask).text(
            (mask.width / 2, (mask.height + _CAPITAL * size) / 2),
            "".join(cluster.text for cluster in run),
            fill=255,
            font=source.at(size),
            anchor="ms",
            stroke_width=max(self._pen.swelling, source.swelling) * size,
        )
        mask = mask.resize((round(mask.width * narrowing), mask.height), Image.Resampling.LANCZOS)
        picture = Image.new("RGBA", mask.size, self._pen.colour)
        picture.putalpha(mask)
        return picture, advance


def spaced_words(text: str) -> list[str]:
    """The pieces that a line may break after, each with its space if its script has them."""
    return [word.removesuffix(GLUE) if word.endswith(GLUE) else word + " " for word in split(text)]


def can_draw(text: str) -> bool:
    """Whether there are fonts for all of its letters."""
    return all(fonts.face_for(letter) for letter in text if letter.isalpha())


def _clusters(word: str, pictures: Mapping[str, Image.Image]) -> Iterator[_Cluster]:
    """Leave out what no font has, which would show as a box."""
    for text in CharacterBreaker(word, "und"):
        seen = _INVISIBLE.sub("", text)[:_LONGEST_CLUSTER]
        if seen in pictures:
            yield _Cluster(text, pictures[seen])
        elif seen and _is_emoji(text, seen[0]):
            yield _Cluster(text, fonts.colour_emoji(text) or fonts.OUTLINE_EMOJI)
        elif seen and (face := fonts.face_for(seen)):
            # Persian needs its non-joiner.
            yield _Cluster(seen + "\u200c" * text.endswith("\u200c"), face)


def _is_emoji(text: str, base: str) -> bool:
    """Digits and "©" are in emoji fonts too, but are emoji only when marked so."""
    marked = "\ufe0f" in text or "\u20e3" in text
    return fonts.OUTLINE_EMOJI.has(base) and (marked or not fonts.MAIN.has(base))


def _runs(line: _Line, leftwards: bool) -> list[_Line]:
    """Stretches that one font can shape together. A picture stands alone."""

    def kind(cluster: _Cluster) -> object:
        return cluster.source if isinstance(cluster.source, Face) else id(cluster)

    runs = [list(run) for _, run in groupby(line, kind)]
    if leftwards:  # the spaces around a Latin word change sides too
        for run in runs:
            if run[0].source == fonts.MAIN and (run[0].text == " ") != (run[-1].text == " "):
                run[:] = [*run[1:], run[0]] if run[0].text == " " else [run[-1], *run[:-1]]
    return runs


def _trimmed(line: Sequence[_Cluster]) -> _Line:
    inked = [place for place, cluster in enumerate(line) if cluster.text != " "]
    return list(line[inked[0] : inked[-1] + 1]) if inked else []


def _outlined(block: Image.Image, thickness: float) -> Image.Image:
    """Blurring and then hardening the shape gives letters and emoji the same round, black edge."""
    blurred = block.getchannel("A").filter(ImageFilter.GaussianBlur(thickness / 1.6))
    edge = Image.new("RGBA", block.size, "black")
    edge.putalpha(blurred.point(lambda alpha: min(255, max(0, alpha - 4) * 16)))
    return Image.alpha_composite(edge, block)
