"""PageRank as other services read it: a weight for each page, followed as it changes.

A page that nobody links to weighs 1, and is not stored. A page's rank is its share of all weight.
"""

import struct
import threading
import time
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
import xxhash

from wenliu.kernels import F32, F64, I32, U64, Records, inline, kernel
from wenliu.store.connection import Store
from wenliu.store.followed import CHECK_SECONDS
from wenliu.store.journal import Journal

TAG = "pagerank"
WEIGHT = np.dtype([("key", "<u8"), ("weight", "<f4")])
_HEADER = struct.Struct("<d32s")


def rank_keys(names: Iterable[str]) -> U64:
    """What stands for a document's id, or for a URL. It is part of the stored format."""
    return encoded_keys(map(str.encode, names))


def encoded_keys(names: Iterable[bytes]) -> U64:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, names), np.uint64)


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


def grown(rows: Records, size: int, fill: int = 0) -> Records:
    """`rows` with room for `size`. Doubling keeps the cost of each new row constant."""
    if size <= len(rows):
        return rows
    larger = np.zeros(max(size, 2 * len(rows)), rows.dtype)
    # As bytes, since NumPy copies records field by field.
    larger[: len(rows)].view(np.uint8)[:] = rows.view(np.uint8)
    if fill:
        larger[len(rows) :] = fill
    return larger


class KeyIndex:
    """Numbers keys from 0, in the order in which they first come."""

    def __init__(self) -> None:
        self.count = 0
        self.keys: U64 = np.zeros(0, np.uint64)
        # Open addressing, at most half full. A slot holds a key's number, or -1.
        self._slots = np.full(2, -1, np.int32)

    def find(self, keys: U64) -> I32:
        """-1 for a key that was never added."""
        return _find(self._slots, self.keys, np.array(keys, np.uint64))

    def add(self, keys: U64) -> I32:
        needed = self.count + len(keys)
        self.keys = grown(self.keys, needed)
        if 2 * needed > len(self._slots):
            self._slots = np.full(2 << needed.bit_length(), -1, np.int32)
            _add(self._slots, self.keys, 0, self.keys[: self.count])
        numbers, self.count = _add(self._slots, self.keys, self.count, np.array(keys, np.uint64))
        return numbers


class KeyedRows(KeyIndex):
    """A row for each key, which begins as zeros."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        super().__init__()
        self.rows = np.zeros(0, dtype)

    def add(self, keys: U64) -> I32:
        self.rows = grown(self.rows, self.count + len(keys))
        return super().add(keys)

    def rows_of(self, keys: U64) -> Records:
        numbers = self.add(keys)
        return self.rows.take(numbers)


@inline
def _slot_of(slots: I32, known: U64, key: np.uint64) -> np.int64:
    mask = len(slots) - 1
    slot = np.int64(key & np.uint64(mask))
    while slots[slot] >= 0 and known[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _find(slots: I32, known: U64, keys: U64) -> I32:
    numbers = np.empty(len(keys), np.int32)
    for at in range(len(keys)):
        numbers[at] = slots[_slot_of(slots, known, keys[at])]
    return numbers


@kernel
def _add(slots: I32, known: U64, count: int, keys: U64) -> tuple[I32, int]:
    numbers = np.empty(len(keys), np.int32)
    for at in range(len(keys)):
        slot = _slot_of(slots, known, keys[at])
        if slots[slot] < 0:
            slots[slot] = count
            known[count] = keys[at]
            count += 1
        numbers[at] = slots[slot]
    return numbers, count


def load_key_kernels() -> None:
    index, nothing = KeyIndex(), rank_keys([])
    index.add(nothing)
    index.find(nothing)


class Ranks:
    """The latest weights, in memory. Any thread may call it."""

    def __init__(self, store: Store) -> None:
        self._journal = weights_journal(store)
        self._lock = threading.Lock()
        # Held while reading Redis, so that lookups never wait for that.
        self._following = threading.Lock()
        self._unapplied: list[bytes | None] = []
        self._revision = 0
        self._next_check = 0.0
        self._forget()
        load_key_kernels()
        self.refresh()

    def refresh(self) -> int:
        """Follow Redis, a few times a second at most. The result changes when any weight does."""
        with self._following:
            if time.monotonic() >= self._next_check:
                self._unapplied.extend(self._journal.news())
                with self._lock:
                    for entry in self._unapplied:
                        if entry is None:
                            self._forget()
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
            weights, total = self._weights[self._index.find(keys)], self.total
        return weights.astype(np.float64) / total if total else np.zeros(len(keys))

    def _forget(self) -> None:
        self.total = 0.0
        self._index = KeyIndex()
        # The last weight is always spare, so that an unknown key's -1 reads as 1.
        self._weights = np.ones(1, np.float32)
        self._revision += 1

    def _apply(self, update: WeightUpdate) -> None:
        self.total = update.total
        if len(update.rows):
            numbers = self._index.add(update.rows["key"])
            self._weights = grown(self._weights, self._index.count + 1, fill=1)
            self._weights[numbers] = update.rows["weight"]
            self._revision += 1
