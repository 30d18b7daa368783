"""PageRank as other services read it: a weight for each page, kept up to date from a journal.

A page that nobody links to weighs 1, and is not stored. A page's rank is its share of all weight.
"""

import struct
import threading
import time
from typing import NamedTuple, Self

import numpy as np

from wenliu.native.hash_table import KeyIndex, load_key_kernels, with_capacity
from wenliu.native.jit import F32, F64, U64, Records
from wenliu.storage.connection import Store
from wenliu.storage.journal import Journal
from wenliu.storage.reloadable import CHECK_SECONDS

TAG = "pagerank"
WEIGHT = np.dtype([("key", "<u8"), ("weight", "<f4")])
_HEADER = struct.Struct("<d32s")


def weights_journal(store: Store) -> Journal:
    return Journal(store, TAG, "weights")


class WeightUpdate(NamedTuple):
    """An entry of the weights' journal."""

    total: float
    # The last entry of the links' journal that is now accounted for. Empty if more is to follow.
    through: bytes
    rows: Records

    def encode(self) -> bytes:
        return _HEADER.pack(self.total, self.through) + self.rows.tobytes()

    @classmethod
    def decode(cls, entry: bytes) -> Self:
        total, through = _HEADER.unpack_from(entry)
        return cls(total, through.rstrip(b"\0"), np.frombuffer(entry, WEIGHT, offset=_HEADER.size))


class Ranks:
    """The latest weights, in memory. Any thread may call it."""

    def __init__(self, store: Store) -> None:
        self._journal = weights_journal(store)
        self._lock = threading.Lock()
        # Held while reading Redis, so that lookups never wait for that.
        self._polling = threading.Lock()
        self._unapplied: list[bytes | None] = []
        self._revision = 0
        self._next_check = 0.0
        self._reset()
        load_key_kernels()
        self.refresh()

    def refresh(self) -> int:
        """Poll Redis, a few times a second at most. The result changes when any weight does."""
        with self._polling:
            if time.monotonic() >= self._next_check:
                self._unapplied.extend(self._journal.poll())
                with self._lock:
                    for entry in self._unapplied:
                        if entry is None:
                            self._reset()
                        else:
                            self._apply(WeightUpdate.decode(entry))
                self._unapplied.clear()
                self._next_check = time.monotonic() + CHECK_SECONDS
            return self._revision

    @property
    def flat(self) -> bool:
        """Whether every page weighs 1, as in a feed without links."""
        return self._index.count == 0

    def weights(self, keys: U64) -> F32:
        with self._lock:
            weights: F32 = self._weights[self._index.find(keys)]
            return weights

    def ranks(self, keys: U64) -> F64:
        """PageRank proper: over all stored and linked pages it sums to 1."""
        with self._lock:
            if self.flat or not self.total:
                return np.full(len(keys), self.total and 1 / self.total)
            return self._weights[self._index.find(keys)].astype(np.float64) / self.total

    def _reset(self) -> None:
        self.total = 0.0
        self._index = KeyIndex()
        # The last weight is always spare, so that an unknown key's -1 reads as 1.
        self._weights = np.ones(1, np.float32)
        self._revision += 1

    def _apply(self, update: WeightUpdate) -> None:
        self.total = update.total
        if len(update.rows):
            numbers = self._index.add(update.rows["key"])
            self._weights = with_capacity(self._weights, self._index.count + 1, fill=1)
            self._weights[numbers] = update.rows["weight"]
            self._revision += 1
