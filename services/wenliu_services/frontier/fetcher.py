"""One fetch round on a leased host: a few polite requests, then one commit."""

import asyncio
import logging
import time
from collections import deque
from typing import NamedTuple

from wenliu.core.urls import origin_of
from wenliu.runtime.service import Context
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.client import FetchError, GuardedClient, HttpResponse, PermanentFetchError
from wenliu_services.frontier import keys, policy, robots
from wenliu_services.frontier.parsing import FetchResult, ResponseParser, http_failure, is_html
from wenliu_services.frontier.queues import LEASE_SECONDS, Lease, Queues, Transaction
from wenliu_services.frontier.rendering import Renderer
from wenliu_services.frontier.robots import Robots, parse_robots
from wenliu_services.frontier.status_updater import StatusUpdater

logger = logging.getLogger("wenliu")

# No request starts later than this in a round. With the default delay, a round is one request.
ROUND_SECONDS = 0.5
MAX_URLS_PER_ROUND = 64
# Requests at once to a host that needs no delay.
CONNECTIONS = 4
# Larger responses are parsed in a thread, so that they do not block the event loop.
_INLINE_BYTES = 1 << 18
# The wait while other hosts have reserved the rest of a source's page limit.
_CLAIM_WAIT_SECONDS = 0.2


class FetchContext(NamedTuple):
    context: Context
    queues: Queues
    client: GuardedClient
    renderer: Renderer


