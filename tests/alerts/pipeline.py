"""The real intake, indexer and alerts on one Redis, with batches moved by hand."""

import threading

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS, Rows
from wenliu.core.versions import make_origin
from wenliu.runtime.stream.log import Entry
from wenliu.runtime.stream.versioning import Versioner
from wenliu.storage.connection import key, partition_tag
from wenliu.v1 import alerts_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.alerts.service import build
from wenliu_services.indexer.service import build as build_indexer


class Pipeline:
    def __init__(self, context):
        self.context = context
        self.service = build(context)
        self.alerts = self.service.servicers["Alerts"]
        self.indexer = build_indexer(context).stage
        self._read = ["0"] * context.partitions
        self._threads = []
        # What dedup would say, by id.
        self.groups = {}

    def start(self, service=None):
        for worker in (service or self.service).workers:
            self._threads.append(threading.Thread(target=worker, daemon=True))
            self._threads[-1].start()

    def stop(self):
        self.context.stopping.set()
        self.alerts._notifier.announce("due")
        for thread in self._threads:
            thread.join()

    def admit(self, id, text="", group="", **fields):
        self.groups[id] = group
        self.context.intake.admit([Document(id=id, text=text, **fields)])

    def waiting(self):
        batches = []
        for partition, after in enumerate(self._read):
            stream = key(partition_tag(partition), "documents")
            for entry_id, fields in self.context.store.xrange(stream, f"({after}"):
                self._read[partition] = entry_id.decode()
                entry = Entry(make_origin(*map(int, entry_id.split(b"-"))), fields[b"batch"])
                batches += Versioner(self.context.store).batches(partition, [entry])
        for batch in batches:
            for document in batch.documents:
                document.duplicate_group = self.groups.get(document.id, "")
        return batches

    def handle(self, *batches):
        for batch in batches:
            batch = Batch(batch.writes, batch.partition, batch.origin, batch.start)
            bounds = np.zeros(2 * len(batch.writes) + 1, np.int32)
            batch[WORDS] = Rows(np.zeros(0, WORDS.dtype), bounds)
            self.indexer.handle(batch)
            self.service.stage.handle(batch)
        return batches

    def ingest(self, id, text="", group="", **fields):
        self.admit(id, text, group, **fields)
        return self.handle(*self.waiting())

    def delete(self, *ids):
        self.context.intake.delete(ids)
        return self.handle(*self.waiting())

    def add(self, query, url=None, format=None, secret="", **fields):
        destination = url and pb.Destination(url=url, format=format, secret=secret)
        request = pb.AddAlertRequest(query=query, destination=destination, **fields)
        return self.alerts.add_alert(request)

    def update(self, name, **fields):
        return self.alerts.update_alert(pb.UpdateAlertRequest(alert=name, **fields))

    def get(self, name):
        return self.alerts.get_alert(pb.GetAlertRequest(alert=name)).alert

    def matched(self, name):
        request = pb.ListAlertMatchesRequest(alert=name, limit=1000)
        return [match.hit.id for match in self.alerts.list_alert_matches(request).matches][::-1]

    def watch(self, **fields):
        """The stream, and the cursor with which it said that it is listening."""
        stream = self.alerts.watch(pb.WatchRequest(**fields))
        first = next(stream)
        assert not first.matches
        return stream, first.cursor
