"""The RPCs that change documents."""

import time
from collections import deque
from collections.abc import Iterable
from itertools import chain, islice

from wenliu.errors import InvalidInput, Unavailable
from wenliu.index.stored import read_stored, scan_stored
from wenliu.service import Context
from wenliu.stream.dead_letters import DeadLetters
from wenliu.stream.entry import first_origin
from wenliu.stream.intake import Placed, read_receipt
from wenliu.v1 import ingest_pb2 as pb
from wenliu.v1.batch_pb2 import DeadWrite, Write
from wenliu.v1.search_pb2 import AwaitOriginsRequest, AwaitOriginsResponse

# A wait ends when the pipeline has not moved for this long.
STALLED_SECONDS = 30
# Batches of a reprocess that may be under way, so that new documents never queue behind many.
REPROCESS_WINDOW = 4


class DocumentsServicer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._intake = context.intake
        self._dead = DeadLetters(context.store, context.partitions)

    def ingest(self, request: pb.IngestRequest) -> pb.IngestResponse:
        response = self._intake.admit(request.documents, request.batch_id)
        if request.wait:
            response.dead_letters.extend(self._settle(response.receipt))
        return response

    def await_receipt(self, request: pb.AwaitReceiptRequest) -> pb.AwaitReceiptResponse:
        return pb.AwaitReceiptResponse(dead_letters=self._settle(request.receipt))

    def delete(self, request: pb.DeleteRequest) -> pb.DeleteResponse:
        for letter in self._settle(self._intake.delete(request.ids, request.batch_id)):
            raise InvalidInput(f"the {letter.stage} could not delete {letter.id}: {letter.reason}")
        return pb.DeleteResponse()

    def reprocess(self, request: pb.ReprocessRequest) -> pb.ReprocessResponse:
        store, partitions = self._context.store, self._context.partitions
        groups: Iterable[list[Write]]
        if request.all:
            groups = chain.from_iterable(scan_stored(store, p) for p in range(partitions))
        else:
            groups = [read_stored(store, partitions, list(request.ids))]
        response, receipts = pb.ReprocessResponse(), deque[str]()
        for writes in groups:
            for write in writes:
                write.reprocess = True
            receipts.append(self._intake.resubmit(writes))
            response.documents += len(writes)
            if len(receipts) > REPROCESS_WINDOW:
                self._settle(receipts.popleft())
        self._settle(",".join(receipts))
        return response

    def list_dead_letters(self, request: pb.ListDeadLettersRequest) -> pb.ListDeadLettersResponse:
        letters = [_shown(letter) for _, letter in islice(self._dead, request.limit or 100)]
        return pb.ListDeadLettersResponse(total=self._dead.count(), dead_letters=letters)

    def retry_dead_letters(
        self, request: pb.RetryDeadLettersRequest
    ) -> pb.RetryDeadLettersResponse:
        wanted, taken, receipts = set(request.ids), 0, []
        for partition, letter in self._dead:
            if wanted and letter.write.document.id not in wanted:
                continue
            if not request.discard:
                # A letter with no document is a record that could not be read: it stays.
                if not letter.write.HasField("document"):
                    continue
                write = Write()
                write.CopyFrom(letter.write)
                receipts.append(self._intake.resubmit([write]))
            self._dead.remove(partition, letter)
            taken += 1
            if len(receipts) % 100 == 0:
                self._settle(",".join(receipts[-100:]))
        self._settle(",".join(receipts))
        return pb.RetryDeadLettersResponse(taken=taken, remaining=self._dead.count())

    def _settle(self, receipt: str) -> list[pb.DeadLetter]:
        """Wait until every write is searchable or a dead letter, and return the letters."""
        batches = read_receipt(receipt)
        if any(not 0 <= placed.partition < self._context.partitions for placed in batches):
            raise InvalidInput("this receipt is from another server")
        # A partition's origins come in rising order, so its last one stands.
        self._await_origins({placed.partition: placed.origin for placed in batches})
        troubled = {p for p in {placed.partition for placed in batches} if self._dead.count(p)}
        return [
            _shown(letter)
            for placed in batches
            if placed.partition in troubled
            for letter in self._letters_of(placed)
        ]

    def _letters_of(self, placed: Placed) -> Iterable[DeadWrite]:
        return self._dead.of_entry(placed.partition, first_origin(self._context.store, *placed))

    def _await_origins(self, origins: dict[int, int]) -> None:
        request = AwaitOriginsRequest(origins=origins)
        seen, deadline = None, 0.0
        while origins and not self._context.peers.call(request, AwaitOriginsResponse).reached:
            finished = self._intake.log.finished()
            if (progress := [min(finished[p], end) for p, end in origins.items()]) != seen:
                seen, deadline = progress, time.monotonic() + STALLED_SECONDS
            if time.monotonic() > deadline or self._context.stopping.is_set():
                raise Unavailable(
                    "the writes are safe, but the pipeline is not moving; see `wenliu status`"
                )


def _shown(letter: DeadWrite) -> pb.DeadLetter:
    document_id = letter.write.document.id
    return pb.DeadLetter(id=document_id, stage=letter.stage, reason=letter.reason, time=letter.time)
