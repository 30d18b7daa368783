"""Sends what is new or changed into the pipeline, and marks or deletes what is gone."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import orjson
import xxhash

from wenliu.core.times import now
from wenliu.errors import NotFound, Overloaded, Unavailable
from wenliu.runtime.service import Context
from wenliu.runtime.stream.intake import read_receipt
from wenliu.storage.outages import Stopping
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu.v1.search_pb2 import GetDocumentRequest, GetDocumentResponse
from wenliu_services.frontier.keys import SourceKeys, fingerprint
from wenliu_services.frontier.queues import Change
from wenliu_services.frontier.visits import Visit

logger = logging.getLogger("wenliu")

Result = TypeVar("Result")

_RETRY_SECONDS = 0.5
_DIGEST_BYTES = 8
# No page has this digest, so one that comes back is sent again, without its mark.
_MARKED_GONE = bytes(_DIGEST_BYTES)


class Sender:
    """For one turn. What it has sent goes into `change`, to be recorded with the visits."""

    def __init__(self, context: Context, source: pb.StoredSource, change: Change) -> None:
        self._context = context
        self._source = source
        self._keys = SourceKeys.of(source.id)
        self._change = change

    def send(self, visits: list[Visit]) -> None:
        """Blocks while admission pushes back. A visit whose document is rejected fails."""
        ids = {document.id for visit in visits for document in visit.documents}
        ids.update(visit.record.document_id for visit in visits if visit.record.document_id)
        if not ids:
            return
        held = self._context.store.hmget(self._keys.documents, list(map(fingerprint, ids)))
        known: dict[str, bytes | None] = dict(zip(ids, held, strict=True))
        outgoing: dict[str, tuple[Visit, Document]] = {}
        deleted = []
        for visit in visits:
            record, giver = visit.record, fingerprint(visit.record.url)
            for document in visit.documents:
                digest = xxhash.xxh3_64_digest(document.SerializeToString(), self._source.salt)
                before = known[document.id]
                # Of the URLs that share a canonical one, that one speaks, or else the first.
                is_free = before is None or before.startswith(_MARKED_GONE)
                if is_free or document.id == record.url or (before or b"").endswith(giver):
                    known[document.id] = digest + giver
                    self._hold(document.id, digest + giver)
                    if before is None or not before.startswith(digest):
                        outgoing[document.id] = visit, document
            before = known.get(record.document_id)
            if before and before.endswith(giver) and _is_withdrawn(visit):
                if visit.forbidden or self._source.settings.delete_gone:
                    deleted.append(record.document_id)
                    self._drop(record.document_id)
                elif not before.startswith(_MARKED_GONE):
                    self._hold(record.document_id, _MARKED_GONE + giver)
                    with suppress(NotFound):
                        marked = self._patiently(partial(self._marked_gone, record.document_id))
                        outgoing[record.document_id] = visit, marked
        if deleted:
            self._note(self._context.intake.delete(deleted))
        if outgoing:
            self._admit(list(outgoing.values()))

    def _hold(self, document_id: str, entry: bytes) -> None:
        self._change.add("HSET", self._keys.documents, fingerprint(document_id), entry)

    def _drop(self, document_id: str) -> None:
        self._change.add("HDEL", self._keys.documents, fingerprint(document_id))

    def _admit(self, outgoing: list[tuple[Visit, Document]]) -> None:
        documents = [document for _, document in outgoing]
        response = self._patiently(partial(self._context.intake.admit, documents))
        for rejection in response.rejected:
            visit, document = outgoing[rejection.index]
            visit.state, visit.reason, visit.validators = pb.URL_FAILED, rejection.reason, None
            self._drop(document.id)
        sent = len(documents) - len(response.rejected)
        self._change.add("HINCRBY", self._keys.health, "sent", sent)
        self._note(response.receipt)

    def _marked_gone(self, document_id: str) -> Document:
        request = GetDocumentRequest(id=document_id)
        document = self._context.peers.call(request, GetDocumentResponse).document
        metadata = orjson.loads(document.metadata or "{}") | {"gone": now()}
        document.metadata = orjson.dumps(metadata).decode()
        return document

    def _note(self, receipt: str) -> None:
        for placed in read_receipt(receipt):
            self._change.add("ZADD", self._keys.origins, "GT", placed.origin, placed.partition)

    def _patiently(self, call: Callable[[], Result]) -> Result:
        """The turn keeps its host meanwhile, so nothing more is fetched from it."""
        warned = False
        while True:
            try:
                return call()
            except (Overloaded, Unavailable) as error:
                if not warned:
                    logger.warning("the crawl of %s waits: %s", self._source.settings.url, error)
                warned = True
            if self._context.stopping.wait(_RETRY_SECONDS):
                raise Stopping


def _is_withdrawn(visit: Visit) -> bool:
    """Whether the page no longer stands behind the document that it gave."""
    if visit.state == pb.URL_REDIRECTED:
        return visit.entries[0].url != visit.record.document_id
    return visit.forbidden or visit.state == pb.URL_GONE
