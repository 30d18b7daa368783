"""The stored documents that the index lacks, after a migration or damage.

Each partition has a sorted set of their qualified ids, by version. The gateway sends them through
the pipeline again, and search refuses to answer until none is left.
"""

from collections.abc import Iterable, Mapping

from wenliu.storage.connection import Store, key, partition_tag, script

# `unpack` takes fewer than 8,000 values.
_IDS_PER_SCRIPT = 2000


def pending_key(partition: int) -> str:
    return key(partition_tag(partition), "reindex")


def add_pending(store: Store, partition: int, versions: Mapping[bytes, int]) -> None:
    add = script(store, "redis.call('ZADD', KEYS[1], unpack(ARGV))")
    values: list[int | bytes] = [one for name, at in versions.items() for one in (at, name)]
    for first in range(0, len(values), 2 * _IDS_PER_SCRIPT):
        add([pending_key(partition)], values[first : first + 2 * _IDS_PER_SCRIPT])


def count_pending(store: Store, partitions: Iterable[int]) -> int:
    return sum(store.zcard(pending_key(partition)) for partition in partitions)


def rebuilding(count: int) -> str:
    return f"the index is being rebuilt from the stored documents; {count:,} are left"
