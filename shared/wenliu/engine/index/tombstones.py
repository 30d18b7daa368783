"""Each partition's deleted ids, by the time of their delete, so that tombstones can expire."""

import time
from collections.abc import Sequence

from wenliu.storage.connection import Store, key, partition_tag, script

_NOTE = "for at = 2, #ARGV do redis.call('ZADD', KEYS[1], ARGV[1], ARGV[at]) end"


def tombstones_key(partition: int) -> str:
    return key(partition_tag(partition), "index", "tombstones")


def note_tombstones(store: Store, partition: int, ids: Sequence[str | bytes]) -> None:
    """Call it before they are written, so that none goes unlisted."""
    script(store, _NOTE)([tombstones_key(partition)], [time.time(), *ids])
