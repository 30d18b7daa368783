"""A replica's turn at one host: a few polite requests, then one report."""

import asyncio
import logging
import time
from collections import deque
from typing import NamedTuple

from wenliu.core.urls import origin_of
from wenliu.runtime.service import Context
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.client import FetchError, GuardedClient, Refused, Reply
from wenliu_services.frontier import keys, policy, robots
from wenliu_services.frontier.queues import LEASE_SECONDS, Change, Lease, Queues
from wenliu_services.frontier.rendering import Renderer
from wenliu_services.frontier.reports import Report
from wenliu_services.frontier.robots import Robots, parse_robots
from wenliu_services.frontier.visits import Reader, Visit, is_html, refusal

logger = logging.getLogger("wenliu")

# No request starts later in a turn. With the usual delay, a turn is therefore one request.
TURN_SECONDS = 0.5
MAX_URLS_A_TURN = 64
# Requests at once to a host that needs no delay.
CONNECTIONS = 4
# A larger answer is read in a thread, so that other hosts go on.
_INLINE_BYTES = 1 << 18
# While other hosts' turns hold what is left of a source's page limit.
_CLAIM_WAIT_SECONDS = 0.2


class Tools(NamedTuple):
    context: Context
    queues: Queues
    client: GuardedClient
    renderer: Renderer


class Turn:
    def __init__(self, tools: Tools, lease: Lease) -> None:
        self._tools, self._lease = tools, lease
        self._visits: list[Visit] = []
        self._delay = 0.0
        # By the monotonic clock: when the host may next be asked.
        self._free_at = 0.0

    async def take(self) -> None:
        queues = self._tools.queues
        keeper = asyncio.create_task(self._keep_lease())
        try:
            if work := await asyncio.to_thread(queues.peek, self._lease.host, MAX_URLS_A_TURN):
                await self._work(*work)
        except asyncio.CancelledError:
            self._rest(self._delay)
            raise
        finally:
            keeper.cancel()
            rest = max(self._free_at - time.monotonic(), 0.0)
            await asyncio.to_thread(queues.release, self._lease, rest)

    async def _keep_lease(self) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            await asyncio.to_thread(self._tools.queues.renew, self._lease, self._delay)

    def _rest(self, seconds: float) -> None:
        self._free_at = max(self._free_at, time.monotonic() + seconds)

    async def _work(self, source: pb.StoredSource, records: list[StoredUrl]) -> None:
        context, queues = self._tools.context, self._tools.queues
        self._source, self._named = source, policy.named_hosts(source.settings)
        self._reader = Reader(source.settings, context.settings.timezone)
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
            ends = time.monotonic() + TURN_SECONDS
            connections = 1 if self._delay or source.settings.render else CONNECTIONS
            await asyncio.gather(
                *(self._visit_all(waiting, rules, ends) for _ in range(connections))
            )
        if self._visits:
            report = Report(context, queues, self._lease, source, self._reader)
            if rest := await asyncio.to_thread(report.file, self._visits):
                self._rest(rest)
        elif source.settings.max_pages:
            await asyncio.to_thread(queues.claim, source, self._lease.host, 0)

    def _within_page_limit(self, records: list[StoredUrl]) -> list[StoredUrl]:
        new = [one for one in records if not one.document_id and one.role not in policy.LISTINGS]
        granted = self._tools.queues.claim(self._source, self._lease.host, len(new))
        if granted is None:
            reason = "the source has as many pages as it may"
            self._visits += [Visit(one, pb.URL_SKIPPED, reason, unvisited=True) for one in new]
        elif new and not granted:
            self._rest(_CLAIM_WAIT_SECONDS)
        left_out = {record.url for record in new[granted or 0 :]}
        return [record for record in records if record.url not in left_out]

    async def _robots(self, origin: str, first: StoredUrl) -> Robots | None:
        """None if the rules cannot be known, which counts as a failed visit to `first`."""
        store, key = self._tools.context.store, keys.robots_key(origin)
        content = await asyncio.to_thread(store.get, key)
        if content is not None:
            return parse_robots(content)
        try:
            reply = await self._tools.client.request(
                f"{origin}/robots.txt",
                self._named,
                redirects=robots.ROBOTS_REDIRECTS,
                max_bytes=robots.MAX_ROBOTS_BYTES,
            )
        except FetchError as error:
            self._visits.append(_failure(first, error))
            return None
        finally:
            self._rest(self._delay)
        if reply.status >= 500 or reply.status == 429:
            self._visits.append(refusal(first, reply, "robots.txt answers HTTP"))
            self._visits[-1].host_trouble = True
            return None
        content = reply.body if 200 <= reply.status < 300 else b""
        if reply.truncated:
            content = content.rpartition(b"\n")[0]
        keep = Change().add("SET", key, content, "EX", robots.ROBOTS_SECONDS)
        await asyncio.to_thread(self._tools.queues.apply, keep)
        rules = await asyncio.to_thread(parse_robots, content)
        self._rest(rules.delay)
        return rules

    async def _visit_all(self, waiting: deque[StoredUrl], rules: Robots, ends: float) -> None:
        while waiting and max(self._free_at, time.monotonic()) < ends:
            record = waiting.popleft()
            if not self._reader.is_in_bounds(record):
                self._visits.append(Visit(record, pb.URL_SKIPPED, "out of bounds", unvisited=True))
                continue
            if not rules.allows(record.url):
                self._visits.append(Visit(record, pb.URL_SKIPPED, "robots.txt disallows it"))
                continue
            if (wait := self._free_at - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            try:
                visit = await self._visit(record, rules)
            except FetchError as error:
                visit = _failure(record, error)
            except Exception as error:
                # One strange page must not stop the crawl, now or at each restart.
                logger.exception("cannot read %s", record.url)
                visit = Visit(record, pb.URL_FAILED, f"it cannot be read: {error!r:.200}")
            self._visits.append(visit)
            if visit.host_trouble:
                waiting.clear()

    async def _visit(self, record: StoredUrl, rules: Robots) -> Visit:
        is_listing, renders = record.role in policy.LISTINGS, self._source.settings.render
        headers = {}
        # A script may build another page from the same HTML.
        if record.revision == self._source.revision and not renders:
            headers = {"If-None-Match": record.etag, "If-Modified-Since": record.last_modified}
        try:
            reply = await self._tools.client.request(
                record.url,
                self._named,
                headers={name: value for name, value in headers.items() if value},
                wanted=lambda content_type: is_listing or is_html(content_type),
            )
            if renders and _is_page(reply):
                reply = await self._tools.renderer.render(reply, self._named, rules)
        finally:
            self._rest(self._delay)
        if is_listing or len(reply.body) > _INLINE_BYTES:
            return await asyncio.to_thread(self._reader.read, record, reply)
        return self._reader.read(record, reply)


def _is_page(reply: Reply) -> bool:
    return (
        reply.status == 200
        and not reply.truncated
        and "html" in reply.headers.get("content-type", "")
    )


def _failure(record: StoredUrl, error: FetchError) -> Visit:
    passing = not isinstance(error, Refused)
    return Visit(record, pb.URL_FAILED, str(error)[:300], retry=passing, host_trouble=passing)
