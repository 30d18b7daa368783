"""One fetch round on a leased host: a few polite requests, then one commit."""

import asyncio
import time
from collections import deque
from typing import NamedTuple

from wenliu.core.urls import origin_of
from wenliu.runtime.service import Context
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.client import GuardedClient
from wenliu_services.frontier import format1, keys, policy, robots
from wenliu_services.frontier.queues import LEASE_SECONDS, Lease, Queues, Transaction
from wenliu_services.frontier.reading import UrlReader
from wenliu_services.frontier.rendering import Renderer
from wenliu_services.frontier.results import FetchResult
from wenliu_services.frontier.robots import Robots, parse_robots
from wenliu_services.frontier.status_updater import StatusUpdater

# No request starts later than this in a round. With the default delay, a round is one request.
ROUND_SECONDS = 0.5
MAX_URLS_PER_ROUND = 64
# Requests at once to a host that needs no delay.
CONNECTIONS = 4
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
        self._reader: UrlReader | None = None

    async def run(self) -> None:
        shared, queues = self._shared, self._shared.queues
        heartbeat = asyncio.create_task(self._keep_lease())
        try:
            if work := await asyncio.to_thread(queues.peek, self._lease.host, MAX_URLS_PER_ROUND):
                self._source, records = work
                zone = shared.context.settings.timezone
                self._reader = UrlReader(shared.client, shared.renderer, self._source, zone)
                await self._work(self._reader, records)
        except asyncio.CancelledError:
            if self._reader:
                self._reader.defer(self._reader.delay)
            raise
        finally:
            heartbeat.cancel()
            due = self._reader.next_request_at if self._reader else 0.0
            await asyncio.to_thread(queues.release, self._lease, max(due - time.monotonic(), 0.0))

    async def _keep_lease(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            delay = self._reader.delay if self._reader else 0.0
            await asyncio.to_thread(self._shared.queues.renew, self._lease, delay)

    async def _work(self, reader: UrlReader, records: list[StoredUrl]) -> None:
        context, queues, source = self._shared.context, self._shared.queues, self._source
        # A listing goes alone, since it may change the records of the others.
        origin = origin_of(policy.fetch_url(records[0]))
        records = [record for record in records if origin_of(policy.fetch_url(record)) == origin]
        records = [record for record in records if record.role in policy.LISTINGS] or records
        for record in filter(format1.is_old, records):
            await asyncio.to_thread(format1.complete, context, queues, source, record)
        if source.settings.max_pages:
            records = await asyncio.to_thread(self._within_page_limit, reader, records)
        if records and (rules := await self._robots(reader, origin, records[0])):
            reader.delay = max(reader.delay, rules.delay)
            if reader.delay > LEASE_SECONDS / 2:
                await asyncio.to_thread(queues.renew, self._lease, reader.delay)
            waiting = deque(records)
            ends = time.monotonic() + ROUND_SECONDS
            connections = 1 if reader.delay or source.settings.render else CONNECTIONS
            await asyncio.gather(
                *(self._fetch_all(reader, waiting, rules, ends) for _ in range(connections))
            )
        if self._results:
            updater = StatusUpdater(context, queues, self._lease, source)
            if wait_seconds := await asyncio.to_thread(updater.commit, self._results):
                reader.defer(wait_seconds)
        elif source.settings.max_pages:
            await asyncio.to_thread(queues.claim, source, self._lease.host, 0)

    def _within_page_limit(self, reader: UrlReader, records: list[StoredUrl]) -> list[StoredUrl]:
        new = [one for one in records if not one.document_id and one.role not in policy.LISTINGS]
        granted = self._shared.queues.claim(self._source, self._lease.host, len(new))
        if granted is None:
            reason = "the source has as many pages as it may"
            self._results += [
                FetchResult(one, pb.URL_SKIPPED, reason, out_of_scope=True) for one in new
            ]
        elif new and not granted:
            reader.defer(_CLAIM_WAIT_SECONDS)
        left_out = {record.url for record in new[granted or 0 :]}
        return [record for record in records if record.url not in left_out]

    async def _robots(self, reader: UrlReader, origin: str, first: StoredUrl) -> Robots | None:
        store, key = self._shared.context.store, keys.robots_key(origin)
        if (cached := await asyncio.to_thread(store.get, key)) is not None:
            return parse_robots(cached)
        content = await reader.robots_txt(first)
        if isinstance(content, FetchResult):
            self._results.append(content)
            return None
        keep = Transaction().add("SET", key, content, "EX", robots.ROBOTS_SECONDS)
        await asyncio.to_thread(self._shared.queues.apply, keep)
        rules = await asyncio.to_thread(parse_robots, content)
        reader.defer(rules.delay)
        return rules

    async def _fetch_all(
        self, reader: UrlReader, waiting: deque[StoredUrl], rules: Robots, ends: float
    ) -> None:
        while waiting and max(reader.next_request_at, time.monotonic()) < ends:
            result = await reader.read(waiting.popleft(), rules)
            self._results.append(result)
            if result.host_error:
                waiting.clear()
