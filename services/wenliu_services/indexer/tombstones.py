"""Expiry of the index's tombstones. docs/design/delivery.md says why it is safe."""

import time
from typing import NamedTuple

from wenliu.core.ids import qualified_id
from wenliu.engine.index.manifest import floor_key
from wenliu.engine.index.stored import VERSION, read_records, records_key, stamp_of
from wenliu.engine.index.tombstones import tombstones_key
from wenliu.runtime.service import Context
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.storage.connection import script

# KEYS: the tombstones by time, the records and the floor. ARGV: the latest time that expires.
_EXPIRE = """
local ids = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, 2000)
local floor = redis.call('GET', KEYS[3]) or string.rep('\\0', 8)
for _, id in ipairs(ids) do
  local record = redis.call('HGET', KEYS[2], id)
  if record and #record == 8 then
    local high, low = struct.unpack('>I4I4', record)
    local floor_high, floor_low = struct.unpack('>I4I4', floor)
    if high > floor_high or (high == floor_high and low > floor_low) then floor = record end
    redis.call('HDEL', KEYS[2], id)
  end
  redis.call('ZREM', KEYS[1], id)
end
if #ids > 0 then redis.call('SET', KEYS[3], floor) end
return #ids
"""


class _Barrier(NamedTuple):
    """Tombstones from before `time` expire once the indexer has reached `origin`."""

    origin: int
    time: float


class Tombstones:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._seconds = StorageSettings().purge_seconds
        self._dead_letters = DeadLetters(context.store, context.partitions)
        self._expire = script(context.store, _EXPIRE)
        self._barriers = [_Barrier(0, 0)] * context.partitions
        self._last_sweep = 0.0

    def run(self) -> None:
        while not self._context.stopping.wait(self._seconds / 2):
            self.sweep()

    def sweep(self) -> None:
        """A tombstone outlives any retry or reprocess that read its document before the delete."""
        log, began = self._context.intake.log, time.time()
        self._drop_deleted_letters()
        for partition, (finished, end) in enumerate(zip(log.finished(), log.ends(), strict=True)):
            if finished >= (barrier := self._barriers[partition]).origin:
                keys = [tombstones_key(partition), records_key(partition), floor_key(partition)]
                while self._expire(keys, [barrier.time]):
                    pass
                self._barriers[partition] = _Barrier(end, self._last_sweep)
        self._last_sweep = began

    def _drop_deleted_letters(self) -> None:
        """They hold the deleted text, and without the tombstone a retry would bring it back."""
        store = self._context.store
        if not any(store.exists(tombstones_key(number)) for number in range(len(self._barriers))):
            return
        for partition, letter in self._dead_letters:
            document = letter.write.document
            name = qualified_id(document.collection, document.id)
            [record] = read_records(store, partition, [name])
            if (
                record
                and not stamp_of(record)
                and VERSION.unpack(record)[0] >= letter.write.version
            ):
                self._dead_letters.remove(partition, letter)
