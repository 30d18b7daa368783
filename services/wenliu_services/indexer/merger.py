"""The worker that merges segments and deletes the chunks that crashed processes left."""

import threading
import time
from collections import defaultdict

import numpy as np

from wenliu.engine.index.manifest import EMPTY_MANIFEST, Manifest, read_manifest, read_segment
from wenliu.engine.index.segment import Segment, merge_segments
from wenliu.engine.index.stamps import StampIndex
from wenliu_services.indexer.policy import choose_merge
from wenliu_services.indexer.state import IndexState

# A partition is idle after this long without a batch.
IDLE_SECONDS = 5.0
# A chunk that is not in the manifest at two sweeps in a row is abandoned.
SWEEP_SECONDS = 60.0
# A segment keeps its deleted documents' terms and values. However few those are, it is rewritten
# after this long for each of its documents: 22 minutes at most.
EXPUNGE_SECONDS_PER_DOCUMENT = 0.02
# Segments up to this size stay in cache until they are merged, rather than be read back.
CACHE_POSTINGS = 4_000_000


class _Partition:
    """This process's cache of a partition. Redis is the source of truth."""

    def __init__(self) -> None:
        self.manifest = EMPTY_MANIFEST
        self.cached: dict[str, Segment] = {}
        self.stamps: dict[str, StampIndex] = {}
        self.deleted_counts: dict[str, int] = {}
        self.expunge_at: dict[str, float] = {}
        self.orphans: set[str] = set()


class Merger:
    """It merges the partitions that this replica writes to, and sweeps them all."""

    def __init__(self, state: IndexState, partitions: int, stopping: threading.Event) -> None:
        self._state = state
        self._stopping = stopping
        self._partitions = [_Partition() for _ in range(partitions)]
        self._changed = threading.Condition()
        self._new_segments: dict[int, dict[str, Segment]] = defaultdict(dict)
        self._idle_at: dict[int, float] = {}

    def on_commit(self, partition: int, name: str, segment: Segment | None) -> None:
        with self._changed:
            # Even with no segment the partition is listed, as its deletes may call for a merge.
            segments = self._new_segments[partition]
            if segment:
                segments[name] = segment
            self._idle_at[partition] = time.monotonic() + IDLE_SECONDS
            self._changed.notify()

    def run(self) -> None:
        next_sweep = 0.0
        while not self._stopping.is_set():
            with self._changed:
                self._changed.wait_for(lambda: self._new_segments, timeout=0.5)
            self.work()
            if time.monotonic() >= next_sweep:
                self.sweep()
                self.expunge()
                next_sweep = time.monotonic() + SWEEP_SECONDS

    def work(self) -> None:
        """Run all due merges in partitions that got batches, and one in each idle partition."""
        with self._changed:
            new_segments, self._new_segments = self._new_segments, defaultdict(dict)
            now = time.monotonic()
            idle = [number for number, at in self._idle_at.items() if at <= now]
        for number, segments in new_segments.items():
            self._partitions[number].cached.update(segments)
            while self.merge_once(number, idle=False) and not self._stopping.is_set():
                pass
        for number in idle:
            if not self.merge_once(number, idle=True):
                self._partitions[number].cached.clear()
                with self._changed:
                    if self._idle_at[number] <= now:
                        del self._idle_at[number]

    def merge_once(self, number: int, idle: bool) -> bool:
        """Run one merge if one is due. Returns whether there may be more to do."""
        if (manifest := self._refresh(number)) is None:
            return True
        deleted_counts = defaultdict(int, self._partitions[number].deleted_counts)
        if sources := choose_merge(manifest.segments, deleted_counts, idle):
            self._merge(number, manifest, sources, compress=idle)
        return bool(sources)

    def expunge(self) -> None:
        """Rewrite the segments that have held deleted documents for too long."""
        for number, partition in enumerate(self._partitions):
            while not self._stopping.is_set() and (manifest := self._refresh(number)):
                now, known = time.monotonic(), partition.expunge_at
                partition.expunge_at = {
                    name: known.get(name, now + meta.documents * EXPUNGE_SECONDS_PER_DOCUMENT)
                    for name, meta in manifest.segments.items()
                    if partition.deleted_counts.get(name)
                }
                due = [name for name, at in partition.expunge_at.items() if at <= now]
                if not due:
                    break
                self._merge(number, manifest, due[:1], compress=True)

    def _merge(self, number: int, manifest: Manifest, sources: list[str], compress: bool) -> None:
        partition = self._partitions[number]
        deleted_counts = defaultdict(int, partition.deleted_counts)
        segments, keep = [], []
        for name in sources:
            deleted = np.zeros(manifest.segments[name].documents, np.bool_)
            if deleted_counts[name]:
                deleted[partition.stamps[name].documents_with(manifest.deleted)] = True
            if not deleted.all():
                if not (segment := self._segment(number, name)):
                    return
                segments.append(segment)
                keep.append(~deleted)
        merged = merge_segments(segments, keep) if segments else None
        upload = self._state.upload(
            number, manifest.segments[sources[0]].collection, merged, compress
        )
        # Stamps of no segment go too: a document that is indexed afresh leaves one behind.
        remaining = np.zeros(len(manifest.deleted), np.bool_)
        for name in manifest.segments.keys() - set(sources):
            if deleted_counts[name]:
                remaining |= partition.stamps[name].find(manifest.deleted) >= 0
        remaining_deletes = manifest.deleted[remaining]
        if self._state.swap(number, manifest, sources, remaining_deletes, upload) and merged:
            partition.stamps[upload.name] = StampIndex(merged.columns.stamps)
            if upload.meta.postings <= CACHE_POSTINGS:
                partition.cached[upload.name] = merged

    def sweep(self) -> None:
        for number, partition in enumerate(self._partitions):
            orphans = self._state.orphans(number)
            if abandoned := orphans & partition.orphans:
                self._state.drop_orphans(number, abandoned)
            partition.orphans = orphans

    def _refresh(self, number: int) -> Manifest | None:
        """Read the manifest and count each segment's deletes. None if it changed meanwhile."""
        partition = self._partitions[number]
        known = partition.manifest
        manifest = read_manifest(self._state.store, number, known)
        for cache in partition.cached, partition.stamps, partition.deleted_counts:
            for name in cache.keys() - manifest.segments.keys():
                del cache[name]
        new_deletes = manifest.deleted_since(known)
        counts = {} if new_deletes is None else dict(partition.deleted_counts)
        if not len(manifest.deleted):
            partition.manifest, partition.deleted_counts = manifest, counts
            return manifest
        partition.manifest, partition.deleted_counts = EMPTY_MANIFEST, {}
        for name in manifest.segments:
            if name not in partition.stamps:
                if not (segment := self._segment(number, name, manifest)):
                    return None
                partition.stamps[name] = StampIndex(segment.columns.stamps)
            unseen = new_deletes if new_deletes is not None and name in counts else manifest.deleted
            counts[name] = counts.get(name, 0) + len(partition.stamps[name].documents_with(unseen))
        partition.manifest, partition.deleted_counts = manifest, counts
        return manifest

    def _segment(self, number: int, name: str, manifest: Manifest | None = None) -> Segment | None:
        partition = self._partitions[number]
        meta = (manifest or partition.manifest).segments[name]
        return partition.cached.get(name) or read_segment(self._state.store, number, name, meta)
