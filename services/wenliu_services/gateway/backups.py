"""Backup and restore. Documents go back through the pipeline, which rebuilds all else."""

import time
import uuid
from collections.abc import Iterator
from itertools import islice

from wenliu.engine.index.stored import scan_stored
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.storage.connection import key
from wenliu.storage.reloadable import CHECK_SECONDS
from wenliu.v1 import alerts_pb2 as alerts
from wenliu.v1 import frontier_pb2 as frontier
from wenliu.v1.backup_pb2 import (
    BackupPart,
    BackupRequest,
    BackupResponse,
    Lesson,
    RestoreRequest,
    RestoreResponse,
)
from wenliu_services.gateway.receipts import Receipts

# Each table or model to back up, and the revision key that makes services reload it.
_TABLES = {
    "words:entries": "words:revision",
    "grammars:entries": "grammars:revision",
    "reports:spam": "reports:spam:revision",
    "reports:category": "reports:category:revision",
}
_MODELS = {
    f"models:{name}": f"models:{name}:revision"
    for name in ("segmenter", "tagger", "spam", "classifier")
}
_PART_BYTES = 1 << 20
_ENTRIES_PER_PART = 200


def _key(name: str) -> str:
    return key(*name.split(":"))


class BackupsServicer:
    def __init__(self, context: Context, receipts: Receipts) -> None:
        self._context = context
        self._store = context.store
        self._receipts = receipts
        # Monotonic time by which every stage will have reloaded the last restored model or table.
        self._reloaded_at = 0.0

    def backup(self, _: BackupRequest) -> Iterator[BackupResponse]:
        self._receipts.await_origins(dict(enumerate(self._context.intake.log.ends())))
        for parts in (
            self._models_and_tables(),
            self._documents(),
            self._sources(),
            self._alerts(),
        ):
            yield from (BackupResponse(part=part) for part in parts)

    def restore(self, request: RestoreRequest) -> RestoreResponse:
        part = request.part
        if part.HasField("lesson"):
            self._restore_model_or_table(part.lesson)
        if part.documents:
            time.sleep(max(self._reloaded_at - time.monotonic(), 0))
            answer = self._context.intake.admit(part.documents, restoring=True)
            failures = [one.reason for one in answer.rejected]
            failures += [one.reason for one in self._receipts.wait_for(answer.receipt)]
            if failures:
                raise InvalidInput(f"{len(failures)} documents did not go in: {failures[0]}")
        if part.HasField("source"):
            self._context.peers.call(part.source, frontier.AddSourceResponse)
        if part.HasField("alert"):
            self._restore_alert(part.alert)
        return RestoreResponse()

    def _models_and_tables(self) -> Iterator[BackupPart]:
        for name in _MODELS:
            if model := self._store.get(_key(name)):
                yield BackupPart(lesson=Lesson(name=name, value=model))
        for name in _TABLES:
            entries = self._store.hscan_iter(_key(name), count=_ENTRIES_PER_PART)
            while some := {
                one.decode(): value for one, value in islice(entries, _ENTRIES_PER_PART)
            }:
                yield BackupPart(lesson=Lesson(name=name, entries=some))

    def _documents(self) -> Iterator[BackupPart]:
        part, size = BackupPart(), 0
        for partition in range(self._context.partitions):
            for writes in scan_stored(self._store, partition):
                for write in writes:
                    part.documents.append(write.document)
                    if (size := size + write.ByteSize()) > _PART_BYTES:
                        yield part
                        part, size = BackupPart(), 0
        yield part

    def _sources(self) -> Iterator[BackupPart]:
        if "frontier" in self._context.settings.without:
            return
        listed = self._context.peers.call(
            frontier.ListSourcesRequest(), frontier.ListSourcesResponse
        )
        for source in listed.sources:
            # A crawl that had finished does not start again unasked.
            paused = source.state in (source.PAUSED, source.DONE)
            yield BackupPart(
                source=frontier.AddSourceRequest(settings=source.settings, paused=paused)
            )

    def _alerts(self) -> Iterator[BackupPart]:
        # Read from Redis, because the alerts RPCs redact secrets.
        for _, record in self._store.hscan_iter(key("alerts", "alerts"), count=_ENTRIES_PER_PART):
            if (alert := alerts.StoredAlert.FromString(record).alert).name:
                yield BackupPart(alert=alert)

    def _restore_model_or_table(self, lesson: Lesson) -> None:
        if lesson.name in _MODELS:
            self._store.set(_key(lesson.name), lesson.value)
        elif lesson.name in _TABLES and lesson.entries:
            self._store.hset(_key(lesson.name), mapping=dict(lesson.entries))
        else:
            raise InvalidInput(f"a backup holds nothing called {lesson.name!r}")
        self._store.set(_key((_TABLES | _MODELS)[lesson.name]), uuid.uuid4().hex)
        self._reloaded_at = time.monotonic() + CHECK_SECONDS

    def _restore_alert(self, alert: alerts.Alert) -> None:
        peers = self._context.peers
        if not self._store.hexists(key("alerts", "names"), alert.name):
            fields = alerts.AddAlertRequest.DESCRIPTOR.fields_by_name
            request = alerts.AddAlertRequest(**{name: getattr(alert, name) for name in fields})
            peers.call(request, alerts.AddAlertResponse)
        if alert.paused:
            pause = alerts.UpdateAlertRequest(alert=alert.name, paused=True)
            peers.call(pause, alerts.UpdateAlertResponse)
