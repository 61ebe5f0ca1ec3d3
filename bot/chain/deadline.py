"""The time that one question may take. Each search is bounded too; this bounds their sum."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

from bot.errors import UserError

SETTLE_AFTER = 0.5
"""Seconds after which the best answer so far will do."""
GIVE_UP_AFTER = 10.0

_began: ContextVar[float] = ContextVar("began", default=inf)


class TooSlowError(UserError):
    def __init__(self) -> None:
        super().__init__("That took me too long. Please try again, or with fewer words.")


@contextmanager
def running() -> Iterator[None]:
    token = _began.set(time.monotonic())
    try:
        yield
    finally:
        _began.reset(token)


def is_late() -> bool:
    return time.monotonic() - _began.get() > SETTLE_AFTER


def check() -> None:
    if time.monotonic() - _began.get() > GIVE_UP_AFTER:
        raise TooSlowError
