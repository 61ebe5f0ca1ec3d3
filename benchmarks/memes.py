"""The time and memory that a meme takes, each kind of file in a new process."""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

CAPTION = "the cat is asleep in the yarn basket again, and nobody is surprised 🔥"
ROUNDS = 5


def write_samples(folder):
    """Detail at every scale, and a sensor's grain, so that they compress like photographs."""
    from PIL import ExifTags, Image, ImageChops  # not in the processes that are measured

    size = 4000, 3000
    shapes = Image.effect_mandelbrot((size[0] // 4, size[1] // 4), (-0.8, 0, -0.7, 0.2), 100)
    bands = [
        ImageChops.add(shapes.resize(size), Image.effect_noise(size, 5), offset=-tint)
        for tint in (60, 90, 120)
    ]
    photo, turned = Image.merge("RGB", bands), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    photo.save(folder / "12-megapixel.jpg", quality=92, exif=turned)
    photo.save(folder / "12-megapixel-progressive.jpg", quality=92, progressive=True)
    photo.save(folder / "12-megapixel.png", compress_level=1)
    photo.save(folder / "12-megapixel.webp", method=0)
    frames = [photo.crop((8 * n, 1000, 8 * n + 498, 1280)).quantize(method=2) for n in range(60)]
    frames[0].save(folder / "60-frames.gif", append_images=frames[1:], duration=50)


def resident(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) / 1000 for line in lines if line.startswith(field))


def measure(path):
    """Memory counts the file, the fonts and Pillow itself as well as the pixels."""
    before = resident("VmRSS")
    data = path.read_bytes()
    from bot.pictures.memes import draw_meme
    from bot.pictures.styles import STYLES

    times = []
    for style in list(STYLES) * ROUNDS:
        start = time.process_time()
        draw_meme(data, style, CAPTION, "yarn", {}, 10 << 20)
        times.append(1000 * (time.process_time() - start))
    figures = {"first_ms": times[0], "median_ms": median(times), "mb": resident("VmHWM") - before}
    sizes = {"file": path.name, "file_mb": round(len(data) / 1e6, 1)}
    print(json.dumps(sizes | {name: round(value) for name, value in figures.items()}))


async def through_discord(path):
    """The whole command in the real process, and the longest that its event loop had to wait."""
    from tests.loopback import BotProcess, Discord, File, UsualServer

    async with Discord() as discord, BotProcess(discord, path.parent / "bot") as bot:
        server = UsualServer(discord)
        await bot.start(watch_stalls=True)
        ask = partial(server.admin.slash, server.general)
        await ask("markov-admin import", file=File("chat.txt", CAPTION.encode()))
        await discord.settle()
        before, picture = len(bot.stalls), File(path.name, path.read_bytes())
        replies = [await ask("markov-meme", picture=picture) for _ in range(3 * ROUNDS)]
        assert all(reply.files for reply in replies)
        answer = median(reply.seconds_to_answer for reply in replies)
        stall = max(bot.stalls[before:], default=0)
        print(json.dumps({"command_ms": round(1000 * answer), "stall_ms": round(1000 * stall)}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?", type=Path, help="measure this file, and no samples")
    if picture := parser.parse_args().picture:
        measure(picture)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_samples(Path(folder))
        for path in sorted(Path(folder).iterdir()):
            subprocess.run([sys.executable, "-m", "benchmarks.memes", path], check=True)
        asyncio.run(through_discord(Path(folder, "12-megapixel.jpg")))


if __name__ == "__main__":
    main()
