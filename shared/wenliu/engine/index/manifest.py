"""Which segments make up a partition, and which of their documents are deleted."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wenliu.engine.index.packing import unpack_segment
from wenliu.engine.index.segment import Segment
from wenliu.native.jit import I64
from wenliu.storage.connection import Store, key, partition_tag

# Redis blocks other clients while it copies a value. Just under 1 MiB, since with Redis's header
# a full MiB would be allocated as 1.25.
CHUNK_BYTES = 1_048_000
# Every change is announced here, as a hint only. The message is the partition.
CHANNEL = key("index", "changes")


class Keys(NamedTuple):
    # A hash: "origin", "dead" and "merge" (see Manifest), and a SegmentMeta for each segment.
    manifest: str
    # A string of the stamps of documents that were replaced or deleted, until a merge drops them.
    deleted: str
    # A hash from a segment's name, a colon and a number to that chunk of it.
    chunks: str


def keys_of(partition: int) -> Keys:
    tag = partition_tag(partition)
    return Keys(*(key(tag, "index", name) for name in ("manifest", "dead", "chunks")))


class SegmentMeta(NamedTuple):
    documents: int
    postings: int
    chunks: int
    collection: str = ""

    def encode(self) -> str:
        return " ".join(map(str, self))


@lru_cache(1 << 15)
def _decode_meta(encoded: bytes) -> SegmentMeta:
    """Cached, since every batch reads the manifest, and each collection has segments in it."""
    documents, postings, chunks, collection = encoded.decode().split(" ")
    return SegmentMeta(int(documents), int(postings), int(chunks), collection)


class Manifest(NamedTuple):
    segments: dict[str, SegmentMeta]
    # The highest origin of any committed batch.
    origin: int
    # Random tokens that change with the deleted stamps, and with each merge.
    delete_token: bytes
    merge_token: bytes
    deleted: I64

    def deleted_since(self, earlier: "Manifest") -> I64 | None:
        """The stamps deleted since `earlier`. None if a merge or a rollback also removed some."""
        known = len(earlier.deleted)
        appended = self.deleted is earlier.deleted or np.array_equal(
            self.deleted[:known], earlier.deleted
        )
        return self.deleted[known:] if appended else None


EMPTY_MANIFEST = Manifest({}, 0, b"", b"", np.zeros(0, np.int64))

_READ = """#!lua flags=no-writes
local changed = (redis.call('HGET', KEYS[1], 'dead') or '') ~= ARGV[1]
return {redis.call('HGETALL', KEYS[1]), changed and (redis.call('GET', KEYS[2]) or '')}
"""


def read_manifest(store: Store, partition: int, known: Manifest = EMPTY_MANIFEST) -> Manifest:
    """An atomic read. The deleted stamps are fetched only if they differ from those `known`."""
    keys = keys_of(partition)
    pairs, deleted = store.eval(_READ, 2, keys.manifest, keys.deleted, known.delete_token)
    fields = dict(zip(pairs[::2], pairs[1::2], strict=True))
    origin = int.from_bytes(fields.pop(b"origin", b""))
    tokens = fields.pop(b"dead", b""), fields.pop(b"merge", b"")
    # Names begin with the time, so this is oldest first.
    segments = {name.decode(): _decode_meta(fields[name]) for name in sorted(fields)}
    stamps = known.deleted if deleted is None else np.frombuffer(deleted, np.int64)
    return Manifest(segments, origin, *tokens, stamps)


def chunk_names(name: str, meta: SegmentMeta) -> list[str]:
    return [f"{name}:{number}" for number in range(meta.chunks)]


def read_segment(store: Store, partition: int, name: str, meta: SegmentMeta) -> Segment | None:
    """None if a merge has removed it since the manifest was read."""
    chunks = [store.hget(keys_of(partition).chunks, chunk) for chunk in chunk_names(name, meta)]
    return None if None in chunks else unpack_segment(b"".join(chunks))
