"""Sharing memory among the servers' indexes. What is mapped from a file does not count."""

import time
from typing import Protocol

_IDLE_SECONDS = 300


class Tenant(Protocol):
    wanted: int
    """The bytes that it would hold if it could, or zero if it is quick to open again."""

    @property
    def busy(self) -> bool: ...

    def drop(self) -> None: ...


class Budget:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.loaded: dict[Tenant, tuple[int, float]] = {}
        """The bytes held and the time of the last use, least recently used first."""
        self._total = 0

    def release(self, tenant: Tenant) -> None:
        self._total -= self.loaded.pop(tenant, (0, 0))[0]

    def charge(self, tenant: Tenant, nbytes: int) -> None:
        """Make room by dropping others, but none that is slow to load and within its share."""
        self.release(tenant)
        self.loaded[tenant] = nbytes, time.monotonic()
        self._total += nbytes
        while self._total > self.limit:
            if not (other := next((it for it in self.loaded if self._may_go(it, tenant)), None)):
                break
            other.drop()

    def share(self, tenant: Tenant) -> int:
        """An equal part among the large ones in use, and whatever the others leave."""
        others = [it.wanted for it in self.loaded if it is not tenant and self._is_rooted(it)]
        return max(self.limit // (len(others) + 1), self.limit - sum(others))

    def _is_rooted(self, tenant: Tenant) -> bool:
        return tenant.wanted > 0 and time.monotonic() - self.loaded[tenant][1] < _IDLE_SECONDS

    def _may_go(self, other: Tenant, tenant: Tenant) -> bool:
        if other is tenant:
            return False
        if self._is_rooted(other):
            return self.loaded[other][0] > self.share(other) * 1.25
        return not other.busy
