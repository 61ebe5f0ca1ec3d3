"""Where messages came from. A scope is a set of places, and so is anything erased in bulk."""

from collections.abc import Callable
from typing import NamedTuple

from bot.store import chains
from bot.store.ledger import AMONG, Ledger, listed


class Place(NamedTuple):
    channel: int
    thread: int = 0
    file: str = ""
    """The name of the imported file, or empty for what came from Discord itself."""
    shared: bool = False
    """Imported to be used everywhere."""
    mirror: bool = True
    """A copy of that Discord channel, which the channel's real history may therefore correct."""

    @property
    def room(self) -> int:
        """The channel or thread that the messages were posted in."""
        return self.thread or self.channel


def every(ledger: Ledger) -> dict[int, Place]:
    rows = ledger.run("SELECT id, channel, thread, file, shared, mirror FROM places WHERE guild=?1")
    return {
        id_: Place(channel, thread, file, bool(shared), bool(mirror))
        for id_, channel, thread, file, shared, mirror in rows
    }


def number(ledger: Ledger, place: Place) -> int:
    """The id of a place, which is made if need be."""
    columns = "(guild, channel, thread, file, shared, mirror)"
    found = ledger.run(f"SELECT id FROM places WHERE {columns} = (?1, ?, ?, ?, ?, ?)", *place)
    if not found:
        sql = f"INSERT INTO places {columns} VALUES (?1, ?, ?, ?, ?, ?) RETURNING id"
        found = ledger.run(sql, *place)
        ledger.reshaped = True
    return int(found[0][0])


def imported(ledger: Ledger) -> set[int]:
    return {id_ for (id_,) in ledger.run("SELECT id FROM places WHERE guild = ?1 AND file != ''")}


def mirrors(ledger: Ledger, room: int) -> list[int]:
    """The places that copy a channel or thread."""
    sql = "SELECT id FROM places WHERE guild = ?1 AND mirror AND iif(thread, thread, channel) = ?"
    return [id_ for (id_,) in ledger.run(sql, room)]


def erase(ledger: Ledger, chosen: Callable[[Place], bool]) -> list[int]:
    """Erase some places, and give the ids of the messages that were in them."""
    places = [id_ for id_, place in every(ledger).items() if chosen(place)]
    ids = chains.ids_in(ledger, places)
    chains.erase(ledger, ids)
    ledger.run(f"DELETE FROM places WHERE guild = ?1 AND id {AMONG}", listed(places))
    ledger.reshaped |= bool(places)
    return ids
