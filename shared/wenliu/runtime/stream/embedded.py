"""The runner for one machine: `documents` is a Redis Stream, and stages are chained in memory."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from wenliu.core.versions import make_origin, split_origin
from wenliu.runtime.service import Context
from wenliu.runtime.stream.guard import GuardedStage
from wenliu.runtime.stream.log import BATCH_BYTES, Entry, epoch_of
from wenliu.runtime.stream.positions import Position
from wenliu.runtime.stream.topology import STAGES
from wenliu.runtime.stream.versioning import Versioner
from wenliu.storage.connection import Store, key, partition_tag, script, write_even_if_full

# KEYS: the stream and the position.
_PROGRESS = "return {redis.call('GET', KEYS[2]) or '0', redis.call('XLEN', KEYS[1])}"
# ARGV: the position that was read, the new one, and the id of the first entry to keep.
_COMMIT = """
local position = redis.call('GET', KEYS[2]) or '0'
if position ~= ARGV[1] then return position end
redis.call('SET', KEYS[2], ARGV[2])
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[3])
return ARGV[2]
"""

_BLOCK_MILLISECONDS = 2000
_MAX_ENTRIES = 64


def _origin(entry_id: bytes) -> int:
    epoch, offset = entry_id.split(b"-")
    return make_origin(int(epoch), int(offset))


def _entry_id(origin: int) -> str:
    return "{}-{}".format(*split_origin(origin))


def _stream(partition: int) -> str:
    return key(partition_tag(partition), "documents")


class Embedded:
    def __init__(self, store: Store, partitions: int) -> None:
        self._store = store
        self._positions = [Position(store, partition_tag(p), "all", p) for p in range(partitions)]
        self._epoch = epoch_of(store, "embedded")
        self._progress = script(store, _PROGRESS)
        self._commit = script(store, _COMMIT)

    def append(self, payloads: Sequence[tuple[int, bytes]]) -> list[int]:
        entry_id = f"{self._epoch}-*"
        # redis-py sends a memoryview without copying it.
        commands = [("XADD", _stream(p), entry_id, "batch", memoryview(b)) for p, b in payloads]
        return list(map(_origin, write_even_if_full(self._store, commands)))

    def ends(self) -> list[int]:
        """Each partition's last origin. A stream holds only the entries after its position."""
        ends, before_first = [], make_origin(self._epoch, 0) - 1
        for partition, position in enumerate(self._positions):
            committed, waiting = map(int, self._progress([_stream(partition), position.key], []))
            ends.append(max(committed, before_first) + waiting if waiting else committed)
        return ends

    def finished(self) -> list[int]:
        return [position.read() for position in self._positions]

    def workers(
        self, stages: Mapping[str, GuardedStage], context: Context, names: list[str]
    ) -> list[Callable[[], None]]:
        """A reader for each partition, in the one process that hosts the stages."""
        chain = [stages[name] for name in STAGES if name in stages]
        if not chain:
            return []
        return [
            partial(self._read, chain, partition, waiting, context.stopping)
            for partition, waiting in enumerate(self.ends())
        ]

    def _read(
        self,
        chain: list[GuardedStage],
        partition: int,
        recovery_end: int,
        stopping: threading.Event,
    ) -> None:
        """The numbers are those of the commit steps in docs/design/delivery.md."""
        stream, position = _stream(partition), self._positions[partition]
        versioner = Versioner(self._store)
        # The position always comes from Redis, so a rollback of Redis also rewinds the reader.
        committed, count = position.read(), 1
        while not stopping.is_set():
            for stage in chain:
                stage.progress.origins[partition] = committed
            found = self._store.xread({stream: _entry_id(committed)}, count, _BLOCK_MILLISECONDS)
            if not found:
                committed = position.read()
                continue
            entries = [Entry(_origin(id_), fields[b"batch"]) for id_, fields in found[0][1]]
            # Read about one batch at a time, going by the size of the entries just seen.
            largest = max(len(entry.payload) for entry in entries)
            count = min(max(BATCH_BYTES // largest, 1), _MAX_ENTRIES)
            batch = next(versioner.batches(partition, entries))  # 2
            for stage in chain:
                batch = stage.handle(batch, recovering=batch.start <= recovery_end)  # 3
            moved = committed, batch.origin, _entry_id(batch.origin + 1)
            committed = int(self._commit([stream, position.key], moved))  # 4
            # With its columns it takes tens of megabytes, and the next may be long in coming.
            del batch, entries, found
