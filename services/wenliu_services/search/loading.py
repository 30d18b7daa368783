"""Keeps one partition's segments in memory as the manifest lists them."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from wenliu.core.text.utf16 import read_utf16
from wenliu.engine.index.manifest import NO_MANIFEST, Manifest, read_manifest, read_segment
from wenliu.engine.index.segment import Segment
from wenliu.engine.index.stamps import Stamps
from wenliu.engine.index.stored import read_records, stamp_of, utf16_texts
from wenliu.engine.index.tokens import tokenize
from wenliu.engine.query.snapshot import Loaded, Part, spell_documents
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
        self.manifest = NO_MANIFEST
        self.parts: dict[str, Part] = {}

    def refresh(self) -> bool:
        """Whether anything changed. The parts always show the partition at one instant."""
        # Whatever is loaded stays at hand while the manifest moves under the attempts.
        loaded = {name: part.loaded for name, part in self.parts.items()}
        for _ in range(_ATTEMPTS):
            manifest = read_manifest(self._store, self._partition, self.manifest)
            if manifest[:-1] == self.manifest[:-1]:
                return False
            news = manifest.dead_since(self.manifest)
            parts = {name: self._part(name, manifest, news, loaded) for name in manifest.segments}
            if all(parts.values()):
                self.manifest = manifest
                self.parts = {name: part for name, part in parts.items() if part}
                return True
        raise Unavailable(f"partition {self._partition} lists documents that Redis does not hold")

    def boost_again(self) -> None:
        self.parts = {
            name: Part(part.loaded, part.alive, self._boosts(part.loaded.segment))
            for name, part in self.parts.items()
        }

    def _part(
        self, name: str, manifest: Manifest, news: I64 | None, loaded: dict[str, Loaded]
    ) -> Part | None:
        """None if something that it needs has left Redis since the manifest was read."""
        part = self.parts.get(name)
        if part and news is not None:
            if not len(news) or not len(died := part.loaded.stamps.places(news)):
                return part
            alive = part.alive.copy()
            alive[died] = False
            return Part(part.loaded, alive, part.boosts)

        known = loaded.get(name)
        listing = manifest.segments[name]
        segment = (
            known.segment if known else read_segment(self._store, self._partition, name, listing)
        )
        if not segment:
            return None
        stamps = known.stamps if known else Stamps(segment.columns.stamps)
        alive = np.ones(segment.size, np.bool_)
        alive[stamps.places(manifest.dead)] = False
        if not known or not known.has(alive):
            donors = [
                old
                for other, old in loaded.items()
                if other == name or other not in manifest.segments
            ]
            known = loaded[name] = self._load(segment, stamps, alive, donors)
            if not known.has(alive):
                return None
        return Part(known, alive, part.boosts if part else self._boosts(segment))

    def _load(
        self, segment: Segment, stamps: Stamps, alive: Bools, donors: Sequence[Loaded]
    ) -> Loaded:
        """Documents come from the segments that this one replaces, or else from Redis."""
        units = [Ragged(np.zeros(0, np.uint16), _ONE_EMPTY_ROW)]
        records = np.full(segment.size, b"", object)
        source_of, rows = np.zeros((2, segment.size), np.int64)

        def adopt(places: I64, own_rows: I64, own_units: Ragged, own_records: Records) -> None:
            source_of[places], rows[places] = len(units), own_rows
            units.append(own_units)
            records[places] = own_records[own_rows]

        for donor in donors:
            places = stamps.find(donor.segment.columns.stamps)
            held = np.flatnonzero((places >= 0) & donor.filled & alive[places])
            adopt(places[held], held, donor.units, donor.records)
        missing = np.flatnonzero(alive & (source_of == 0))
        for first in range(0, len(missing), _DOCUMENTS_AT_ONCE):
            some = missing[first : first + _DOCUMENTS_AT_ONCE]
            places, own_units, own_records = self._fetch(segment, some)
            adopt(places, np.arange(len(places)), own_units, own_records)
        return Loaded(segment, take_rows(units, source_of, rows), records)

    def _fetch(self, segment: Segment, places: I64) -> tuple[I64, Ragged, Records]:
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
        texts = read_utf16([*chain.from_iterable(map(utf16_texts, records))])
        return places[current], spell_documents(tokenize(texts.fold())), np.array(records, object)
