"""The runner for one machine: `documents` is a Redis Stream, and stages are chained in memory."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from wenliu.service import Context
from wenliu.store.connection import Store, key, partition_tag, script
from wenliu.stream.entry import Versioner
from wenliu.stream.guard import GuardedStage
from wenliu.stream.log import BATCH_BYTES, Entry, epoch_of
from wenliu.stream.positions import Position
from wenliu.stream.topology import chains
from wenliu.stream.versions import make_origin, split_origin

# KEYS: for each payload, its stream and that stream's last id. ARGV: the id pattern, the payloads.
_APPEND = """
local ids = {}
for i = 1, #ARGV - 1 do
  ids[i] = redis.call('XADD', KEYS[2 * i - 1], ARGV[1], 'batch', ARGV[i + 1])
  redis.call('SET', KEYS[2 * i], ids[i])
end
return ids
"""

# Stores a reader's position, then drops the entries that every reader has passed.
# KEYS: the stream, this reader's position, all positions.
# ARGV: the position that was read, the new one, the offsets in an epoch.
_COMMIT = """
if (redis.call('GET', KEYS[2]) or '0') ~= ARGV[1] then return end
redis.call('SET', KEYS[2], ARGV[2])
local slowest = math.huge
for i = 3, #KEYS do slowest = math.min(slowest, tonumber(redis.call('GET', KEYS[i]) or 0)) end
local id = string.format('%d-%d', math.floor(slowest / ARGV[3]), slowest % ARGV[3] + 1)
redis.call('XTRIM', KEYS[1], 'MINID', id)
"""

_BLOCK_MILLISECONDS = 2000
_MOST_ENTRIES = 64


def _origin(entry_id: bytes) -> int:
    epoch, offset = entry_id.split(b"-")
    return make_origin(int(epoch), int(offset))


def _stream(partition: int) -> str:
    return key(partition_tag(partition), "documents")


def _end(partition: int) -> str:
    return key(partition_tag(partition), "documents", "end")


def _position(store: Store, reader: str, partition: int) -> Position:
    return Position(store, partition_tag(partition), reader, partition)


class Embedded:
    def __init__(self, store: Store, partitions: int) -> None:
        self._store = store
        self._partitions = range(partitions)
        self._epoch = epoch_of(store, "embedded")
        self._append = script(store, _APPEND)

    def append(self, payloads: Sequence[tuple[int, bytes]]) -> list[int]:
        keys = [name for partition, _ in payloads for name in (_stream(partition), _end(partition))]
        contents = [payload for _, payload in payloads]
        return [_origin(id_) for id_ in self._append(keys, [f"{self._epoch}-*", *contents])]

    def ends(self) -> list[int]:
        last_ids = self._store.mget([_end(partition) for partition in self._partitions])
        return [_origin(id_) if id_ else 0 for id_ in last_ids]

    def finished(self) -> list[int]:
        return [_position(self._store, "segmenter", p).read() for p in self._partitions]

    def workers(
        self, stages: Mapping[str, GuardedStage], context: Context, names: list[str]
    ) -> list[Callable[[], None]]:
        """A reader for each chain that is hosted here and each partition."""
        all_chains = chains(context.settings.without)
        readers = [chain[0] for chain in all_chains]
        waiting = self.ends()
        return [
            partial(
                self._read,
                [stages[name] for name in chain],
                readers,
                p,
                waiting[p],
                context.stopping,
            )
            for chain in all_chains
            if chain[0] in stages
            for p in self._partitions
        ]

    def _read(
        self,
        chain: list[GuardedStage],
        readers: list[str],
        partition: int,
        last_suspect: int,
        stopping: threading.Event,
    ) -> None:
        """The numbers are those of the commit steps in docs/delivery.md."""
        stream, versioner = _stream(partition), Versioner(self._store)
        position = _position(self._store, chain[0].name, partition)
        keys = [stream, position.key, *(_position(self._store, r, partition).key for r in readers)]
        commit = script(self._store, _COMMIT)
        count = 1
        while not stopping.is_set():
            # Read each time, so that a Redis that was rolled back takes the reader with it.
            reached = position.read()
            for stage in chain:
                stage.progress.origins[partition] = reached
            after = "{}-{}".format(*split_origin(reached))
            found = self._store.xread({stream: after}, count, _BLOCK_MILLISECONDS)
            if not found:
                continue
            entries = [Entry(_origin(id_), fields[b"batch"]) for id_, fields in found[0][1]]
            # Read about one batch at a time, going by the size of the entries just seen.
            largest = max(len(entry.payload) for entry in entries)
            count = min(max(BATCH_BYTES // largest, 1), _MOST_ENTRIES)
            batch = next(versioner.batches(partition, entries))  # 2
            for stage in chain:
                batch = stage.handle(batch, suspect=batch.start <= last_suspect)  # 3
            commit(keys, [reached, batch.origin, make_origin(1, 0)])  # 4
