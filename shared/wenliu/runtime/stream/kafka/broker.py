"""Blocking calls to Kafka, which run on one event loop of their own."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import uvloop
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatch

from wenliu.errors import InvalidInput, Unavailable
from wenliu.runtime.stream.kafka.library_logs import forward_library_errors
from wenliu.runtime.stream.kafka.settings import KafkaSettings
from wenliu.runtime.stream.kafka.topic_ids import topic_id

Result = TypeVar("Result")

# What managed brokers allow.
MAX_MESSAGE_BYTES = 8_000_000
# A 4 MB document with its names and events can be larger than that, until it is compressed.
_COMPRESS_FROM, _MAX_UNCOMPRESSED_BYTES = 6_000_000, 96 << 20
# Refusals of a new topic that waiting will not end.
_REFUSALS = (
    errors.PolicyViolationError,
    errors.InvalidConfigurationError,
    errors.TopicAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
)
TIMEOUT_SECONDS = 30
_BATCH_FROM = 16


class Record(NamedTuple):
    topic: str
    partition: int
    value: bytes | None
    key: bytes | None = None
    headers: Sequence[tuple[str, bytes]] = ()
    offset: int = -1

    def contents(self) -> dict[str, Any]:
        return {"key": self.key, "value": self.value, "headers": [*self.headers]}


class Broker:
    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        forward_library_errors()
        # As a policy, so that the thread which Faust starts takes it too.
        asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        try:
            self.wait(self._connect())
        except Unavailable:
            self.loop.call_soon_threadsafe(self.loop.stop)
            raise

    def wait(self, work: Coroutine[Any, Any, Result], seconds: float = TIMEOUT_SECONDS) -> Result:
        limited = asyncio.wait_for(work, seconds)
        try:
            return asyncio.run_coroutine_threadsafe(limited, self.loop).result()
        except errors.MessageSizeTooLargeError as error:
            raise InvalidInput("a message is too large; raise max.message.bytes") from error
        except (errors.KafkaError, OSError) as error:
            raise Unavailable(f"Kafka at {self.settings.kafka}: {error!r}") from error

    def send(self, records: Sequence[Record]) -> list[int]:
        """Returns their offsets, once every in-sync replica has them."""
        return self.wait(self._send(records))

    def ends(self, topic: str, partitions: int) -> list[int]:
        """The offset that each partition's next record will get."""
        tps = [TopicPartition(topic, partition) for partition in range(partitions)]
        ends = self.wait(self._reader.end_offsets(tps))
        return [ends[tp] for tp in tps]

    def beginning(self, topic: str, partition: int) -> int:
        tp = TopicPartition(topic, partition)
        return int(self.wait(self._reader.beginning_offsets([tp]))[tp])

    def read(
        self, topic: str, partition: int, first: int, end_offset: int
    ) -> Iterator[list[Record]]:
        tp = TopicPartition(topic, partition)
        consumer = self.wait(self._open_consumer(tp, first))
        try:
            while first < end_offset:
                found = self.wait(consumer.getmany(timeout_ms=TIMEOUT_SECONDS * 2000))[tp]
                yield [Record(topic, partition, one.value, offset=one.offset) for one in found]
                first = found[-1].offset + 1
        finally:
            self.wait(consumer.stop())

    def topic_id(self, topic: str) -> str | None:
        return self.wait(topic_id(self._producer.client, topic))

    def create(self, topics: Mapping[str, Mapping[str, str]], partitions: int) -> None:
        """Create those that are missing, each with its own settings."""
        self.wait(self._create(topics, partitions))

    def message_limit(self, topic: str) -> int | None:
        """None if the broker does not tell."""
        return self.wait(self._message_limit(topic))

    def partition_count(self, topic: str) -> int:
        return len(self.wait(self._producer.partitions_for(topic)))

    async def _connect(self) -> None:
        options = self.settings.client_options()
        self._producer = AIOKafkaProducer(
            **options,
            acks="all",
            enable_idempotence=True,
            max_request_size=_MAX_UNCOMPRESSED_BYTES,
            max_batch_size=1 << 20,
        )
        self._reader = AIOKafkaConsumer(**options)
        try:
            await self._producer.start()
            await self._reader.start()
        except BaseException:
            await self._producer.stop()
            await self._reader.stop()
            raise

    async def _send(self, records: Sequence[Record]) -> list[int]:
        sent: list[tuple[asyncio.Future[Any], int]] = []
        for (topic, partition, oversized), run in groupby(records, _destination):
            waiting = deque(run)
            while oversized and waiting:
                batch = BatchBuilder(_MAX_UNCOMPRESSED_BYTES, DefaultRecordBatch.CODEC_ZSTD)
                batch.append(timestamp=None, **waiting.popleft().contents())
                sent.append((await self._producer.send_batch(batch, topic, partition=partition), 0))
            # A whole batch costs less for each record, but cannot share a request with others'.
            while len(waiting) >= _BATCH_FROM:
                batch = self._producer.create_batch()
                while waiting and batch.append(timestamp=None, **waiting[0].contents()):
                    waiting.popleft()
                future = await self._producer.send_batch(batch, topic, partition=partition)
                sent += ((future, index) for index in range(batch.record_count()))
            for one in waiting:
                future = await self._producer.send(topic, partition=partition, **one.contents())
                sent.append((future, 0))
        return [(await future).offset + index for future, index in sent]

    async def _open_consumer(self, tp: TopicPartition, offset: int) -> AIOKafkaConsumer:
        consumer = AIOKafkaConsumer(**self.settings.client_options(), auto_offset_reset="none")
        await consumer.start()
        consumer.assign([tp])
        consumer.seek(tp, offset)
        return consumer

    async def _create(self, topics: Mapping[str, Mapping[str, str]], partitions: int) -> None:
        cluster = await self._producer.client.fetch_all_metadata()
        replication = self.settings.kafka_replication or min(len(cluster.brokers()), 3)
        common = {
            "max.message.bytes": str(MAX_MESSAGE_BYTES),
            "min.insync.replicas": str(max(replication - 1, 1)),
        }
        missing = [
            NewTopic(name, partitions, replication, topic_configs=common | dict(own))
            for name, own in topics.items()
            if name not in cluster.topics()
        ]
        if not missing:
            return
        async with self._admin() as admin:
            for name, code, reason in (await admin.create_topics(missing)).topic_errors:
                if code and (error := errors.for_code(code)) is not errors.TopicAlreadyExistsError:
                    kind = InvalidInput if error in _REFUSALS else Unavailable
                    raise kind(f"Kafka does not create the topic {name}: {reason}")

    async def _message_limit(self, topic: str) -> int | None:
        wanted = ConfigResource(ConfigResourceType.TOPIC, topic, {"max.message.bytes": None})
        async with self._admin() as admin:
            [answer] = await admin.describe_configs([wanted])
        values = (value for *_, entries in answer.resources for _, value, *_ in entries)
        return next(map(int, filter(None, values)), None)

    @asynccontextmanager
    async def _admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(**self.settings.client_options())
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()


def _destination(record: Record) -> tuple[str, int, bool]:
    return record.topic, record.partition, len(record.value or b"") >= _COMPRESS_FROM
