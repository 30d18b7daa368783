"""One stage between two topics. The numbers are the commit steps of docs/design/delivery.md.

Each batch names the entries of `documents` that it covers, and each stateful stage stores its
position with its state. Any loss (a Redis rollback, a recreated or expired topic) is therefore
detected as a gap, and repaired by replaying `documents`.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from wenliu.core.batch import Batch
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.runtime.stream.guard import GuardedStage
from wenliu.runtime.stream.kafka.broker import Broker, Record
from wenliu.runtime.stream.kafka.rewinds import Rewinds
from wenliu.runtime.stream.kafka.wire import decode
from wenliu.runtime.stream.log import BATCH_BYTES, Span, contiguous_runs, weight
from wenliu.runtime.stream.positions import Position, required_position
from wenliu.storage.outages import retry_on_outage

logger = logging.getLogger("wenliu")

# Batches already in flight show the same gap, so rewind requests are rate-limited.
REWIND_RETRY_SECONDS = 10

Output = Callable[[Batch], Iterable[Record]]


class StageProcessor:
    def __init__(
        self,
        stage: GuardedStage,
        context: Context,
        rewinds: Rewinds,
        broker: Broker,
        outputs: Sequence[Output],
        recovery_ends: Sequence[int],
    ) -> None:
        self.name = stage.name
        self._stage = stage
        self._stopping = context.stopping
        self._rewinds = rewinds
        self._broker = broker
        self._outputs = outputs
        self._recovery_ends = recovery_ends
        self._next_rewind_at: dict[int, float] = {}
        tags = map(stage.stage.state_tag, range(context.partitions))
        self._positions = [
            Position(context.store, tag, stage.name, partition) if tag else None
            for partition, tag in enumerate(tags)
        ]

    def receive(self, partitions: list[list[Record]]) -> None:
        """Process the previous stage's records. Their offsets may be committed on return."""
        runs = (
            run for own in partitions for run in contiguous_runs(self._decoded(own), BATCH_BYTES)
        )
        self.process(run[0].joined(run[1:]) if len(run) > 1 else run[0] for run in runs)

    def process(self, batches: Iterable[Batch]) -> None:
        """Small batches are produced in one request, which costs more than processing them."""
        unsent: list[Record] = []
        for batch in batches:
            if handled := retry_on_outage(partial(self._attempt, batch), self._stopping):
                unsent += (record for output in self._outputs for record in output(handled))
            if sum(len(record.value or b"") for record in unsent) >= BATCH_BYTES // 8:
                self._send(unsent)
        self._send(unsent)

    def _send(self, unsent: list[Record]) -> None:
        if unsent:
            retry_on_outage(partial(self._broker.send, unsent), self._stopping)  # 5
            unsent.clear()

    def _attempt(self, batch: Batch) -> Batch | None:
        partition, position = batch.partition, self._positions[batch.partition]
        if position and position.read() < required_position(batch):
            self._request_rewind(partition, position)
            return None
        handled = self._stage.handle(batch, batch.start <= self._recovery_ends[partition])  # 3
        if position and not position.advance(handled):  # 4
            self._request_rewind(partition, position)
            return None
        self._next_rewind_at.pop(partition, None)
        return handled

    def _request_rewind(self, partition: int, position: Position) -> None:
        if time.monotonic() >= self._next_rewind_at.get(partition, 0):
            logger.warning(
                "%s lacks writes of partition %d, and asks for them", self.name, partition
            )
            self._rewinds.request(partition, position.read())
            self._next_rewind_at[partition] = time.monotonic() + REWIND_RETRY_SECONDS

    def _decoded(self, records: list[Record]) -> Iterator[Span[Batch]]:
        for record in records:
            try:
                batch = decode(payload := record.value or b"", record.partition)
                size = weight(payload, len(batch.writes))
                yield Span(batch, batch.start, batch.origin, size, batch.collection)
            except InvalidInput as error:
                # If it stood for real writes, they now show as a gap.
                logger.error("%s passes over offset %d: %s", self.name, record.offset, error)
