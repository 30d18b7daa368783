"""A table that every replica of a stage keeps in memory, and that a journal holds in Redis.

A replica decides in memory, and appends the outcome only if nobody has written since it caught up.
Otherwise it takes the decision back, catches up and decides again. So replicas act as one, and a
lone one pays one round trip for a batch.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, NamedTuple, Protocol, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.ids import encoded_id_hashes
from wenliu.native.jit import I64, U64, Bools
from wenliu.storage.journal import Hashes, Journal, bytes_through

TEND_SECONDS = 2.0
# The oldest entries are cleaned, a step at a time, while the journal is larger than this allows.
_MOST_GROWTH, _SLACK_BYTES = 1.5, 32 << 10
_STEP_BYTES = 256 << 10


class Stamps(NamedTuple):
    """Which document each write of a batch is for, and which write wins."""

    ids: list[bytes]
    keys: U64
    versions: I64
    deletes: Bools


# Several stages of one process read the same batch.
_stamps: WeakKeyDictionary[Batch, Stamps] = WeakKeyDictionary()


def stamps_of(batch: Batch) -> Stamps:
    if (stamps := _stamps.get(batch)) is None:
        ids = [document.id.encode() for document in batch.documents]
        versions = np.array([write.version for write in batch.writes], np.int64)
        deletes = np.array([write.delete for write in batch.writes], np.bool_)
        stamps = _stamps[batch] = Stamps(ids, encoded_id_hashes(ids), versions, deletes)
    return stamps


class Decision(NamedTuple):
    verdicts: U64
    entry: bytes | None  # None if nothing changed
    hashes: Hashes | None = None


def hex_names(verdicts: U64) -> list[str]:
    """Sixteen digits each, or none for 0."""
    return verdicts.byteswap().tobytes().hex(" ", 8).replace("0" * 16, "").split(" ")


class Table(Protocol):
    def restore(self, entry: bytes) -> None:
        """Take in what a replica decided, or stated again."""

    def undo(self) -> None:
        """Take back the last decision."""

    def still_true(self, entries: Sequence[bytes]) -> bytes:
        """One entry, with whatever these say that nothing has replaced."""

    def true_bytes(self) -> int:
        """At least the size of an entry that says everything."""


Kept = TypeVar("Kept", bound=Table)


class Ledger(Generic[Kept]):
    def __init__(self, journal: Journal, empty: Callable[[], Kept]) -> None:
        self._journal = journal
        self._empty = empty
        self._lock = threading.Lock()
        self._table = empty()
        self._unconfirmed = False  # whether the table holds a decision that Redis may lack
        self._contested = True  # whether others have written lately, and so may have again
        self._start = 0  # the bytes of the journal that are known to be dropped

    def commit(self, decide: Callable[[Kept], Decision]) -> U64:
        """The verdicts, once they are stored."""
        with self._lock:
            while True:
                if self._unconfirmed or self._contested:
                    self._catch_up()
                verdicts, entry, hashes = self._decide(decide)
                journal = self._journal
                if journal.is_current() if entry is None else journal.append_next(entry, hashes):
                    self._unconfirmed = False
                    return verdicts

    @contextmanager
    def current(self) -> Iterator[Kept]:
        with self._lock:
            self._catch_up()
            yield self._table

    def tend(self, stopping: threading.Event) -> None:
        """A worker that follows the other replicas, and frees what is out of date."""
        while True:
            self.clean(stopping)
            if stopping.wait(TEND_SECONDS):
                return

    def clean(self, stopping: threading.Event) -> None:
        with self.current() as table:
            end = bytes_through(self._journal.position)
            allowed = _MOST_GROWTH * table.true_bytes() + _SLACK_BYTES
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
                entry = table.still_true(oldest.entries)
                self._journal.append_next(entry, drop_through=oldest.through)
            return True

    def _decide(self, decide: Callable[[Kept], Decision]) -> Decision:
        try:
            decision = decide(self._table)
        except Exception:
            # Half a decision cannot be undone.
            self._journal.position, self._contested = b"", True
            self._table, self._start = self._empty(), 0
            raise
        self._unconfirmed = True
        return decision

    def _catch_up(self) -> None:
        if self._unconfirmed:
            self._table.undo()
        self._unconfirmed = self._contested = False
        for entry in self._journal.news():
            self._contested = True
            if entry is None:
                self._table, self._start = self._empty(), 0
            else:
                self._table.restore(entry)
