"""Delivers due alert messages. Only the lease holder sends, so that rate limits hold."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

from wenliu.errors import NotFound
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Destination
from wenliu.web.client import GuardedClient
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.endpoints import EndpointSettings, send
from wenliu_services.alerts.formats import format_of
from wenliu_services.alerts.keys import CHANGED, DUE, KEYS, alerts_script
from wenliu_services.alerts.messages import DeliveryError, Message
from wenliu_services.alerts.notifier import POLL_SECONDS, Notifier
from wenliu_services.alerts.outbox import Outbox

logger = logging.getLogger("wenliu")
Result = TypeVar("Result")

# Held only while there is work. Longer than any endpoint's pause between messages, so that a
# failover keeps to the rate limit.
LEASE_SECONDS = 6
# Per endpoint with no rate limit. Each alert's own messages are sent one by one, in order.
MAX_CONCURRENT_REQUESTS = 8
MAX_CONCURRENT_LOOKUPS = 256
MAX_BLOCKING_CALLS = 16
# Keeps the event loop responsive when thousands of alerts are due at once.
MAX_STARTS_PER_POLL = 200

_HOLD_LEASE = """
if (redis.call('GET', courier) or ARGV[1]) ~= ARGV[1] then return false end
return redis.call('SET', courier, ARGV[1], 'EX', ARGV[2])
"""


class RateLimiter:
    """Limits the concurrency and rate of requests for all alerts that share a URL."""

    def __init__(self, pause_seconds: float) -> None:
        self._pause_seconds = pause_seconds
        self._slots = asyncio.Semaphore(1 if pause_seconds else MAX_CONCURRENT_REQUESTS)
        self._next_allowed = 0.0

    @asynccontextmanager
    async def acquire(self) -> AsyncIterator[None]:
        async with self._slots:
            while (wait := self._next_allowed - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            yield

    def pause_for(self, seconds: float) -> None:
        self._next_allowed = max(
            self._next_allowed, time.monotonic() + max(seconds, self._pause_seconds)
        )


class Dispatcher:
    def __init__(
        self,
        context: Context,
        catalog: Catalog,
        outbox: Outbox,
        notifier: Notifier,
        settings: EndpointSettings,
    ) -> None:
        self._store = context.store
        self._stopping = context.stopping
        self._catalog = catalog
        self._outbox = outbox
        self._notifier = notifier
        self._settings = settings
        self._hold_lease = partial(alerts_script(self._store, _HOLD_LEASE), KEYS)
        self._name = secrets.token_hex(8)
        self._lease_end = 0.0
        # The lease has a thread to itself, so that no slow message delays its renewal.
        self._lease_thread = ThreadPoolExecutor(1)
        self._threads = ThreadPoolExecutor(MAX_BLOCKING_CALLS)
        self._limiters: dict[tuple[str, float], RateLimiter] = {}
        # One for each alert that is due, and the alerts whose request is under way.
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._sending: set[str] = set()

    def run(self) -> None:
        self._limiters, self._tasks = {}, {}
        asyncio.run(self._run())

    async def _run(self) -> None:
        loop, wake = asyncio.get_running_loop(), asyncio.Event()
        # Each name that is slow to resolve holds a thread.
        loop.set_default_executor(ThreadPoolExecutor(MAX_CONCURRENT_LOOKUPS))

        def start_over() -> None:
            self._cancel(self._tasks.keys() - self._sending)
            wake.set()

        with (
            self._notifier.listening(DUE, partial(loop.call_soon_threadsafe, wake.set)),
            self._notifier.listening(CHANGED, partial(loop.call_soon_threadsafe, start_over)),
        ):
            async with GuardedClient() as client:
                try:
                    while not self._stopping.is_set():
                        wake.clear()
                        await self._dispatch(client, wake)
                        with suppress(TimeoutError):
                            await asyncio.wait_for(wake.wait(), POLL_SECONDS)
                finally:
                    self._cancel(self._tasks)

    async def _dispatch(self, client: GuardedClient, wake: asyncio.Event) -> None:
        tasks, loop = self._tasks, asyncio.get_running_loop()
        due = await loop.run_in_executor(self._lease_thread, self._poll, bool(tasks))
        for alert_id in [alert_id for alert_id, task in tasks.items() if task.done()]:
            tasks.pop(alert_id).result()
        if not self._holds_lease():
            self._cancel(tasks)
            return
        new = [alert_id for alert_id in due if alert_id not in tasks]
        for alert_id in new[:MAX_STARTS_PER_POLL]:
            tasks[alert_id] = asyncio.create_task(self._deliver(client, alert_id))
            # It may have become due again while its task was ending.
            tasks[alert_id].add_done_callback(lambda _: wake.set())
        if len(new) > MAX_STARTS_PER_POLL:
            wake.set()

    def _cancel(self, alert_ids: Iterable[str]) -> None:
        for alert_id in list(alert_ids):
            self._tasks.pop(alert_id).cancel()

    def _poll(self, is_busy: bool) -> list[str]:
        """The alerts that are due. Takes or renews the lease if there is work."""
        due = [id_.decode() for id_ in self._store.zrangebyscore(KEYS.due, 0, time.time())]
        end = time.monotonic() + LEASE_SECONDS
        if (due or is_busy) and end - self._lease_end >= POLL_SECONDS:
            self._lease_end = end if self._hold_lease([self._name, LEASE_SECONDS]) else 0
        return due

    def _holds_lease(self) -> bool:
        return time.monotonic() < self._lease_end

    async def _blocking(self, call: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, call, *arguments)

    async def _deliver(self, client: GuardedClient, alert_id: str) -> None:
        with suppress(NotFound):
            while destination := await self._blocking(self._due_destination, alert_id):
                # All e-mail goes through one server.
                endpoint = "" if destination.format == Destination.EMAIL else destination.url
                pause = format_of(destination).pause_seconds
                limiter = self._limiters.setdefault((endpoint, pause), RateLimiter(pause))
                async with limiter.acquire():
                    message = await self._blocking(self._outbox.next_message, alert_id)
                    if not self._holds_lease():
                        return
                    if message and message.alert.destination == destination:
                        await self._attempt(client, message, limiter)

    def _due_destination(self, alert_id: str) -> Destination | None:
        stored, due = self._catalog.get(alert_id), self._store.zscore(KEYS.due, alert_id)
        if stored and stored.alert.destination.url and due is not None and due <= time.time():
            return stored.alert.destination
        return None

    async def _attempt(self, client: GuardedClient, message: Message, limiter: RateLimiter) -> None:
        self._sending.add(message.alert.id)
        try:
            warning = await send(client, self._settings, message)
        except DeliveryError as failure:
            limiter.pause_for(failure.retry_after_seconds)
            logger.warning("the alert %r could not send: %s", message.alert.name, failure)
            await self._blocking(self._outbox.failed, message, failure)
        else:
            limiter.pause_for(0)
            await self._blocking(self._outbox.delivered, message, warning)
        finally:
            self._sending.discard(message.alert.id)
