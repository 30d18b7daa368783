"""A worker's copy of search's segment readers, which maps the same files.

It is brought up to date only while searches queue, so it adds nothing to the cost of ingest.
"""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wenliu.engine.query.segment_reader import SegmentCore, SegmentReader
from wenliu.native.jit import F32, Bools
from wenliu.runtime.rpc.workers import call_worker
from wenliu.storage.connection import Store
from wenliu_services.search.array_files import advise_random_access, map_verified
from wenliu_services.search.cores import Layout, MappedCore
from wenliu_services.search.follower import Follower
from wenliu_services.search.snapshots import ByCollection, Snapshots

# After this long without a queue the copy is dropped, with its hold on replaced files.
IDLE_SECONDS = 2.0
# Segments without a named file are copied. With more postings in those, no worker is used.
MAX_COPIED_POSTINGS = 10_000_000
RETRY_SECONDS, _UPDATE_SECONDS = 0.5, 10.0
_NOTHING = None, b""


class _File(NamedTuple):
    name: str
    status: os.stat_result
    has_readahead: bool

    def mapped(self) -> Layout:
        layout = Layout.of(map_verified(self.name, self.status))
        if not self.has_readahead:
            advise_random_access(rows.items for rows in layout.stored)
        return layout


class Entry(NamedTuple):
    """One segment reader. What the mirror has already is None."""

    partition: int
    collection: str
    key: int
    core: Layout | _File | None
    state: tuple[Bools, F32] | None  # live documents and boosts


class Mirror(Snapshots):
    def __init__(self, store: Store, partitions: range) -> None:
        super().__init__(store, partitions)
        self._readers: dict[int, SegmentReader] = {}
        # None while it changes, and while it holds nothing.
        self.version: bytes | None = None

    def update(self, version: bytes | None, entries: list[Entry]) -> None:
        self.version = None
        readers, held = {}, {number: ByCollection() for number in self.held}
        for partition, collection, key, layout, state in entries:
            if isinstance(layout, _File):
                layout = layout.mapped()
            core = SegmentCore(*layout) if layout else self._readers[key].core
            readers[key] = SegmentReader(core, *state) if state else self._readers[key]
            held[partition].setdefault(collection, []).append(readers[key])
        self._readers = readers
        for partition, by_collection in held.items():
            self.publish(partition, by_collection)
        self.version = version


class MirrorUpdater:
    """In the search process, for one worker."""

    def __init__(self, follower: Follower, path: Path, stopping: threading.Event) -> None:
        self._follower, self._path, self._stopping = follower, path, stopping
        self._outdated, self._is_used = threading.Event(), False
        # The follower's `held` as the mirror has it, and the name of that.
        self._mirrored: tuple[object, bytes] = _NOTHING

    def version(self) -> bytes | None:
        self._is_used, (held, version) = True, self._mirrored
        if held is self._follower.held:
            return None if self._follower.pending else version
        self._outdated.set()
        return None

    def run(self) -> None:
        while not self._stopping.is_set():
            if self._outdated.wait(IDLE_SECONDS):
                with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
                    connection.settimeout(_UPDATE_SECONDS)
                    connection.connect(str(self._path))
                    self._update_while_used(connection)
                self._mirrored = _NOTHING
                self._stopping.wait(RETRY_SECONDS)

    def _update_while_used(self, connection: socket.socket) -> None:
        """An update with no change finds out that the worker was restarted."""
        sent: dict[int, SegmentReader] = {}
        while not self._stopping.is_set() and (self._is_used or self._outdated.is_set()):
            self._is_used, held, version = False, self._follower.held, os.urandom(8)
            entries, sent = _entries(held, sent)
            if not (entries and call_worker(connection, version, entries)):
                return
            self._mirrored = held, version
            self._outdated.clear()
            self._outdated.wait(IDLE_SECONDS)


def _entries(
    held: dict[int, ByCollection], sent: dict[int, SegmentReader]
) -> tuple[list[Entry], dict[int, SegmentReader]]:
    """No entries if too much would be copied. Also returns `sent` for the next update."""
    entries, readers, copied = [], {}, 0
    for partition, by_collection in held.items():
        for collection, reader in ((c, one) for c, own in by_collection.items() for one in own):
            # `sent` keeps its cores alive, so their ids stay unique.
            known, core = sent.get(key := id(reader.core)), _portable(reader.core)
            state = None if known is reader else (reader.live_docs, reader.boosts)
            entries.append(Entry(partition, collection, key, None if known else core, state))
            readers[key] = reader
            copied += len(core.segment.postings.documents) if isinstance(core, Layout) else 0
    return entries if copied <= MAX_COPIED_POSTINGS else [], readers


def _portable(core: SegmentCore) -> Layout | _File:
    if isinstance(core, MappedCore) and isinstance(core.file.name, str):
        return _File(core.file.name, core.file.status, core.has_readahead)
    return Layout(core.segment, core.forward, core.stored, core.vocabulary, core.derived)
