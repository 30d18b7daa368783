"""Builds a segment's core from older cores and from Redis, in memory or in a file."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from wenliu.engine.index.searched import with_searched
from wenliu.engine.index.segment import Segment
from wenliu.engine.index.stamps import StampIndex
from wenliu.engine.index.stored import parts_of, read_records, stamp_of
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.query.segment_reader import (
    NOT_STORED,
    Derived,
    SegmentCore,
    derive,
    forward_index,
)
from wenliu.engine.query.vocabulary import NO_WORDS, Vocabulary, merge_vocabularies, vocabulary_of
from wenliu.native.jit import I64, Bools, Records
from wenliu.native.ragged import Ragged, take_rows
from wenliu.storage.connection import Store
from wenliu_services.search.array_files import MappedFile, advise_random_access
from wenliu_services.search.cache_folder import CacheFolder

# Few enough that their text stays in the processor's cache.
_DOCUMENTS_AT_ONCE = 128
_ROWS_A_WRITE = 512


class Layout(NamedTuple):
    """The arguments of a `SegmentCore`, in the order of a file's arrays."""

    segment: Segment
    forward: Ragged
    stored: StoredFields
    vocabulary: Vocabulary
    derived: Derived

    @classmethod
    def of(cls, arrays: list[Records]) -> Self:
        layout: Self = _nested(cls, iter(arrays))
        return layout


class MappedCore(SegmentCore):
    def __init__(self, file: MappedFile) -> None:
        super().__init__(*Layout.of(file.arrays))
        self.file = file

    @property
    def has_readahead(self) -> bool:
        return self.sequential is self.stored

    def disable_readahead(self) -> None:
        """Only for hits. Merges and exports get a mapping of their own."""
        self.sequential = Layout.of(self.file.map_again()).stored
        advise_random_access(rows.items for rows in self.stored)


class CoreBuilder:
    """Notes where each live document's rows are, so that they are copied only once."""

    def __init__(self, segment: Segment, live_docs: Bools, sources: Sequence[SegmentCore]) -> None:
        self._segment, self._live_docs = segment, live_docs
        # Of each source, its forward index and stored fields. The first is for deleted documents.
        self._sources = [(Ragged.of(np.zeros(0, np.uint16), [0]), *NOT_STORED)]
        self._vocabularies: list[Vocabulary] = []
        self._source_of, self._rows = np.zeros((2, segment.size), np.int64)
        self._derived: Derived | None = None
        stamps = StampIndex(segment.columns.stamps)
        for source in sources:
            places = stamps.find(source.segment.columns.stamps)
            present = np.flatnonzero((places >= 0) & source.loaded_docs & live_docs[places])
            if source.segment is segment:
                self._derived = source.derived
            if len(present):
                self._add(places[present], present, source.forward, source.sequential)
                # With a second part, the words of the documents that a merge dropped are left out.
                self._vocabularies += source.vocabulary, NO_WORDS

    def fetch_missing(self, store: Store, partition: int) -> bool:
        """False if a document is no longer stored as it was indexed."""
        missing = np.flatnonzero(self._live_docs & (self._source_of == 0))
        for first in range(0, len(missing), _DOCUMENTS_AT_ONCE):
            self._fetch(store, partition, missing[first : first + _DOCUMENTS_AT_ONCE])
        return bool(self._source_of[self._live_docs].all())

    def in_memory(self) -> SegmentCore:
        columns = zip(*self._sources, strict=True)
        forward, *stored = (take_rows(own, self._source_of, self._rows) for own in columns)
        fields = StoredFields(*stored)
        return SegmentCore(self._segment, forward, fields, self._vocabulary(), self._derived)

    def in_file(self, folder: CacheFolder, name: str) -> MappedCore | None:
        self._derived = self._derived or derive(self._segment)
        before: list[Any] = [*chain(*self._segment)]
        after: list[Any] = [*self._vocabulary(), *self._derived]
        size, texts = sum(array.nbytes for array in before + after), []
        for sources in zip(*self._sources, strict=True):
            sizes = [np.diff(source.bounds) for source in sources]
            firsts = np.cumsum([0, *map(len, sizes)])
            chosen = np.concatenate(sizes)[firsts[self._source_of] + self._rows]
            size += int(chosen.sum()) * sources[0].items.itemsize
            texts += [self._pieces(sources), Ragged.of(sources[0].items, chosen).bounds]
        file = folder.write(name, [*before, *texts, *after], size)
        return MappedCore(file) if file else None

    def _pieces(self, sources: Sequence[Ragged]) -> Any:
        for first in range(0, self._segment.size, _ROWS_A_WRITE):
            some = slice(first, first + _ROWS_A_WRITE)
            yield take_rows(sources, self._source_of[some], self._rows[some]).items

    def _vocabulary(self) -> Vocabulary:
        return merge_vocabularies(self._vocabularies, self._segment.postings.keys)

    def _add(self, places: I64, rows: I64, forward: Ragged, stored: StoredFields) -> None:
        self._source_of[places], self._rows[places] = len(self._sources), rows
        self._sources.append((forward, *stored))

    def _fetch(self, store: Store, partition: int, places: I64) -> None:
        segment = self._segment
        ids, bounds = segment.ids.items.data, segment.ids.bounds
        spans = zip(bounds[places].tolist(), bounds[places + 1].tolist(), strict=True)
        stored = read_records(store, partition, [bytes(ids[a:b]) for a, b in spans])
        stamps = segment.columns.stamps[places].tobytes()
        current = [stamp_of(record) == stamps[8 * n : 8 * n + 8] for n, record in enumerate(stored)]
        records = [record for record, same in zip(stored, current, strict=True) if record and same]
        fields = StoredFields.of([parts_of(memoryview(record)) for record in records])
        indexed = with_searched(fields, segment.searched, places[current])
        tokens = tokenize(folded := indexed.texts().fold())
        self._vocabularies.append(vocabulary_of(folded, tokens))
        self._add(places[current], np.arange(len(records)), forward_index(tokens), fields)


def _nested(kind: Any, arrays: Iterator[Any]) -> Any:
    """Fill a named tuple, and those inside it, with arrays in order."""
    if not hasattr(kind, "_fields"):
        return next(arrays)
    return kind(*(_nested(field, arrays) for field in kind.__annotations__.values()))
