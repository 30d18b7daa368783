"""Every change to the index in Redis. Chunks go first; one script then makes them count."""

import hashlib
import secrets
import time
from collections.abc import Collection, Sequence
from importlib.resources import files

from redis.exceptions import OutOfMemoryError

from wenliu.errors import Unavailable
from wenliu.index.manifest import (
    CHANNEL,
    CHUNK_BYTES,
    Listing,
    Manifest,
    chunk_names,
    keys_of,
    read_manifest,
)
from wenliu.index.packing import pack_segment
from wenliu.index.segment import Segment
from wenliu.index.stored import VERSION, records_key
from wenliu.kernels import I64
from wenliu.store.connection import Store, script

# A smaller segment is soon merged, and would cost more to compress than to send.
COMPRESS_POSTINGS = 2_000_000

_DROP_ORPHANS = """
for _, chunk in ipairs(ARGV) do
  if redis.call('HEXISTS', KEYS[1], string.match(chunk, '[^:]*')) == 0 then
    redis.call('HDEL', KEYS[2], chunk)
  end
end
"""


def new_name() -> str:
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(6)}"


class IndexState:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._commit = script(store, (files(__package__) / "commit.lua").read_text())
        self._swap = script(store, (files(__package__) / "swap.lua").read_text())
        self._put = script(store, "redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])")
        self._drop_orphans = script(store, _DROP_ORPHANS)

    def upload(self, partition: int, name: str, segment: Segment | None) -> Listing:
        if segment is None or not segment.size:
            return Listing(0, 0, 0)
        postings = len(segment.postings.documents)
        content = memoryview(pack_segment(segment, compress=postings >= COMPRESS_POSTINGS))
        listing = Listing(segment.size, postings, -(-len(content) // CHUNK_BYTES))
        chunks = keys_of(partition).chunks
        for number, chunk_name in enumerate(chunk_names(name, listing)):
            chunk = content[number * CHUNK_BYTES : (number + 1) * CHUNK_BYTES]
            try:
                self.store.hset(chunks, chunk_name, chunk)
            except OutOfMemoryError:
                # Lua copies and hashes each byte, but a script alone may write to a full Redis.
                self._put([chunks], [chunk_name, bytes(chunk)])
        return listing

    def commit(
        self,
        partition: int,
        origin: int,
        name: str,
        listing: Listing,
        records: Sequence[tuple[str, bytes, bool]],
    ) -> None:
        """`records` are (id, record, whether it may replace its own version)."""
        arguments: list[bytes | str | int] = [
            VERSION.pack(origin),
            name,
            listing.encode(),
            listing.chunks,
        ]
        for document_id, record, reprocess in records:
            arguments += document_id, record, b"1" if reprocess else b"0"
        if not self._commit([records_key(partition), *keys_of(partition)], arguments):
            raise Unavailable("Redis lost a segment before it was committed")
        self.store.publish(CHANNEL, partition)

    def swap(
        self,
        partition: int,
        manifest: Manifest,
        parts: Collection[str],
        still_dead: I64,
        name: str,
        listing: Listing,
    ) -> bool:
        """False if the partition is no longer as in `manifest`. Then the new chunks are dropped."""
        dropped_any = len(still_dead) < len(manifest.dead)
        read, left = (manifest.dead.tobytes(), still_dead.tobytes()) if dropped_any else (b"", b"")
        arguments: list[bytes | str | int] = [manifest.merge_mark, hashlib.sha1(read).hexdigest()]
        arguments += len(read), left, name, listing.encode(), listing.chunks
        for part in parts:
            arguments += part, manifest.segments[part].chunks
        swapped = bool(self._swap(keys_of(partition), arguments))
        self.store.publish(CHANNEL, partition)
        return swapped

    def orphans(self, partition: int) -> set[str]:
        """Chunks of no listed segment: on their way in, or left by a process that died."""
        chunks = map(bytes.decode, self.store.hkeys(keys_of(partition).chunks))
        listed = read_manifest(self.store, partition).segments
        return {chunk for chunk in chunks if chunk.partition(":")[0] not in listed}

    def drop_orphans(self, partition: int, chunks: Collection[str]) -> None:
        """Safe at any time: a commit or a swap that misses a chunk changes nothing."""
        keys = keys_of(partition)
        self._drop_orphans([keys.manifest, keys.chunks], list(chunks))
