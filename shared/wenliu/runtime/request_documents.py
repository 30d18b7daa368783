"""Builds segmented batches outside the stream, for RPC requests and training."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Protocol

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.core.documents import checked_size
from wenliu.errors import InvalidInput
from wenliu.nlp.segmenter.segmenter import Segmenter
from wenliu.runtime.rpc.peers import Peers
from wenliu.v1.document_pb2 import Document
from wenliu.v1.search_pb2 import GetDocumentRequest, GetDocumentResponse

_BATCH_DOCUMENTS = 200


class DocumentRequest(Protocol):
    id: str
    title: str
    text: str
    collection: str


def stored(peers: Peers, collection: str, document_id: str) -> Document:
    request = GetDocumentRequest(id=document_id, collection=collection)
    return peers.call(request, GetDocumentResponse).document


def requested_document(peers: Peers, request: DocumentRequest) -> Document:
    if bool(request.id) == bool(request.title or request.text):
        raise InvalidInput("give either an id or a text")
    if request.id:
        return stored(peers, request.collection, request.id)
    return Document(title=request.title, text=request.text, collection=request.collection)


def segmented(documents: Iterable[Document]) -> Batch:
    batch = Batch.of(documents)
    for document in batch.documents:
        checked_size(document)
    batch[WORDS] = _segmenter().words(batch.folded)
    return batch


def in_batches(documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
    """A corpus in parts that are small enough to be batches."""
    for first in range(0, len(documents), _BATCH_DOCUMENTS):
        yield documents[first : first + _BATCH_DOCUMENTS]


@cache
def _segmenter() -> Segmenter:
    return Segmenter()
