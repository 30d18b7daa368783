"""`documents`: the durable log that every write enters, whichever runner reads it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from wenliu.core.versions import split_origin
from wenliu.errors import InvalidInput
from wenliu.storage.collections import checked_name
from wenliu.storage.connection import Store, key, script
from wenliu.v1.batch_pb2 import Batch, Write

# About this much of documents makes one batch: large enough that the cost of a batch vanishes,
# small enough that its arrays stay in the processor's last cache.
BATCH_BYTES = 2 << 20

_EPOCH = """
if redis.call('HGET', KEYS[1], 'log') ~= ARGV[1] then
  redis.call('HSET', KEYS[1], 'log', ARGV[1])
  redis.call('HINCRBY', KEYS[1], 'epoch', 1)
end
return redis.call('HGET', KEYS[1], 'epoch')
"""


class Entry(NamedTuple):
    origin: int
    payload: bytes


Item = TypeVar("Item")


class Span(NamedTuple, Generic[Item]):
    """An item that covers the log entries from `start` to `origin`, with its size in bytes."""

    item: Item
    start: int
    origin: int
    size: int
    collection: str = ""


def weight(payload: bytes, writes: int) -> int:
    """More than its bytes, so that a batch of the tiniest writes still fits a segment."""
    return len(payload) + 32 * writes


def contiguous_runs(spans: Iterable[Span[Item]], most_bytes: int) -> Iterator[list[Item]]:
    """Group consecutive items up to a size limit, never across a gap or two collections."""
    run: list[Item] = []
    reached, size, collection = 0, 0, ""
    for span in spans:
        follows = span.start == reached + 1 and span.collection == collection
        if run and (not follows or size + span.size > most_bytes):
            yield run
            run, size = [], 0
        run.append(span.item)
        reached, size, collection = span.origin, size + span.size, span.collection
    if run:
        yield run


class Log(Protocol):
    def append(self, payloads: Sequence[tuple[int, bytes]]) -> list[int]:
        """Add each payload to its partition, in order. Returns their origins once durable."""

    def ends(self) -> list[int]:
        """Each partition's last origin, or 0."""

    def finished(self) -> list[int]:
        """Each partition's last origin that the indexer has handled, or 0."""


def serialized(writes: Iterable[Write], start: int = 0, origin: int = 0) -> bytes:
    message = Batch(start=start, origin=origin)
    # The constructor would write each one out and read it back.
    for write in writes:
        message.writes.add().CopyFrom(write)
    return message.SerializeToString()


def check_writes(writes: Sequence[Write], most: int) -> None:
    """Other programs can write to a topic, and kernels trust what they are given."""
    if len(writes) > most:
        raise InvalidInput(f"a batch holds {len(writes):,} writes, and at most {most:,} fit")
    if writes:
        checked_name(writes[0].document.collection)
    for write in writes:
        if write.version >> 63:
            raise InvalidInput("a write's version is out of range")
        if write.delete and (write.words or write.wide_text or write.document.text):
            raise InvalidInput("a delete has text")


def epoch_of(store: Store, log_identity: str) -> int:
    """Another log starts a new epoch, so that its offsets do not look like replays."""
    return int(script(store, _EPOCH)([key("meta", "epoch")], [log_identity]))


def entries_between(reached: int, end: int) -> int:
    if reached >= end:
        return 0
    epoch, offset = split_origin(end)
    return end - reached if split_origin(reached)[0] == epoch else offset + 1
