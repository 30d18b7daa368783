"""The stored documents that the index lacks, after a migration or damage.

Each partition has a sorted set of their qualified ids, by version. The gateway sends them through
the pipeline again, and search refuses to answer until none is left. A second set has
those that are `indexed` but that a journal lacks, and search goes on meanwhile.
"""

import time
from collections.abc import Iterable, Mapping

from wenliu.storage.connection import Store, key, partition_tag, script

# `unpack` takes fewer than 8,000 values.
_IDS_PER_SCRIPT = 2000
# In place of an id: the partition is damaged, and must be scanned for what the index lacks. Its
# score is negative, and changes with each request.
SCAN = b""
_FINISH_SCAN = """
if tonumber(redis.call('ZSCORE', KEYS[1], '') or 0) == tonumber(ARGV[1]) then
  redis.call('ZREM', KEYS[1], '')
end
"""


def pending_key(partition: int, indexed: bool = False) -> str:
    return key(partition_tag(partition), "relabel" if indexed else "reindex")


def add_pending(
    store: Store, partition: int, versions: Mapping[bytes, int], indexed: bool = False
) -> None:
    add = script(store, "redis.call('ZADD', KEYS[1], unpack(ARGV))")
    values: list[int | bytes] = [one for name, at in versions.items() for one in (at, name)]
    for first in range(0, len(values), 2 * _IDS_PER_SCRIPT):
        add([pending_key(partition, indexed)], values[first : first + 2 * _IDS_PER_SCRIPT])


def scan_score() -> int:
    return -(time.time_ns() // 1000)


def request_scan(store: Store, partition: int) -> None:
    add_pending(store, partition, {SCAN: scan_score()})


def finish_scan(store: Store, partition: int, score: float) -> None:
    """A request that came since `score` was read stays."""
    script(store, _FINISH_SCAN)([pending_key(partition)], [score])


def count_pending(store: Store, partitions: Iterable[int], indexed: bool = False) -> int:
    return sum(store.zcard(pending_key(partition, indexed)) for partition in partitions)


def rebuilding(count: int) -> str:
    return f"the index is being rebuilt from the stored documents; {count:,} are left"
