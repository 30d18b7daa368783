"""The stored documents: one Redis hash for each partition, from qualified id to record.

A record is a version, the stamp of the copy that is indexed, a size, and the document. With a size
of 0 the document is compressed protobuf. Otherwise that many bytes are protobuf without the text,
which follows in UTF-16: for Chinese that is nearly as small, and costs nothing to write and little
to read. Last comes a checksum of all that and the id, if the size's top bits are set: format 1
wrote none. A tombstone is the version alone.
"""

import struct
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import xxhash
import zstandard
from google.protobuf.message import DecodeError

from wenliu.core.ids import qualified_id, split_id
from wenliu.core.text.utf16 import from_utf16
from wenliu.core.versions import partition_of
from wenliu.storage.connection import Store, key, partition_tag
from wenliu.storage.reindexing import request_scan
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

# Big-endian, so that Lua can read a version as two numbers, high part first.
VERSION = struct.Struct(">Q")
_HEAD = struct.Struct(">Q8sI")
# Four bits, so that one flipped bit cannot hide the checksum.
_CHECKSUM_BYTES, _HAS_CHECKSUM = 8, 0xF << 28
_IDS_PER_READ = 1000


class _Codec(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codec = _Codec()


def records_key(partition: int) -> str:
    return key(partition_tag(partition), "index", "documents")


def make_record(write: Write, stamp: bytes) -> bytes:
    if write.delete:
        return VERSION.pack(write.version)
    fields = write.document.SerializeToString()
    if utf16 := write.wide_text:
        parts = [_HEAD.pack(write.version, stamp, _HAS_CHECKSUM | len(fields)), fields, utf16]
    else:
        parts = [_HEAD.pack(write.version, stamp, _HAS_CHECKSUM), _codec.compress(fields)]
    content = b"".join(parts)
    return content + xxhash.xxh3_64_digest(content, xxhash.xxh3_64_intdigest(_name(write.document)))


def _name(document: Document) -> bytes:
    return qualified_id(document.collection, document.id).encode()


def is_intact(name: bytes, record: bytes) -> bool:
    if len(record) < _HEAD.size:
        return len(record) == VERSION.size
    if _HEAD.unpack_from(record)[2] & _HAS_CHECKSUM:
        content, seed = memoryview(record)[:-_CHECKSUM_BYTES], xxhash.xxh3_64_intdigest(name)
        return xxhash.xxh3_64_digest(content, seed) == record[-_CHECKSUM_BYTES:]
    salvaged = salvage(record)
    return salvaged is not None and _name(salvaged.document) == name


def salvage(record: bytes) -> Write | None:
    """What can be read of a record that may be damaged."""
    try:
        return next(iter(stored_writes([record])), None)
    except (DecodeError, zstandard.ZstdError, struct.error, MemoryError):
        return None


def _verified(store: Store, partition: int, name: bytes, record: bytes | None) -> bytes | None:
    """A damaged record reads as missing, and the rebuild makes a dead letter of it."""
    if record is None or is_intact(name, record):
        return record
    request_scan(store, partition)
    return None


def stamp_of(record: bytes | None) -> bytes:
    """Empty for a tombstone, or for no record."""
    return record[VERSION.size : VERSION.size + 8] if record else b""


def parts_of(record: bytes | memoryview) -> tuple[bytes | memoryview, bytes | memoryview]:
    """Its serialized document, and its text if that is stored in UTF-16."""
    marked = _HEAD.unpack_from(record)[2]
    end = len(record) - (_CHECKSUM_BYTES if marked & _HAS_CHECKSUM else 0)
    if not (size := marked & ~_HAS_CHECKSUM):
        return _codec.decompress(record[_HEAD.size : end]), b""
    middle = _HEAD.size + size
    return record[_HEAD.size : middle], record[middle:end]


def document_of(record: bytes | memoryview) -> Document:
    serialized, utf16 = parts_of(record)
    document = Document.FromString(bytes(serialized))
    if utf16:
        document.text = from_utf16(utf16)
    return document


def read_records(store: Store, partition: int, ids: Sequence[str | bytes]) -> list[bytes | None]:
    records: list[bytes | None] = []
    for first in range(0, len(ids), _IDS_PER_READ):
        records += store.hmget(records_key(partition), ids[first : first + _IDS_PER_READ])
    names = (name.encode() if isinstance(name, str) else name for name in ids)
    return [_verified(store, partition, *pair) for pair in zip(names, records, strict=True)]


def read_stored(
    store: Store, partitions: int, ids: Iterable[str], collection: str = ""
) -> list[Write]:
    """The stored documents with their versions and labels, in order. Missing ids are left out."""
    wanted = list(ids)
    by_partition = defaultdict(list)
    for document_id in wanted:
        by_partition[partition_of(document_id, partitions)].append(document_id)
    records: dict[str, bytes | None] = {}
    for partition, own in by_partition.items():
        qualified = [qualified_id(collection, document_id) for document_id in own]
        records.update(zip(own, read_records(store, partition, qualified), strict=True))
    return stored_writes(records[document_id] for document_id in wanted)


def scan_stored(
    store: Store, partition: int, collection: str | None = None
) -> Iterator[list[Write]]:
    """In pages, each document of a collection, or of all, that is stored throughout the scan."""
    # Redis may return a field twice if the hash shrinks meanwhile.
    cursor, seen = 0, set[bytes]()
    while True:
        cursor, records = store.hscan(records_key(partition), cursor, count=200)
        if writes := stored_writes(
            _verified(store, partition, name, record)
            for name, record in records.items()
            if name not in seen and collection in (None, split_id(name.decode(errors="replace"))[0])
        ):
            yield writes
        seen.update(records)
        if not cursor:
            return


def stored_writes(records: Iterable[bytes | None]) -> list[Write]:
    return [
        Write(document=document_of(record), version=VERSION.unpack_from(record)[0])
        for record in records
        if record and stamp_of(record)
    ]
