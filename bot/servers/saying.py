"""Generated messages: who may be imitated, and what is kept of each post for its buttons.

A post goes by the Discord id of the interaction or message that asked for it.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from bot.errors import Reason, RefusedError
from bot.servers.state import State
from bot.servers.turns import Speaker
from bot.speech import generation, lookup, replies
from bot.speech.drafting import Saying
from bot.speech.generation import Request
from bot.speech.visible import NothingLearnedError
from bot.store import learned, members, posts
from bot.store.origins import Origin
from bot.store.posts import Post


async def say(
    server: State,
    origins: Iterable[int],
    request: Request,
    *,
    asker: int | None = None,
    post_id: int = 0,
    rooms: Sequence[int] = (),
) -> Saying:
    """Anyone may imitate themselves, and the host, who is no `asker`, may imitate anyone.

    `rooms` narrows it to a thread, a channel, or a category followed by its channels.
    """
    for author in request.authors:
        if asker not in (None, author) and not (await server.read(members.get, author)).imitation:
            raise RefusedError(Reason.NO_CONSENT, author=author)
    if rooms:
        within = (
            id_ for id_, it in server.origins.items() if it.channel in rooms or it.thread in rooms
        )
        request = replace(request, origins=frozenset(within))
    try:
        saying = await server.think(origins, generation.say, request)
    except NothingLearnedError:
        if request.origins is None or request.origins.issuperset(origins):
            raise
        raise RefusedError(Reason.NOTHING_IN_CHANNEL, channel=rooms[0]) from None
    if post_id:
        _keep(server, post_id, request, saying, rooms[0] if rooms else 0)
    return saying


async def reply(
    server: State,
    origins: Iterable[int],
    prompt: str,
    prompt_id: int = 0,
    *,
    addressed: bool = True,
    speaker: Speaker | None = None,
    quoted: str = "",
) -> Saying:
    """Unprompted, it says something new or nothing. `quoted` is a post that the prompt answers."""
    earlier = [quoted] if quoted else []
    if addressed and speaker:
        earlier += server.turns.take(speaker, prompt_id, prompt)
    saying = await server.think(origins, replies.reply, prompt, prompt_id, earlier)
    if not (addressed or saying.original):
        raise RefusedError(Reason.NOTHING_TO_SAY)
    if prompt_id:
        _keep(server, prompt_id, replies.REPLY, saying, 0)
    return saying


async def recall(server: State, origins: Iterable[int], post_id: int) -> tuple[Request, int]:
    """The request behind a post, and the channel that it was narrowed to."""
    post = await _find(server, post_id)
    seed = "" if post.seed is None else await server.think(origins, lookup.spell, post.seed)
    return Request(seed, post.words, post.order, post.position, post.authors), post.channel


async def sources(
    server: State, origins: Collection[int], post_id: int
) -> dict[int, Origin | None]:
    """Each message behind a post, with its origin unless it is forgotten or may not show."""
    ids = (await _find(server, post_id)).sources
    stored = await server.read(learned.locate, ids)
    return {
        id_: server.origins.get(stored[id_]) if stored.get(id_) in origins else None for id_ in ids
    }


def _keep(server: State, post_id: int, asked: Request, said: Saying, channel: int) -> None:
    server.inbox.posts[post_id] = Post(
        said.seed, said.sources, asked.words, asked.order, asked.position, asked.authors, channel
    )


async def _find(server: State, post_id: int) -> Post:
    waiting = server.inbox.posts.get(post_id) or server.committing.posts.get(post_id)
    if post := waiting or await server.read(posts.get, post_id):
        return post
    raise RefusedError(Reason.POST_EXPIRED)
