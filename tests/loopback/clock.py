"""Discord's time, and the snowflake ids that are made from it."""

import itertools
import time
from datetime import UTC, datetime, timedelta

EPOCH_MS = 1_420_070_400_000
MILLISECOND = 1 << 22
SECOND = 1000 * MILLISECOND


def snowflake(moment):
    return (int(moment.timestamp() * 1000) - EPOCH_MS) * MILLISECOND


def created_at(id_):
    return datetime.fromtimestamp((id_ // MILLISECOND + EPOCH_MS) / 1000, UTC)


class Clock:
    """Hands out ids that are unique, and ordered as the things they name would be."""

    def __init__(self):
        self.ahead = timedelta()
        self._latest = 0
        self._guilds = itertools.count(snowflake(datetime(2018, 1, 1, tzinfo=UTC)), MILLISECOND)
        self._old = itertools.count(snowflake(datetime(2019, 1, 1, tzinfo=UTC)), SECOND)
        self._history = snowflake(self.now() - timedelta(days=365))
        # The low bits of seeded ids, which keep overlapping batches apart.
        self._batches = itertools.count(MILLISECOND // 2)

    def now(self):
        return datetime.fromtimestamp(time.time(), UTC) + self.ahead

    def new_id(self):
        self._latest = max(self._latest + 1, snowflake(self.now()))
        return self._latest

    def old_id(self):
        """An id from before all history."""
        return next(self._old)

    def guild_id(self):
        """Successive guilds fall on successive shards, beginning with shard 0."""
        return next(self._guilds)

    def history_ids(self, count, ago=None):
        """Ids a second apart, which end `ago` before now or else follow the previous batch."""
        if ago is None:
            first = self._history
            self._history += count * SECOND
        else:
            first = snowflake(self.now() - ago) - (count - 1) * SECOND
        first += next(self._batches)
        return range(first, first + count * SECOND, SECOND)
