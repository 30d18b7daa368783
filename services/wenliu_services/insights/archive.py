"""Reads the index for insights: counts, periods and uniform samples, all through search."""

from collections.abc import Hashable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from wenliu.engine.expansion.synonyms import Synonyms, synonyms_of
from wenliu.engine.index.manifest import keys_of
from wenliu.engine.query.relative_times import parse_zone
from wenliu.nlp.segmenter.segmenter import Segmenter, SegmenterModel, parse_segmenter
from wenliu.runtime.service import Context
from wenliu.storage.connection import Store
from wenliu.storage.live_models import LiveModel
from wenliu.storage.user_dictionary import LiveWords
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu_services.insights.corpus import Corpus

# Only this much of each title and body is read.
MAX_CHARACTERS = 4000
MAX_DOCUMENTS = 50_000
_PROBE_DOCUMENTS = 100
MAX_HITS = 1000


class Scope(NamedTuple):
    """The matches of a query in a period. An empty end is open."""

    query: str = ""
    after: str = ""
    before: str = ""
    time_zone: str = ""

    @property
    def filter(self) -> str:
        ends = {"after": self.after, "before": self.before}
        return " ".join(
            f'{name}:"{time.replace(chr(34), "")}"' for name, time in ends.items() if time
        )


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
            filter=scope.filter,
            time_zone=scope.time_zone,
            collection=self.collection,
            **fields,
        )
        return self._context.peers.call(request, pb.SearchResponse)

    def total(self, scope: Scope) -> int:
        return self.search(scope, limit=0).total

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

    def newest_times(self, scope: Scope, count: int) -> list[datetime]:
        """The times of the newest `count` documents, newest first, with duplicates folded."""
        limit = min(max(count, 1), MAX_HITS)
        hits = self.search(scope, limit=limit, sort=pb.SORT_NEWEST, skip_total=True).hits
        written = (hit.document.published or hit.document.ingested for hit in hits)
        return [datetime.fromisoformat(time) for time in written]

    def latest_days(self, scope: Scope, documents: int, days: int = 1) -> Scope:
        """Narrow the scope to the latest whole days with at least this many documents and days."""
        if not (times := self.newest_times(scope, documents)):
            return scope
        try:
            start = min(times[-1], times[0] - timedelta(days - 1))
            day = start.astimezone(
                parse_zone(scope.time_zone, self._context.settings.timezone)
            ).date()
        except OverflowError:
            return scope
        return scope._replace(after=day.isoformat())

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
            filter=scope.filter,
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
