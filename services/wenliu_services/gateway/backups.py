"""Writes a backup: what users gave the server, and nothing that the pipeline can rebuild."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wenliu.core.ids import split_id
from wenliu.engine.index.stored import scan_stored
from wenliu.runtime import feedback
from wenliu.runtime.service import Context
from wenliu.storage.collections import checked_name
from wenliu.storage.connection import FORMAT_VERSION, key
from wenliu.storage.synonyms import StoredSynonyms
from wenliu.v1 import frontier_pb2 as frontier
from wenliu.v1.alerts_pb2 import StoredAlert
from wenliu.v1.backup_pb2 import BackupPart, BackupRequest, BackupResponse, Lesson
from wenliu_services.gateway.receipts import Receipts
from wenliu_services.gateway.restore import MODELS, Restorer

_PART_BYTES = 1 << 20
_ENTRIES_PER_PART = 2000


class BackupsServicer(Restorer):
    def __init__(self, context: Context, receipts: Receipts) -> None:
        super().__init__(context, receipts)
        self._store = context.store

    def backup(self, request: BackupRequest) -> Iterator[BackupResponse]:
        only = checked_name(request.only) if request.only else None
        self._context.collections.require(only or "")
        names = self._context.collections.names() if only is None else [only]
        self._receipts.await_admitted()
        for part in chain(
            self._shared() if only is None else (),
            (BackupPart(collection=n, settings=self._context.collections.get(n)) for n in names),
            self._synonyms(names),
            self._reports(),
            self._documents(only),
            self._sources(names),
            self._alerts(),
        ):
            if only in (None, part.collection):
                part.format = FORMAT_VERSION
                yield BackupResponse(part=part)

    def _shared(self) -> Iterator[BackupPart]:
        for name in MODELS:
            if model := self._store.get(key("models", name)):
                yield BackupPart(lesson=Lesson(name=f"models:{name}", value=model))
        for table in ("words", "dismissed", "grammars"):
            entries = self._store.hscan_iter(key(table, "entries"), count=_ENTRIES_PER_PART)
            yield from _in_parts(f"{table}:entries", ((n.decode(), v) for n, v in entries))

    def _synonyms(self, collections: list[str]) -> Iterator[BackupPart]:
        stored = StoredSynonyms(self._store)
        for collection in filter(stored.revision, collections):
            yield BackupPart(collection=collection, synonyms=stored.rules(collection))

    def _reports(self) -> Iterator[BackupPart]:
        for kind in feedback.KINDS:
            by_collection = defaultdict(list)
            for qualified, record in feedback.stored_reports(self._store, kind).items():
                collection, name = split_id(qualified)
                by_collection[collection].append((name, record))
            for collection, records in by_collection.items():
                yield from _in_parts(f"reports:{kind}", records, collection)

    def _documents(self, only: str | None) -> Iterator[BackupPart]:
        parts, size = defaultdict[str, BackupPart](BackupPart), 0
        for partition in range(self._context.partitions):
            for write in chain.from_iterable(scan_stored(self._store, partition, only)):
                part = parts[write.document.collection]
                part.collection = write.document.collection
                part.documents.append(write.document)
                if (size := size + write.ByteSize()) > _PART_BYTES:
                    yield from parts.values()
                    parts, size = defaultdict(BackupPart), 0
        yield from parts.values()

    def _sources(self, collections: list[str]) -> Iterator[BackupPart]:
        if "frontier" in self._context.settings.without:
            return
        for collection in collections:
            export = frontier.ExportSourcesRequest(collection=collection)
            for request in self._context.peers.call(export, frontier.ExportSourcesResponse).sources:
                yield BackupPart(collection=collection, source=request)

    def _alerts(self) -> Iterator[BackupPart]:
        # Read from Redis, because the alerts RPCs redact secrets.
        for _, record in self._store.hscan_iter(key("alerts", "alerts"), count=_ENTRIES_PER_PART):
            if (alert := StoredAlert.FromString(record).alert).name:
                yield BackupPart(collection=alert.collection, alert=alert)


def _in_parts(
    name: str, entries: Iterable[tuple[str, bytes]], collection: str = ""
) -> Iterator[BackupPart]:
    remaining = iter(entries)
    while some := dict(islice(remaining, _ENTRIES_PER_PART)):
        yield BackupPart(collection=collection, lesson=Lesson(name=name, entries=some))
