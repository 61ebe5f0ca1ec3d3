"""Who gets into a channel, worked out for every set of roles at once.

The bot has no member list, so it asks whether anyone *could* hold roles that pass one gate and
not another. Two roles are always enough to tell: one to open the first and one to close the
second. Any further role can be dropped without changing either outcome.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter

import discord

from bot.store.settings import Readers

VIEW = discord.Permissions(view_channel=True).value
HISTORY = discord.Permissions(read_message_history=True).value
CONNECT = discord.Permissions(connect=True).value
_ADMINISTRATOR = discord.Permissions(administrator=True).value
READING = VIEW | HISTORY | CONNECT | _ADMINISTRATOR

_Overwrite = tuple[int, int, int, int]
_overwrite_fields = attrgetter("id", "type", "allow", "deny")
_MEMBER_OVERWRITE = 1


class Roles:
    """A guild's roles. A set of them is an integer with a bit for each."""

    def __init__(self, everyone: int, roles: tuple[tuple[int, int, bool], ...]) -> None:
        self.everyone = everyone
        self.ids = [id_ for id_, _, _ in roles]
        self.bits = {id_: 1 << place for place, id_ in enumerate(self.ids)}
        self.granting = {
            permission: self.set_of(id_ for id_, granted, _ in roles if granted & permission)
            for permission in (VIEW, HISTORY, CONNECT, _ADMINISTRATOR)
        }
        # Bots are not readers and administrators read everything, so neither can show a leak.
        human = self.set_of(id_ for id_, _, for_bot in roles if not for_bot and id_ != everyone)
        self.ordinary = human & ~self.granting[_ADMINISTRATOR]

    def set_of(self, ids: Iterable[int]) -> int:
        return sum(self.bits.get(id_, 0) for id_ in ids)

    def ids_of(self, held: int) -> tuple[int, ...]:
        ids = []
        while role := _lowest(held):
            ids.append(self.ids[role.bit_length() - 1])
            held ^= role
        return tuple(sorted(ids))


@dataclass(slots=True)
class Gate:
    """Who has one permission in one channel. Each field overrides those above it."""

    open: bool
    granted: int = 0
    denied: int = 0
    allowed: int = 0
    members: dict[int, bool] = field(default_factory=dict)

    def admits(self, member: int, held: int) -> bool:
        by_default = (self.open or held & self.granted) and not held & self.denied
        return self.members.get(member, bool(by_default or held & self.allowed))

    def keys(self) -> int:
        """The roles that get a member through when held alone."""
        return self.allowed | (-1 if self.open else self.granted) & ~self.denied

    def to_store(self, roles: Roles) -> Readers:
        sets = (0 if self.open else self.granted, self.denied, self.allowed)
        granted, denied, allowed = (roles.ids_of(it & roles.ordinary) for it in sets)
        return Readers(self.open, granted, denied, allowed, self.members)

    @classmethod
    def from_store(cls, stored: Readers, roles: Roles) -> "Gate":
        granted, denied, allowed = map(
            roles.set_of, (stored.granted, stored.denied, stored.allowed)
        )
        return cls(stored.open, granted, denied, allowed, stored.members)


OPEN, _SHUT = Gate(open=True), Gate(open=False)


def _read_gate(roles: Roles, overwrites: tuple[_Overwrite, ...], permission: int) -> Gate:
    granted = roles.granting[permission]
    gate = Gate(bool(granted & roles.bits[roles.everyone]), granted)
    for id_, kind, allow, deny in overwrites:
        if not (allow | deny) & permission:
            continue
        allows = bool(allow & permission)
        if kind == _MEMBER_OVERWRITE:
            gate.members[id_] = allows
        elif id_ == roles.everyone:
            gate.open, gate.granted = allows, 0
        elif allows:
            gate.allowed |= roles.bits.get(id_, 0)
        else:
            gate.denied |= roles.bits.get(id_, 0)
    return gate


# Both caches are keyed on every value that they read, so a change in Discord is a different key.
_known_roles = lru_cache(maxsize=256)(Roles)


def roles_of(guild: discord.Guild, former: Iterable[int] = ()) -> Roles:
    """Those among `former` that were deleted count as roles that give nothing."""
    deleted = [(id_, 0, False) for id_ in sorted(former) if not guild.get_role(id_)]
    roles = [(it.id, it.permissions.value & READING, it.is_bot_managed()) for it in guild.roles]
    return _known_roles(guild.id, (*roles, *deleted))


@lru_cache(maxsize=4096)
def _known_gates(roles: Roles, overwrites: tuple[_Overwrite, ...], voice: bool) -> dict[int, Gate]:
    needed = (VIEW, HISTORY, CONNECT) if voice else (VIEW, HISTORY)
    return {permission: _read_gate(roles, overwrites, permission) for permission in needed}


def gates_of(roles: Roles, channel: discord.abc.GuildChannel) -> dict[int, Gate]:
    """A gate for each permission that reading the channel's history takes."""
    # The public `overwrites` is slow, and can mistake an uncached member for a role.
    overwrites = tuple(map(_overwrite_fields, channel._overwrites))
    return _known_gates(roles, overwrites, isinstance(channel, discord.channel.VocalGuildChannel))


def _lowest(held: int) -> int:
    return held & -held


def outsider(target: Gate, source: Gate, candidates: int) -> int | None:
    """The fewest of the candidate roles that pass `target` but not `source`, if any do."""
    if target.open and not source.open:
        return 0
    openers = candidates & target.keys() & ~source.allowed
    if alone := openers & ~source.keys():
        return _lowest(alone)
    closers = candidates & source.denied
    if openers and (harmless := closers & ~target.denied):
        return _lowest(openers) | _lowest(harmless)
    if closers and (overriding := openers & target.allowed):
        return _lowest(overriding) | _lowest(closers)
    return None


def exceptions(target: Gate, source: Gate, candidates: int) -> Iterator[int]:
    """Members whose own overwrites could let them pass `target` but not `source`."""
    for member in target.members | source.members:
        there, here = target.members.get(member), source.members.get(member)
        if there is False or here is True:
            continue
        own_target, own_source = OPEN if there else target, source if here is None else _SHUT
        if outsider(own_target, own_source, candidates) is not None:
            yield member
