"""From a member's file, which may be anything, to small upright frames with no metadata."""

import io
import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from bot.errors import UserError

# The limits hold decoding to about 250 MB. An ordinary still picture is shrunk as it is decoded.
# Frames, and progressive, interlaced or lossless kinds, are held whole, some several times over.
_MEGAPIXELS = {"JPEG": 52, "PNG": 26, "WEBP": 13, "GIF": 13}
_PROGRESSIVE_MEGAPIXELS = 26
_MOST_SCANS = 100  # each is a pass over a progressive JPEG, and encoders make about ten
_SCAN_MARK = b"\xff\xda"

_MOST_FRAMES = 1000
_MOST_ANIMATED_PIXELS = 150_000_000
_BAND_PIXELS = 500_000

_Turn = Image.Transpose
_UPRIGHT = {
    2: _Turn.FLIP_LEFT_RIGHT,
    3: _Turn.ROTATE_180,
    4: _Turn.FLIP_TOP_BOTTOM,
    5: _Turn.TRANSPOSE,
    6: _Turn.ROTATE_270,
    7: _Turn.TRANSVERSE,
    8: _Turn.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)

# A GIF's later frames may claim any size, and Pillow makes room for one before we could look.
Image.MAX_IMAGE_PIXELS = _FRAME_PIXELS = _MEGAPIXELS["GIF"] * 10**6
_opening = threading.Lock()
warnings.filterwarnings("error", category=Image.DecompressionBombWarning)
logging.getLogger("pyvips").setLevel(logging.ERROR)  # the rest is about members' files

Size = tuple[int, int]


class Picture:
    """An opened file. Whatever is wrong with it is a `UserError`, now or while frames are read."""

    def __init__(self, data: bytes) -> None:
        with _refusing():
            self._image = image = _opened(data)
            # A camera's JPEG may hold more images, such as a depth map, and is then called MPO.
            self._format = "JPEG" if image.format == "MPO" else str(image.format)
            self._check_size()
            if (
                self._format == "JPEG"
                and self._progressive
                and data.count(_SCAN_MARK) > _MOST_SCANS
            ):
                raise ValueError("too many scans")
            # A PNG's own method would decode all of it, to look for EXIF data at the end.
            self._orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
            self.animated = self._format != "JPEG" and getattr(image, "is_animated", False)
        self._data, self._whole = data, image.size

    @property
    def _progressive(self) -> bool:
        return bool(self._image.info.get("progressive"))

    def fitted(self, box: Size) -> Size:
        """Its upright size, when made as large as fits in a box."""
        width, height = self._turned(self._whole)
        scale = min(box[0] / width, box[1] / height)
        return max(1, round(width * scale)), max(1, round(height * scale))

    def frames(self, size: Size) -> Iterator[tuple[Image.Image, int]]:
        """Each frame in RGBA, with its milliseconds. A very long animation is cut short."""
        with _refusing():
            for frame in self._decoded(self._turned(size)):
                small = _resized(frame, self._turned(size))
                if self._orientation in _UPRIGHT:
                    small = small.transpose(_UPRIGHT[self._orientation])
                duration = round(frame.info.get("duration") or 0)
                yield small, duration if duration > 10 else 100  # as browsers play it

    def _decoded(self, size: Size) -> Iterator[Image.Image]:
        """Smaller than the whole, where the decoder can manage that."""
        if self._format in ("PNG", "WEBP") and not self.animated:
            yield _streamed(self._data, size)
            return
        self._image.draft("RGB", size)
        pixels = self._whole[0] * self._whole[1]
        count = min(_MOST_FRAMES, _MOST_ANIMATED_PIXELS // pixels) if self.animated else 1
        for frame in islice(ImageSequence.Iterator(self._image), count):
            self._check_size()
            yield frame

    def _turned(self, size: Size) -> Size:
        return (size[1], size[0]) if self._orientation in _SIDEWAYS else size

    def _check_size(self) -> None:
        limit = _PROGRESSIVE_MEGAPIXELS if self._progressive else _MEGAPIXELS[self._format]
        width, height = self._image.size
        if width * height > limit * 10**6 or max(width, height) > 2**15:
            raise UserError(
                f"That picture is too large, at {width:,} × {height:,} pixels. "
                f"The limit for its kind is {limit} megapixels."
            )


def _opened(data: bytes) -> Image.Image:
    """Pillow has one limit for all formats, so it is raised while a header is read."""
    with _opening:
        Image.MAX_IMAGE_PIXELS = max(_MEGAPIXELS.values()) * 10**6
        try:
            return Image.open(io.BytesIO(data), formats=list(_MEGAPIXELS))
        finally:
            Image.MAX_IMAGE_PIXELS = _FRAME_PIXELS


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except UnidentifiedImageError:
        raise UserError("That file is not a JPEG, PNG, GIF or WebP picture.") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning, MemoryError):
        raise UserError("That picture is too large. Try a smaller copy.") from None
    except Exception:  # decoders raise a dozen kinds
        raise UserError("That picture is damaged, so I can't read it.") from None


def _streamed(data: bytes, size: Size) -> Image.Image:
    """Pillow shrinks only a JPEG as it decodes. libvips does so for the other kinds."""
    import pyvips

    pyvips.cache_set_max(0)  # which would keep members' pictures in memory
    pyvips.concurrency_set(1)
    small = pyvips.Image.thumbnail_source(
        pyvips.Source.new_from_memory(data),
        size[0],
        height=size[1],
        size="down",
        no_rotate=True,
        option_string="fail_on=truncated",
    ).colourspace("srgb")
    mode = "RGBA" if small.hasalpha() else "RGB"
    return Image.frombytes(mode, (small.width, small.height), small.write_to_memory())


def _resized(frame: Image.Image, size: Size) -> Image.Image:
    """Shrink a band at a time, as converting a large frame whole would take two more copies."""
    factor = max(1, min(frame.width // size[0], frame.height // size[1]))
    mode = "RGBA" if frame.has_transparency_data else "RGB"
    reduced = Image.new(mode, (-(-frame.width // factor), -(-frame.height // factor)))
    rows = factor * max(1, _BAND_PIXELS // (frame.width * factor))
    for top in range(0, frame.height, rows):
        band = frame.crop((0, top, frame.width, min(frame.height, top + rows)))
        if band.mode == "I;16":  # converting would clip it to white
            band = band.point(lambda value: value / 256)
        reduced.paste(band.convert(mode).reduce(factor), (0, top // factor))
    return reduced.resize(size, Image.Resampling.BICUBIC).convert("RGBA")
