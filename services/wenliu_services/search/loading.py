"""Keeps one partition's segments in memory as the manifest lists them."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from wenliu.core.text.utf16 import read_utf16
from wenliu.engine.index.manifest import (
    EMPTY_MANIFEST,
    Manifest,
    discard_segment,
    read_manifest,
    read_segment,
)
from wenliu.engine.index.searched import append_searched
from wenliu.engine.index.segment import Segment
from wenliu.engine.index.stamps import StampIndex
from wenliu.engine.index.stored import read_records, stamp_of, utf16_texts
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.query.segment_reader import SegmentCore, SegmentReader, forward_index
from wenliu.engine.query.vocabulary import Vocabulary, merge_vocabularies, vocabulary_of
from wenliu.errors import Unavailable
from wenliu.native.jit import F32, I64, Bools, Records
from wenliu.native.ragged import Ragged, take_rows
from wenliu.storage.connection import Store

_ATTEMPTS = 50
# Few enough that their text stays in the processor's cache.
_DOCUMENTS_AT_ONCE = 128
_ONE_EMPTY_ROW = np.zeros(2, np.int64)

Boosts = Callable[[Segment], F32 | None]


class PartitionLoader:
    def __init__(self, store: Store, partition: int, boosts: Boosts) -> None:
        self._store = store
        self._partition = partition
        self._boosts = boosts
        self.manifest = EMPTY_MANIFEST
        self.readers: dict[str, SegmentReader] = {}
        self.by_collection: dict[str, list[SegmentReader]] = {}

    def refresh(self) -> bool:
        """Whether anything changed. The readers always show the partition at one instant."""
        # Loaded cores are kept between attempts, since the manifest may change during one.
        cores = {name: reader.core for name, reader in self.readers.items()}
        failed_at = EMPTY_MANIFEST
        for _ in range(_ATTEMPTS):
            manifest = read_manifest(self._store, self._partition, self.manifest)
            if manifest[:-1] == self.manifest[:-1]:
                return False
            new_deletes = manifest.deleted_since(self.manifest)
            readers = {
                name: self._open_reader(name, manifest, new_deletes, cores)
                for name in manifest.segments
            }
            if all(readers.values()):
                self.manifest = manifest
                self._install({name: reader for name, reader in readers.items() if reader})
                return True
            # Records change only together with the manifest, so a second miss is damage.
            if manifest[:-1] == failed_at[:-1]:
                for name in (name for name, reader in readers.items() if not reader):
                    discard_segment(self._store, self._partition, name, "lacks stored documents")
            failed_at = manifest
        raise Unavailable(f"partition {self._partition} lists documents that Redis does not hold")

    def refresh_boosts(self) -> None:
        self._install(
            {
                name: SegmentReader(one.core, one.live_docs, self._boosts(one.core.segment))
                for name, one in self.readers.items()
            }
        )

    def _install(self, readers: dict[str, SegmentReader]) -> None:
        by_collection: dict[str, list[SegmentReader]] = {}
        for name, reader in readers.items():
            by_collection.setdefault(self.manifest.segments[name].collection, []).append(reader)
        self.readers, self.by_collection = readers, by_collection

    def _open_reader(
        self, name: str, manifest: Manifest, new_deletes: I64 | None, cores: dict[str, SegmentCore]
    ) -> SegmentReader | None:
        """None if something that it needs has left Redis since the manifest was read."""
        reader = self.readers.get(name)
        if reader and new_deletes is not None:
            if not len(new_deletes) or not len(
                deleted := reader.core.stamps.documents_with(new_deletes)
            ):
                return reader
            live_docs = reader.live_docs.copy()
            live_docs[deleted] = False
            return SegmentReader(reader.core, live_docs, reader.boosts)

        core = cores.get(name)
        listing = manifest.segments[name]
        segment = (
            core.segment if core else read_segment(self._store, self._partition, name, listing)
        )
        if not segment:
            return None
        stamps = core.stamps if core else StampIndex(segment.columns.stamps)
        live_docs = np.ones(segment.size, np.bool_)
        live_docs[stamps.documents_with(manifest.deleted)] = False
        if not core or not core.has(live_docs):
            sources = [
                old
                for other, old in cores.items()
                if other == name or other not in manifest.segments
            ]
            core = cores[name] = self._load(segment, stamps, live_docs, sources)
            if not core.has(live_docs):
                return None
        return SegmentReader(core, live_docs, reader.boosts if reader else self._boosts(segment))

    def _load(
        self, segment: Segment, stamps: StampIndex, live_docs: Bools, sources: Sequence[SegmentCore]
    ) -> SegmentCore:
        """Copy documents from the segments that this one replaces, and read the rest from Redis."""
        forward = [Ragged(np.zeros(0, np.uint16), _ONE_EMPTY_ROW)]
        records = np.full(segment.size, b"", object)
        vocabularies = []
        source_of, rows = np.zeros((2, segment.size), np.int64)

        def copy_rows(
            places: I64, own_rows: I64, own_forward: Ragged, own_records: Records
        ) -> None:
            source_of[places], rows[places] = len(forward), own_rows
            forward.append(own_forward)
            records[places] = own_records[own_rows]

        for source in sources:
            places = stamps.find(source.segment.columns.stamps)
            present = np.flatnonzero((places >= 0) & source.loaded_docs & live_docs[places])
            copy_rows(places[present], present, source.forward, source.records)
            vocabularies += [source.vocabulary] if len(present) else []
        missing = np.flatnonzero(live_docs & (source_of == 0))
        for first in range(0, len(missing), _DOCUMENTS_AT_ONCE):
            some = missing[first : first + _DOCUMENTS_AT_ONCE]
            places, own_forward, own_records, own_words = self._fetch(segment, some)
            vocabularies.append(own_words)
            copy_rows(places, np.arange(len(places)), own_forward, own_records)
        vocabulary = merge_vocabularies(vocabularies, segment.postings.keys)
        return SegmentCore(segment, take_rows(forward, source_of, rows), records, vocabulary)

    def _fetch(self, segment: Segment, places: I64) -> tuple[I64, Ragged, Records, Vocabulary]:
        """Those of the documents that are still stored as they were indexed."""
        ids = segment.ids.items.data
        spans = zip(
            segment.ids.bounds[places].tolist(),
            segment.ids.bounds[places + 1].tolist(),
            strict=True,
        )
        stored = read_records(self._store, self._partition, [bytes(ids[a:b]) for a, b in spans])
        stamps = segment.columns.stamps[places].tobytes()
        current = [stamp_of(record) == stamps[8 * n : 8 * n + 8] for n, record in enumerate(stored)]
        records = [record for record, same in zip(stored, current, strict=True) if record and same]
        texts = [*chain.from_iterable(map(utf16_texts, records))]
        append_searched(texts, segment.searched, places[current])
        tokens = tokenize(folded := read_utf16(texts).fold())
        vocabulary = vocabulary_of(folded, tokens)
        return places[current], forward_index(tokens), np.array(records, object), vocabulary
