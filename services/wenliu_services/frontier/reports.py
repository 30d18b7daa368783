"""Records a turn: its documents first, then its new URLs, and last that its visits are done.

A crash after any step repeats the turn, which sends the same documents under the same ids.
"""

import time
from itertools import compress, islice

from wenliu.core.times import now
from wenliu.runtime.service import Context
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu_services.frontier import keys, policy, traps
from wenliu_services.frontier.keys import SourceKeys, fingerprint
from wenliu_services.frontier.queues import CHUNK, Change, Lease, Queues
from wenliu_services.frontier.sending import Sender
from wenliu_services.frontier.visits import Reader, Visit

MAX_ATTEMPTS = 4
# When the server has said how long to wait, it has not said no.
MAX_INVITED_ATTEMPTS = 12
LONGEST_BACKOFF_SECONDS = 60.0

COUNTED_STATES = {pb.URL_GONE: "gone", pb.URL_FAILED: "failed", pb.URL_SKIPPED: "skipped"}


class Report:
    def __init__(
        self,
        context: Context,
        queues: Queues,
        lease: Lease,
        source: pb.StoredSource,
        reader: Reader,
    ) -> None:
        self._context, self._queues, self._lease = context, queues, lease
        self._source, self._reader = source, reader
        self._store = context.store
        self._keys = SourceKeys.of(source.id)
        self._change = self._guarded().add("EXPECT", keys.LEASES, *lease)

    def file(self, visits: list[Visit]) -> float:
        """Returns how long the host must rest because of trouble."""
        current = self._queues.source(self._source.id)
        if current is None or current.revision != self._source.revision:
            return max(visit.rest for visit in visits)
        for visit in visits:
            self._weigh_failure(visit)
        Sender(self._context, self._source, self._change).send(visits)
        self._stop_at_dead_ends(visits)
        fruitful = self._discover(visits)
        rest = self._rest_after(visits)
        for visit in visits:
            self._record(visit, visit.record.url in fruitful, rest)
        self._change.add("HDEL", self._keys.claims, self._lease.host)
        self._queues.apply(self._change)
        return rest

    def _guarded(self) -> Change:
        return Change().add("EXISTS", keys.SOURCES, self._source.id)

    def _weigh_failure(self, visit: Visit) -> None:
        record = visit.record
        allowed = MAX_INVITED_ATTEMPTS if visit.rest else MAX_ATTEMPTS
        visit.retry = visit.retry and record.attempts + 1 < allowed
        unread = visit.state in (pb.URL_FAILED, pb.URL_SKIPPED) and not visit.retry
        unwanted = visit.forbidden or visit.unvisited
        if unread and record.title and not unwanted and not record.document_id:
            visit.documents.append(self._reader.as_listed(record, record.url))

    def _stop_at_dead_ends(self, visits: list[Visit]) -> None:
        pages = [(visit, visit.digests) for visit in visits if visit.digests]
        if not pages:
            return
        asked = [digest for _, digests in pages for digest in digests]
        seen = set(compress(asked, self._store.smismember(self._keys.texts, asked)))
        shapes = [traps.shape_of(visit.record.url) for visit, _ in pages]
        credits = self._store.zmscore(self._keys.shapes, shapes)
        for (visit, digests), credit in zip(pages, credits, strict=True):
            record = visit.record
            if digests.loose not in seen:
                record.fruitful_depth = record.depth
                self._change.add("ZADD", self._keys.shapes, "GT", record.depth, record.parent_shape)
            record.fruitful_depth = max(record.fruitful_depth, int(credit or 0))
            # A revisit finds the page's own text, which does not make it a copy.
            if digests.exact != record.text_digest:
                title = visit.documents[0].title if visit.documents else ""
                record.patience = traps.patience(record.url, title, digests, seen)
            if record.depth - record.fruitful_depth >= record.patience:
                visit.links, visit.reason = [], "its links are not followed: nothing new is here"
            seen.update(digests)
        self._change.add_all("SADD", self._keys.texts, asked)

    def _discover(self, visits: list[Visit]) -> set[str]:
        """Queue the URLs that are new or said to be updated. Returns the URLs that gave any."""
        finders = {link: visit for visit in reversed(visits) for link in reversed(visit.links)}
        finders = {url: v for url, v in finders.items() if self._reader.may_follow(v, url)}
        entries = {entry.url: entry for visit in visits for entry in visit.entries}
        finders |= {entry.url: visit for visit in visits for entry in visit.entries}
        fruitful = set()
        remaining = iter(finders)
        while urls := list(islice(remaining, CHUNK)):
            prints = list(map(fingerprint, urls))
            change, queued = self._guarded(), {}
            for url, url_print, known in zip(
                urls, prints, self._queues.records(self._source.id, prints), strict=True
            ):
                entry, finder = entries.get(url), finders[url]
                if known is None:
                    record = entry or _linked_from(finder, url)
                    change.add("HSETNX", self._keys.urls, url_print, record.SerializeToString())
                elif entry and entry.updated not in ("", known.updated) and not entry.redirects:
                    record, known.updated = known, entry.updated
                    change.add("HSET", self._keys.urls, url_print, record.SerializeToString())
                else:
                    if (
                        finder.state == known.state == pb.URL_REDIRECTED
                        and known.reason == f"to {finder.record.url}"
                    ):
                        finder.state, finder.reason = pb.URL_FAILED, "it redirects in a circle"
                    continue
                queued[url_print] = record
                fruitful.add(finder.record.url)
            if queued:
                self._queues.enqueue(change, self._source.id, queued)
                self._queues.apply(change)
        return fruitful

    def _rest_after(self, visits: list[Visit]) -> float:
        troubled = [visit for visit in visits if visit.host_trouble]
        if not troubled:
            self._change.add("HDEL", keys.TROUBLES, self._lease.host)
            self._change.add("HDEL", self._keys.health, "host_failing")
            return 0.0
        count = int(self._store.hget(keys.TROUBLES, self._lease.host) or 0)
        self._change.add("HSET", keys.TROUBLES, self._lease.host, count + 1)
        if policy.site_of(troubled[0].record.url) == policy.site_of(self._source.settings.url):
            self._change.add("HSET", self._keys.health, "host_failing", 1)
        return max(_backoff(count), *(visit.rest for visit in troubled))

    def _record(self, visit: Visit, gave_urls: bool, host_rest: float) -> None:
        record, change, settings = visit.record, self._change, self._source.settings
        url_print = fingerprint(record.url)
        ticket = keys.make_ticket(self._source.id, url_print)
        self._note_health(visit)
        record.reason, record.fetch_time = visit.reason, now()
        if visit.retry:
            wait = max(host_rest, visit.rest, _backoff(record.attempts))
            record.attempts += 1
        else:
            changed = gave_urls or bool(visit.digests and visit.digests.exact != record.text_digest)
            self._remember(visit)
            wait = record.revisit_seconds = policy.next_rest(settings, record, changed)
            change.add("SREM", self._keys.pending, url_print)
        if visit.retry or (settings.every_seconds and not visit.unvisited):
            change.add("ZADD", keys.REVISITS, time.time() + wait, ticket)
        else:
            change.add("ZREM", keys.REVISITS, ticket)
        change.add("ZREM", keys.queue_key(self._lease.host), ticket)
        change.add("HSET", self._keys.urls, url_print, record.SerializeToString())

    def _remember(self, visit: Visit) -> None:
        record = visit.record
        for state, step in ((record.state, -1), (visit.state, 1)):
            if state in COUNTED_STATES:
                self._change.add("HINCRBY", self._keys.health, COUNTED_STATES[state], step)
        record.state, record.attempts = visit.state, 0
        if visit.state != pb.URL_FETCHED or visit.validators:
            record.etag, record.last_modified = visit.validators or ("", "")
            record.revision = self._source.revision
        if visit.digests:
            record.text_digest = visit.digests.exact
        if visit.documents and (visit.digests or record.role == StoredUrl.ITEM):
            record.document_id = visit.documents[0].id
            if visit.documents[0].text != record.summary:
                record.summary = ""

    def _note_health(self, visit: Visit) -> None:
        health, record = self._keys.health, visit.record
        if visit.unvisited:
            return
        self._change.add("HINCRBY", health, "fetched", 1).add("HSET", health, "fetch_time", now())
        is_seed = record.role == StoredUrl.SEED
        unread = visit.state in COUNTED_STATES and not visit.forbidden
        if visit.state == pb.URL_FAILED or (is_seed and unread):
            error = f"{record.url}: {visit.reason}"
            self._change.add("HSET", health, "error", error, "error_time", now())
        # A redirect leaves the verdict to where it leads.
        if is_seed and visit.state != pb.URL_REDIRECTED:
            self._change.add("HSET", health, "seed_failing", int(unread))


def _linked_from(visit: Visit, url: str) -> StoredUrl:
    parent = visit.record
    return StoredUrl(
        url=url,
        role=StoredUrl.LINK,
        depth=parent.depth + 1,
        site=parent.site,
        fruitful_depth=parent.fruitful_depth,
        parent_shape=traps.shape_of(parent.url),
    )


def _backoff(failures: int) -> float:
    return min(2.0 ** min(failures, 10), LONGEST_BACKOFF_SECONDS)
