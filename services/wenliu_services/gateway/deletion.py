"""Deletes the matches of a query."""

from collections import deque

from wenliu.engine.index.stored import read_stored
from wenliu.runtime.service import Context
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu.v1.search_pb2 import ExportRequest, ExportResponse
from wenliu_services.gateway.receipts import Receipts

# Pages of deletes that may be under way.
WINDOW = 16


def delete_matches(context: Context, receipts: Receipts, request: ExportRequest) -> int:
    """Returns how many, once they are gone. A document that is written meanwhile stays."""
    count, pending = 0, deque[str]()
    for page in context.peers.stream(request, ExportResponse):
        matched = {document.id: _content(document) for document in page.documents}
        stored = read_stored(context.store, context.partitions, matched, request.collection)
        deletes = [_delete(w) for w in stored if _content(w.document) == matched[w.document.id]]
        pending.append(context.intake.resubmit(deletes))
        count += len(deletes)
        if len(pending) > WINDOW:
            receipts.wait_for(pending.popleft())
    receipts.wait_for(",".join(pending))
    return count


def _content(document: Document) -> tuple[str, ...]:
    return (
        *(document.ingested, document.published, document.source),
        *(document.title, document.text, document.metadata),
    )


def _delete(stored: Write) -> Write:
    """Versioned just above the stored write, so that any later write wins."""
    document = Document(id=stored.document.id, collection=stored.document.collection)
    return Write(document=document, delete=True, version=stored.version + 1)
