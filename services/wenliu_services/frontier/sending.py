"""Sends what is new or changed into the pipeline, and marks or deletes what is gone."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple, TypeVar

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
from wenliu_services.frontier import policy, times
from wenliu_services.frontier.keys import SourceKeys, fingerprint, times_key
from wenliu_services.frontier.queues import Queues, Transaction
from wenliu_services.frontier.results import FetchResult

logger = logging.getLogger("wenliu")

Result = TypeVar("Result")

_RETRY_SECONDS = 0.5
# What a new source already had is news only if it is more recent than this.
MAX_NEWS_AGE = timedelta(days=1)
# Later on, an article is news unless it is this much older than the source's newest. The time
# between two visits is allowed on top.
MAX_LATENESS = timedelta(days=7)
# No page has this digest, so a page that reappears is sent again without the `gone` mark.
_MARKED_GONE = bytes(8)


class _Held(NamedTuple):
    """What a source knows of a document that it has sent."""

    digest: bytes
    # The digest of its words alone. Empty in format 1.
    words: bytes
    # The fingerprint of the URL that gave it.
    owner: bytes

    @classmethod
    def read(cls, stored: bytes) -> "_Held":
        return cls(stored[:8], stored[8:-16], stored[-16:])


class _Outgoing(NamedTuple):
    result: FetchResult
    document: Document
    silent: bool


def stored_document(context: Context, settings: pb.SourceSettings, name: str) -> Document | None:
    """Waits until search answers: without the stored text, a wall or a summary would replace it."""
    request = GetDocumentRequest(id=name, collection=settings.collection)
    get = partial(context.peers.call, request, GetDocumentResponse)
    with suppress(NotFound):
        return _retrying(context, settings, get).document
    return None


def _retrying(context: Context, settings: pb.SourceSettings, call: Callable[[], Result]) -> Result:
    """Retry while holding the host's lease, so that backpressure pauses its crawl."""
    warned = False
    while True:
        try:
            return call()
        except (Overloaded, Unavailable) as error:
            if not warned:
                logger.warning("the crawl of %s waits: %s", settings.url, error)
            warned = True
        if context.stopping.wait(_RETRY_SECONDS):
            raise Stopping


