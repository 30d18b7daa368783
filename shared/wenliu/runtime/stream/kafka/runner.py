"""Wires the stages of one process to their topics."""

import threading
import time
from collections.abc import Callable, Mapping
from functools import cache, partial

from wenliu.core.batch import Batch
from wenliu.errors import WenliuError
from wenliu.runtime.service import Context
from wenliu.runtime.stream.guard import GuardedStage
from wenliu.runtime.stream.kafka.broker import Broker, Record
from wenliu.runtime.stream.kafka.log import KafkaLog, check_topic, ensure_topics
from wenliu.runtime.stream.kafka.processor import Output, StageProcessor
from wenliu.runtime.stream.kafka.public_topics import InputConsumer, enriched
from wenliu.runtime.stream.kafka.rewinds import Rewinds
from wenliu.runtime.stream.kafka.settings import KafkaSettings
from wenliu.runtime.stream.kafka.source import SourceStage
from wenliu.runtime.stream.kafka.subscription import Subscription
from wenliu.runtime.stream.kafka.wire import encode, load_kernels
from wenliu.runtime.stream.topology import CHAIN, STAGES, enabled_services
from wenliu.storage.connection import Store

Worker = Callable[[], None]

# What a topic between stages drops is read again from `documents`, so it need keep little.
_BETWEEN_STAGES = {
    "retention.ms": "3600000",
    "segment.ms": "3600000",
    "segment.bytes": str(256 << 20),
}
_WATCH_SECONDS = 2
# A start waits this long to get partitions. A spare replica gets none.
_JOIN_SECONDS = 3


class KafkaRunner(KafkaLog):
    def __init__(self, store: Store, partitions: int) -> None:
        super().__init__(_connect(), store, partitions)
        self._name = self.broker.settings.name
        self._subscriptions: dict[str, Subscription] = {}

    def workers(
        self, stages: Mapping[str, GuardedStage], context: Context, names: list[str]
    ) -> list[Worker]:
        running = enabled_services(context.settings.without)
        inner = {self._source(name): _BETWEEN_STAGES for name in STAGES[1:] if name in running}
        public: dict[str, dict[str, str]] = {self._name("input"): {}, self._name("output"): {}}
        ids = ensure_topics(self.broker, inner | public, context.partitions)
        for topic in [*inner, self._name("output")]:
            check_topic(self.broker, topic, context.partitions)
        if stages:
            load_kernels()
        workers: list[Worker] = []
        read = {self.topic: self.topic_id}
        for name, stage in stages.items():
            later = [other for other in STAGES[STAGES.index(name) + 1 :] if other in running]
            workers += self._stage_workers(stage, later[:1] if name in CHAIN else [], context)
            if name != CHAIN[0]:
                read[self._source(name)] = ids[self._source(name)]
        if "gateway" in names:
            topic = self._name("input")
            read[topic] = ids[topic]
            subscription = self._subscribe("gateway", topic)
            workers.append(
                partial(
                    subscription.run, InputConsumer(context, ids[topic]).receive, context.stopping
                )
            )
        self._join_groups()
        return [*workers, partial(self._watch, read, context.stopping)]

    def _stage_workers(
        self, stage: GuardedStage, following: list[str], context: Context
    ) -> list[Worker]:
        outputs: list[Output] = [partial(_forwarded, self._source(name)) for name in following]
        if stage.name == "indexer" and (form := self.broker.settings.kafka_output) != "none":
            outputs.append(partial(enriched, self._name("output"), form == "json"))
        rewinds = Rewinds(context.store)
        processor = StageProcessor(stage, context, rewinds, self.broker, outputs, self.ends())
        if stage.name != CHAIN[0]:
            subscription = self._subscribe(stage.name, self._source(stage.name))
            return [partial(subscription.run, processor.receive, context.stopping)]
        source = SourceStage(processor, self, rewinds, context)
        subscription = self._subscribe(stage.name, self.topic)
        return [
            partial(subscription.run, source.receive, context.stopping),
            partial(source.repair_gaps, subscription.assigned),
        ]

    def _subscribe(self, name: str, topic: str) -> Subscription:
        lingers = topic == self.topic
        self._subscriptions[name] = Subscription(self.broker, self._name(name), topic, lingers)
        return self._subscriptions[name]

    def _join_groups(self) -> None:
        """Wait for partition assignment. Call it last: a failure after it cannot be retried."""
        deadline = time.monotonic() + _JOIN_SECONDS
        for subscription in self._subscriptions.values():
            subscription.start()
        for subscription in self._subscriptions.values():
            while not subscription.assigned() and time.monotonic() < deadline:
                time.sleep(0.05)

    def _source(self, stage: str) -> str:
        return self._name(f"to-{stage}" if stage in CHAIN else "indexed")

    def _watch(self, ids: dict[str, str], stopping: threading.Event) -> None:
        """Exit if a topic is recreated, since a consumer would skip its offsets as already read."""
        while not stopping.wait(_WATCH_SECONDS):
            for topic, known in ids.items():
                if self.broker.topic_id(topic) != known:
                    raise WenliuError(f"the topic {topic} was deleted; the next start renews it")


def _forwarded(topic: str, batch: Batch) -> list[Record]:
    return [Record(topic, batch.partition, encode(batch))]


@cache
def _connect() -> Broker:
    """Once, however often the rest of the start has to be tried."""
    return Broker(KafkaSettings())
