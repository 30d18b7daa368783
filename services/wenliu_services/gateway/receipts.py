"""Waiting until admitted writes have taken effect."""

import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import NamedTuple

from wenliu.errors import InvalidInput, Unavailable
from wenliu.runtime.service import Context
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.entry import first_origin
from wenliu.runtime.stream.intake import Placed, read_receipt
from wenliu.v1 import ingest_pb2 as pb
from wenliu.v1.batch_pb2 import DeadWrite
from wenliu.v1.search_pb2 import AwaitOriginsRequest, AwaitOriginsResponse

# A wait ends when the pipeline has not moved for this long.
STALLED_SECONDS = 30


class _Progress(NamedTuple):
    origins: Mapping[int, int]  # how far search has come in each partition
    has_dead_letters: bool  # in the one that was asked about


class _Question(NamedTuple):
    origin: int
    answer: Future[_Progress]


class Receipts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.dead = DeadLetters(context.store, context.partitions)
        self._lock = threading.Lock()
        self._questions: dict[int, _Question] = {}

    def settle(self, receipt: str) -> list[pb.DeadLetter]:
        """Wait until every write is searchable or a dead letter, and return the letters."""
        batches = read_receipt(receipt)
        if any(not 0 <= placed.partition < self._context.partitions for placed in batches):
            raise InvalidInput("this receipt is from another server")
        # A partition's origins come in rising order, so its last one stands.
        troubled = self.await_origins({placed.partition: placed.origin for placed in batches})
        return [
            shown(letter)
            for placed in batches
            if placed.partition in troubled
            for letter in self._letters_of(placed)
        ]

    def await_origins(self, origins: Mapping[int, int]) -> set[int]:
        """Returns those of the partitions that hold dead letters."""
        troubled, seen, deadline = set(), None, 0.0
        for partition, origin in origins.items():
            while (progress := self._progress(partition, origin)).origins[partition] < origin:
                if (own := [min(progress.origins[p], end) for p, end in origins.items()]) != seen:
                    seen, deadline = own, time.monotonic() + STALLED_SECONDS
                if time.monotonic() > deadline or self._context.stopping.is_set():
                    raise Unavailable(
                        "the writes are safe, but the pipeline is not moving; see `wenliu status`"
                    )
            if progress.has_dead_letters:
                troubled.add(partition)
        return troubled

    def _progress(self, partition: int, origin: int) -> _Progress:
        """A caller shares the question about an earlier write, so many cost no more than one."""
        own = _Question(origin, Future())
        with self._lock:
            asked = self._questions.get(partition)
            if not asked or asked.answer.done() or asked.origin > origin:
                asked = self._questions[partition] = own
        if asked is own:
            try:
                request = AwaitOriginsRequest(origins={partition: origin})
                reached = dict(self._context.peers.call(request, AwaitOriginsResponse).origins)
                own.answer.set_result(_Progress(reached, self.dead.count(partition) > 0))
            except Exception as error:
                own.answer.set_exception(error)
        return asked.answer.result()

    def _letters_of(self, placed: Placed) -> Iterable[DeadWrite]:
        return self.dead.of_entry(placed.partition, first_origin(self._context.store, *placed))


def shown(letter: DeadWrite) -> pb.DeadLetter:
    document_id = letter.write.document.id
    return pb.DeadLetter(id=document_id, stage=letter.stage, reason=letter.reason, time=letter.time)
