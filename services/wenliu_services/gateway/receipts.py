"""Waiting until admitted writes have taken effect."""

import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import NamedTuple

from wenliu.core.versions import PLACE_BITS, partition_of
from wenliu.errors import InvalidInput, Unavailable
from wenliu.runtime.service import Context
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.intake import BatchLocation, read_receipt
from wenliu.runtime.stream.versioning import first_origin
from wenliu.v1 import ingest_pb2 as pb
from wenliu.v1.batch_pb2 import DeadWrite, Write
from wenliu.v1.search_pb2 import AwaitOriginsRequest, AwaitOriginsResponse

# A wait ends when the pipeline has not moved for this long.
STALLED_SECONDS = 30


class _Progress(NamedTuple):
    origins: Mapping[int, int]  # how far search has come in each partition
    has_dead_letters: bool  # in the one that was asked about


class _PendingPoll(NamedTuple):
    origin: int
    answer: Future[_Progress]


class Receipts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.dead = DeadLetters(context.store, context.partitions)
        self._lock = threading.Lock()
        self._polls: dict[int, _PendingPoll] = {}

    def wait_for(self, receipt: str) -> list[pb.DeadLetter]:
        """Wait until every write is searchable or a dead letter, and return the letters."""
        batches = read_receipt(receipt)
        if any(not 0 <= location.partition < self._context.partitions for location in batches):
            raise InvalidInput("this receipt is from another server")
        # A partition's origins are ascending, so the dict keeps the highest.
        with_dead_letters = self.await_origins(
            {location.partition: location.origin for location in batches}
        )
        return [
            public_letter(letter)
            for location in batches
            if location.partition in with_dead_letters
            for letter in self._letters_of(location)
        ]

    def await_admitted(self) -> None:
        """Wait for every write so far."""
        self.await_origins(dict(enumerate(self._context.intake.log.ends())))

    def letters_of(self, write: Write) -> list[DeadWrite]:
        """Of a write that brought its own version."""
        partition = partition_of(write.document.id, self._context.partitions)
        letters = self.dead.of_entry(partition, write.version >> PLACE_BITS)
        own = write.version, write.document.id
        return [one for one in letters if (one.write.version, one.write.document.id) == own]

    def await_origins(self, origins: Mapping[int, int]) -> set[int]:
        """Returns those of the partitions that hold dead letters."""
        with_dead_letters, seen, deadline = set(), None, 0.0
        for partition, origin in origins.items():
            while (progress := self._progress(partition, origin)).origins[partition] < origin:
                if (own := [min(progress.origins[p], end) for p, end in origins.items()]) != seen:
                    seen, deadline = own, time.monotonic() + STALLED_SECONDS
                if time.monotonic() > deadline or self._context.stopping.is_set():
                    raise Unavailable(
                        "the writes are safe, but the pipeline is not moving; see `wenliu status`"
                    )
            if progress.has_dead_letters:
                with_dead_letters.add(partition)
        return with_dead_letters

    def _progress(self, partition: int, origin: int) -> _Progress:
        """Concurrent callers share a pending poll for an earlier origin, to save RPCs."""
        own = _PendingPoll(origin, Future())
        with self._lock:
            poll = self._polls.get(partition)
            if not poll or poll.answer.done() or poll.origin > origin:
                poll = self._polls[partition] = own
        if poll is own:
            try:
                request = AwaitOriginsRequest(origins={partition: origin})
                reached = dict(self._context.peers.call(request, AwaitOriginsResponse).origins)
                own.answer.set_result(_Progress(reached, self.dead.count(partition) > 0))
            except Exception as error:
                own.answer.set_exception(error)
        return poll.answer.result()

    def _letters_of(self, location: BatchLocation) -> Iterable[DeadWrite]:
        return self.dead.of_entry(location.partition, first_origin(self._context.store, *location))


def public_letter(letter: DeadWrite) -> pb.DeadLetter:
    document_id = letter.write.document.id
    return pb.DeadLetter(
        id=document_id,
        stage=letter.stage,
        reason=letter.reason,
        time=letter.time,
        collection=letter.write.document.collection,
    )
