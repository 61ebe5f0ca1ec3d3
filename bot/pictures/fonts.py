"""Which font draws a character: a bold Noto from a package, or one that the host has installed."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

_BUNDLE = files("manimgx_fonts")
_BOLD = 700
_NO_CHARACTER = "\uffff"

# Pillow looks for these file names in the system's font folders.
_EAST_ASIAN = (
    *("NotoSansCJK-Bold.ttc", "wqy-microhei.ttc"),  # Linux
    *("Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),  # macOS
    *("YuGothB.ttc", "msyhbd.ttc", "malgunbd.ttf"),  # Windows
)
_LAST_RESORTS = ("DejaVuSans-Bold.ttf", "Symbola_hint.ttf")
# A font of bitmaps opens at their size only.
_COLOUR_EMOJI = {"NotoColorEmoji.ttf": 109, "Apple Color Emoji.ttc": 160, "seguiemj.ttf": 128}


@dataclass(frozen=True)
class Face:
    file: str
    bundled: bool = False
    swelling: float = 0.0
    """The ems of ink to add around a font that is not bold."""

    def at(self, size: int) -> ImageFont.FreeTypeFont:
        return _opened(self, size)

    def has(self, text: str) -> bool:
        return all(_has(self, character) for character in text)


MAIN = Face(str(_BUNDLE / "NotoSans[wght].ttf"), bundled=True)
OUTLINE_EMOJI = Face(str(_BUNDLE / "NotoEmoji[wght].ttf"), bundled=True)


def face_for(cluster: str) -> Face | None:
    """The best face that has a letter and all of its accents."""
    return next((face for face in _faces() if face.has(cluster)), None)


def colour_emoji(cluster: str) -> Image.Image | None:
    """An emoji's picture, if the host has a font for it."""
    for font in _colour_fonts():
        _, top, right, bottom = map(int, font.getbbox(cluster))
        picture = Image.new("RGBA", (right, bottom - top))
        ImageDraw.Draw(picture).text((0, -top), cluster, font=font, embedded_color=True)
        if picture.getbbox():
            return picture
    return None


@cache
def _faces() -> list[Face]:
    scripts = sorted(str(file) for file in _BUNDLE.iterdir() if file.name.startswith("NotoSans"))
    bundled = [Face(file, bundled=True) for file in scripts if "Italic" not in file]
    return [MAIN, *_installed(_EAST_ASIAN), *bundled, OUTLINE_EMOJI, *_installed(_LAST_RESORTS)]


def _installed(names: tuple[str, ...]) -> list[Face]:
    faces = []
    for name in names:
        with suppress(OSError):
            font = ImageFont.truetype(name)
            faces.append(Face(str(font.path), swelling=0 if font.getname()[1] == "Bold" else 0.014))
    return faces


@cache
def _colour_fonts() -> list[ImageFont.FreeTypeFont]:
    fonts = []
    for name, size in _COLOUR_EMOJI.items():
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name, size))
    return fonts


@lru_cache(maxsize=64)
def _opened(face: Face, size: int) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(face.file, size)
    if face.bundled:
        font.set_variation_by_axes([_BOLD])
    return font


@lru_cache(maxsize=20_000)
def _has(face: Face, character: str) -> bool:
    """Pillow cannot list a font's characters, but it draws all that are missing alike."""
    drawn, missing = (bytes(_unshaped(face).getmask(c)) for c in (character, _NO_CHARACTER))
    return character == " " or drawn != missing


@cache
def _unshaped(face: Face) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face.file, 16, layout_engine=ImageFont.Layout.BASIC)
