"""`documents` as a Kafka topic."""

from collections.abc import Sequence

from wenliu.core.versions import make_origin
from wenliu.errors import InvalidInput, Unavailable
from wenliu.runtime.stream.kafka.broker import MAX_MESSAGE_BYTES, Broker, Record
from wenliu.runtime.stream.log import epoch_of
from wenliu.runtime.stream.positions import Position
from wenliu.storage.connection import Store, partition_tag


def ensure_topics(
    broker: Broker, topics: dict[str, dict[str, str]], partitions: int
) -> dict[str, str]:
    """Returns their ids."""
    broker.create(topics, partitions)
    ids = {topic: broker.topic_id(topic) or "" for topic in topics}
    if not all(ids.values()):
        raise Unavailable("Kafka is still creating the topics")
    return ids


def check_topic(broker: Broker, topic: str, partitions: int) -> None:
    if (count := broker.partition_count(topic)) != partitions:
        raise InvalidInput(f"the topic {topic} has {count} partitions, and needs {partitions}")
    if (limit := broker.message_limit(topic) or MAX_MESSAGE_BYTES) < MAX_MESSAGE_BYTES:
        raise InvalidInput(
            f"the topic {topic} has max.message.bytes={limit}, and needs {MAX_MESSAGE_BYTES}"
        )


class KafkaLog:
    def __init__(self, broker: Broker, store: Store, partitions: int) -> None:
        self.broker = broker
        self.topic = broker.settings.name("documents")
        self.topic_id = ensure_topics(broker, {self.topic: {}}, partitions)[self.topic]
        check_topic(broker, self.topic, partitions)
        self.epoch = epoch_of(store, self.topic_id)
        self._latest: dict[int, int] = {}
        self._indexed = [Position(store, partition_tag(p), "indexer", p) for p in range(partitions)]

    def append(self, payloads: Sequence[tuple[int, bytes]]) -> list[int]:
        before = self._latest
        offsets = self.broker.send([Record(self.topic, *payload) for payload in payloads])
        # A recreated topic restarts its offsets, so the receipt would wrongly appear complete.
        latest = {partition: at for (partition, _), at in zip(payloads, offsets, strict=True)}
        went_back = any(at <= before.get(partition, at) for partition, at in latest.items())
        if went_back and self.broker.topic_id(self.topic) != self.topic_id:
            raise Unavailable(f"the topic {self.topic} was recreated; try again shortly")
        self._latest = self._latest | latest
        return [make_origin(self.epoch, offset) for offset in offsets]

    def ends(self) -> list[int]:
        ends = self.broker.ends(self.topic, len(self._indexed))
        return [make_origin(self.epoch, end - 1) if end else 0 for end in ends]

    def finished(self) -> list[int]:
        return [position.read() for position in self._indexed]
