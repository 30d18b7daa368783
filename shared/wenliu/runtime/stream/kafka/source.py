"""The first stage: consumes `documents`, and replays it when a stage requests a rewind."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from wenliu.core.batch import Batch
from wenliu.core.versions import make_origin, split_origin
from wenliu.errors import WenliuError
from wenliu.runtime.service import Context
from wenliu.runtime.stream.kafka.broker import Record
from wenliu.runtime.stream.kafka.log import KafkaLog
from wenliu.runtime.stream.kafka.processor import StageProcessor
from wenliu.runtime.stream.kafka.rewinds import Rewinds
from wenliu.runtime.stream.log import Entry
from wenliu.runtime.stream.versioning import Versioner
from wenliu.storage.outages import retry_on_outage

logger = logging.getLogger("wenliu")

POLL_SECONDS = 1
# An idle partition gets an empty batch this often, so that a gap at its end is detected.
HEARTBEAT_SECONDS = 4


class SourceStage:
    def __init__(
        self, processor: StageProcessor, log: KafkaLog, rewinds: Rewinds, context: Context
    ) -> None:
        self._processor = processor
        self._log = log
        self._rewinds = rewinds
        self._stopping = context.stopping
        self._versioner = Versioner(context.store)
        self._sending = threading.Lock()
        self._active_at: dict[int, float] = {}

    def receive(self, partitions: list[list[Record]]) -> None:
        with self._sending:
            self._processor.process(chain.from_iterable(map(self._batches, partitions)))

    def repair_gaps(self, assigned: Callable[[], set[int]]) -> None:
        ends = self._log.ends()
        while not self._stopping.wait(POLL_SECONDS):
            held = assigned()
            for partition in self._active_at.keys() - held:
                self._active_at.pop(partition)
            # Use the previous poll's end offsets, whose records have been consumed by now.
            earlier, ends = ends, self._log.ends()
            for partition in held:
                with self._sending:
                    if (position := self._rewinds.take(partition)) is not None:
                        self._replay(partition, position)
                    self._heartbeat(partition, earlier[partition])

    def _batches(self, records: list[Record], closing_gap: bool = False) -> Iterator[Batch]:
        partition, epoch = records[0].partition, self._log.epoch
        entries = [Entry(make_origin(epoch, one.offset), one.value or b"") for one in records]
        versioned = partial(self._versioner.batches, partition, entries)  # 2
        for batch in retry_on_outage(lambda: list(versioned()), self._stopping):
            if closing_gap:
                batch.start, closing_gap = make_origin(epoch, 0), False
            yield batch
        self._active_at[partition] = time.monotonic()

    def _heartbeat(self, partition: int, end: int) -> None:
        now = time.monotonic()
        if end and now - self._active_at.setdefault(partition, now) > HEARTBEAT_SECONDS:
            self._processor.process([Batch([], partition, origin=end, start=end + 1)])
            self._active_at[partition] = now

    def _replay(self, partition: int, position: int) -> None:
        broker, topic = self._log.broker, self._log.topic
        epoch, offset = split_origin(position)
        wanted = offset + 1 if epoch == self._log.epoch else 0
        first = max(wanted, broker.beginning(topic, partition))
        if first > wanted and not broker.settings.kafka_accept_loss:
            raise WenliuError(
                f"Redis lacks offsets {wanted} to {first - 1} of {topic}, partition {partition}, "
                "and Kafka has dropped them. Restore a newer Redis, or start once with "
                "WENLIU_KAFKA_ACCEPT_LOSS=true"
            )
        logger.warning("reading partition %d again from offset %d", partition, first)
        end, closing_gap = self._log.ends()[partition], first > wanted
        for records in broker.read(topic, partition, first, split_origin(end)[1] + 1 if end else 0):
            self._processor.process(self._batches(records, closing_gap))
            closing_gap = False
        if closing_gap:
            self._processor.process([Batch([], partition, end, make_origin(self._log.epoch, 0))])
