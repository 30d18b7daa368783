"""Sends what is due. One replica does so at a time, which keeps each endpoint's rate."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial

from wenliu.errors import NotFound
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Destination
from wenliu.web.client import GuardedClient
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.endpoints import Undelivered, send
from wenliu_services.alerts.formats import FORMATS
from wenliu_services.alerts.hints import LOOK_SECONDS, Hints
from wenliu_services.alerts.keys import CHANGED, DUE, KEYS, alerts_script
from wenliu_services.alerts.outbox import Message, Outbox

logger = logging.getLogger("wenliu")

# Held only while there is work. It outlasts any service's pause, so a takeover keeps the rate.
LEASE_SECONDS = 6
# To an endpoint that sets no rate. Each alert's own messages go one by one, in order.
REQUESTS_AT_ONCE = 8
LOOKUPS_AT_ONCE = 256
# So that the loop goes on turning when thousands of alerts fall due together.
STARTS_AT_ONCE = 200

_HOLD_LEASE = f"""
if (redis.call('GET', courier) or ARGV[1]) ~= ARGV[1] then return false end
return redis.call('SET', courier, ARGV[1], 'EX', {LEASE_SECONDS})
"""


class Gate:
    """The turns of all alerts that share a URL."""

    def __init__(self, pause_seconds: float) -> None:
        self._pause_seconds = pause_seconds
        self._turns = asyncio.Semaphore(1 if pause_seconds else REQUESTS_AT_ONCE)
        self._opens = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turns:
            while (wait := self._opens - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            yield

    def close_for(self, seconds: float) -> None:
        self._opens = max(self._opens, time.monotonic() + max(seconds, self._pause_seconds))


class Courier:
    def __init__(
        self,
        context: Context,
        catalog: Catalog,
        outbox: Outbox,
        hints: Hints,
        hosts: frozenset[str],
    ) -> None:
        self._store = context.store
        self._stopping = context.stopping
        self._catalog = catalog
        self._outbox = outbox
        self._hints = hints
        self._hosts = hosts
        self._hold_lease = partial(alerts_script(self._store, _HOLD_LEASE), KEYS)
        self._name = secrets.token_hex(8)
        self._renewal = 0.0
        self._gates: dict[str, Gate] = {}
        # One for each alert that is due, and the alerts whose request is under way.
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._sending: set[str] = set()

    def run(self) -> None:
        self._gates, self._tasks = {}, {}
        asyncio.run(self._run())

    async def _run(self) -> None:
        """Redis answers at once, so it is called in the loop. Only endpoints are waited for."""
        loop, wake = asyncio.get_running_loop(), asyncio.Event()
        # Each name that is slow to resolve holds a thread.
        loop.set_default_executor(ThreadPoolExecutor(LOOKUPS_AT_ONCE))

        def start_over() -> None:
            self._cancel(self._tasks.keys() - self._sending)
            wake.set()

        with (
            self._hints.listening(DUE, partial(loop.call_soon_threadsafe, wake.set)),
            self._hints.listening(CHANGED, partial(loop.call_soon_threadsafe, start_over)),
        ):
            async with GuardedClient() as client:
                try:
                    while not self._stopping.is_set():
                        wake.clear()
                        self._dispatch(client, wake)
                        with suppress(TimeoutError):
                            await asyncio.wait_for(wake.wait(), LOOK_SECONDS)
                finally:
                    self._cancel(self._tasks)

    def _dispatch(self, client: GuardedClient, wake: asyncio.Event) -> None:
        tasks = self._tasks
        for alert_id in [alert_id for alert_id, task in tasks.items() if task.done()]:
            tasks.pop(alert_id).result()
        due = [id_.decode() for id_ in self._store.zrangebyscore(KEYS.due, 0, time.time())]
        if (due or tasks) and not self._holds_lease():
            self._cancel(tasks)
            return
        new = [alert_id for alert_id in due if alert_id not in tasks]
        for alert_id in new[:STARTS_AT_ONCE]:
            tasks[alert_id] = asyncio.create_task(self._deliver(client, alert_id))
        if len(new) > STARTS_AT_ONCE:
            wake.set()

    def _cancel(self, alert_ids: Iterable[str]) -> None:
        for alert_id in list(alert_ids):
            self._tasks.pop(alert_id).cancel()

    def _holds_lease(self) -> bool:
        if time.monotonic() >= self._renewal:
            if not self._hold_lease([self._name]):
                return False
            self._renewal = time.monotonic() + LOOK_SECONDS
        return True

    async def _deliver(self, client: GuardedClient, alert_id: str) -> None:
        with suppress(NotFound):
            while destination := self._due_destination(alert_id):
                pause = FORMATS[destination.format].pause_seconds
                gate = self._gates.setdefault(destination.url, Gate(pause))
                async with gate.turn():
                    if not self._holds_lease():
                        return
                    message = self._outbox.next_message(alert_id)
                    if message and message.alert.destination.url == destination.url:
                        await self._attempt(client, message, gate)
                await asyncio.sleep(0)

    def _due_destination(self, alert_id: str) -> Destination | None:
        stored, due = self._catalog.get(alert_id), self._store.zscore(KEYS.due, alert_id)
        if stored and stored.alert.destination.url and due is not None and due <= time.time():
            return stored.alert.destination
        return None

    async def _attempt(self, client: GuardedClient, message: Message, gate: Gate) -> None:
        self._sending.add(message.alert.id)
        try:
            await send(client, self._hosts, *message)
        except Undelivered as failure:
            gate.close_for(failure.quiet_seconds)
            logger.warning("the alert %r could not send: %s", message.alert.name, failure)
            self._outbox.failed(message, failure)
        else:
            gate.close_for(0)
            self._outbox.taken(message)
        finally:
            self._sending.discard(message.alert.id)
