"""The sketches in Redis, and this replica's copy of them.

A replica decides groups in memory, and stores them only if nobody has written since it last caught
up. Otherwise it catches up and decides again, so two replicas never found two groups for one text.
"""

import threading
from collections.abc import Iterable, Sequence

import orjson

from wenliu.kernels import Records
from wenliu.store.connection import Store, key, script
from wenliu_services.dedup.comparing import Sketch
from wenliu_services.dedup.sketches import SKETCH
from wenliu_services.dedup.table import SketchTable

TAG = "dedup"
SKETCHES = key(TAG, "sketches")  # a hash from id to its sketch, or to its tombstone
CHANGES = key(TAG, "changes")  # a stream of the ids that each commit wrote
# A replica that falls further behind than this loads everything again.
CHANGES_KEPT_MS = 30_000
READ_CHUNK = 5000
TOMBSTONE_BYTES = SKETCH["version"].itemsize

# ARGV: the last change that the caller knows, the ids and their records' sizes as JSON, and the
# records end to end. An argument for each would cost the client more than all the rest.
_COMMIT = f"""
local last = redis.call('XREVRANGE', KEYS[2], '+', '-', 'COUNT', 1)[1]
if (last and last[1] or '') ~= ARGV[1] then return false end
local ids, sizes, start = cjson.decode(ARGV[2]), cjson.decode(ARGV[3]), 1
for first = 1, #ids, 1000 do
  local fields = {{}}
  for at = first, math.min(first + 999, #ids) do
    fields[#fields + 1] = ids[at]
    fields[#fields + 1] = string.sub(ARGV[4], start, start + sizes[at] - 1)
    start = start + sizes[at]
  end
  redis.call('HSET', KEYS[1], unpack(fields))
end
local change = redis.call('XADD', KEYS[2], '*', 'ids', ARGV[2])
local oldest = tonumber(string.match(change, '%d+')) - {CHANGES_KEPT_MS}
redis.call('XTRIM', KEYS[2], 'MINID', string.format('%.0f', oldest))
return change
"""


class Sketches:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._commit = script(store, _COMMIT)
        self._lock = threading.Lock()
        self._table = SketchTable()
        self._last_change: bytes | None = None  # empty if Redis had none; None before a whole load
        self._unsure: set[str] = set()  # ids for which the table may differ from Redis

    def assign(self, ids: Sequence[str], sketches: Records, deletes: Sequence[bool]) -> Records:
        """The sketches with their groups, once they are stored."""
        with self._lock:
            while True:
                self._catch_up()
                self._unsure.update(ids)
                grouped = sketches.copy()
                new = self._table.assign(ids, grouped, deletes)
                content, records = grouped.tobytes(), {}
                for place in new:
                    size = TOMBSTONE_BYTES if deletes[place] else SKETCH.itemsize
                    start = place * SKETCH.itemsize
                    records[ids[place]] = content[start : start + size]
                if not records or self._store_if_current(records):
                    self._unsure.clear()
                    return grouped

    def nearest(self, sketch: Sketch, least: float, limit: int) -> list[str]:
        with self._lock:
            self._catch_up()
            return self._table.nearest(sketch, least, limit)

    def catch_up(self) -> None:
        with self._lock:
            self._catch_up()

    def _store_if_current(self, records: dict[str, bytes]) -> bool:
        ids, sizes = orjson.dumps(list(records)), orjson.dumps(list(map(len, records.values())))
        known = self._last_change or b""
        change = self._commit([SKETCHES, CHANGES], [known, ids, sizes, b"".join(records.values())])
        self._last_change = change or known
        return bool(change)

    def _catch_up(self) -> None:
        changes = self._store.xrange(CHANGES, self._last_change or "-")
        if (changes[0][0] if changes else b"") != self._last_change:
            # Our last change is gone: we fell behind, or Redis was rolled back.
            self._last_change = None
            self._load()
        else:
            for _, fields in changes[1:]:
                self._unsure.update(orjson.loads(fields[b"ids"]))
            self._read(self._unsure)
        self._unsure.clear()
        self._last_change = changes[-1][0] if changes else b""

    def _load(self) -> None:
        self._table = SketchTable()
        stored = dict(self._store.hscan_iter(SKETCHES, count=READ_CHUNK))
        self._table.restore([name.decode() for name in stored], list(stored.values()))

    def _read(self, ids: Iterable[str]) -> None:
        names = list(ids)
        for first in range(0, len(names), READ_CHUNK):
            chunk = names[first : first + READ_CHUNK]
            self._table.restore(chunk, self._store.hmget(SKETCHES, chunk))
