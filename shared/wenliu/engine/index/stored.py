"""The stored documents: one Redis hash for each partition, from qualified id to record.

A record is a version, the stamp of the copy that is indexed, a size, and the document. With a size
of 0 the document is compressed protobuf. Otherwise that many bytes are protobuf without the text,
which follows in UTF-16: for Chinese that is nearly as small, and costs nothing to write and little
to read. A tombstone is the version alone.
"""

import struct
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import zstandard

from wenliu.core.ids import qualified_id, split_id
from wenliu.core.text.utf16 import from_utf16, to_utf16
from wenliu.core.versions import partition_of
from wenliu.storage.connection import Store, key, partition_tag
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

# Big-endian, so that Lua can read a version as two numbers, high part first.
VERSION = struct.Struct(">Q")
_HEAD = struct.Struct(">Q8sI")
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
        return b"".join([_HEAD.pack(write.version, stamp, len(fields)), fields, utf16])
    return _HEAD.pack(write.version, stamp, 0) + _codec.compress(fields)


def stamp_of(record: bytes | None) -> bytes:
    """Empty for a tombstone, or for no record."""
    return record[VERSION.size : VERSION.size + 8] if record else b""


def _split(record: bytes) -> tuple[Document, memoryview | None]:
    """The document, and its text if that is stored in UTF-16."""
    if not (size := _HEAD.unpack_from(record)[2]):
        return Document.FromString(_codec.decompress(record[_HEAD.size :])), None
    end = _HEAD.size + size
    return Document.FromString(record[_HEAD.size : end]), memoryview(record)[end:]


def split_record(record: bytes) -> tuple[Document, str]:
    """The document, which may lack its text, and the text."""
    document, utf16 = _split(record)
    return document, from_utf16(utf16) if utf16 else document.text


def document_of(record: bytes) -> Document:
    document, text = split_record(record)
    document.text = text
    return document


def utf16_texts(record: bytes) -> tuple[bytes, bytes | memoryview]:
    """Its title and its body."""
    document, utf16 = _split(record)
    return to_utf16(document.title), utf16 or to_utf16(document.text)


def read_records(store: Store, partition: int, ids: Sequence[str | bytes]) -> list[bytes | None]:
    records: list[bytes | None] = []
    for first in range(0, len(ids), _IDS_PER_READ):
        records += store.hmget(records_key(partition), ids[first : first + _IDS_PER_READ])
    return records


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
    # Redis may return a field twice if the hash shrinks meanwhile, but tombstones keep theirs.
    cursor = 0
    while True:
        cursor, records = store.hscan(records_key(partition), cursor, count=200)
        if writes := stored_writes(
            record
            for name, record in records.items()
            if collection in (None, split_id(name.decode())[0])
        ):
            yield writes
        if not cursor:
            return


def stored_writes(records: Iterable[bytes | None]) -> list[Write]:
    return [
        Write(document=document_of(record), version=VERSION.unpack_from(record)[0])
        for record in records
        if record and stamp_of(record)
    ]
