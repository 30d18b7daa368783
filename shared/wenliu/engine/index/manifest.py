"""Which segments make up a partition, and which of their documents are dead."""

from typing import NamedTuple

import numpy as np

from wenliu.engine.index.packing import unpack_segment
from wenliu.engine.index.segment import Segment
from wenliu.native.jit import I64
from wenliu.storage.connection import Store, key, partition_tag

# Redis serves nobody else while it copies a value. Just under 1 MiB: with Redis's own header, a
# full one would be rounded up by a quarter.
CHUNK_BYTES = 1_048_000
# Every change is announced here, as a hint only. The message is the partition.
CHANNEL = key("index", "changes")


class Keys(NamedTuple):
    # A hash: "origin", "dead" and "merge" (see Manifest), and each segment's name to its Listing.
    manifest: str
    # A string of the stamps of documents that were replaced or deleted, until a merge drops them.
    dead: str
    # A hash from a segment's name, a colon and a number to that chunk of it.
    chunks: str


def keys_of(partition: int) -> Keys:
    return Keys(*(key(partition_tag(partition), "index", name) for name in Keys._fields))


class Listing(NamedTuple):
    documents: int
    postings: int
    chunks: int

    def encode(self) -> str:
        return " ".join(map(str, self))


class Manifest(NamedTuple):
    segments: dict[str, Listing]
    # The highest of any batch so far.
    origin: int
    # Random marks of the last change to the dead stamps, and of the last merge.
    dead_mark: bytes
    merge_mark: bytes
    dead: I64

    def dead_since(self, earlier: "Manifest") -> I64 | None:
        """The stamps that were added. None if others went too, in a merge or a rollback."""
        known = len(earlier.dead)
        grown = self.dead is earlier.dead or np.array_equal(self.dead[:known], earlier.dead)
        return self.dead[known:] if grown else None


NO_MANIFEST = Manifest({}, 0, b"", b"", np.zeros(0, np.int64))

_READ = """#!lua flags=no-writes
local changed = (redis.call('HGET', KEYS[1], 'dead') or '') ~= ARGV[1]
return {redis.call('HGETALL', KEYS[1]), changed and (redis.call('GET', KEYS[2]) or '')}
"""


def read_manifest(store: Store, partition: int, known: Manifest = NO_MANIFEST) -> Manifest:
    """At one instant. The dead stamps are read only if they differ from those `known`."""
    keys = keys_of(partition)
    pairs, dead = store.eval(_READ, 2, keys.manifest, keys.dead, known.dead_mark)
    fields = dict(zip(pairs[::2], pairs[1::2], strict=True))
    origin = int.from_bytes(fields.pop(b"origin", b""))
    marks = fields.pop(b"dead", b""), fields.pop(b"merge", b"")
    # Names begin with the time, so this is oldest first.
    segments = {name.decode(): Listing(*map(int, fields[name].split())) for name in sorted(fields)}
    stamps = known.dead if dead is None else np.frombuffer(dead, np.int64)
    return Manifest(segments, origin, *marks, stamps)


def chunk_names(name: str, listing: Listing) -> list[str]:
    return [f"{name}:{number}" for number in range(listing.chunks)]


def read_segment(store: Store, partition: int, name: str, listing: Listing) -> Segment | None:
    """None if it has left the manifest since."""
    chunks = [store.hget(keys_of(partition).chunks, chunk) for chunk in chunk_names(name, listing)]
    return None if None in chunks else unpack_segment(b"".join(chunks))
