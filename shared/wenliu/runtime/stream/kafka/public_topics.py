"""The two topics for users' own programs: documents in, and enriched documents out."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby

import orjson
import xxhash
from google.protobuf.message import DecodeError

from wenliu.client.json_format import to_json
from wenliu.core.batch import Batch
from wenliu.core.documents import document_from, parse_json
from wenliu.core.writes import whole_document
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.runtime.stream.admission import check_id
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.kafka.broker import Record
from wenliu.storage.collections import checked_name
from wenliu.storage.connection import key, script
from wenliu.storage.outages import retry_on_outage
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu.v1.ingest_pb2 import IngestRequest


def enriched(topic: str, as_json: bool, batch: Batch) -> Iterator[Record]:
    """A record a write, under its id. A delete has no value."""
    new = IngestRequest().documents.add
    for write in batch.writes:
        document = whole_document(write, new)
        value = orjson.dumps(to_json(document)) if as_json else document.SerializeToString()
        id_, headers = document.id.encode(), [("version", b"%d" % write.version)]
        if batch.collection:
            headers.append(("collection", batch.collection.encode()))
        yield Record(topic, batch.partition, None if write.delete else value, id_, headers)


class InputConsumer:
    """Admits input records as `Ingest` does, since outside producers do not partition or batch."""

    def __init__(self, context: Context, topic_id: str) -> None:
        self._context = context
        self._topic_id = topic_id
        self._dead_letters = DeadLetters(context.store, context.partitions)
        self._remember = script(context.store, "redis.call('SET', KEYS[1], ARGV[1])")

    def receive(self, partitions: list[list[Record]]) -> None:
        runs = (groupby(records, _action) for records in partitions)
        for action, run in chain.from_iterable(runs):
            retry_on_outage(partial(self._admit, list(run), *action), self._context.stopping)

    def _admit(self, records: list[Record], deleting: bool, named: str) -> None:
        # Kafka's own commit lags by a second, and a record that came again would be a newer write.
        next_offset = key("meta", "input", self._topic_id, records[0].partition)
        first = int(self._context.store.get(next_offset) or 0)
        taken, documents, collection = [], [], ""
        for record in records:
            try:
                if record.offset >= first:
                    collection = checked_name(named)
                    documents.append(_read(record))
                    taken.append(record)
            except InvalidInput as error:
                self._dead_letter(record, str(error))
        batch_id, intake = f"{next_offset} {first}", self._context.intake
        if deleting:
            intake.delete([document.id for document in documents], batch_id, collection)
        else:
            for rejection in intake.admit(documents, batch_id, collection).rejected:
                self._dead_letter(taken[rejection.index], rejection.reason)
        self._remember([next_offset], [max(first, records[-1].offset + 1)])

    def _dead_letter(self, record: Record, reason: str) -> None:
        location = f"partition {record.partition}, offset {record.offset}"
        # It never got a version. This one lies in epoch 0, which no write has.
        version = xxhash.xxh3_64_intdigest(f"{self._topic_id} {location}".encode()) >> 12
        self._dead_letters.add(0, Write(version=version), "input", f"{location}: {reason}")


def _action(record: Record) -> tuple[bool, str]:
    """Whether it is a delete, and the collection that its header names."""
    named = dict(record.headers).get("collection") or b""
    return record.value is None, named.decode(errors="replace")


def _read(record: Record) -> Document:
    try:
        if record.value is None:
            check_id(document_id := (record.key or b"").decode())
            return Document(id=document_id)
        # No Document in protobuf begins with any of these bytes.
        if record.value.startswith((b"{", b" ", b"\xef\xbb\xbf")):
            return document_from(parse_json(record.value.decode("utf-8-sig")))
        return Document.FromString(record.value)
    except (DecodeError, UnicodeError):
        raise InvalidInput("neither a JSON object in UTF-8 nor a protobuf Document") from None
