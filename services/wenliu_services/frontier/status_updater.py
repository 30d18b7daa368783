"""Commits a fetch round: documents first, then discovered URLs, then each URL's status.

A crash after any step repeats the round, which sends the same documents under the same ids.
"""

import time
from itertools import compress

from wenliu.core.times import now
from wenliu.runtime.service import Context
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu_services.frontier import format1, health, items, keys, policy, repeats, traps
from wenliu_services.frontier.articles import as_listed, needs_stand_in
from wenliu_services.frontier.discovery import LISTED_FIELDS, discover
from wenliu_services.frontier.keys import SourceKeys, fingerprint
from wenliu_services.frontier.obstacles import is_like_title
from wenliu_services.frontier.queues import Lease, Queues, Transaction
from wenliu_services.frontier.results import FetchResult
from wenliu_services.frontier.sending import Sender

MAX_ATTEMPTS = 4
# A response with Retry-After is a temporary failure, so it gets more attempts.
MAX_ATTEMPTS_WITH_RETRY_AFTER = 12
MAX_BACKOFF_SECONDS = 60.0
_RECORD_FORMAT = 2


class StatusUpdater:
    def __init__(
        self, context: Context, queues: Queues, lease: Lease, source: pb.StoredSource
    ) -> None:
        self._context, self._queues, self._lease = context, queues, lease
        self._source = source
        self._store = context.store
        self._keys = SourceKeys.of(source.id)
        self._transaction = Transaction().add("EXISTS", keys.SOURCES, source.id)
        self._transaction.add("EXPECT", keys.LEASES, *lease)

    def commit(self, results: list[FetchResult]) -> float:
        """Returns the seconds to back off from the host after errors."""
        current = self._queues.source(self._source.id)
        if current is None or current.revision != self._source.revision:
            return max(result.wait_seconds for result in results)
        wait_seconds = self._host_backoff(results)
        results = self._still_current(results)
        results += repeats.refuse_repeats(self._queues, self._source.id, results, self._transaction)
        for result in results:
            self._apply_retry_limit(result)
            if result.items is not None:
                self._identify_items(result, result.items)
        self._drop_later_pages(results)
        Sender(self._context, self._queues, self._source, self._transaction).send(results)
        self._prune_traps(results)
        productive = discover(self._queues, self._source, results)
        for result in results:
            self._record(result, result.record.url in productive, wait_seconds)
        self._transaction.add("HDEL", self._keys.claims, self._lease.host)
        self._queues.apply(self._transaction)
        return wait_seconds

    def _still_current(self, results: list[FetchResult]) -> list[FetchResult]:
        """Without items that their feed has changed meanwhile. Those stay in the queue."""
        records = [one.record for one in results if one.record.role == StoredUrl.ITEM]
        stored = self._queues.records(self._source.id, [fingerprint(one.url) for one in records])
        stale = {
            old.url
            for old, new in zip(records, stored, strict=True)
            if new and any(getattr(old, name) != getattr(new, name) for name in LISTED_FIELDS)
        }
        return [result for result in results if result.record.url not in stale]

    def _apply_retry_limit(self, result: FetchResult) -> None:
        record = result.record
        allowed = MAX_ATTEMPTS_WITH_RETRY_AFTER if result.wait_seconds else MAX_ATTEMPTS
        result.retry = result.retry and record.attempts + 1 < allowed
        if not result.retry and needs_stand_in(result):
            result.documents.append(as_listed(self._source.settings, record))

    def _identify_items(self, result: FetchResult, listed: list[StoredUrl]) -> None:
        field, url = fingerprint(result.record.url), policy.fetch_url(result.record)
        stored = self._store.hget(self._keys.items, field)
        known = list(pb.StoredItems.FromString(stored or b"").items)
        if stored is None and not result.record.backlog:
            known = list(format1.known_items(self._queues, self._source.id, listed, url))
        found, memory = items.identify(listed, known, url)
        for item in found:
            # Format 1 lost all but one of the items that share a link. They are no news now.
            item.backlog |= stored is None and item.shared
        if (new := pb.StoredItems(items=memory).SerializeToString()) != stored:
            self._transaction.add("HSET", self._keys.items, field, new)
        result.entries = [item for item in found if item.link]
        unlinked = [as_listed(self._source.settings, item) for item in found if not item.link]
        result.documents = unlinked[: self._source.settings.max_pages or None]
        for document in result.documents:
            document.url = ""

    def _drop_later_pages(self, results: list[FetchResult]) -> None:
        """An article's later pages are in its document, and give none of their own."""
        parts = [fingerprint(url) for result in results for url in result.parts]
        self._transaction.add_all("SADD", self._keys.parts, parts)
        held = zip(parts, self._queues.records(self._source.id, parts), strict=True)
        stored = [
            part for part, one in held if one and one.document_id and one.state == pb.URL_FETCHED
        ]
        pages = [
            result
            for result in results
            if result.state == pb.URL_FETCHED and result.record.role != StoredUrl.SEED
        ]
        asked = [fingerprint(result.record.url) for result in pages]
        known = self._store.smismember(self._keys.parts, asked) if asked else []
        for result, url_hash, is_known in zip(pages, asked, known, strict=True):
            if is_known or url_hash in parts:
                result.state, result.reason = pb.URL_SKIPPED, "it is a later page of an article"
                result.documents, result.article, result.forbidden = [], None, True
        # Those that were read before their first page come up again, and are then dropped.
        self._queues.requeue(self._source.id, [part for part in stored if part not in asked])

    def _prune_traps(self, results: list[FetchResult]) -> None:
        pages = [(result, result.digests) for result in results if result.digests]
        if not pages:
            return
        asked = [digest for _, digests in pages for digest in digests]
        seen = set(compress(asked, self._store.smismember(self._keys.texts, asked)))
        shapes = [traps.shape_of(result.record.url) for result, _ in pages]
        credits = self._store.zmscore(self._keys.shapes, shapes)
        for (result, digests), credit in zip(pages, credits, strict=True):
            record = result.record
            if digests.loose not in seen:
                record.fruitful_depth = record.depth
                self._transaction.add(
                    "ZADD", self._keys.shapes, "GT", record.depth, record.parent_shape
                )
            record.fruitful_depth = max(record.fruitful_depth, int(credit or 0))
            # A revisit finds the page's own text, which does not make it a copy.
            if digests.exact != record.text_digest:
                title = result.documents[0].title if result.documents else ""
                record.patience = traps.extra_depth(record.url, title, digests, seen)
            if record.depth - record.fruitful_depth >= record.patience:
                result.links, result.reason = [], "its links are not followed: nothing new is here"
            seen.update(digests)
        self._transaction.add_all("SADD", self._keys.texts, asked)

    def _host_backoff(self, results: list[FetchResult]) -> float:
        host_errors = [result for result in results if result.host_error]
        if not host_errors:
            self._transaction.add("HDEL", keys.HOST_FAILURES, self._lease.host)
            self._transaction.add("HDEL", self._keys.health, "host_failing")
            return 0.0
        count = int(self._store.hget(keys.HOST_FAILURES, self._lease.host) or 0)
        self._transaction.add("HSET", keys.HOST_FAILURES, self._lease.host, count + 1)
        if policy.site_of(policy.fetch_url(host_errors[0].record)) == policy.site_of(
            self._source.settings.url
        ):
            self._transaction.add("HSET", self._keys.health, "host_failing", 1)
        return max(_backoff(count), *(result.wait_seconds for result in host_errors))

    def _record(self, result: FetchResult, gave_urls: bool, host_backoff: float) -> None:
        record, transaction, settings = result.record, self._transaction, self._source.settings
        url_hash = fingerprint(record.url)
        member = keys.queue_member(self._source.id, url_hash)
        if record.trail and result.state not in (pb.URL_QUEUED, pb.URL_REDIRECTED):
            result.reason = f"{result.reason} (at {record.trail[-1][:200]})".lstrip()
        health.count_visit(transaction, self._keys.health, result)
        record.reason, record.fetch_time, record.format = result.reason, now(), _RECORD_FORMAT
        transaction.add("ZREM", keys.queue_key(self._lease.host), member)
        if result.state == pb.URL_QUEUED:
            transaction.add("HSET", self._keys.urls, url_hash, record.SerializeToString())
            self._queues.enqueue(transaction, self._source.id, {url_hash: record})
            return
        if result.retry:
            wait = max(host_backoff, result.wait_seconds, _backoff(record.attempts))
            record.attempts += 1
        else:
            digests = None if result.blocked else result.digests
            changed = gave_urls or bool(digests and digests.exact != record.text_digest)
            self._update_record(result)
            wait = record.revisit_seconds = policy.next_revisit_interval(settings, record, changed)
            transaction.add("SREM", self._keys.pending, url_hash)
        if result.retry or (settings.every_seconds and not result.out_of_scope):
            transaction.add("ZADD", keys.REVISITS, time.time() + wait, member)
        else:
            transaction.add("ZREM", keys.REVISITS, member)
        transaction.add("HSET", self._keys.urls, url_hash, record.SerializeToString())

    def _update_record(self, result: FetchResult) -> None:
        record = result.record
        health.count_state(self._transaction, self._keys.health, result)
        record.state, record.blocked, record.attempts = result.state, result.blocked, 0
        record.backlog &= result.state != pb.URL_FETCHED
        record.ClearField("trail")
        record.temporary = False
        if result.state != pb.URL_FETCHED or result.validators:
            record.etag, record.last_modified = result.validators or ("", "")
            record.revision = self._source.revision
        if result.digests and not result.blocked:
            record.text_digest = result.digests.exact
        if result.stored_wall:
            record.document_id = ""
        if result.documents and result.items is None:
            record.document_id = result.documents[0].id
        if result.article:
            record.article.CopyFrom(result.article)
            record.article.salt = self._source.salt
            is_unused = record.summary not in result.documents[0].text[: len(record.summary)]
            if (
                is_unused
                and not record.shared
                and is_like_title(record.title, result.article.title)
            ):
                record.summary = ""


def _backoff(failures: int) -> float:
    return min(2.0 ** min(failures, 10), MAX_BACKOFF_SECONDS)