class Sender:
    """Sends one fetch round's documents, and adds their digests to its `transaction`."""

    def __init__(
        self, context: Context, queues: Queues, source: pb.StoredSource, transaction: Transaction
    ) -> None:
        self._context, self._queues, self._transaction = context, queues, transaction
        self._source, self._settings = source, source.settings
        self._keys = SourceKeys.of(source.id)
        self._held: dict[str, _Held] = {}
        self._outgoing: dict[str, _Outgoing] = {}
        self._deleted: list[str] = []
        # The latest time of publication among the source's documents.
        self._newest = 0.0

    def send(self, results: list[FetchResult]) -> None:
        """Blocks under backpressure. A fetch whose document is rejected is marked failed."""
        ids = {document.id for result in results for document in result.documents}
        ids.update(result.record.document_id for result in results if result.record.document_id)
        if not ids:
            return
        fields, shared = list(map(fingerprint, ids)), times_key(self._settings.collection)
        with self._context.store.pipeline(transaction=False) as reads:
            reads.hmget(self._keys.documents, fields).hmget(shared, fields)
            held, stated, newest = reads.hget(self._keys.health, "newest").execute()
        self._newest = float(newest or 0)
        self._held = {id_: _Held.read(one) for id_, one in zip(ids, held, strict=True) if one}
        best_times = dict(zip(ids, stated, strict=True))
        for result in results:
            for document in result.documents:
                if self._claim(result.record, document):
                    time = pb.StoredTime.FromString(best_times.get(document.id) or b"")
                    if times.reconcile(document, result.record, self._source.id, time):
                        field = fingerprint(document.id)
                        self._transaction.add("HSET", shared, field, time.SerializeToString())
                    self._offer(result, document)
            if _is_withdrawn(result):
                self._withdraw(result)
        if self._deleted:
            collection = self._settings.collection
            self._record_origins(self._context.intake.delete(self._deleted, collection=collection))
        for silent in (True, False):
            if outgoing := [one for one in self._outgoing.values() if one.silent == silent]:
                self._admit(outgoing, silent)

    def _claim(self, record: pb.StoredUrl, document: Document) -> bool:
        """The canonical URL owns a document; failing that, the first URL that gave it."""
        before = self._held.get(document.id)
        if not before or before.digest == _MARKED_GONE or before.owner == fingerprint(record.url):
            return True
        if record.role == pb.StoredUrl.ITEM and not record.document_id:
            [owner] = self._queues.records(self._source.id, [before.owner])
            if owner and owner.title != record.title and document.id != record.url:
                # Another item leads to the same page, so this one stands by its own words.
                document.id = document.url = record.url
                document.title = record.title
                document.text = "\n".join(filter(None, (record.summary, document.text)))
                return True
        is_seed = record.role == pb.StoredUrl.SEED
        return is_seed or document.id in (record.url, record.link)

    def _offer(self, result: FetchResult, document: Document) -> None:
        record, before = result.record, self._held.get(document.id)
        digest = xxhash.xxh3_64_digest(document.SerializeToString(), self._source.salt)
        encoded = (document.title + document.text).encode()
        # Counters of views and comments change at every visit.
        words = xxhash.xxh3_64_digest(encoded.translate(None, b"0123456789"))
        self._hold(document.id, _Held(digest, words, fingerprint(record.url)))
        if before and before.digest == digest:
            return
        if result.state != pb.URL_FETCHED and result.items is None and not result.stored_wall:
            self._keep_stored_text(document, is_first=before is None)
        if before:
            is_reread = result.items is None and record.revision != self._source.revision
            silent = before.words in (b"", words) or is_reread
        else:
            # It is back after it was gone, or has moved.
            silent = record.HasField("article") and not record.temporary
            silent = self._is_old_news(document.published) or silent
        silent = silent or (record.backlog and not _is_recent(document.published))
        self._outgoing[document.id] = _Outgoing(result, document, silent)

    def _is_old_news(self, published: str) -> bool:
        """Also notes the time, if it is the newest."""
        if not published:
            return False
        current = datetime.now(UTC).timestamp()
        stated = min(datetime.fromisoformat(published).timestamp(), current)
        lateness = (self._newest or current) - stated
        if stated > self._newest:
            self._newest = stated
            self._transaction.add("HSET", self._keys.health, "newest", stated)
        return lateness > MAX_LATENESS.total_seconds() + policy.longest_listing_interval(
            self._settings
        )

    def _keep_stored_text(self, document: Document, is_first: bool) -> None:
        """A feed's summary does not replace the article that another source has read."""
        stored = stored_document(self._context, self._settings, document.id)
        # Only a page has links. Without them, it may be this feed's summary before a correction.
        if stored and len(stored.text) > len(document.text) and (is_first or stored.links):
            document.title, document.text = stored.title, stored.text
            document.links.extend(stored.links)
            document.published = document.published or stored.published

    def _withdraw(self, result: FetchResult) -> None:
        document_id = result.record.document_id
        before = self._held.get(document_id)
        if not before or before.owner != fingerprint(result.record.url):
            return
        if result.forbidden or result.stored_wall or self._settings.delete_gone:
            self._deleted.append(document_id)
            self._forget(document_id)
        elif before.digest != _MARKED_GONE:
            self._hold(document_id, before._replace(digest=_MARKED_GONE))
            if marked := stored_document(self._context, self._settings, document_id):
                metadata = orjson.loads(marked.metadata or "{}") | {"gone": now()}
                marked.metadata = orjson.dumps(metadata).decode()
                self._outgoing[document_id] = _Outgoing(result, marked, silent=True)

    def _hold(self, document_id: str, held: _Held) -> None:
        self._held[document_id] = held
        self._transaction.add(
            "HSET", self._keys.documents, fingerprint(document_id), b"".join(held)
        )

    def _forget(self, document_id: str) -> None:
        for key in (self._keys.documents, times_key(self._settings.collection)):
            self._transaction.add("HDEL", key, fingerprint(document_id))

    def _admit(self, outgoing: list[_Outgoing], silent: bool) -> None:
        documents, collection = [one.document for one in outgoing], self._settings.collection
        admit = partial(self._context.intake.admit, documents, collection=collection, silent=silent)
        response = _retrying(self._context, self._settings, admit)
        for rejection in response.rejected:
            result, document, _ = outgoing[rejection.index]
            result.state, result.reason, result.validators = pb.URL_FAILED, rejection.reason, None
            self._forget(document.id)
        sent = len(documents) - len(response.rejected)
        self._transaction.add("HINCRBY", self._keys.health, "sent", sent)
        self._record_origins(response.receipt)

    def _record_origins(self, receipt: str) -> None:
        for location in read_receipt(receipt):
            self._transaction.add(
                "ZADD", self._keys.origins, "GT", location.origin, location.partition
            )


def _is_withdrawn(result: FetchResult) -> bool:
    """Whether the page is gone, is noindex, was a wall, or now redirects to another document."""
    if result.stored_wall:
        # What a feed says of it takes its place.
        return not result.documents
    if result.state == pb.URL_REDIRECTED:
        return result.entries[0].url != result.record.document_id
    return result.forbidden or result.moved or result.state == pb.URL_GONE


def _is_recent(published: str) -> bool:
    if not published:
        return False
    # A bare date stands for any time on that day.
    allowed = MAX_NEWS_AGE + timedelta(days="T00:00:00" in published)
    return datetime.now(UTC) - datetime.fromisoformat(published) < allowed
