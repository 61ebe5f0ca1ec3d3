"""`/markov-meme`, "Make a meme" and `/markov-gif`, and the setting that they draw on."""

import discord
from discord.app_commands import Range, describe

from bot.discord import memes, pictures, posting
from bot.discord.buttons import button, row
from bot.discord.commands.channels import notify, restarting
from bot.discord.commands.generate import require_sender, suggest
from bot.discord.handlers import menu, pressed, slash, suggesting
from bot.discord.responder import Responder
from bot.errors import Reason, RefusedError, UserError
from bot.memo import Memo
from bot.speech.generation import MAX_SEED, Request
from bot.speech.lookup import UnknownWordError
from bot.text.media import Style

_CAPTION_WORDS = 12

_uploads: Memo[int, tuple[discord.Attachment, int]] = Memo(500)
"""For Again, the address and owner of pictures that came with a command, and so in no message."""


@slash("markov-meme", "Put a generated caption on a picture", public=True)
@describe(
    seed="A word or phrase for the caption",
    picture="Default: one that was posted on this server",
    style="Default: any",
)
@suggesting("seed", suggest)
async def meme(
    responder: Responder,
    seed: Range[str, 1, MAX_SEED] = "",
    picture: discord.Attachment | None = None,
    style: Style | None = None,
) -> None:
    if picture:
        _uploads.keep(picture.id, (picture, responder.member.id))
    await _post_meme(responder, seed, style, picture, picture.id if picture else 0)


@menu("Make a meme", public=True)
async def make_a_meme(responder: Responder, message: discord.Message) -> None:
    picture = await pictures.picture_in(responder, message)
    await _post_meme(responder, "", None, picture, message.id)


@pressed("meme", public=True)
async def again(responder: Responder, post_id: int) -> None:
    require_sender(responder)
    server, picture = responder.server, None
    style, chosen = await server.recall_meme(post_id)
    if upload := _uploads.get(chosen):
        picture, owner = upload
        await pictures.require_consent(responder, owner)
    elif chosen:
        picture = await pictures.fetch_again(responder, chosen)
    try:
        request, _ = await server.recall(await responder.origins(), post_id)
        await _post_meme(responder, request.seed, style, picture, chosen)
    except UnknownWordError:
        raise UserError("I can no longer use that seed. Try another with `/markov-meme`.") from None


async def _post_meme(
    responder: Responder,
    seed: str,
    style: Style | None,
    picture: discord.Attachment | None,
    chosen: int,
) -> None:
    """`chosen` is the id by which Again finds `picture`."""
    responder.require("attach_files")
    responder.cool_down()
    server, post_id, origins = responder.server, responder.interaction.id, await responder.origins()
    finds = [] if picture else await server.pictures(origins, seed)
    if not (picture or finds):
        raise RefusedError(Reason.NO_PICTURES)
    request = Request(seed, _CAPTION_WORDS)
    saying = await server.say(origins, request, post_id=post_id)
    await responder.defer()  # an upload may take longer than Discord waits for a first response
    words = await memes.caption(responder, origins, saying.text, seed)
    if picture:
        made, find = await memes.make(responder, picture, words, style), None
    else:
        made, find = await memes.make_from_any(responder, finds, words, style)
    await server.keep_meme(post_id, find, style, chosen)
    view = row([button("meme", post_id, "Again"), button("sources", post_id, "Sources")])
    await posting.post_meme(responder, request, saying, made, view=view)


@slash("markov-gif", "Post one of this server's GIFs", public=True)
@describe(seed="What it should be about")
async def gif(responder: Responder, seed: Range[str, 1, MAX_SEED] = "") -> None:
    responder.require("embed_links")
    responder.cool_down()
    find = await responder.server.gif(await responder.origins(), seed, responder.interaction.id)
    await posting.repost(responder, find)


async def set_media(responder: Responder, on: bool) -> list[str]:
    """Switch the setting, and say what followed."""
    server = responder.server
    if on == bool(server.settings.media):
        return []
    if not on:
        await server.switch_media(False)
        return ["I erased every reference to a picture, GIF or sticker."]
    learned = server.settings.learned
    with restarting(responder, learned):
        await server.switch_media(True)
    lines = ["I am rereading history for pictures, GIFs and stickers. Try `/markov-meme` soon."]
    return lines + await notify(responder, learned)
