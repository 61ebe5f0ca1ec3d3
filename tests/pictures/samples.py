"""Pictures to caption, and files that only pretend to be."""

import io
import struct
import zlib

import numpy as np
from PIL import Image


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def plain(colour="teal", size=(400, 300), kind="PNG"):
    return saved(Image.new("RGB", size, colour), kind)


def noise(size, seed=0):
    shape = (size[1], size[0], 3)
    return Image.fromarray(np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8))


def animation(frames, kind="GIF", duration=40):
    return saved(frames[0], kind, save_all=True, append_images=frames[1:], duration=duration)


def opened(data):
    return Image.open(io.BytesIO(data))


def png_claiming(width, height):
    data = bytearray(plain())
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def gif_that_grows(side):
    """Its first frame is one pixel, and its second is not."""

    def frame(side):
        disposal = b"\x21\xf9\x04\x08\x00\x00\x00\x00"
        return disposal + b"," + struct.pack("<4HB", 0, 0, side, side, 0) + b"\x02\x02\x44\x01\x00"

    return (
        b"GIF89a"
        + struct.pack("<2H3B", 1, 1, 0x80, 0, 0)
        + bytes(6)
        + frame(1)
        + frame(side)
        + b";"
    )


def jpeg_of_many_scans():
    data = saved(Image.new("L", (4000, 4000)), "JPEG", progressive=True)
    return data[:-2] + data[data.rindex(b"\xff\xda") : -2] * 5000 + data[-2:]


def hostile():
    """Each file by name, with what its refusal says."""
    return {
        "empty": (b"", "not a JPEG"),
        "page": (b"<html><script>alert(1)</script>", "not a JPEG"),
        "postscript": (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a JPEG"),
        "tiff": (plain(kind="TIFF"), "not a JPEG"),
        "cut": (saved(noise((300, 300)), "JPEG")[:9000], "damaged"),
        "cut_png": (saved(noise((300, 300)))[:9000], "damaged"),
        "large": (png_claiming(6000, 6000), "too large"),
        "vast": (png_claiming(60_000, 60_000), "too large"),
        "thread": (png_claiming(20_000_000, 1), "too large"),
        "growing": (gif_that_grows(9000), "too large"),
        "growing_less_than_a_photo": (gif_that_grows(7200), "too large"),
        "growing_a_little": (gif_that_grows(5000), "too large"),
        "scans": (jpeg_of_many_scans(), "damaged"),
    }
