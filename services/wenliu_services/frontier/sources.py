"""The RPCs: adding, watching, pausing and removing sources."""

import secrets
from collections.abc import Iterator
from itertools import islice

from wenliu.core.urls import authority_of, canonical_url, has_userinfo, origin_of
from wenliu.errors import InvalidInput, NotFound
from wenliu.runtime.stream.intake import BatchLocation, write_receipt
from wenliu.v1 import frontier_pb2 as pb
from wenliu_services.frontier import keys, policy
from wenliu_services.frontier.keys import SOURCES, SourceKeys
from wenliu_services.frontier.queues import CHUNK, Queues, Transaction

MAX_DELAY_SECONDS = 86_400
MAX_EVERY_SECONDS = 366 * 86_400


class Frontier:
    def __init__(self, queues: Queues) -> None:
        self._queues = queues
        self._store = queues.store

    def add_source(self, request: pb.AddSourceRequest) -> pb.AddSourceResponse:
        settings = _checked(request.settings)
        source_id = keys.source_id(settings.url)
        source = self._queues.source(source_id) or pb.StoredSource(id=source_id)
        if request.resend:
            source.salt = secrets.randbits(64)
        if request.resend or source.settings != settings:
            source.revision = secrets.randbits(64)
        source.settings.CopyFrom(settings)
        source.paused = request.paused
        own, seed_hash = SourceKeys.of(source_id), keys.fingerprint(settings.url)
        known = list(self._fingerprints(source_id))
        seed = pb.StoredUrl(url=settings.url, role=pb.StoredUrl.SEED)
        transaction = _save_transaction(source).add("DEL", keys.robots_key(origin_of(settings.url)))
        transaction.add("HSETNX", own.urls, seed_hash, seed.SerializeToString())
        self._queues.enqueue(transaction, source_id, {seed_hash: seed})
        self._queues.apply(transaction)
        # A page that answers 304 shows no links, so all that is known is queued outright.
        self._queues.requeue(source_id, [one for one in known if one != seed_hash])
        return pb.AddSourceResponse(source=self._describe(source))

    def get_source(self, request: pb.GetSourceRequest) -> pb.GetSourceResponse:
        return pb.GetSourceResponse(source=self._describe(self._find(request.id)))

    def list_sources(self, request: pb.ListSourcesRequest) -> pb.ListSourcesResponse:
        sources = map(pb.StoredSource.FromString, self._store.hvals(SOURCES))
        ordered = sorted(sources, key=lambda source: source.settings.url)
        return pb.ListSourcesResponse(sources=map(self._describe, ordered))

    def list_source_urls(self, request: pb.ListSourceUrlsRequest) -> pb.ListSourceUrlsResponse:
        token = request.page_token or "0"
        if not (token.isascii() and token.isdecimal() and len(token) < 20):
            raise InvalidInput("page_token is not one that this listing gave")
        urls = SourceKeys.of(self._find(request.id).id).urls
        cursor, stored = self._store.hscan(urls, int(token), count=CHUNK)
        response = pb.ListSourceUrlsResponse(next_page_token=str(cursor or ""))
        for record in map(pb.StoredUrl.FromString, stored.values()):
            record.state = record.state or pb.URL_QUEUED
            if request.state in (pb.URL_STATE_UNSPECIFIED, record.state):
                names = pb.SourceUrl.DESCRIPTOR.fields_by_name
                response.urls.add(**{name: getattr(record, name) for name in names})
        return response

    def pause_source(self, request: pb.PauseSourceRequest) -> pb.PauseSourceResponse:
        return pb.PauseSourceResponse(source=self._describe(self._set_paused(request.id, True)))

    def resume_source(self, request: pb.ResumeSourceRequest) -> pb.ResumeSourceResponse:
        source = self._set_paused(request.id, False)
        pending = self._store.sscan_iter(SourceKeys.of(source.id).pending, count=CHUNK)
        self._queues.requeue(source.id, list(pending))
        return pb.ResumeSourceResponse(source=self._describe(source))

    def remove_source(self, request: pb.RemoveSourceRequest) -> pb.RemoveSourceResponse:
        """Its URLs are dropped from a host's queue when that host is next leased."""
        source_id = self._find(request.id).id
        members = (keys.queue_member(source_id, one) for one in self._fingerprints(source_id))
        self._set_paused(source_id, True)
        while some := list(islice(members, CHUNK)):
            self._queues.apply(Transaction().add("ZREM", keys.REVISITS, *some))
        transaction = Transaction().add("HDEL", SOURCES, source_id)
        for key in SourceKeys.of(source_id):
            transaction.add("UNLINK", key)
        self._queues.apply(transaction)
        return pb.RemoveSourceResponse()

    def _find(self, name: str) -> pb.StoredSource:
        by_url = keys.source_id(_parse_user_url(name) or "")
        source = self._queues.source(name) or self._queues.source(by_url)
        if source is None:
            raise NotFound(f"no source has the id or URL {name!r}")
        return source

    def _fingerprints(self, source_id: str) -> Iterator[bytes]:
        urls = self._store.hscan_iter(SourceKeys.of(source_id).urls, count=CHUNK)
        return (url_hash for url_hash, _ in urls)

    def _set_paused(self, name: str, paused: bool) -> pb.StoredSource:
        source = self._find(name)
        source.paused = paused
        self._queues.apply(_save_transaction(source))
        return source

    def _describe(self, source: pb.StoredSource) -> pb.Source:
        own = SourceKeys.of(source.id)
        # Read `pending` first: once it is empty, the other counts are final.
        with self._store.pipeline(transaction=False) as reads:
            reads.scard(own.pending).hlen(own.documents).hgetall(own.health)
            reads.zrange(own.origins, 0, -1, withscores=True)
            queued, pages, stored, origins = reads.execute()
        health = {name.decode(): value.decode() for name, value in stored.items()}
        idle = pb.Source.WAITING if source.settings.every_seconds else pb.Source.DONE
        described = pb.Source(
            id=source.id,
            settings=source.settings,
            state=pb.Source.PAUSED if source.paused else pb.Source.CRAWLING if queued else idle,
            healthy="1" not in (health.get("seed_failing"), health.get("host_failing")),
            last_error=health.get("error"),
            last_error_time=health.get("error_time"),
            last_fetch_time=health.get("fetch_time"),
            pages=pages,
            queued=queued,
            receipt=write_receipt(
                BatchLocation(int(part), int(origin), b"") for part, origin in origins
            ),
        )
        for name in ("gone", "failed", "skipped", "fetched", "sent"):
            setattr(described, name, min(max(int(health.get(name, 0)), 0), 2**32 - 1))
        return described


