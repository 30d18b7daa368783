"""The Dedup RPCs."""

from contextlib import suppress

from wenliu.core.batch import Batch
from wenliu.core.ids import split_id
from wenliu.errors import InvalidInput, NotFound
from wenliu.runtime.request_documents import requested_document, segmented, stored
from wenliu.runtime.rpc.peers import Peers
from wenliu.storage.ledger import Ledger
from wenliu.v1 import dedup_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.dedup.simhash import simhashes
from wenliu_services.dedup.similarity import conflict, is_exact, is_near_duplicate, similarity
from wenliu_services.dedup.sketches import sketch_documents
from wenliu_services.dedup.table import SketchTable

DEFAULT_LIMIT, MAX_LIMIT = 10, 100
DEFAULT_SIMILARITY = 0.4


class DedupServicer:
    def __init__(self, ledger: Ledger[SketchTable], peers: Peers) -> None:
        self._ledger = ledger
        self._peers = peers

    def find_similar(self, request: pb.FindSimilarRequest) -> pb.FindSimilarResponse:
        if request.limit > MAX_LIMIT:
            raise InvalidInput(f"limit must be at most {MAX_LIMIT}")
        if not 0 <= request.min_similarity <= 1:
            raise InvalidInput("min_similarity must be from 0 to 1")
        subject = requested_document(self._peers, request)
        sketch = sketch_documents(Batch.of([subject]))[0]
        sketch["group"] = int(subject.duplicate_group or "0", 16)
        limit = request.limit or DEFAULT_LIMIT
        with self._ledger.current() as table:
            ids = table.nearest(sketch, request.min_similarity or DEFAULT_SIMILARITY, limit + 1)
        found = []
        named = [name for own, name in map(split_id, ids) if own == request.collection]
        for name in [name for name in named if name != request.id][:limit]:
            with suppress(NotFound):  # still on its way to the index
                found.append(stored(self._peers, request.collection, name))

        simhash, others = _compare(subject, found)
        response = pb.FindSimilarResponse(simhash=simhash)
        for document, (other_simhash, likeness) in zip(found, others, strict=True):
            if request.id:
                likeness.copy = document.duplicate_group == subject.duplicate_group
            response.documents.add(
                id=document.id,
                title=document.title,
                url=document.url,
                source=document.source,
                duplicate_group=document.duplicate_group,
                simhash=other_simhash,
                likeness=likeness,
            )
        return response

    def compare_texts(self, request: pb.CompareTextsRequest) -> pb.CompareTextsResponse:
        first, [(second, likeness)] = _compare(
            Document(text=request.first), [Document(text=request.second)]
        )
        return pb.CompareTextsResponse(
            likeness=likeness, first_simhash=first, second_simhash=second
        )


def _compare(
    subject: Document, others: list[Document]
) -> tuple[str, list[tuple[str, pb.Likeness]]]:
    """The subject's SimHash, and each other's with its likeness to the subject."""
    batch = segmented([subject, *others])
    (sketch, *sketches), (simhash, *hashes) = sketch_documents(batch), simhashes(batch)
    compared = []
    for other, other_simhash in zip(sketches, hashes, strict=True):
        jaccard, exact = similarity(sketch, other), is_exact(sketch, other)
        has_conflict = conflict(sketch, other)
        likeness = pb.Likeness(
            similarity=jaccard,
            copy=exact or (is_near_duplicate(sketch, other, jaccard) and not has_conflict),
            exact=exact,
            conflict=has_conflict,
            hamming_distance=(simhash ^ other_simhash).bit_count(),
        )
        compared.append((f"{other_simhash:016x}", likeness))
    return f"{simhash:016x}", compared
