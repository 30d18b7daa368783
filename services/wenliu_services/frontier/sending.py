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
from wenliu_services.frontier.parsing import FetchResult
from wenliu_services.frontier.queues import Transaction

logger = logging.getLogger("wenliu")

Result = TypeVar("Result")

_RETRY_SECONDS = 0.5
_DIGEST_BYTES = 8
# No page has this digest, so a page that reappears is sent again without the `gone` mark.
_MARKED_GONE = bytes(_DIGEST_BYTES)


class Sender:
    """Sends one fetch round's documents, and adds their digests to its `transaction`."""

    def __init__(self, context: Context, source: pb.StoredSource, transaction: Transaction) -> None:
        self._context = context
        self._source = source
        self._keys = SourceKeys.of(source.id)
        self._transaction = transaction

    def send(self, results: list[FetchResult]) -> None:
        """Blocks under backpressure. A fetch whose document is rejected is marked failed."""
        ids = {document.id for result in results for document in result.documents}
        ids.update(result.record.document_id for result in results if result.record.document_id)
        if not ids:
            return
        held = self._context.store.hmget(self._keys.documents, list(map(fingerprint, ids)))
        known: dict[str, bytes | None] = dict(zip(ids, held, strict=True))
        outgoing: dict[str, tuple[FetchResult, Document]] = {}
        deleted = []
        for result in results:
            record, owner = result.record, fingerprint(result.record.url)
            for document in result.documents:
                digest = xxhash.xxh3_64_digest(document.SerializeToString(), self._source.salt)
                before = known[document.id]
                # The canonical URL owns the document; failing that, the first URL that gave it.
                is_free = before is None or before.startswith(_MARKED_GONE)
                if is_free or document.id == record.url or (before or b"").endswith(owner):
                    known[document.id] = digest + owner
                    self._store_digest(document.id, digest + owner)
                    if before is None or not before.startswith(digest):
                        outgoing[document.id] = result, document
            before = known.get(record.document_id)
            if before and before.endswith(owner) and _is_withdrawn(result):
                if result.forbidden or self._source.settings.delete_gone:
                    deleted.append(record.document_id)
                    self._forget_digest(record.document_id)
                elif not before.startswith(_MARKED_GONE):
                    self._store_digest(record.document_id, _MARKED_GONE + owner)
                    with suppress(NotFound):
                        marked = self._retrying(partial(self._marked_gone, record.document_id))
                        outgoing[record.document_id] = result, marked
        if deleted:
            self._record_origins(self._context.intake.delete(deleted))
        if outgoing:
            self._admit(list(outgoing.values()))

    def _store_digest(self, document_id: str, entry: bytes) -> None:
        self._transaction.add("HSET", self._keys.documents, fingerprint(document_id), entry)

    def _forget_digest(self, document_id: str) -> None:
        self._transaction.add("HDEL", self._keys.documents, fingerprint(document_id))

    def _admit(self, outgoing: list[tuple[FetchResult, Document]]) -> None:
        documents = [document for _, document in outgoing]
        response = self._retrying(partial(self._context.intake.admit, documents))
        for rejection in response.rejected:
            result, document = outgoing[rejection.index]
            result.state, result.reason, result.validators = pb.URL_FAILED, rejection.reason, None
            self._forget_digest(document.id)
        sent = len(documents) - len(response.rejected)
        self._transaction.add("HINCRBY", self._keys.health, "sent", sent)
        self._record_origins(response.receipt)

    def _marked_gone(self, document_id: str) -> Document:
        request = GetDocumentRequest(id=document_id)
        document = self._context.peers.call(request, GetDocumentResponse).document
        metadata = orjson.loads(document.metadata or "{}") | {"gone": now()}
        document.metadata = orjson.dumps(metadata).decode()
        return document

    def _record_origins(self, receipt: str) -> None:
        for location in read_receipt(receipt):
            self._transaction.add(
                "ZADD", self._keys.origins, "GT", location.origin, location.partition
            )

    def _retrying(self, call: Callable[[], Result]) -> Result:
        """Retry while holding the host's lease, so that backpressure pauses its crawl."""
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


def _is_withdrawn(result: FetchResult) -> bool:
    """Whether the page is gone, is noindex, or now redirects to another document."""
    if result.state == pb.URL_REDIRECTED:
        return result.entries[0].url != result.record.document_id
    return result.forbidden or result.state == pb.URL_GONE
