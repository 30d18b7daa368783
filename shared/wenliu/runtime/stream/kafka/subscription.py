"""A Faust app that feeds a topic to one thread, and commits only what that has finished."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import faust
from faust.transport.drivers import aiokafka as driver

from wenliu.errors import Unavailable, WenliuError
from wenliu.runtime.stream.kafka.broker import Broker, Record

# The bytes that may be buffered, which delay a rebalance, and the overhead counted per record.
_WAITING_BYTES, _RECORD_BYTES = 8 << 20, 2 << 10
# Faust fixes this at 1.5 s, for which an idle partition then holds up a busy one.
_FETCH_WAIT_MS = 250
# Each poll costs every later stage a few milliseconds, however small. So after records arrive, the
# next fetch lingers for more: this long per record, up to a time and a size limit.
_LINGER_MS_PER_RECORD, _MAX_LINGER_MS, _FETCH_MIN_BYTES = 25, 120, 128 << 10


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        consumer._fetch_max_wait_ms = _FETCH_WAIT_MS
        # Faust's default delivers the records of aborted transactions.
        consumer._isolation_level = "read_committed"
        return consumer

    async def _fetch_records(self, consumer: Any, *arguments: Any, **options: Any) -> Any:
        found = await super()._fetch_records(consumer, *arguments, **options)
        if cast(_App, self.app).lingers:
            wait = min(_LINGER_MS_PER_RECORD * sum(map(len, found.values())), _MAX_LINGER_MS)
            consumer._fetcher._fetch_min_bytes = _FETCH_MIN_BYTES if wait else 1
            consumer._fetcher._fetch_max_wait_ms = wait or _FETCH_WAIT_MS
        return found


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)


class _Transport(driver.Transport):
    Consumer = _Consumer


class _App(faust.App):
    lingers = False

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)

    def _init_fixups(self) -> list[Any]:
        """Otherwise DJANGO_SETTINGS_MODULE makes Faust set up Django."""
        return []

    def _create_directories(self) -> None:
        """There are no tables, so nothing is kept on disk."""


class Subscription:
    def __init__(self, broker: Broker, group: str, topic: str, lingers: bool) -> None:
        self._broker = broker
        self._events: asyncio.Queue[Any] = asyncio.Queue()
        self._waiting_bytes = 0
        self._taken = asyncio.Event()
        self._app = broker.wait(self._make_app(group, topic))
        self._app.lingers = lingers

    def start(self) -> None:
        self._running = asyncio.run_coroutine_threadsafe(self._run_app(), self._broker.loop)

    def assigned(self) -> set[int]:
        """The partitions that this replica holds now."""
        if self._app.rebalancing:
            return set()
        return {tp.partition for tp in self._app.assignor.assigned_actives()}

    def run(self, handle: Callable[[list[list[Record]]], None], stopping: threading.Event) -> None:
        """Give `handle` what has come, by partition. If it raises, the process must end."""
        finished: list[Any] = []
        while not stopping.is_set():
            if self._running.done():
                raise WenliuError(f"the Kafka consumer stopped: {self._running.exception()!r}")
            poll = self._ack_and_poll(finished)
            finished = asyncio.run_coroutine_threadsafe(poll, self._broker.loop).result()
            by_partition: dict[int, list[Record]] = {}
            for one in (event.message for event in finished):
                headers = [*dict(one.headers or ()).items()]
                record = Record(one.topic, one.partition, one.value, one.key, headers, one.offset)
                by_partition.setdefault(one.partition, []).append(record)
            handle(list(by_partition.values()))
        with suppress(Unavailable):
            self._broker.wait(self._leave(finished), seconds=3)

    async def _make_app(self, group: str, topic: str) -> _App:
        settings = self._broker.settings
        options = settings.client_options()
        app = _App(
            group,
            broker=[f"kafka://{server}" for server in options["bootstrap_servers"]],
            broker_credentials=_credentials(options),
            loop=self._broker.loop,
            # Otherwise BROKER_URL and the like, meant for other programs, override these.
            env={},
            key_serializer="raw",
            value_serializer="raw",
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_buffer_maxsize=16,
            stream_recovery_delay=0,
            consumer_max_fetch_size=4 << 20,
            broker_check_crcs=False,
            broker_commit_interval=1,
            broker_heartbeat_interval=settings.kafka_session_seconds / 5,
            broker_session_timeout=settings.kafka_session_seconds,
        )

        @app.agent(app.topic(topic, allow_empty=True), name=group, concurrency=1)
        async def enqueue(stream: Any) -> None:
            # By default Faust acknowledges a message as soon as the next is requested.
            async for event in stream.noack().events():
                self._events.put_nowait(event)
                self._waiting_bytes += _RECORD_BYTES + len(event.message.value or b"")
                if self._waiting_bytes >= _WAITING_BYTES:
                    self._taken.clear()
                    await self._taken.wait()

        return app

    async def _run_app(self) -> None:
        await self._app.start()
        await self._app.wait_until_stopped()
        raise self._app.crash_reason or RuntimeError("it was stopped")

    async def _ack_and_poll(self, finished: list[Any]) -> list[Any]:
        """Acknowledge what is finished, and take all that has come meanwhile."""
        for event in finished:
            event.ack()  # step 6 of docs/design/delivery.md
        try:
            async with asyncio.timeout(0.5):
                events = [await self._events.get()]
        except TimeoutError:
            return []
        # Faust hands over the records of one fetch singly.
        await asyncio.sleep(0.001)
        self._waiting_bytes = 0
        self._taken.set()
        return events + [self._events.get_nowait() for _ in range(self._events.qsize())]

    async def _leave(self, finished: list[Any]) -> None:
        """Commit and leave the group, so that another replica takes over at once."""
        for event in finished:
            event.ack()
        self._app.conf.stream_wait_empty = False
        await self._app.stop()


def _credentials(options: dict[str, Any]) -> Any:
    tls = options["ssl_context"]
    if username := options["sasl_plain_username"]:
        password, mechanism = options["sasl_plain_password"], options["sasl_mechanism"]
        return faust.SASLCredentials(
            username=username, password=password, mechanism=mechanism, ssl_context=tls
        )
    return faust.SSLCredentials(tls) if tls else None