def _save_transaction(source: pb.StoredSource) -> Transaction:
    return Transaction().add("HSET", SOURCES, source.id, source.SerializeToString())


def _parse_user_url(given: str) -> str | None:
    """As people type it, perhaps with no scheme."""
    given = given.strip()
    return canonical_url(given if "://" in given else f"https://{given}")


def _checked(settings: pb.SourceSettings) -> pb.SourceSettings:
    url = _parse_user_url(settings.url)
    if not url or len(url) > policy.MAX_URL_LENGTH or settings.url.startswith(("/", ".")):
        raise InvalidInput(f"{settings.url[:200]!r} is not an HTTP or HTTPS address")
    if has_userinfo(settings.url):
        raise InvalidInput("a source's URL cannot hold a user name or password")
    settings.url = url
    for at, host in enumerate(settings.hosts):
        if not (host_url := _parse_user_url(host)):
            raise InvalidInput(f"{host[:200]!r} is not a host")
        settings.hosts[at] = authority_of(host_url).removesuffix(":80")
    if not 0 <= settings.delay_seconds <= MAX_DELAY_SECONDS:
        raise InvalidInput(f"the delay must be from 0 to {MAX_DELAY_SECONDS:,} seconds")
    if not 0 <= settings.every_seconds <= MAX_EVERY_SECONDS:
        raise InvalidInput("the time between visits must be from 0 seconds to a year")
    for pattern in (*settings.include, *settings.exclude):
        if not pattern.startswith(("*", "http")):
            raise InvalidInput(f"a pattern is for whole URLs: try '*{pattern}*' for {pattern!r}")
    policy.selectors_of(settings).check()
    return settings
