"""Which segments make up a partition, and which of their documents are deleted."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import xxhash

from wenliu.engine.index.packing import unpack_segment
from wenliu.engine.index.segment import Segment
from wenliu.native.jit import I64
from wenliu.storage.connection import Store, key, partition_tag, script
from wenliu.storage.damage import report_damage
from wenliu.storage.reindexing import pending_key, scan_score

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


def floor_key(partition: int) -> str:
    """The highest version of any tombstone that has expired."""
    return key(partition_tag(partition), "index", "floor")


class SegmentMeta(NamedTuple):
    documents: int
    postings: int
    chunks: int
    collection: str = ""
    checksum: int = 0  # XXH3 of its packed bytes

    def encode(self) -> str:
        return " ".join(map(str, self))


@lru_cache(1 << 15)
def _decode_meta(encoded: bytes) -> SegmentMeta:
    """Cached, since every batch reads the manifest, and each collection has segments in it."""
    documents, postings, chunks, collection, checksum = encoded.decode().split(" ")
    return SegmentMeta(int(documents), int(postings), int(chunks), collection, int(checksum))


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


# ARGV: the segment, a scan's score, the channel and the partition. The sweep drops its chunks.
_DISCARD = """
if redis.call('HDEL', KEYS[1], ARGV[1]) == 0 then return 0 end
redis.call('HSET', KEYS[1], 'merge', ARGV[2])
redis.call('ZADD', KEYS[2], ARGV[2], '')
redis.call('PUBLISH', ARGV[3], ARGV[4])
return 1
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
    """None if a merge has removed it since the manifest was read, or if it is damaged."""
    chunks = [store.hget(keys_of(partition).chunks, chunk) for chunk in chunk_names(name, meta)]
    content = b"".join(filter(None, chunks))
    if xxhash.xxh3_64_intdigest(content) == meta.checksum:
        return unpack_segment(content)
    discard_segment(store, partition, name, "fails its checksum")
    return None


def discard_segment(store: Store, partition: int, name: str, fault: str) -> None:
    """Take a damaged segment out of the manifest, if it is listed, and have it indexed again."""
    keys = [keys_of(partition).manifest, pending_key(partition)]
    if script(store, _DISCARD)(keys, [name, scan_score(), CHANNEL, partition]):
        subject = f"segment {name} of partition {partition}"
        report_damage(store, f"{subject} {fault}; it is rebuilt from the stored documents")
