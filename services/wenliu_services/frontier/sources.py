"""The RPCs: adding, editing, watching, pausing and removing sources."""

import asyncio
import secrets
from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from wenliu.core.urls import origin_of
from wenliu.errors import InvalidInput, NotFound
from wenliu.runtime.service import Context
from wenliu.storage.collections import checked_name
from wenliu.v1 import frontier_pb2 as pb
from wenliu_services.frontier import health, keys, policy
from wenliu_services.frontier.keys import SOURCES, SourceKeys
from wenliu_services.frontier.queues import CHUNK, Queues, Transaction
from wenliu_services.frontier.source_settings import (
    ALL_FIELDS,
    changed,
    checked_url,
    given_fields,
    parse_user_url,
)


class _NamesSource(Protocol):
    id: str
    collection: str


class Frontier:
    def __init__(self, context: Context, queues: Queues) -> None:
        self._context, self._queues = context, queues
        self._store = queues.store

    def add_source(self, request: pb.AddSourceRequest) -> pb.AddSourceResponse:
        source = self._stored_or_new(request.settings, request.collection)
        settings = changed(source.settings, request.settings, given_fields(request.settings))
        self._context.collections.create(settings.collection)
        source.paused |= request.paused
        if request.resend:
            source.salt = source.revision = secrets.randbits(64)
        self._save_and_revisit(source, settings)
        return pb.AddSourceResponse(source=self._describe(source))

    def update_source(self, request: pb.UpdateSourceRequest) -> pb.UpdateSourceResponse:
        source = self._find(request)
        if request.settings.url and checked_url(request.settings.url) != source.settings.url:
            raise InvalidInput("a source keeps its URL; add the other as a new source")
        settings = changed(source.settings, request.settings, request.fields or ALL_FIELDS)
        if settings != source.settings:
            self._save_and_revisit(source, settings)
        return pb.UpdateSourceResponse(source=self._describe(source))

    def preview_source(self, request: pb.PreviewSourceRequest) -> pb.PreviewSourceResponse:
        # Its libraries are slow to load, and many servers never crawl.
        from wenliu_services.frontier.preview import preview

        stored = self._stored_or_new(request.settings, request.collection).settings
        settings = changed(stored, request.settings, request.fields or ALL_FIELDS)
        return asyncio.run(preview(settings, self._context.settings.timezone))

    def fetch_source(self, request: pb.FetchSourceRequest) -> pb.FetchSourceResponse:
        source = self._find(request)
        if source.paused:
            raise InvalidInput("the source is paused; resume it first")
        due = []
        for url_hash, stored in self._store.hscan_iter(SourceKeys.of(source.id).urls, count=CHUNK):
            record = pb.StoredUrl.FromString(stored)
            if record.role in policy.LISTINGS or record.state == pb.URL_FAILED:
                due.append(url_hash)
        self._queues.apply(
            Transaction().add("DEL", keys.robots_key(origin_of(source.settings.url)))
        )
        self._queues.requeue(source.id, due)
        return pb.FetchSourceResponse(source=self._describe(source))

    def get_source(self, request: pb.GetSourceRequest) -> pb.GetSourceResponse:
        return pb.GetSourceResponse(source=self._describe(self._find(request)))

    def list_sources(self, request: pb.ListSourcesRequest) -> pb.ListSourcesResponse:
        return pb.ListSourcesResponse(sources=map(self._describe, self._all(request.collection)))

    def export_sources(self, request: pb.ExportSourcesRequest) -> pb.ExportSourcesResponse:
        response = pb.ExportSourcesResponse()
        for source in self._all(request.collection):
            # A crawl that is done does not run again when it is restored.
            paused = self._describe(source).state in (pb.Source.PAUSED, pb.Source.DONE)
            source.settings.collection = ""
            response.sources.add(settings=source.settings, paused=paused)
        return response

    def list_source_urls(self, request: pb.ListSourceUrlsRequest) -> pb.ListSourceUrlsResponse:
        token = request.page_token or "0"
        if not (token.isascii() and token.isdecimal() and len(token) < 20):
            raise InvalidInput("page_token is not one that this listing gave")
        urls = SourceKeys.of(self._find(request).id).urls
        cursor, stored = self._store.hscan(urls, int(token), count=CHUNK)
        response = pb.ListSourceUrlsResponse(next_page_token=str(cursor or ""))
        for record in map(pb.StoredUrl.FromString, stored.values()):
            record.state = record.state or pb.URL_QUEUED
            if request.state in (pb.URL_STATE_UNSPECIFIED, record.state):
                names = pb.SourceUrl.DESCRIPTOR.fields_by_name
                response.urls.add(**{name: getattr(record, name) for name in names})
        return response

    def pause_source(self, request: pb.PauseSourceRequest) -> pb.PauseSourceResponse:
        return pb.PauseSourceResponse(source=self._describe(self._set_paused(request, True)))

    def resume_source(self, request: pb.ResumeSourceRequest) -> pb.ResumeSourceResponse:
        source = self._set_paused(request, False)
        pending = self._store.sscan_iter(SourceKeys.of(source.id).pending, count=CHUNK)
        self._queues.requeue(source.id, list(pending))
        return pb.ResumeSourceResponse(source=self._describe(source))

    def remove_source(self, request: pb.RemoveSourceRequest) -> pb.RemoveSourceResponse:
        """Its URLs are dropped from a host's queue when that host is next leased."""
        source = self._set_paused(request, True)
        source_id = source.id
        members = (keys.queue_member(source_id, one) for one in self._fingerprints(source_id))
        while some := list(islice(members, CHUNK)):
            self._queues.apply(Transaction().add("ZREM", keys.REVISITS, *some))
        self._forget_times(source)
        transaction = Transaction().add("HDEL", SOURCES, source_id)
        for key in SourceKeys.of(source_id):
            transaction.add("UNLINK", key)
        self._queues.apply(transaction)
        return pb.RemoveSourceResponse()

    def _forget_times(self, source: pb.StoredSource) -> None:
        shared = keys.times_key(source.settings.collection)
        documents = self._store.hscan_iter(SourceKeys.of(source.id).documents, count=CHUNK)
        while fields := [field for field, _ in islice(documents, CHUNK)]:
            times = (
                pb.StoredTime.FromString(one or b"") for one in self._store.hmget(shared, fields)
            )
            own = [f for f, time in zip(fields, times, strict=True) if time.source_id == source.id]
            if own:
                self._queues.apply(Transaction().add("HDEL", shared, *own))

    def _stored_or_new(self, given: pb.SourceSettings, collection: str) -> pb.StoredSource:
        collection = collection or checked_name(given.collection)
        settings = pb.SourceSettings(url=checked_url(given.url), collection=collection)
        source_id = keys.source_id(settings.url, settings.collection)
        return self._queues.source(source_id) or pb.StoredSource(id=source_id, settings=settings)

    def _save_and_revisit(self, source: pb.StoredSource, settings: pb.SourceSettings) -> None:
        if source.settings != settings:
            source.revision = secrets.randbits(64)
        source.settings.CopyFrom(settings)
        own, seed_hash = SourceKeys.of(source.id), keys.fingerprint(settings.url)
        known = list(self._fingerprints(source.id))
        seed = pb.StoredUrl(url=settings.url, role=pb.StoredUrl.SEED, backlog=True)
        transaction = _save_transaction(source).add("DEL", keys.robots_key(origin_of(settings.url)))
        transaction.add("HSETNX", own.urls, seed_hash, seed.SerializeToString())
        [stored] = self._queues.records(source.id, [seed_hash])
        self._queues.enqueue(transaction, source.id, {seed_hash: stored or seed})
        self._queues.apply(transaction)
        # A page that answers 304 shows no links, so all that is known is queued outright.
        self._queues.requeue(source.id, [one for one in known if one != seed_hash])

    def _all(self, collection: str) -> list[pb.StoredSource]:
        sources = map(pb.StoredSource.FromString, self._store.hvals(SOURCES))
        own = (source for source in sources if source.settings.collection == collection)
        return sorted(own, key=lambda source: source.settings.url)

    def _find(self, request: _NamesSource) -> pb.StoredSource:
        by_url = keys.source_id(parse_user_url(request.id) or "", request.collection)
        source = self._queues.source(request.id) or self._queues.source(by_url)
        if source is None or source.settings.collection != request.collection:
            raise NotFound(f"no source has the id or URL {request.id!r}")
        return source

    def _fingerprints(self, source_id: str) -> Iterator[bytes]:
        urls = self._store.hscan_iter(SourceKeys.of(source_id).urls, count=CHUNK)
        return (url_hash for url_hash, _ in urls)

    def _set_paused(self, request: _NamesSource, paused: bool) -> pb.StoredSource:
        source = self._find(request)
        source.paused = paused
        self._queues.apply(_save_transaction(source))
        return source

    def _describe(self, source: pb.StoredSource) -> pb.Source:
        return health.describe(self._store, source)


def _save_transaction(source: pb.StoredSource) -> Transaction:
    return Transaction().add("HSET", SOURCES, source.id, source.SerializeToString())
