"""The worker that merges segments and clears away what dead processes left."""

import threading
import time
from collections import defaultdict

import numpy as np

from wenliu.engine.index.manifest import NO_MANIFEST, Manifest, read_manifest, read_segment
from wenliu.engine.index.segment import Segment, merge_segments
from wenliu.engine.index.stamps import Stamps
from wenliu_services.indexer.policy import choose_parts
from wenliu_services.indexer.state import IndexState

# A partition rests after this long without a batch.
REST_SECONDS = 5.0
# A chunk that is unlisted at two sweeps in a row is not on its way in.
SWEEP_SECONDS = 60.0
# Segments up to this size stay in memory until they are merged, rather than be read back.
KEEP_POSTINGS = 4_000_000


class _Partition:
    """What this process remembers of a partition. Redis has the last word on all of it."""

    def __init__(self) -> None:
        self.manifest = NO_MANIFEST
        self.kept: dict[str, Segment] = {}
        self.stamps: dict[str, Stamps] = {}
        self.dead_counts: dict[str, int] = {}
        self.orphans: set[str] = set()


class Merger:
    """It merges the partitions that this replica writes to, and sweeps them all."""

    def __init__(self, state: IndexState, partitions: int, stopping: threading.Event) -> None:
        self._state = state
        self._stopping = stopping
        self._partitions = [_Partition() for _ in range(partitions)]
        self._changed = threading.Condition()
        self._fresh: dict[int, dict[str, Segment]] = defaultdict(dict)
        self._rests_at: dict[int, float] = {}

    def notice(self, partition: int, name: str, segment: Segment | None) -> None:
        with self._changed:
            self._fresh[partition].update({name: segment} if segment else {})
            self._rests_at[partition] = time.monotonic() + REST_SECONDS
            self._changed.notify()

    def run(self) -> None:
        next_sweep = 0.0
        while not self._stopping.is_set():
            with self._changed:
                self._changed.wait_for(lambda: self._fresh, timeout=0.5)
            self.work()
            if time.monotonic() >= next_sweep:
                self.sweep()
                next_sweep = time.monotonic() + SWEEP_SECONDS

    def work(self) -> None:
        """Merge what is due where batches came, and take one step where none has for a while."""
        with self._changed:
            fresh, self._fresh = self._fresh, defaultdict(dict)
            now = time.monotonic()
            resting = [number for number, at in self._rests_at.items() if at <= now]
        for number, segments in fresh.items():
            self._partitions[number].kept.update(segments)
            while self.merge_once(number, resting=False) and not self._stopping.is_set():
                pass
        for number in resting:
            if not self.merge_once(number, resting=True):
                self._partitions[number].kept.clear()
                with self._changed:
                    if self._rests_at[number] <= now:
                        del self._rests_at[number]

    def merge_once(self, number: int, resting: bool) -> bool:
        """Whether there may be more to do."""
        partition = self._partitions[number]
        manifest = self._follow(number)
        if manifest is None:
            return True
        dead_counts = defaultdict(int, partition.dead_counts)
        if not (parts := choose_parts(manifest.segments, dead_counts, resting)):
            return False
        segments, keep, dropped = [], [], [manifest.dead[:0]]
        for part in parts:
            dead = np.zeros(manifest.segments[part].documents, np.bool_)
            if dead_counts[part]:
                dead[partition.stamps[part].places(manifest.dead)] = True
                dropped.append(partition.stamps[part].column[dead])
            if not dead.all():
                if not (segment := self._segment(number, part)):
                    return True
                segments.append(segment)
                keep.append(~dead)
        merged = merge_segments(segments, keep) if segments else None
        upload = self._state.upload(number, merged, lasting=resting)
        still_dead = manifest.dead[~np.isin(manifest.dead, np.concatenate(dropped))]
        if self._state.swap(number, manifest, parts, still_dead, upload) and merged:
            partition.stamps[upload.name] = Stamps(merged.columns.stamps)
            if upload.listing.postings <= KEEP_POSTINGS:
                partition.kept[upload.name] = merged
        return True

    def sweep(self) -> None:
        for number, partition in enumerate(self._partitions):
            orphans = self._state.orphans(number)
            if abandoned := orphans & partition.orphans:
                self._state.drop_orphans(number, abandoned)
            partition.orphans = orphans

    def _follow(self, number: int) -> Manifest | None:
        """Read the manifest and count each segment's dead. None if it changed meanwhile."""
        partition = self._partitions[number]
        known = partition.manifest
        manifest = read_manifest(self._state.store, number, known)
        for memory in partition.kept, partition.stamps, partition.dead_counts:
            for name in memory.keys() - manifest.segments.keys():
                del memory[name]
        news = manifest.dead_since(known)
        counts = {} if news is None else dict(partition.dead_counts)
        partition.manifest, partition.dead_counts = NO_MANIFEST, {}
        for name in manifest.segments if len(manifest.dead) else ():
            if name not in partition.stamps:
                if not (segment := self._segment(number, name, manifest)):
                    return None
                partition.stamps[name] = Stamps(segment.columns.stamps)
            unseen = news if news is not None and name in counts else manifest.dead
            counts[name] = counts.get(name, 0) + len(partition.stamps[name].places(unseen))
        partition.manifest, partition.dead_counts = manifest, counts
        return manifest

    def _segment(self, number: int, name: str, manifest: Manifest | None = None) -> Segment | None:
        partition = self._partitions[number]
        listing = (manifest or partition.manifest).segments[name]
        return partition.kept.get(name) or read_segment(self._state.store, number, name, listing)
