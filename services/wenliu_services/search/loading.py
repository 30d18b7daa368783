"""Keeps one partition's segments loaded as the manifest lists them."""

import time
from collections.abc import Callable

import numpy as np

from wenliu.engine.index.manifest import (
    EMPTY_MANIFEST,
    Manifest,
    SegmentMeta,
    discard_segment,
    read_manifest,
    read_segment,
)
from wenliu.engine.index.segment import Segment
from wenliu.engine.index.stamps import StampIndex
from wenliu.engine.query.segment_reader import SegmentCore, SegmentReader
from wenliu.errors import Unavailable
from wenliu.native.jit import F32, I64
from wenliu.storage.connection import Store
from wenliu_services.search.cache_folder import CacheFolder
from wenliu_services.search.cores import CoreBuilder, MappedCore

_ATTEMPTS = 50
# A posting takes about 10 bytes with its share of the text. A segment below the first size stays
# in memory. One below the second gets a file only once it has settled, as most are soon merged.
SMALL_POSTINGS, LARGE_POSTINGS = 50_000, 2_000_000
SETTLE_SECONDS = 8.0

Boosts = Callable[[Segment], F32 | None]


class PartitionLoader:
    def __init__(self, store: Store, partition: int, boosts: Boosts, folder: CacheFolder) -> None:
        self._store = store
        self._partition = partition
        self._boosts = boosts
        self._folder = folder
        # When each segment that is due a file was first seen.
        self._seen: dict[str, float] = {}
        self._disturbed: set[str] = set()
        self.manifest = EMPTY_MANIFEST
        self.readers: dict[str, SegmentReader] = {}
        self.by_collection: dict[str, list[SegmentReader]] = {}

    def refresh(self) -> bool:
        """Whether anything changed. The readers always show the partition at one instant."""
        # Loaded cores are kept between attempts, since the manifest may change during one.
        cores = {
            name: one.core for name, one in self.readers.items() if name not in self._disturbed
        }
        failed_at = EMPTY_MANIFEST
        for _ in range(_ATTEMPTS):
            manifest = read_manifest(self._store, self._partition, self.manifest)
            if manifest[:-1] == self.manifest[:-1] and not self._disturbed:
                return False
            new_deletes = manifest.deleted_since(self.manifest)
            readers = {
                name: self._open_reader(name, manifest, new_deletes, cores)
                for name in manifest.segments
            }
            if all(readers.values()):
                self.manifest, self._disturbed = manifest, set()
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

    def file_names(self) -> set[str]:
        return {_file_name(name, self.manifest.segments[name]) for name in self._seen}

    def note_disturbed_files(self) -> None:
        """The next refresh loads their segments from Redis."""
        for name in self._seen:
            if isinstance(core := self.readers[name].core, MappedCore) and core.file.is_disturbed():
                self._disturbed.add(name)

    def write_files(self, purge_seconds: float, until: float) -> bool:
        """Write those that are missing, or hold deleted text and are `purge_seconds` old."""
        written = {}
        for name, seen in self._seen.items():
            reader, file_name = self.readers[name], _file_name(name, self.manifest.segments[name])
            if not isinstance(core := reader.core, MappedCore):
                due = self._folder.writable and time.monotonic() >= seen + SETTLE_SECONDS
            elif self._folder.has_lost(file_name):
                due = self._folder.writable
            else:
                # The clock may have been set back.
                aged = abs(time.time() - core.file.status.st_mtime) >= purge_seconds
                due = aged and core.num_loaded > reader.num_docs
            if due:
                builder = CoreBuilder(core.segment, reader.live_docs, [core])
                if mapped := builder.in_file(self._folder, file_name):
                    written[name] = SegmentReader(mapped, reader.live_docs, reader.boosts)
                if time.monotonic() >= until:
                    break
        if written:
            self._install(self.readers | written)
        return bool(written)

    def _install(self, readers: dict[str, SegmentReader]) -> None:
        by_collection: dict[str, list[SegmentReader]] = {}
        for name, reader in readers.items():
            by_collection.setdefault(self.manifest.segments[name].collection, []).append(reader)
        self.readers, self.by_collection = readers, by_collection
        now = time.monotonic()
        self._seen = {
            name: self._seen.get(name, now)
            for name, meta in self.manifest.segments.items()
            if meta.postings >= SMALL_POSTINGS
        }

    def _open_reader(
        self, name: str, manifest: Manifest, new_deletes: I64 | None, cores: dict[str, SegmentCore]
    ) -> SegmentReader | None:
        """None if something that it needs has left Redis since the manifest was read."""
        reader = None if name in self._disturbed else self.readers.get(name)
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
        if not core and (file := self._folder.take(_file_name(name, listing))):
            core = cores[name] = MappedCore(file)
        segment = (
            core.segment if core else read_segment(self._store, self._partition, name, listing)
        )
        if not segment:
            return None
        live_docs = np.ones(segment.size, np.bool_)
        if len(manifest.deleted):
            stamps = core.stamps if core else StampIndex(segment.columns.stamps)
            live_docs[stamps.documents_with(manifest.deleted)] = False
        if not core or not core.has(live_docs):
            sources = [
                old
                for other, old in cores.items()
                if other == name or other not in manifest.segments
            ]
            builder = CoreBuilder(segment, live_docs, sources)
            complete = builder.fetch_missing(self._store, self._partition)
            large = listing.postings >= LARGE_POSTINGS
            mapped = builder.in_file(self._folder, _file_name(name, listing)) if large else None
            core = cores[name] = mapped or builder.in_memory()
            if not complete:
                return None
        return SegmentReader(core, live_docs, reader.boosts if reader else self._boosts(segment))


def _file_name(name: str, meta: SegmentMeta) -> str:
    """Names are random, and the checksum ties a file to the bytes that Redis holds."""
    return f"{name}-{meta.checksum:016x}"
