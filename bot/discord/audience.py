"""The audience rule: text appears only where every reader could have read it at its source."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import aiohttp
import discord
from msgspec.structs import replace

from bot.discord.flags import ChannelFlags
from bot.discord.gates import CONNECT, HISTORY, OPEN, VIEW, exceptions, gates_of, outsider, roles_of
from bot.settings import Gate, Outsider, Share

T = TypeVar("T")

_LACKING = {
    VIEW: "cannot see the original",
    HISTORY: "cannot read the original without Read Message History",
    CONNECT: "cannot read the original without Connect",
}
_PATIENCE_SECONDS = 1.0  # of the three that an interaction has
_RETRY_SECONDS = 600.0


@dataclass(frozen=True)
class Barrier:
    """Why a source's text may not appear in a target."""

    reason: str
    """A clause for admins, in which "it" is the source's text. It names neither channel."""
    shareable: bool
    """Whether sharing the source would lift it."""


_UNSEEN = Barrier("I need View Channel where it was written", shareable=False)
_AGE_RESTRICTED = Barrier("it is age-restricted", shareable=False)
_SPOILER = Barrier("it is from a spoiler channel", shareable=False)


def describe(who: Outsider) -> str:
    if who.member:
        return f"<@{who.member}> (see the member overwrites)"
    roles = " and ".join(f"<@&{id_}>" for id_ in who.roles)
    return f"members with only {roles}" if roles else "members with no roles"


class _Hearing:
    """Judges a guild as it stands at one moment."""

    def __init__(
        self, guild: discord.Guild, flags: ChannelFlags, is_bot: Mapping[int, bool]
    ) -> None:
        self.doubts: set[int] = set()
        """Users taken for people, where a verdict might change if they are bots."""
        self._guild = guild
        self._flags = flags
        self._is_bot = is_bot
        self._me = guild.me
        self._roles = roles_of(guild)
        self._candidates = self._roles.ordinary
        self._all_see_all = guild.default_role.permissions.administrator

    def barrier(self, source_id: int, target_id: int, shared: bool) -> Barrier | None:
        source = self._guild.get_channel(source_id)
        target = None if target_id in self._flags.hidden else self._guild.get_channel(target_id)
        if not (gates := self._gates(source)):
            return _UNSEEN
        if getattr(source, "nsfw", False) and not getattr(target, "nsfw", False):
            return _AGE_RESTRICTED
        if source_id in self._flags.spoilers and target_id not in self._flags.spoilers:
            return _SPOILER
        if shared or self._all_see_all:
            return None
        # Anyone at all may be reading a target whose settings are unknown. Viewing is enough to
        # be a reader there, since new messages show without the history permission.
        readers = gates_of(self._roles, target)[VIEW] if target else OPEN
        caveat = "" if target else " (I cannot see this channel, so I treat it as public)"
        for find in (self._by_roles, self._by_overwrite):
            for permission, gate in gates.items():
                if who := find(readers, gate):
                    reason = f"it could reach {describe(who)}, who {_LACKING[permission]}{caveat}"
                    return Barrier(reason, shareable=True)
        return None

    def judge(self, share: Share) -> Share:
        """The share with its readers noted if it is new, or lapsed if one of them is shut out."""
        if not (gates := self._gates(self._guild.get_channel(share.channel))):
            return share
        if not share.readers:
            return replace(share, readers=list(gates.values()))
        named = {id_ for gate in share.readers for id_ in gate.granted | gate.allowed}
        self._candidates |= named - self._roles.permissions.keys()  # a deleted role opens nothing
        for then, now in zip(share.readers, gates.values(), strict=False):
            # Losing a permission only matters if someone who could see the channel now lacks it.
            if self._anyone(share.readers[0], now) and (who := self._anyone(then, now)):
                return replace(share, lapsed=who)
        return share

    def _gates(self, source: discord.abc.GuildChannel | None) -> dict[int, Gate]:
        """Empty if the bot cannot see the channel."""
        seen = source and source.permissions_for(self._me).view_channel
        return gates_of(self._roles, source) if source and seen else {}

    def _anyone(self, passes: Gate, fails: Gate) -> Outsider | None:
        return self._by_roles(passes, fails) or self._by_overwrite(passes, fails)

    def _by_roles(self, passes: Gate, fails: Gate) -> Outsider | None:
        held = outsider(passes, fails, self._candidates)
        return None if held is None else Outsider(roles=held)

    def _by_overwrite(self, passes: Gate, fails: Gate) -> Outsider | None:
        suspects = [
            member
            for member in exceptions(passes, fails, self._candidates)
            if member not in (self._me.id, self._guild.owner_id) and not self._is_bot.get(member)
        ]
        if not suspects:
            return None
        # One known person settles it, whatever the others are.
        member = max(suspects, key=lambda suspect: suspect in self._is_bot)
        if member not in self._is_bot:
            self.doubts.add(member)
        return Outsider(member=member)


class Audience:
    """Decides which channels' text may appear in which."""

    def __init__(self, client: discord.Client, clock: Callable[[], float] = time.monotonic) -> None:
        self.flags = ChannelFlags()
        self._client = client
        self._clock = clock
        self._is_bot: dict[int, bool] = {}
        self._lookups: dict[int, asyncio.Task[None]] = {}
        self._retry_at: dict[int, float] = {}

    async def barriers(
        self, target: discord.abc.GuildChannel, sources: Mapping[int, bool]
    ) -> dict[int, Barrier]:
        """Give a barrier for each source whose text may not appear in `target`.

        `sources` maps a channel's id to whether it is shared with the target.
        """
        return await self._hear(
            target.guild,
            lambda hearing: {
                source: barrier
                for source, shared in sources.items()
                if source != target.id and (barrier := hearing.barrier(source, target.id, shared))
            },
        )

    async def judge(self, guild: discord.Guild, shares: Sequence[Share]) -> list[Share]:
        """A share lapses once anyone who could read its channel when it was given no longer can."""
        return await self._hear(guild, lambda hearing: list(map(hearing.judge, shares)))

    async def _hear(self, guild: discord.Guild, judge: Callable[[_Hearing], T]) -> T:
        deadline = self._clock() + _PATIENCE_SECONDS
        while True:
            # Permissions can change during a lookup, so everything is judged again after one.
            hearing = _Hearing(guild, self.flags, self._is_bot)
            verdict = judge(hearing)
            now = self._clock()
            due = [user for user in hearing.doubts if now >= self._retry_at.get(user, now)]
            if not due or now >= deadline:
                return verdict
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
