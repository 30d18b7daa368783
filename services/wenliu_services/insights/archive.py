"""Reads the index for insights: counts, times and uniform samples, all through search."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any

from wenliu.engine.expansion.synonyms import Synonyms, synonyms_of
from wenliu.engine.index.manifest import keys_of
from wenliu.engine.query.relative_times import parse_zone
from wenliu.errors import NotFound
from wenliu.nlp.segmenter.segmenter import Segmenter, SegmenterModel, parse_segmenter
from wenliu.runtime.service import Context
from wenliu.storage.connection import Store
from wenliu.storage.live_models import LiveModel
from wenliu.storage.user_dictionary import LiveWords
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.insights.corpus import Corpus
from wenliu_services.insights.scope import Scope, time_of

# Only this much of each title and body is read.
MAX_CHARACTERS = 4000
MAX_DOCUMENTS = 50_000
_PROBE_DOCUMENTS = 100
# The limits of one search.
MAX_HITS, MAX_NAMED_QUERIES = 1000, 50


class Models:
    """What the archives of all collections share."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.words = LiveWords(store)

    @cached_property
    def segmenter(self) -> LiveModel[SegmenterModel]:
        return LiveModel(self._store, "segmenter", parse_segmenter)


class Archive:
    def __init__(self, context: Context, collection: str, models: Models) -> None:
        self._context = context
        self.collection = collection
        self.words = models.words
        self._models = models

    def search(self, scope: Scope, **fields: Any) -> pb.SearchResponse:
        request = pb.SearchRequest(
            query=scope.query,
            filter=scope.search_filter,
            time_zone=scope.time_zone,
            collection=self.collection,
            **fields,
        )
        return self._context.peers.call(request, pb.SearchResponse)

    def total(self, scope: Scope) -> int:
        return self.search(scope, limit=0).total

    def text_of(self, document_id: str) -> str:
        """Empty if the document has been deleted since it was found."""
        request = pb.GetDocumentRequest(id=document_id, collection=self.collection)
        with suppress(NotFound):
            return self._context.peers.call(request, pb.GetDocumentResponse).document.text
        return ""

    def revision(self) -> Hashable:
        """A value that changes with any write or dictionary edit. Waits for search to reach it."""
        context = self._context
        stored = (
            context.store.hget(keys_of(p).manifest, "origin") for p in range(context.partitions)
        )
        origins = tuple(int.from_bytes(origin or b"", "big") for origin in stored)
        request = pb.AwaitOriginsRequest(origins=dict(enumerate(origins)))
        reached = context.peers.call(request, pb.AwaitOriginsResponse).reached
        return origins, reached, self.words.current()

    def synonyms(self) -> Synonyms:
        return synonyms_of(self._context.store, self.collection)

    def zone(self, scope: Scope) -> tzinfo:
        return parse_zone(scope.time_zone, self._context.settings.timezone)

    def times(self, scope: Scope, count: int, sort: pb.Sort = pb.SORT_NEWEST) -> list[datetime]:
        """Of the first `count` documents, in the scope's zone, with duplicates folded."""
        limit = min(max(count, 1), MAX_HITS)
        hits = self.search(scope, limit=limit, sort=sort, skip_total=True).hits
        return [time_of(hit.document, self.zone(scope)) for hit in hits]

    def counts(self, scope: Scope, queries: Sequence[str]) -> list[int]:
        """How many matches each of these queries has within the scope."""
        pages = self.named_counts(scope, queries)
        return [value.count for page in pages for value in page.queries]

    def named_counts(
        self, scope: Scope, queries: Sequence[str], **fields: Any
    ) -> Iterator[pb.SearchResponse]:
        named = [pb.NamedQuery(name=str(at), query=query) for at, query in enumerate(queries)]
        for at in range(0, len(named), MAX_NAMED_QUERIES):
            yield self.search(scope, limit=0, queries=named[at : at + MAX_NAMED_QUERIES], **fields)

    def read(self, scope: Scope, characters: int) -> Corpus:
        """A uniform sample of about this many characters, with one of each duplicate group."""
        documents = self._sample(scope, _PROBE_DOCUMENTS)
        if len(documents) > _PROBE_DOCUMENTS // 2:
            length = sum(len(d.title) + len(d.text) + 1 for d in documents) / len(documents)
            documents = self._sample(scope, min(int(characters / length), MAX_DOCUMENTS))
        elif self.total(scope) > len(documents):
            documents = self._sample(scope, characters // MAX_CHARACTERS)
        return Corpus(documents, Segmenter(self.words.current(), self._models.segmenter.current()))

    def _sample(self, scope: Scope, size: int) -> list[Document]:
        request = pb.ExportRequest(
            query=scope.query,
            filter=scope.search_filter,
            time_zone=scope.time_zone,
            sample=size,
            fold=True,
            collection=self.collection,
        )
        # Shards fold only their own copies.
        distinct = {
            document.duplicate_group or f"\0{document.id}": Document(
                id=document.id,
                title=document.title[:MAX_CHARACTERS],
                text=document.text[:MAX_CHARACTERS],
                entities=document.entities,
                story=document.story,
            )
            for page in self._context.peers.stream(request, pb.ExportResponse)
            for document in page.documents
        }
        return list(distinct.values())