class HostFetcher:
    def __init__(self, shared: FetchContext, lease: Lease) -> None:
        self._shared, self._lease = shared, lease
        self._results: list[FetchResult] = []
        self._delay = 0.0
        # Monotonic time at which the next request to the host is allowed.
        self._next_fetch_at = 0.0

    async def run(self) -> None:
        queues = self._shared.queues
        heartbeat = asyncio.create_task(self._keep_lease())
        try:
            if work := await asyncio.to_thread(queues.peek, self._lease.host, MAX_URLS_PER_ROUND):
                await self._work(*work)
        except asyncio.CancelledError:
            self._defer(self._delay)
            raise
        finally:
            heartbeat.cancel()
            wait_seconds = max(self._next_fetch_at - time.monotonic(), 0.0)
            await asyncio.to_thread(queues.release, self._lease, wait_seconds)

    async def _keep_lease(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            await asyncio.to_thread(self._shared.queues.renew, self._lease, self._delay)

    def _defer(self, seconds: float) -> None:
        self._next_fetch_at = max(self._next_fetch_at, time.monotonic() + seconds)

    async def _work(self, source: pb.StoredSource, records: list[StoredUrl]) -> None:
        context, queues = self._shared.context, self._shared.queues
        self._source, self._trusted_hosts = source, policy.trusted_hosts_of(source.settings)
        self._parser = ResponseParser(source.settings, context.settings.timezone)
        self._delay = policy.delay_of(source.settings)
        origin = origin_of(records[0].url)
        records = [record for record in records if origin_of(record.url) == origin]
        if source.settings.max_pages:
            records = await asyncio.to_thread(self._within_page_limit, records)
        if records and (rules := await self._robots(origin, records[0])):
            self._delay = max(self._delay, rules.delay)
            if self._delay > LEASE_SECONDS / 2:
                await asyncio.to_thread(queues.renew, self._lease, self._delay)
            waiting = deque(records)
            ends = time.monotonic() + ROUND_SECONDS
            connections = 1 if self._delay or source.settings.render else CONNECTIONS
            await asyncio.gather(
                *(self._fetch_all(waiting, rules, ends) for _ in range(connections))
            )
        if self._results:
            updater = StatusUpdater(context, queues, self._lease, source, self._parser)
            if wait_seconds := await asyncio.to_thread(updater.commit, self._results):
                self._defer(wait_seconds)
        elif source.settings.max_pages:
            await asyncio.to_thread(queues.claim, source, self._lease.host, 0)

    def _within_page_limit(self, records: list[StoredUrl]) -> list[StoredUrl]:
        new = [one for one in records if not one.document_id and one.role not in policy.LISTINGS]
        granted = self._shared.queues.claim(self._source, self._lease.host, len(new))
        if granted is None:
            reason = "the source has as many pages as it may"
            self._results += [
                FetchResult(one, pb.URL_SKIPPED, reason, out_of_scope=True) for one in new
            ]
        elif new and not granted:
            self._defer(_CLAIM_WAIT_SECONDS)
        left_out = {record.url for record in new[granted or 0 :]}
        return [record for record in records if record.url not in left_out]

    async def _robots(self, origin: str, first: StoredUrl) -> Robots | None:
        """None if robots.txt cannot be fetched, which counts as a failed fetch of `first`."""
        store, key = self._shared.context.store, keys.robots_key(origin)
        content = await asyncio.to_thread(store.get, key)
        if content is not None:
            return parse_robots(content)
        try:
            reply = await self._shared.client.request(
                f"{origin}/robots.txt",
                self._trusted_hosts,
                redirects=robots.ROBOTS_REDIRECTS,
                max_bytes=robots.MAX_ROBOTS_BYTES,
            )
        except FetchError as error:
            self._results.append(_failure(first, error))
            return None
        finally:
            self._defer(self._delay)
        if reply.status >= 500 or reply.status == 429:
            self._results.append(http_failure(first, reply, "robots.txt answers HTTP"))
            self._results[-1].host_error = True
            return None
        content = reply.body if 200 <= reply.status < 300 else b""
        if reply.truncated:
            content = content.rpartition(b"\n")[0]
        keep = Transaction().add("SET", key, content, "EX", robots.ROBOTS_SECONDS)
        await asyncio.to_thread(self._shared.queues.apply, keep)
        rules = await asyncio.to_thread(parse_robots, content)
        self._defer(rules.delay)
        return rules

    async def _fetch_all(self, waiting: deque[StoredUrl], rules: Robots, ends: float) -> None:
        while waiting and max(self._next_fetch_at, time.monotonic()) < ends:
            record = waiting.popleft()
            if not self._parser.is_in_scope(record):
                self._results.append(
                    FetchResult(record, pb.URL_SKIPPED, "out of bounds", out_of_scope=True)
                )
                continue
            if not rules.allows(record.url):
                self._results.append(FetchResult(record, pb.URL_SKIPPED, "robots.txt disallows it"))
                continue
            if (wait := self._next_fetch_at - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            try:
                result = await self._fetch(record, rules)
            except FetchError as error:
                result = _failure(record, error)
            except Exception as error:
                # One strange page must not stop the crawl, now or at each restart.
                logger.exception("cannot read %s", record.url)
                result = FetchResult(record, pb.URL_FAILED, f"it cannot be read: {error!r:.200}")
            self._results.append(result)
            if result.host_error:
                waiting.clear()

    async def _fetch(self, record: StoredUrl, rules: Robots) -> FetchResult:
        is_listing, renders = record.role in policy.LISTINGS, self._source.settings.render
        headers = {}
        # A script may build another page from the same HTML.
        if record.revision == self._source.revision and not renders:
            headers = {"If-None-Match": record.etag, "If-Modified-Since": record.last_modified}
        try:
            reply = await self._shared.client.request(
                record.url,
                self._trusted_hosts,
                headers={name: value for name, value in headers.items() if value},
                wanted=lambda content_type: is_listing or is_html(content_type),
            )
            if renders and _is_page(reply):
                reply = await self._shared.renderer.render(reply, self._trusted_hosts, rules)
        finally:
            self._defer(self._delay)
        if is_listing or len(reply.body) > _INLINE_BYTES:
            return await asyncio.to_thread(self._parser.read, record, reply)
        return self._parser.read(record, reply)


def _is_page(reply: HttpResponse) -> bool:
    return (
        reply.status == 200
        and not reply.truncated
        and "html" in reply.headers.get("content-type", "")
    )


def _failure(record: StoredUrl, error: FetchError) -> FetchResult:
    transient = not isinstance(error, PermanentFetchError)
    return FetchResult(
        record, pb.URL_FAILED, str(error)[:300], retry=transient, host_error=transient
    )
