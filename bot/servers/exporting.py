"""Reading messages out in bulk: a server's, or one member's."""

from collections.abc import Callable
from itertools import islice
from random import Random
from typing import IO

import msgspec

from bot import formats
from bot.servers.state import State
from bot.speech.classic import Classic
from bot.store import guilds, learned, transfer
from bot.store.transaction import Transaction


async def export(server: State, file: IO[bytes], on_progress: Callable[[float], object]) -> None:
    def write(tx: Transaction) -> None:
        guilds.require_stored(tx)
        manifest, total, messages = transfer.describe(tx)
        state = msgspec.to_builtins(manifest, str_keys=True, order="deterministic")
        file.write(formats.export_header(state, total))
        done = 0
        while batch := list(islice(messages, 1_000)):
            file.write(formats.export_lines(batch))
            done += len(batch)
            on_progress(done / total)
        file.flush()  # a closed pipe or a full disk should show now, not as Python exits

    await server.read_apart(write)


async def export_member(server: State, member_id: int) -> bytes:
    """One message on each line."""
    return await server.read_apart(
        lambda tx: b"".join(
            formats.export_lines([it]) for it in transfer.messages(tx, {}, member_id)
        )
    )


async def classic(server: State, rng: Random) -> Classic:
    return await server.read_apart(
        lambda tx: Classic((it.text for it in learned.messages(tx) if it.text), rng)
    )
