"""Waiting for another process to get somewhere."""

import asyncio
import inspect
import time

# Generous, because only a failing test waits this long.
PATIENCE = 30.0


async def until(predicate, timeout=PATIENCE, every=0.02):
    """Poll a plain or async predicate, and return its first true result."""
    deadline = time.monotonic() + timeout
    while True:
        result = predicate()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        if time.monotonic() > deadline:
            raise AssertionError(f"Still {result!r} after {timeout} s: {predicate}")
        await asyncio.sleep(every)
