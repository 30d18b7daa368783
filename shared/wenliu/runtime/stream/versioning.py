"""Reading `documents`: entries become one batch, and each write gets its version."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError

from wenliu.core.batch import Batch
from wenliu.core.versions import MAX_BATCH_WRITES, make_version
from wenliu.errors import InvalidInput
from wenliu.runtime.stream.log import (
    BATCH_BYTES,
    Entry,
    Span,
    check_writes,
    contiguous_runs,
    weight,
)
from wenliu.storage.connection import Store, key, partition_tag, script
from wenliu.v1 import batch_pb2

# The deduplication window: a retry is recognized within this many batches.
REMEMBERED_BATCHES = 1 << 15

# An origin has 51 bits, so a score holds it exactly.
_FIRST_ORIGINS = f"""
local firsts = {{}}
for i = 1, #ARGV, 2 do
  redis.call('ZADD', KEYS[1], 'LT', ARGV[i + 1], ARGV[i])
  firsts[#firsts + 1] = tonumber(redis.call('ZSCORE', KEYS[1], ARGV[i]))
end
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -{REMEMBERED_BATCHES + 1})
return firsts
"""


def _seen_key(partition: int) -> str:
    return key(partition_tag(partition), "seen")


def first_origin(store: Store, partition: int, origin: int, batch_id: bytes) -> int:
    """The origin from which the writes of a batch that has been read took their versions."""
    return int(store.zscore(_seen_key(partition), batch_id) or origin)


def _parse(entry: Entry) -> batch_pb2.Batch:
    with suppress(DecodeError, InvalidInput):
        if (sent := batch_pb2.Batch.FromString(entry.payload)).admitted:
            check_writes(sent.writes, MAX_BATCH_WRITES)
            return sent
    logging.getLogger("wenliu").error(
        "passing over an entry of `documents` that Ingest never wrote"
    )
    return batch_pb2.Batch()


def _span(entry: Entry) -> Span[tuple[int, batch_pb2.Batch]]:
    sent = _parse(entry)
    collection = sent.writes[0].document.collection if sent.writes else ""
    size = weight(entry.payload, len(sent.writes))
    return Span((entry.origin, sent), entry.origin, entry.origin, size, collection)


class Versioner:
    def __init__(self, store: Store) -> None:
        self._first_origins = script(store, _FIRST_ORIGINS)

    def batches(self, partition: int, entries: Sequence[Entry]) -> Iterator[Batch]:
        spans = map(_span, entries)
        return (self._batch(partition, run) for run in contiguous_runs(spans, BATCH_BYTES))

    def _batch(self, partition: int, messages: Sequence[tuple[int, batch_pb2.Batch]]) -> Batch:
        named = [value for origin, sent in messages if sent.id for value in (sent.id, origin)]
        firsts = iter(self._first_origins([_seen_key(partition)], named) if named else ())
        writes = []
        for origin, sent in messages:
            first, admitted = next(firsts) if sent.id else origin, sent.admitted
            for index, write in enumerate(sent.writes):
                if write.version:
                    write.resubmitted = True
                else:
                    write.version = make_version(first, index)
                    write.document.ingested = write.document.ingested or admitted
                writes.append(write)
        return Batch(writes, partition, origin=messages[-1][0], start=messages[0][0])
