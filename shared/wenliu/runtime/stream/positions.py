"""A consumer's committed position. It is stored after all the effects of its batch."""

from wenliu.core.batch import Batch
from wenliu.core.versions import split_origin
from wenliu.storage.connection import Store, key, script

_ADVANCE = """
local position = tonumber(redis.call('GET', KEYS[1]) or 0)
if position < tonumber(ARGV[1]) then return 0 end
if position < tonumber(ARGV[2]) then redis.call('SET', KEYS[1], ARGV[2]) end
return 1
"""


def required_position(batch: Batch) -> int:
    """The position that a reader must have reached for this batch to leave no gap."""
    return batch.start - 1 if split_origin(batch.start)[1] else 0


class Position:
    def __init__(self, store: Store, tag: str, reader: str, partition: int) -> None:
        self.key = key(tag, "position", reader, partition)
        self._store = store
        self._advance = script(store, _ADVANCE)

    def read(self) -> int:
        return int(self._store.get(self.key) or 0)

    def advance(self, batch: Batch) -> bool:
        """False if Redis has lost something that came before the batch."""
        return bool(self._advance([self.key], [required_position(batch), batch.origin]))
