"""Every change to the index in Redis. Chunks are uploaded first, then one script commits them."""

import hashlib
import secrets
import time
from collections.abc import Collection, Sequence
from importlib.resources import files
from typing import NamedTuple

import xxhash

from wenliu.engine.index.manifest import (
    CHANNEL,
    CHUNK_BYTES,
    Manifest,
    SegmentMeta,
    chunk_names,
    floor_key,
    keys_of,
    read_manifest,
)
from wenliu.engine.index.packing import pack_segment
from wenliu.engine.index.segment import Segment
from wenliu.engine.index.stored import VERSION, records_key
from wenliu.engine.index.tombstones import note_tombstones
from wenliu.errors import Unavailable
from wenliu.native.jit import I64
from wenliu.storage.connection import Script, Store, script, write_even_if_full
from wenliu.v1.batch_pb2 import Write

# In a stream, a smaller segment is soon merged, and would cost more to compress than to send.
COMPRESS_POSTINGS = 2_000_000
# A segment up to this size is sent with its commit script, which saves an fsync.
INLINE_BYTES = 100_000

_DROP_ORPHANS = """
for _, chunk in ipairs(ARGV) do
  if redis.call('HEXISTS', KEYS[1], string.match(chunk, '[^:]*')) == 0 then
    redis.call('HDEL', KEYS[2], chunk)
  end
end
"""


class Upload(NamedTuple):
    name: str
    meta: SegmentMeta
    # The only chunk of a small segment, which is yet to be stored.
    inline: bytes

    def arguments(self, partition: int) -> list[bytes | str | int]:
        """The arguments that prelude.lua reads."""
        return [
            CHANNEL,
            partition,
            self.name,
            self.meta.encode(),
            self.meta.chunks,
            self.inline,
        ]


def _script(store: Store, name: str) -> Script:
    sources = (files(__package__) / f"{stem}.lua" for stem in ("prelude", name))
    return script(store, "".join(source.read_text("utf-8") for source in sources))


class IndexState:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._commit = _script(store, "commit")
        self._swap = _script(store, "swap")
        self._drop_orphans = script(store, _DROP_ORPHANS)

    def upload(
        self, partition: int, collection: str, segment: Segment | None, compress: bool = False
    ) -> Upload:
        # Names begin with the time, so that segments merge in the order of their documents.
        name = f"{time.time_ns() // 1000:014x}{secrets.token_hex(6)}"
        if segment is None:
            return Upload(name, SegmentMeta(0, 0, 0), b"")
        postings = len(segment.postings.documents)
        packed = pack_segment(segment, compress=compress or postings >= COMPRESS_POSTINGS)
        count, checksum = -(-len(packed) // CHUNK_BYTES), xxhash.xxh3_64_intdigest(packed)
        meta = SegmentMeta(segment.size, postings, count, collection, checksum)
        if len(packed) <= INLINE_BYTES:
            return Upload(name, meta, packed)
        chunks, content = keys_of(partition).chunks, memoryview(packed)
        for number, chunk_name in enumerate(chunk_names(name, meta)):
            chunk = content[number * CHUNK_BYTES : (number + 1) * CHUNK_BYTES]
            write_even_if_full(self.store, [("HSET", chunks, chunk_name, chunk)])
        return Upload(name, meta, b"")

    def commit(
        self,
        partition: int,
        origin: int,
        upload: Upload,
        records: Sequence[tuple[str, bytes, Write]],
    ) -> None:
        """`records` are (qualified id, record, the write that it is made from)."""
        flags = bytes(1 if write.reprocess else 2 * write.resubmitted for _, _, write in records)
        if deleted := [document_id for document_id, _, write in records if write.delete]:
            note_tombstones(self.store, partition, deleted)
        arguments = [*upload.arguments(partition), VERSION.pack(origin), flags]
        for document_id, record, _ in records:
            arguments += document_id.encode(), record
        keys = [*keys_of(partition), records_key(partition), floor_key(partition)]
        if not self._commit(keys, arguments):
            raise Unavailable("Redis lost a segment before it was committed")

    def swap(
        self,
        partition: int,
        manifest: Manifest,
        sources: Collection[str],
        remaining_deletes: I64,
        upload: Upload,
    ) -> bool:
        """False if the partition is no longer as in `manifest`. Then the new chunks are dropped."""
        dropped_any = len(remaining_deletes) < len(manifest.deleted)
        read, left = (
            (manifest.deleted.tobytes(), remaining_deletes.tobytes()) if dropped_any else (b"", b"")
        )
        arguments = upload.arguments(partition)
        arguments += manifest.merge_token, hashlib.sha1(read).hexdigest(), len(read), left
        for name in sources:
            arguments += name, manifest.segments[name].chunks
        return bool(self._swap(keys_of(partition), arguments))

    def orphans(self, partition: int) -> set[str]:
        """Chunks of no segment in the manifest: not yet committed, or left by a crash."""
        chunks = map(bytes.decode, self.store.hkeys(keys_of(partition).chunks))
        listed = read_manifest(self.store, partition).segments
        return {chunk for chunk in chunks if chunk.partition(":")[0] not in listed}

    def drop_orphans(self, partition: int, chunks: Collection[str]) -> None:
        """Safe at any time: a commit or a swap that misses a chunk changes nothing."""
        keys = keys_of(partition)
        self._drop_orphans([keys.manifest, keys.chunks], list(chunks))
