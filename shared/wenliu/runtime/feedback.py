"""Users' corrections of a model's verdicts, which every replica keeps in memory."""

from collections.abc import Mapping
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.ids import qualified_id, split_id
from wenliu.errors import InvalidInput
from wenliu.native.jit import U32
from wenliu.nlp.features.sparse import Vectors
from wenliu.runtime.rpc.peers import Peers
from wenliu.storage.connection import Store, key, script
from wenliu.storage.reloadable import Reloadable, announce
from wenliu.v1.ingest_pb2 import ReprocessRequest, ReprocessResponse

# A report outlives an edit. It does not apply to another text that is sent under the same id.
MIN_SHARED_TERMS = 0.5

KINDS = ("spam", "category", "sentiment")

_IS_REPROCESSED = attrgetter("reprocess")

_PUT = """
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') == ARGV[2] then return 0 end
if ARGV[2] == '' then return redis.call('HDEL', KEYS[1], ARGV[1]) end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
return 1
"""


class Report(NamedTuple):
    label: str
    terms: U32  # of the document as it was reported; its text is not kept


class Reports(Reloadable[dict[str, Report]]):
    """`current()` maps each qualified id to its report, in order of id."""

    def __init__(self, store: Store, peers: Peers, name: str) -> None:
        self._peers = peers
        self._key = key("reports", name)
        self._file = script(store, _PUT)
        super().__init__(store, key("reports", name, "revision"), self._read)

    def file(self, collection: str, document_id: str, report: Report | None) -> bool:
        """Store or withdraw a report, then relabel its document. Returns whether it changed."""
        record = report.label.encode() + b"\0" + report.terms.tobytes() if report else b""
        changed = bool(self._file([self._key], [qualified_id(collection, document_id), record]))
        # Also when nothing changed: this may be the retry of a call that failed halfway.
        self.announce()
        self._peers.call(
            ReprocessRequest(ids=[document_id], collection=collection), ReprocessResponse
        )
        return changed

    def labels_in(self, collection: str) -> dict[str, str]:
        """Each reported label, by id."""
        named = ((split_id(name), report.label) for name, report in self.current().items())
        return {name: label for (own, name), label in named if own == collection}

    def labels(self, batch: Batch, vectors: Vectors) -> dict[int, str]:
        """The reported label of each document that has one, by its place in the batch."""
        if any(map(_IS_REPROCESSED, batch.writes)):
            with self._lock:  # the report that sent it here may be a millisecond old
                self._next_check = 0.0
        reports, labels = self.current(), {}
        if not reports:
            return {}
        for place, name in enumerate(batch.qualified_ids):
            if report := reports.get(name):
                terms = vectors.terms[vectors.span(place)]
                shared = np.isin(terms, report.terms).sum()
                if shared >= MIN_SHARED_TERMS * min(len(terms), len(report.terms)):
                    labels[place] = report.label
        return labels

    def _read(self) -> dict[str, Report]:
        reports = {}
        for name, record in sorted(self._store.hscan_iter(self._key, count=500)):
            reports[name.decode()] = _decode(record)
        return reports


def stored_reports(store: Store, kind: str) -> dict[str, bytes]:
    """By qualified id."""
    return {name.decode(): record for name, record in store.hscan_iter(key("reports", kind))}


def restore_reports(store: Store, kind: str, records: Mapping[str, bytes]) -> None:
    try:
        for record in records.values():
            _decode(record)
    except ValueError:
        raise InvalidInput(f"the backup's {kind} reports are damaged") from None
    store.hset(key("reports", kind), mapping=dict(records))
    announce(store, key("reports", kind, "revision"))


def drop_reports(store: Store, collection: str) -> None:
    for kind in KINDS:
        if names := [one for one in stored_reports(store, kind) if split_id(one)[0] == collection]:
            store.hdel(key("reports", kind), *names)
            announce(store, key("reports", kind, "revision"))


def _decode(record: bytes) -> Report:
    label, _, terms = record.partition(b"\0")
    return Report(label.decode(), np.frombuffer(terms, np.uint32))
