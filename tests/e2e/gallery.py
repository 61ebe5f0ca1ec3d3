"""Following a picture by its colour, and a GIF by its link."""

from PIL import ImageColor

from tests.e2e.markers import CHAT, admin, caught_up, learn
from tests.loopback import File
from tests.pictures.samples import opened, plain

COLOURS = ("red", "lime", "blue", "yellow", "cyan", "magenta", "orange", "purple")


def picture(colour, name="photo.png", **details):
    return File(name, plain(colour), **details)


def gif(title):
    return f"https://tenor.com/view/{title}-gif-12345"


def colour_of(post):
    """Of the picture in a meme, or `None` if the answer is not one."""
    if not post.files:
        return None
    seen = {
        rgb for _, rgb in opened(post.files[0].data).convert("RGB").resize((9, 9), 0).getcolors()
    }
    (colour,) = (
        name
        for name in COLOURS
        if any(max(map(abs, map(int.__sub__, rgb, ImageColor.getrgb(name)))) < 12 for rgb in seen)
    )
    return colour


async def start(server, bot, *channels, media=True):
    server.general.seed(CHAT, server.alice, server.bob)
    await bot.start()
    await learn(server, server.general, *channels)
    if media:
        await admin(server, "settings", media=True)
        await caught_up(server)


async def shown(member, channel, times=8):
    """The colours of some memes, and the links of as many GIFs."""
    memes = [await member.slash(channel, "markov-meme") for _ in range(times)]
    gifs = [await member.slash(channel, "markov-gif") for _ in range(times)]
    return {colour_of(it) for it in memes if not it.ephemeral} | {
        it.content for it in gifs if not it.ephemeral
    }
