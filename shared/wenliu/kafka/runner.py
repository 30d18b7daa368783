"""Wires the stages of one process to their topics."""

import threading
from collections.abc import Callable, Mapping
from functools import cache, partial

from wenliu.errors import WenliuError
from wenliu.kafka.broker import Broker, Record
from wenliu.kafka.head import Head
from wenliu.kafka.log import KafkaLog, check_partitions, ensure_topics
from wenliu.kafka.public import Inbox, publish
from wenliu.kafka.relay import Relay
from wenliu.kafka.rewinds import Rewinds
from wenliu.kafka.settings import KafkaSettings
from wenliu.kafka.subscription import Subscription
from wenliu.service import Context
from wenliu.store.connection import Store
from wenliu.stream.batch import Batch
from wenliu.stream.guard import GuardedStage
from wenliu.stream.topology import chains

Worker = Callable[[], None]

# What a topic between stages drops is read again from `documents`, so it need keep little.
_BETWEEN_STAGES = {
    "retention.ms": "3600000",
    "segment.ms": "3600000",
    "segment.bytes": str(256 << 20),
}
_WATCH_SECONDS = 2
# A batch costs every stage a few milliseconds, however small it is.
_HEAD_PACE_SECONDS = 0.07


class OnKafka(KafkaLog):
    def __init__(self, store: Store, partitions: int) -> None:
        super().__init__(_connect(), store, partitions)
        self._name = self.broker.settings.name

    def workers(
        self, stages: Mapping[str, GuardedStage], context: Context, names: list[str]
    ) -> list[Worker]:
        all_chains = chains(context.settings.without)
        inner = {self._before(name): _BETWEEN_STAGES for chain in all_chains for name in chain[1:]}
        public: dict[str, dict[str, str]] = {self._name("input"): {}, self._name("output"): {}}
        ids = ensure_topics(self.broker, inner | public, context.partitions)
        for topic in [*inner, self._name("output")]:
            check_partitions(self.broker, topic, context.partitions)
        workers: list[Worker] = []
        read = {self.topic: self.topic_id}
        for chain in all_chains:
            for name in set(chain) & set(stages):
                workers += self._stage_workers(stages[name], chain, context)
                if name != chain[0]:
                    read[self._before(name)] = ids[self._before(name)]
        if "gateway" in names:
            topic = self._name("input")
            read[topic] = ids[topic]
            subscription = Subscription(self.broker, self._name("gateway"), topic)
            workers.append(
                partial(subscription.run, Inbox(context, ids[topic]).receive, context.stopping)
            )
        return [*workers, partial(self._watch, read, context.stopping)]

    def _stage_workers(
        self, stage: GuardedStage, chain: list[str], context: Context
    ) -> list[Worker]:
        following = chain[chain.index(stage.name) + 1 :][:1]
        outputs: list[Callable[[Batch], None]] = [
            partial(self._forward, self._before(name)) for name in following
        ]
        if stage.name == "indexer" and self.broker.settings.kafka_output != "none":
            outputs.append(partial(publish, self.broker, self._name("output")))
        rewinds = Rewinds(context.store, chain[0])
        relay = Relay(stage, context, rewinds, outputs, self.ends())
        if stage.name != chain[0]:
            subscription = Subscription(
                self.broker, self._name(stage.name), self._before(stage.name)
            )
            return [partial(subscription.run, relay.receive, context.stopping)]
        head = Head(relay, self, rewinds, context)
        subscription = Subscription(self.broker, self._name(stage.name), self.topic)
        return [
            partial(subscription.run, head.receive, context.stopping, _HEAD_PACE_SECONDS),
            partial(head.mend, subscription.assigned),
        ]

    def _before(self, stage: str) -> str:
        return self._name(f"to-{stage}")

    def _forward(self, topic: str, batch: Batch) -> None:
        self.broker.send(topic, [Record(batch.partition, batch.encode())])

    def _watch(self, ids: dict[str, str], stopping: threading.Event) -> None:
        """A consumer takes the offsets of a recreated topic for ones that it has seen."""
        while not stopping.wait(_WATCH_SECONDS):
            for topic, known in ids.items():
                if self.broker.topic_id(topic) != known:
                    raise WenliuError(f"the topic {topic} was deleted; the next start renews it")


@cache
def _connect() -> Broker:
    """Once, however often the rest of the start has to be tried."""
    return Broker(KafkaSettings())
