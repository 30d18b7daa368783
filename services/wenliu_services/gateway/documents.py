"""The RPCs that change documents."""

from collections import deque
from collections.abc import Iterable
from itertools import chain, islice

from wenliu.engine.index.stored import read_stored, scan_stored
from wenliu.errors import InvalidInput
from wenliu.runtime.service import Context
from wenliu.v1 import ingest_pb2 as pb
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.search_pb2 import ExportRequest, SearchRequest, SearchResponse
from wenliu_services.gateway.deletion import delete_matches
from wenliu_services.gateway.receipts import Receipts, public_letter
from wenliu_services.gateway.updates import Updater

# Batches of a reprocess that may be under way, so that new documents never queue behind many.
REPROCESS_WINDOW = 4
# The same for dead letters, which go singly.
RETRY_WINDOW = 100


class DocumentsServicer:
    def __init__(self, context: Context, receipts: Receipts) -> None:
        self._context = context
        self._intake = context.intake
        self._receipts = receipts
        self._dead = receipts.dead
        self._updater = Updater(context, receipts)

    def ingest(self, request: pb.IngestRequest) -> pb.IngestResponse:
        response = self._intake.admit(request.documents, request.batch_id, request.collection)
        if request.wait:
            response.dead_letters.extend(self._receipts.wait_for(response.receipt))
        return response

    def await_receipt(self, request: pb.AwaitReceiptRequest) -> pb.AwaitReceiptResponse:
        return pb.AwaitReceiptResponse(dead_letters=self._receipts.wait_for(request.receipt))

    def delete(self, request: pb.DeleteRequest) -> pb.DeleteResponse:
        for letter in self._receipts.wait_for(
            self._intake.delete(request.ids, request.batch_id, request.collection)
        ):
            raise InvalidInput(f"the {letter.stage} could not delete {letter.id}: {letter.reason}")
        return pb.DeleteResponse()

    def delete_by_query(self, request: pb.DeleteByQueryRequest) -> pb.DeleteByQueryResponse:
        def count(query: str) -> int:
            counting = SearchRequest(query=query, limit=0, collection=request.collection)
            return self._context.peers.call(counting, SearchResponse).total

        self._receipts.await_admitted()
        matches = count(request.query)
        if not request.all and (not request.query.strip() or 0 < matches == count("")):
            raise InvalidInput(
                f"this would delete all {matches:,} documents; if you mean that, add --all"
            )
        if not request.dry_run:
            matching = ExportRequest(query=request.query, collection=request.collection)
            matches = delete_matches(self._context, self._receipts, matching)
        return pb.DeleteByQueryResponse(documents=matches)

    def update(self, request: pb.UpdateRequest) -> pb.UpdateResponse:
        return pb.UpdateResponse(document=self._updater.update(request))

    def reprocess(self, request: pb.ReprocessRequest) -> pb.ReprocessResponse:
        store, partitions = self._context.store, self._context.partitions
        groups: Iterable[list[Write]]
        if request.all:
            groups = chain.from_iterable(
                scan_stored(store, p, request.collection) for p in range(partitions)
            )
        else:
            groups = [read_stored(store, partitions, request.ids, request.collection)]
        response, receipts = pb.ReprocessResponse(), deque[str]()
        for writes in groups:
            for write in writes:
                write.reprocess = True
            receipts.append(self._intake.resubmit(writes))
            response.documents += len(writes)
            if len(receipts) > REPROCESS_WINDOW:
                self._receipts.wait_for(receipts.popleft())
        self._receipts.wait_for(",".join(receipts))
        return response

    def list_dead_letters(self, request: pb.ListDeadLettersRequest) -> pb.ListDeadLettersResponse:
        letters = [public_letter(letter) for _, letter in islice(self._dead, request.limit or 100)]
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
            if len(receipts) % RETRY_WINDOW == 0:
                self._receipts.wait_for(",".join(receipts[-RETRY_WINDOW:]))
        self._receipts.wait_for(",".join(receipts))
        return pb.RetryDeadLettersResponse(taken=taken, remaining=self._dead.count())
