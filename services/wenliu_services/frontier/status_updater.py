"""Commits a fetch round: documents first, then discovered URLs, then each URL's status.

A crash after any step repeats the round, which sends the same documents under the same ids.
"""

import time
from itertools import compress, islice

from wenliu.core.times import now
from wenliu.runtime.service import Context
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu_services.frontier import keys, policy, traps
from wenliu_services.frontier.keys import SourceKeys, fingerprint
from wenliu_services.frontier.parsing import FetchResult, ResponseParser
from wenliu_services.frontier.queues import CHUNK, Lease, Queues, Transaction
from wenliu_services.frontier.sending import Sender

MAX_ATTEMPTS = 4
# A response with Retry-After is a temporary failure, so it gets more attempts.
MAX_ATTEMPTS_WITH_RETRY_AFTER = 12
MAX_BACKOFF_SECONDS = 60.0

COUNTED_STATES = {pb.URL_GONE: "gone", pb.URL_FAILED: "failed", pb.URL_SKIPPED: "skipped"}


class StatusUpdater:
    def __init__(
        self,
        context: Context,
        queues: Queues,
        lease: Lease,
        source: pb.StoredSource,
        parser: ResponseParser,
    ) -> None:
        self._context, self._queues, self._lease = context, queues, lease
        self._source, self._parser = source, parser
        self._store = context.store
        self._keys = SourceKeys.of(source.id)
        self._transaction = self._transaction_if_source_exists().add("EXPECT", keys.LEASES, *lease)

    def commit(self, results: list[FetchResult]) -> float:
        """Returns the seconds to back off from the host after errors."""
        current = self._queues.source(self._source.id)
        if current is None or current.revision != self._source.revision:
            return max(result.wait_seconds for result in results)
        for result in results:
            self._apply_retry_limit(result)
        Sender(self._context, self._source, self._transaction).send(results)
        self._prune_traps(results)
        productive = self._discover(results)
        wait_seconds = self._host_backoff(results)
        for result in results:
            self._record(result, result.record.url in productive, wait_seconds)
        self._transaction.add("HDEL", self._keys.claims, self._lease.host)
        self._queues.apply(self._transaction)
        return wait_seconds

    def _transaction_if_source_exists(self) -> Transaction:
        return Transaction().add("EXISTS", keys.SOURCES, self._source.id)

    def _apply_retry_limit(self, result: FetchResult) -> None:
        record = result.record
        allowed = MAX_ATTEMPTS_WITH_RETRY_AFTER if result.wait_seconds else MAX_ATTEMPTS
        result.retry = result.retry and record.attempts + 1 < allowed
        unread = result.state in (pb.URL_FAILED, pb.URL_SKIPPED) and not result.retry
        unwanted = result.forbidden or result.out_of_scope
        if unread and record.title and not unwanted and not record.document_id:
            result.documents.append(self._parser.as_listed(record, record.url))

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

    def _discover(self, results: list[FetchResult]) -> set[str]:
        """Queue the URLs that are new or said to be updated. Returns the URLs that gave any."""
        referrers = {
            link: result for result in reversed(results) for link in reversed(result.links)
        }
        referrers = {url: v for url, v in referrers.items() if self._parser.may_follow(v, url)}
        entries = {entry.url: entry for result in results for entry in result.entries}
        referrers |= {entry.url: result for result in results for entry in result.entries}
        productive = set()
        remaining = iter(referrers)
        while urls := list(islice(remaining, CHUNK)):
            url_hashes = list(map(fingerprint, urls))
            transaction, queued = self._transaction_if_source_exists(), {}
            for url, url_hash, known in zip(
                urls, url_hashes, self._queues.records(self._source.id, url_hashes), strict=True
            ):
                entry, referrer = entries.get(url), referrers[url]
                if known is None:
                    record = entry or _linked_from(referrer, url)
                    transaction.add("HSETNX", self._keys.urls, url_hash, record.SerializeToString())
                elif entry and entry.updated not in ("", known.updated) and not entry.redirects:
                    record, known.updated = known, entry.updated
                    transaction.add("HSET", self._keys.urls, url_hash, record.SerializeToString())
                else:
                    if (
                        referrer.state == known.state == pb.URL_REDIRECTED
                        and known.reason == f"to {referrer.record.url}"
                    ):
                        referrer.state, referrer.reason = pb.URL_FAILED, "it redirects in a circle"
                    continue
                queued[url_hash] = record
                productive.add(referrer.record.url)
            if queued:
                self._queues.enqueue(transaction, self._source.id, queued)
                self._queues.apply(transaction)
        return productive

    def _host_backoff(self, results: list[FetchResult]) -> float:
        host_errors = [result for result in results if result.host_error]
        if not host_errors:
            self._transaction.add("HDEL", keys.HOST_FAILURES, self._lease.host)
            self._transaction.add("HDEL", self._keys.health, "host_failing")
            return 0.0
        count = int(self._store.hget(keys.HOST_FAILURES, self._lease.host) or 0)
        self._transaction.add("HSET", keys.HOST_FAILURES, self._lease.host, count + 1)
        if policy.site_of(host_errors[0].record.url) == policy.site_of(self._source.settings.url):
            self._transaction.add("HSET", self._keys.health, "host_failing", 1)
        return max(_backoff(count), *(result.wait_seconds for result in host_errors))

    def _record(self, result: FetchResult, gave_urls: bool, host_backoff: float) -> None:
        record, transaction, settings = result.record, self._transaction, self._source.settings
        url_hash = fingerprint(record.url)
        member = keys.queue_member(self._source.id, url_hash)
        self._update_health(result)
        record.reason, record.fetch_time = result.reason, now()
        if result.retry:
            wait = max(host_backoff, result.wait_seconds, _backoff(record.attempts))
            record.attempts += 1
        else:
            changed = gave_urls or bool(
                result.digests and result.digests.exact != record.text_digest
            )
            self._update_record(result)
            wait = record.revisit_seconds = policy.next_revisit_interval(settings, record, changed)
            transaction.add("SREM", self._keys.pending, url_hash)
        if result.retry or (settings.every_seconds and not result.out_of_scope):
            transaction.add("ZADD", keys.REVISITS, time.time() + wait, member)
        else:
            transaction.add("ZREM", keys.REVISITS, member)
        transaction.add("ZREM", keys.queue_key(self._lease.host), member)
        transaction.add("HSET", self._keys.urls, url_hash, record.SerializeToString())

    def _update_record(self, result: FetchResult) -> None:
        record = result.record
        for state, step in ((record.state, -1), (result.state, 1)):
            if state in COUNTED_STATES:
                self._transaction.add("HINCRBY", self._keys.health, COUNTED_STATES[state], step)
        record.state, record.attempts = result.state, 0
        if result.state != pb.URL_FETCHED or result.validators:
            record.etag, record.last_modified = result.validators or ("", "")
            record.revision = self._source.revision
        if result.digests:
            record.text_digest = result.digests.exact
        if result.documents and (result.digests or record.role == StoredUrl.ITEM):
            record.document_id = result.documents[0].id
            if result.documents[0].text != record.summary:
                record.summary = ""

    def _update_health(self, result: FetchResult) -> None:
        health, record = self._keys.health, result.record
        if result.out_of_scope:
            return
        self._transaction.add("HINCRBY", health, "fetched", 1).add(
            "HSET", health, "fetch_time", now()
        )
        is_seed = record.role == StoredUrl.SEED
        unread = result.state in COUNTED_STATES and not result.forbidden
        if result.state == pb.URL_FAILED or (is_seed and unread):
            error = f"{record.url}: {result.reason}"
            self._transaction.add("HSET", health, "error", error, "error_time", now())
        # If the seed redirects, its target decides the source's health.
        if is_seed and result.state != pb.URL_REDIRECTED:
            self._transaction.add("HSET", health, "seed_failing", int(unread))


def _linked_from(result: FetchResult, url: str) -> StoredUrl:
    parent = result.record
    return StoredUrl(
        url=url,
        role=StoredUrl.LINK,
        depth=parent.depth + 1,
        site=parent.site,
        fruitful_depth=parent.fruitful_depth,
        parent_shape=traps.shape_of(parent.url),
    )


def _backoff(failures: int) -> float:
    return min(2.0 ** min(failures, 10), MAX_BACKOFF_SECONDS)
