"""The audience rule: text appears only where every reader could have read it at its source.

The bot has no member list, so it asks whether anyone *could* hold roles that show the target and
not the source. Two roles are always enough to tell: one to open the target and one to close the
source. Any further role can be dropped without changing either outcome.
"""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter

import aiohttp
import discord

_VIEW = discord.Permissions(view_channel=True).value
_HISTORY = discord.Permissions(read_message_history=True).value
_CONNECT = discord.Permissions(connect=True).value
_ADMINISTRATOR = discord.Permissions(administrator=True).value
_LACKING = {
    _VIEW: "cannot see the original",
    _HISTORY: "cannot read the original without Read Message History",
    _CONNECT: "cannot read the original without Connect",
}

# Discord gives this name, and made-up settings, to a channel that the bot may not view.
_HIDDEN_NAME = "___hidden___"

_PATIENCE_SECONDS = 1.0  # of the three that an interaction has
_RETRY_SECONDS = 600.0

_Overwrite = tuple[int, int, int, int]
_overwrite_fields = attrgetter("id", "type", "allow", "deny")
_MEMBER_OVERWRITE = 1


@dataclass(frozen=True)
class Barrier:
    """Why a source's text may not appear in a target."""

    reason: str
    """A clause for admins, in which "it" is the source's text. It names neither channel."""
    shareable: bool
    """Whether sharing the source everywhere would lift it."""


_UNSEEN = Barrier("I need View Channel where it was written", shareable=False)
_AGE_RESTRICTED = Barrier("it is age-restricted", shareable=False)


class _Roles:
    """A guild's roles. A set of them is an integer with a bit for each."""

    def __init__(self, everyone: int, roles: tuple[tuple[int, int, bool], ...]) -> None:
        self.everyone = everyone
        self.ids = [id_ for id_, _, _ in roles]
        self.bits = {id_: 1 << place for place, id_ in enumerate(self.ids)}
        self.granting = {
            permission: self.set_of(id_ for id_, granted, _ in roles if granted & permission)
            for permission in (*_LACKING, _ADMINISTRATOR)
        }
        # Bots are not readers and administrators read everything, so neither can show a leak.
        human = self.set_of(id_ for id_, _, for_bot in roles if not for_bot and id_ != everyone)
        self.ordinary = human & ~self.granting[_ADMINISTRATOR]

    def set_of(self, ids: Iterable[int]) -> int:
        return sum(self.bits.get(id_, 0) for id_ in ids)

    def mention(self, held: int) -> str:
        mentions = []
        while role := _lowest(held):
            mentions.append(f"<@&{self.ids[role.bit_length() - 1]}>")
            held ^= role
        return f"only {' and '.join(mentions)}" if mentions else "no roles"


@dataclass(slots=True)
class _Gate:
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


_OPEN, _SHUT = _Gate(open=True), _Gate(open=False)


def _read_gate(roles: _Roles, overwrites: tuple[_Overwrite, ...], permission: int) -> _Gate:
    granted = roles.granting[permission]
    gate = _Gate(bool(granted & roles.bits[roles.everyone]), granted)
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
_known_roles = lru_cache(maxsize=256)(_Roles)


@lru_cache(maxsize=4096)
def _known_gates(
    roles: _Roles, overwrites: tuple[_Overwrite, ...], voice: bool
) -> dict[int, _Gate]:
    needed = (_VIEW, _HISTORY, _CONNECT) if voice else (_VIEW, _HISTORY)
    return {permission: _read_gate(roles, overwrites, permission) for permission in needed}


def _gates(roles: _Roles, channel: discord.abc.GuildChannel) -> dict[int, _Gate]:
    """A gate for each permission that reading the channel's history takes."""
    # The public `overwrites` is slow, and can mistake an uncached member for a role.
    overwrites = tuple(map(_overwrite_fields, channel._overwrites))
    return _known_gates(roles, overwrites, isinstance(channel, discord.channel.VocalGuildChannel))


def _lowest(held: int) -> int:
    return held & -held


def _outsider(target: _Gate, source: _Gate, candidates: int) -> int | None:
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


def _exceptions(target: _Gate, source: _Gate, candidates: int) -> Iterator[int]:
    """Members whose own overwrites could let them pass `target` but not `source`."""
    for member in target.members | source.members:
        there, here = target.members.get(member), source.members.get(member)
        if there is False or here is True:
            continue
        own_target, own_source = _OPEN if there else target, source if here is None else _SHUT
        if _outsider(own_target, own_source, candidates) is not None:
            yield member


