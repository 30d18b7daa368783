"""The only writer of `documents`: validation, backpressure and partitioning."""

import time
from collections.abc import Iterable
from datetime import UTC
from typing import NamedTuple

import xxhash

from wenliu.core.documents import COMPUTED_FIELDS
from wenliu.core.times import now, parse_time
from wenliu.core.versions import MAX_BATCH_WRITES, partition_of
from wenliu.core.writes import move_text_out
from wenliu.errors import Full, InvalidInput, Overloaded
from wenliu.runtime.settings import Settings
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.runtime.stream.admission import check_id, prepare
from wenliu.runtime.stream.log import Log, entries_between
from wenliu.storage.capacity import disk_shortage, memory_shortage
from wenliu.storage.collections import Collections
from wenliu.storage.connection import Store
from wenliu.storage.outages import OUTAGES
from wenliu.v1 import batch_pb2
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu.v1.ingest_pb2 import IngestResponse

CAPACITY_CHECK_SECONDS = 0.1
# An entry is closed at this size. With the largest document on top, it fits a Kafka message.
ENTRY_BYTES = 1 << 20

# A partition and a collection.
_Target = tuple[int, str]


class BatchLocation(NamedTuple):
    """Where a batch was appended to the log."""

    partition: int
    origin: int
    batch_id: bytes


def write_receipt(batches: Iterable[BatchLocation]) -> str:
    return ",".join(f"{part}.{origin}.{batch_id.hex()}" for part, origin, batch_id in batches)


def read_receipt(receipt: str) -> list[BatchLocation]:
    try:
        rows = [row.split(".") for row in receipt.split(",") if row]
        return [
            BatchLocation(int(part), int(origin), bytes.fromhex(id_)) for part, origin, id_ in rows
        ]
    except ValueError:
        raise InvalidInput("this is not a receipt from Ingest") from None


class Intake:
    """Each method returns once its writes are durable."""

    def __init__(
        self, log: Log, store: Store, settings: Settings, partitions: int, collections: Collections
    ) -> None:
        self.log = log
        self._collections = collections
        self._store = store
        self._settings = settings
        self._partitions = partitions
        self._folder = StorageSettings().redis_folder
        self._next_check = 0.0

    def admit(
        self,
        documents: Iterable[Document],
        batch_id: str | None = None,
        collection: str = "",
        restoring: bool = False,
        silent: bool = False,
    ) -> IngestResponse:
        """Take the valid documents, and say what is wrong with the others.

        Documents that are being restored keep the time of their first ingest. Silent ones alert
        nobody.
        """
        self._check_capacity()
        response = IngestResponse()
        # In one message, which saves allocating each.
        writes, ids, add_write = [], [], batch_pb2.Batch().writes.add
        for index, document in enumerate(documents):
            write = add_write(silent=True) if silent else add_write()
            (own := write.document).CopyFrom(document)
            try:
                size = prepare(own, self._settings.timezone)
                if collection:
                    own.collection = collection
                if restoring:
                    parse_time(document.ingested, UTC)
                    own.ingested = document.ingested
                move_text_out(write, size)
                writes.append(self._serialized(write))
                ids.append(own.id)
            except InvalidInput as error:
                response.rejected.add(index=index, reason=str(error))
                ids.append("")
        response.ids.extend(ids)
        if writes:
            self._collections.create(collection)
        response.receipt = self._append(writes, batch_id)
        return response

    def delete(self, ids: Iterable[str], batch_id: str | None = None, collection: str = "") -> str:
        """Returns a receipt. Deletes bypass backpressure, because they free memory."""
        writes = [
            Write(document=Document(id=id_, collection=collection), delete=True) for id_ in ids
        ]
        for write in writes:
            check_id(write.document.id)
        return self._append([*map(self._serialized, writes)], batch_id)

    def resubmit(self, writes: list[Write], even_if_full: bool = False) -> str:
        """Send writes again under their own versions, without their labels. Returns a receipt."""
        if not (even_if_full or all(write.delete for write in writes)):
            self._check_capacity()
        for write in writes:
            for name in COMPUTED_FIELDS - {"ingested", "collection"}:
                write.document.ClearField(name)
            write.ClearField("words")
            move_text_out(write, write.ByteSize())
        return self._append([*map(self._serialized, writes)], None)

    def _serialized(self, write: Write) -> tuple[_Target, bytes]:
        document = write.document
        target = partition_of(document.id, self._partitions), document.collection
        return target, write.SerializeToString()

    def _append(self, writes: list[tuple[_Target, bytes]], batch_id: str | None) -> str:
        payloads, ids = [], []
        for number, (partition, group) in enumerate(_entries(writes)):
            body = batch_pb2.SerializedWrites(writes=group).SerializeToString()
            # Hash the content too, so that a reused batch id does not drop different writes.
            seed = xxhash.xxh3_64_intdigest(f"{number} {batch_id}".encode())
            ids.append(xxhash.xxh3_128_digest(body, seed) if batch_id else b"")
            head = batch_pb2.Batch(id=ids[-1], admitted=now()).SerializeToString()
            payloads.append((partition, head + body))
        try:
            origins = self.log.append(payloads) if payloads else []  # commit step 1
        except OUTAGES:
            self._check_disk()
            raise
        return write_receipt(
            map(BatchLocation, [partition for partition, _ in payloads], origins, ids)
        )

    def _check_disk(self) -> None:
        """It asks nothing of Redis, which a full disk may have ended."""
        if shortage := disk_shortage(self._folder):
            raise Full(shortage)

    def _check_capacity(self) -> None:
        self._check_disk()
        if time.monotonic() < self._next_check:
            return
        backlog = max(map(entries_between, self.log.finished(), self.log.ends()))
        if backlog >= self._settings.max_backlog:
            raise Overloaded(f"the pipeline is {backlog} batches behind; try again shortly")
        if shortage := memory_shortage(self._store) or disk_shortage(self._folder, self._store):
            raise (Overloaded if backlog else Full)(shortage)
        self._next_check = time.monotonic() + CAPACITY_CHECK_SECONDS


def _entries(writes: list[tuple[_Target, bytes]]) -> list[tuple[int, list[bytes]]]:
    """Log entries, each of one partition and one collection."""
    groups: list[tuple[int, list[bytes]]] = []
    filling: dict[_Target, list[bytes]] = {}
    sizes: dict[_Target, int] = {}
    for target, write in writes:
        group = filling.get(target)
        if not group or sizes[target] >= ENTRY_BYTES or len(group) == MAX_BATCH_WRITES:
            group = filling[target] = []
            sizes[target] = 0
            groups.append((target[0], group))
        group.append(write)
        sizes[target] += len(write)
    return groups
