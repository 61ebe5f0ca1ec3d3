"""What members have just said to the bot, which its next replies to them take into account."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from bot.message import SOON

_KEPT = 3


class Speaker(NamedTuple):
    room: int
    member: int


class Turns:
    """They are only in memory, and only for as long as a conversation may pause."""

    def __init__(self) -> None:
        self._said: dict[int, tuple[Speaker, str]] = {}

    def take(self, speaker: Speaker, message_id: int, text: str) -> list[str]:
        """Note a turn, and give the speaker's earlier ones, newest first."""
        earlier = [said for by, said in reversed(self._said.values()) if by == speaker]
        self._said[message_id] = speaker, text
        asyncio.get_running_loop().call_later(SOON / 1000, self.forget, [message_id])
        return earlier[:_KEPT]

    def forget(self, message_ids: Iterable[int]) -> None:
        for id_ in message_ids:
            self._said.pop(id_, None)

    def forget_member(self, member: int) -> None:
        self.forget([id_ for id_, (by, _) in self._said.items() if by.member == member])
