"""A table that every replica of a stage keeps in memory, and that a journal holds in Redis.

This is optimistic concurrency control. A replica applies a batch in memory, and appends the change
only if nobody has written since it caught up. Otherwise it undoes the change, catches up and tries
again. So replicas agree, and a single replica needs one round trip for a batch.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from wenliu.core.batch import Batch, cached_on_batch
from wenliu.core.ids import encoded_id_hashes
from wenliu.native.jit import I64, U64, Bools
from wenliu.storage.journal import Hashes, Journal, bytes_through
from wenliu.storage.tombstones import Expiry

CLEAN_SECONDS = 2.0
# The oldest entries are cleaned, a step at a time, while the journal is larger than this allows.
_MAX_GROWTH, _SLACK_BYTES = 1.5, 32 << 10
_STEP_BYTES = 256 << 10


class WriteHeaders(NamedTuple):
    """For each write of a batch: its id, the id's hash, its version, and whether it deletes."""

    ids: list[bytes]
    keys: U64
    versions: I64
    deletes: Bools


@cached_on_batch
def headers_of(batch: Batch) -> WriteHeaders:
    ids = list(map(str.encode, batch.qualified_ids))
    versions = np.array([write.version for write in batch.writes], np.int64)
    deletes = np.array([write.delete for write in batch.writes], np.bool_)
    return WriteHeaders(ids, encoded_id_hashes(ids), versions, deletes)


class Decision(NamedTuple):
    verdicts: U64
    entry: bytes | None  # None if nothing changed
    hashes: Hashes | None = None


def hex_ids(verdicts: U64) -> list[str]:
    """Sixteen hex digits each, or an empty string for 0."""
    return verdicts.byteswap().tobytes().hex(" ", 8).replace("0" * 16, "").split(" ")


class Table(Protocol):
    def restore(self, entry: bytes) -> None:
        """Apply a journal entry: a replica's decision, or a compacted entry."""

    def undo(self) -> None:
        """Revert the last decision."""

    def compacted(self, entries: Sequence[bytes]) -> bytes:
        """One entry with the records of these entries that have not been superseded."""

    def expire(self, expiry: Expiry) -> None:
        """Forget the tombstones that have expired."""

    def live_bytes(self) -> int:
        """An upper bound on the size of an entry that holds the whole table."""


State = TypeVar("State", bound=Table)


class Ledger(Generic[State]):
    def __init__(self, journal: Journal, empty: Callable[[], State]) -> None:
        self._journal = journal
        self._empty = empty
        self._lock = threading.Lock()
        self._table = empty()
        self._uncommitted = False  # whether the table holds a decision that Redis may lack
        self._contended = True  # whether others have written lately, and so may have again
        self._start = 0  # the bytes of the journal that are known to be dropped
        # Now, since in a batch a long replay would be taken for a hang.
        self._catch_up()

    def commit(self, decide: Callable[[State], Decision]) -> U64:
        """Run `decide` until its entry is appended without conflict, and return its verdicts."""
        with self._lock:
            while True:
                if self._uncommitted or self._contended:
                    self._catch_up()
                verdicts, entry, hashes = self._decide(decide)
                journal = self._journal
                if journal.is_current() if entry is None else journal.append_next(entry, hashes):
                    self._uncommitted = False
                    return verdicts

    @contextmanager
    def current(self) -> Iterator[State]:
        with self._lock:
            self._catch_up()
            yield self._table

    def run_cleaner(self, stopping: threading.Event, expiry: Expiry) -> None:
        """A worker that catches up with other replicas, expires tombstones and compacts."""
        while True:
            if expiry.is_due():
                with self.current() as table:
                    table.expire(expiry)
            self.clean(stopping)
            if stopping.wait(CLEAN_SECONDS):
                return

    def clean(self, stopping: threading.Event) -> None:
        with self.current() as table:
            end = bytes_through(self._journal.position)
            allowed = _MAX_GROWTH * table.live_bytes() + _SLACK_BYTES
        # The pause lets a waiting batch take the lock.
        while self._start < end and self._clean_oldest(allowed) and not stopping.wait(0.001):
            pass

    def _clean_oldest(self, allowed: float) -> bool:
        with self.current() as table:
            end = bytes_through(self._journal.position)
            if end - self._start <= allowed or not (oldest := self._journal.oldest(_STEP_BYTES)):
                return False
            self._start = oldest.start
            if end - self._start > allowed:
                entry = table.compacted(oldest.entries)
                self._journal.append_next(entry, drop_through=oldest.through)
            return True

    def _decide(self, decide: Callable[[State], Decision]) -> Decision:
        try:
            decision = decide(self._table)
        except Exception:
            # A partial decision cannot be undone, so rebuild the table from the journal.
            self._journal.position, self._contended = b"", True
            self._table, self._start = self._empty(), 0
            raise
        self._uncommitted = True
        return decision

    def _catch_up(self) -> None:
        if self._uncommitted:
            self._table.undo()
        self._uncommitted = self._contended = False
        for entry in self._journal.poll():
            self._contended = True
            if entry is None:
                self._table, self._start = self._empty(), 0
            else:
                self._table.restore(entry)
