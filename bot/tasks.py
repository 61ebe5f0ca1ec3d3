"""Ways to run asynchronous work."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


async def uninterrupted(work: Awaitable[T]) -> T:
    """Runs to its end even if the caller is cancelled, who then no longer cares how it ends."""
    task = asyncio.ensure_future(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return await asyncio.shield(task)


async def ahead(fetch: Callable[[], Awaitable[T | None]]) -> AsyncGenerator[T, None]:
    """What `fetch` gives until that is nothing, each fetched while the one before is in use."""
    fetching = asyncio.ensure_future(fetch())
    try:
        while found := await asyncio.shield(fetching):
            fetching = asyncio.ensure_future(fetch())
            yield found
    finally:
        await asyncio.gather(fetching, return_exceptions=True)  # it may be using a file