class _Hearing:
    """Judges sources for one target, as the guild stands at one moment."""

    def __init__(self, guild: discord.Guild, target_id: int, is_bot: Mapping[int, bool]) -> None:
        self.doubts: set[int] = set()
        """Users taken for people, where a verdict might change if they are bots."""
        self._guild = guild
        self._is_bot = is_bot
        self._me = guild.me.id
        self._roles = roles = _known_roles(
            guild.id, tuple((r.id, r.permissions.value, r.is_bot_managed()) for r in guild.roles)
        )
        self._my_roles = roles.set_of(role.id for role in guild.me.roles)
        self._i_see_all = guild.me.guild_permissions.administrator
        self._all_see_all = guild.default_role.permissions.administrator

        # Anyone at all may be reading a target whose settings are unknown. Viewing is enough to
        # be a reader there, since new messages show without the history permission.
        target = self._channel(target_id)
        self._readers = _gates(roles, target)[_VIEW] if target else _OPEN
        self._adults_only = getattr(target, "nsfw", False)
        self._caveat = "" if target else " (I cannot see this channel, so I treat it as public)"

    def barrier(self, source_id: int, shared: bool) -> Barrier | None:
        source = self._channel(source_id)
        if source is None:
            return _UNSEEN
        gates = _gates(self._roles, source)
        if not (self._i_see_all or gates[_VIEW].admits(self._me, self._my_roles)):
            return _UNSEEN
        if getattr(source, "nsfw", False) and not self._adults_only:
            return _AGE_RESTRICTED
        if shared or self._all_see_all:
            return None
        return self._role_barrier(gates) or self._member_barrier(gates)

    def _channel(self, channel_id: int) -> discord.abc.GuildChannel | None:
        channel = self._guild.get_channel(channel_id)
        return channel if channel and channel.name != _HIDDEN_NAME else None

    def _role_barrier(self, gates: dict[int, _Gate]) -> Barrier | None:
        for permission, gate in gates.items():
            held = _outsider(self._readers, gate, self._roles.ordinary)
            if held is not None:
                return self._blame(f"members with {self._roles.mention(held)}", permission)
        return None

    def _member_barrier(self, gates: dict[int, _Gate]) -> Barrier | None:
        suspects = [
            (member, permission)
            for permission, gate in gates.items()
            for member in _exceptions(self._readers, gate, self._roles.ordinary)
            if member not in (self._me, self._guild.owner_id) and not self._is_bot.get(member)
        ]
        if not suspects:
            return None
        # One known person settles it, whatever the others are.
        member, permission = max(suspects, key=lambda suspect: suspect[0] in self._is_bot)
        if member not in self._is_bot:
            self.doubts.add(member)
        return self._blame(f"<@{member}> (see the member overwrites)", permission)

    def _blame(self, who: str, permission: int) -> Barrier:
        reason = f"it could reach {who}, who {_LACKING[permission]}{self._caveat}"
        return Barrier(reason, shareable=True)


class Audience:
    """Decides which channels' text may appear in which."""

    def __init__(self, client: discord.Client, clock: Callable[[], float] = time.monotonic) -> None:
        self._client = client
        self._clock = clock
        self._is_bot: dict[int, bool] = {}
        self._lookups: dict[int, asyncio.Task[None]] = {}
        self._retry_at: dict[int, float] = {}

    async def barriers(
        self, target: discord.abc.GuildChannel, sources: Mapping[int, bool]
    ) -> dict[int, Barrier]:
        """Give a barrier for each source whose text may not appear in `target`.

        `sources` maps a channel's id to whether it is shared everywhere.
        """
        deadline = self._clock() + _PATIENCE_SECONDS
        while True:
            # Permissions can change during a lookup, so everything is judged again after one.
            hearing = _Hearing(target.guild, target.id, self._is_bot)
            barriers = {
                source: barrier
                for source, shared in sources.items()
                if source != target.id and (barrier := hearing.barrier(source, shared))
            }
            now = self._clock()
            due = [user for user in hearing.doubts if now >= self._retry_at.get(user, now)]
            if not due or now >= deadline:
                return barriers
            for user in due:
                if user not in self._lookups:
                    self._lookups[user] = asyncio.create_task(self._look_up(user))
            # A slow lookup carries on after the wait, for the benefit of the next command.
            await asyncio.wait([self._lookups[user] for user in due], timeout=deadline - now)

    async def _look_up(self, user: int) -> None:
        try:
            self._is_bot[user] = (await self._client.fetch_user(user)).bot
        except (discord.DiscordException, aiohttp.ClientError, OSError):
            self._retry_at[user] = self._clock() + _RETRY_SECONDS
        finally:
            del self._lookups[user]
