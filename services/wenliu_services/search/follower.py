"""Refreshes the segment readers when the index or PageRank changes."""

import random
import threading
import time
from collections.abc import Iterable, Sequence

import numpy as np

from wenliu.engine.index.manifest import CHANNEL
from wenliu.engine.index.segment import Segment
from wenliu.engine.query.snapshot import Snapshot
from wenliu.errors import Unavailable
from wenliu.native.jit import F32
from wenliu.runtime.machine import usable_memory
from wenliu.runtime.storage_settings import StorageSettings
from wenliu.storage.connection import Store
from wenliu.storage.reindexing import count_pending, rebuilding
from wenliu_services.search.cache_folder import CacheFolder
from wenliu_services.search.cores import MappedCore
from wenliu_services.search.loading import PartitionLoader
from wenliu_services.search.snapshots import Snapshots

# A score is multiplied by 1 + this * the logarithm of the page's PageRank weight.
RANK_WEIGHT = 0.02
# Hints can be lost, so every partition is also read this often, or more rarely if there are many.
POLL_SECONDS = 1.0
POLLS_A_SECOND = 16
# A file with deleted text is written again. The more documents, the longer it may wait for that.
PURGE_SECONDS_PER_DOCUMENT, MAX_PURGE_SECONDS = 0.0005, 1800
# New segments wait while files are written, so no further file is begun after this long.
WRITE_SECONDS = 0.25
# Once the files take this share of memory, readahead for each hit would evict the index. Below it,
# readahead is the quickest way back into memory for files that the system has dropped.
READAHEAD_MEMORY_SHARE = 0.5


class Follower(Snapshots):
    def __init__(
        self,
        store: Store,
        partitions: Sequence[int],
        stopping: threading.Event,
        folder: CacheFolder | None = None,
    ) -> None:
        super().__init__(store, partitions)
        self._store = store
        self._stopping = stopping
        self._folder = folder or CacheFolder()
        self._purge_seconds = StorageSettings().purge_seconds
        self._next_clearing = time.monotonic() + self._purge_seconds
        self._memory = usable_memory()
        self._revision = self.ranks.refresh()
        self._loaders = {
            number: PartitionLoader(store, number, self._boosts, self._folder)
            for number in partitions
        }
        # How many documents wait to be indexed again.
        self.pending = self._count_pending()

    def snapshot(self, partitions: Iterable[int], collection: str = "") -> Snapshot:
        if self.pending:
            self.pending = pending = self._count_pending()
            if pending:
                raise Unavailable(rebuilding(pending))
        return super().snapshot(partitions, collection)

    def run(self) -> None:
        with self._store.pubsub() as hints:
            hints.subscribe(CHANNEL)
            next_poll = 0.0
            while not self._stopping.is_set():
                hinted: set[int] = set()
                while hint := hints.get_message(timeout=0 if hinted else 0.25):
                    hinted.update(
                        [int(hint["data"])] if hint["type"] == "message" else self._loaders
                    )
                if time.monotonic() >= next_poll:
                    self.pending = self._count_pending()
                    pause = max(POLL_SECONDS, len(self._loaders) / POLLS_A_SECOND)
                    self.poll()
                    next_poll = time.monotonic() + pause
                else:
                    self.refresh(hinted & self._loaders.keys())

    def poll(self) -> None:
        """Refresh every partition, and bring the files into line with the segments."""
        for loader in self._loaders.values():
            loader.note_disturbed_files()
        self.refresh()
        loaders = self._loaders.items()
        self._folder.keep_only({name for _, loader in loaders for name in loader.file_names()})
        extra = min(sum(self.counts().values()) * PURGE_SECONDS_PER_DOCUMENT, MAX_PURGE_SECONDS)
        until = time.monotonic() + WRITE_SECONDS
        # In any order, so that a busy partition cannot keep the others waiting.
        for number, loader in random.sample([*loaders], len(loaders)):
            if time.monotonic() < until and loader.write_files(self._purge_seconds + extra, until):
                self._publish(number)
        self._limit_readahead()
        if time.monotonic() >= self._next_clearing:
            self._next_clearing = time.monotonic() + self._purge_seconds
            self._folder.clear_abandoned()

    def refresh(self, partitions: Iterable[int] | None = None) -> None:
        """Only one thread may call it at a time."""
        for number in self._loaders if partitions is None else partitions:
            merged = (loader := self._loaders[number]).manifest.merge_token
            if loader.refresh():
                # A damaged segment leaves the manifest as merged ones do.
                if loader.manifest.merge_token != merged:
                    self.pending = self._count_pending()
                self._publish(number)
        if (revision := self.ranks.refresh()) != self._revision:
            self._revision = revision
            for number, loader in self._loaders.items():
                loader.refresh_boosts()
                self._publish(number)

    def _limit_readahead(self) -> None:
        cores = (one.core for loader in self._loaders.values() for one in loader.readers.values())
        mapped = [core for core in cores if isinstance(core, MappedCore)]
        if sum(core.file.status.st_size for core in mapped) > READAHEAD_MEMORY_SHARE * self._memory:
            for core in mapped:
                if core.has_readahead:
                    core.disable_readahead()

    def _count_pending(self) -> int:
        return count_pending(self._store, self._loaders)

    def _publish(self, number: int) -> None:
        loader = self._loaders[number]
        self.publish(number, loader.by_collection, loader.manifest.origin)

    def _boosts(self, segment: Segment) -> F32 | None:
        if self.ranks.flat:
            return None
        weights = self.ranks.weights(segment.columns.identities.view(np.uint64))
        return (1 + RANK_WEIGHT * np.log(np.maximum(weights, 1))).astype(np.float32)
