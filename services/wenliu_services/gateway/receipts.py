"""Waiting until admitted writes have taken effect."""

import time
from collections.abc import Iterable

from wenliu.errors import InvalidInput, Unavailable
from wenliu.service import Context
from wenliu.stream.dead_letters import DeadLetters
from wenliu.stream.entry import first_origin
from wenliu.stream.intake import Placed, read_receipt
from wenliu.v1 import ingest_pb2 as pb
from wenliu.v1.batch_pb2 import DeadWrite
from wenliu.v1.search_pb2 import AwaitOriginsRequest, AwaitOriginsResponse

# A wait ends when the pipeline has not moved for this long.
STALLED_SECONDS = 30


class Receipts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.dead = DeadLetters(context.store, context.partitions)

    def settle(self, receipt: str) -> list[pb.DeadLetter]:
        """Wait until every write is searchable or a dead letter, and return the letters."""
        batches = read_receipt(receipt)
        if any(not 0 <= placed.partition < self._context.partitions for placed in batches):
            raise InvalidInput("this receipt is from another server")
        # A partition's origins come in rising order, so its last one stands.
        self.await_origins({placed.partition: placed.origin for placed in batches})
        troubled = {p for p in {placed.partition for placed in batches} if self.dead.count(p)}
        return [
            shown(letter)
            for placed in batches
            if placed.partition in troubled
            for letter in self._letters_of(placed)
        ]

    def _letters_of(self, placed: Placed) -> Iterable[DeadWrite]:
        return self.dead.of_entry(placed.partition, first_origin(self._context.store, *placed))

    def await_origins(self, origins: dict[int, int]) -> None:
        request = AwaitOriginsRequest(origins=origins)
        seen, deadline = None, 0.0
        while origins and not self._context.peers.call(request, AwaitOriginsResponse).reached:
            finished = self._context.intake.log.finished()
            if (progress := [min(finished[p], end) for p, end in origins.items()]) != seen:
                seen, deadline = progress, time.monotonic() + STALLED_SECONDS
            if time.monotonic() > deadline or self._context.stopping.is_set():
                raise Unavailable(
                    "the writes are safe, but the pipeline is not moving; see `wenliu status`"
                )


def shown(letter: DeadWrite) -> pb.DeadLetter:
    document_id = letter.write.document.id
    return pb.DeadLetter(id=document_id, stage=letter.stage, reason=letter.reason, time=letter.time)
