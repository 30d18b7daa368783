"""The hash table of the kernels: open addressing with linear probing.

A table is two arrays. `keys` holds the distinct keys in order of insertion. `slots` starts as
zeros, its length is a power of two, and it must never fill up. A slot holds a key's index plus 1.

Only `keys[first:end]` are in the table, and a slot that points before them counts as empty. So
moving `first` up to `end` clears the table at no cost, for the next document of a batch.
"""

from typing import Any

import numpy as np

from wenliu.native.intrinsics import select
from wenliu.native.jit import I32, U32, U64, Records, kernel, noalloc_inline


@noalloc_inline
def _probe(
    slots: U32, keys: Records, first: int, end: int, key: Any, hashed: Any, sentinel: bool
) -> tuple[np.uint64, np.uint64]:
    """The key's slot and index, or else an empty slot and `end`.

    With a `sentinel`, `keys[end]` is the key. An empty slot then compares as a match, which saves
    the unpredictable branch on whether the key is new.
    """
    mask = np.uint64(len(slots) - 1)
    slot = np.uint64(hashed) & mask
    while True:
        held = np.uint64(slots[slot])
        used = held > np.uint64(first)
        index = select(used, held, np.uint64(end) + np.uint64(1)) - np.uint64(1)
        if not (sentinel or used) or keys[index] == key:
            return slot, index
        slot = (slot + np.uint64(1)) & mask


@noalloc_inline
def find_or_add(slots: U32, keys: Records, first: Any, end: Any, key: Any, hashed: Any) -> Any:
    """The key's index, unsigned. If that is `end`, the key is new and the caller adds 1 to `end`.

    `keys[end]` is overwritten in either case. The low bits of `hashed` must be uniform.
    """
    keys[np.uint64(end)] = key
    slot, index = _probe(slots, keys, first, end, key, hashed, True)
    slots[slot] = index + np.uint64(1)
    return index


@noalloc_inline
def slot_count(key_count: int) -> int:
    """The smallest table that is at most half full with so many keys."""
    size = 1
    while size < 2 * key_count:
        size *= 2
    return size


def with_capacity(rows: Records, size: int, fill: int = 0) -> Records:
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
    """Numbers keys from 0 in order of insertion. The keys must be hashes."""

    def __init__(self) -> None:
        self.count = 0
        self.keys: U64 = np.zeros(0, np.uint64)
        self._slots = np.zeros(2, np.uint32)

    def find(self, keys: U64) -> I32:
        """-1 for a key that was never added."""
        return _find(self._slots, self.keys, np.array(keys, np.uint64))

    def add(self, keys: U64) -> I32:
        needed = self.count + len(keys)
        self.keys = with_capacity(self.keys, needed)
        if 2 * needed > len(self._slots):
            self._slots = np.zeros(2 << needed.bit_length(), np.uint32)
            _add(self._slots, self.keys, 0, self.keys[: self.count])
        numbers, self.count = _add(self._slots, self.keys, self.count, np.array(keys, np.uint64))
        return numbers


class KeyedRows(KeyIndex):
    """A row for each key, which begins as zeros."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        super().__init__()
        self.rows = np.zeros(0, dtype)

    def add(self, keys: U64) -> I32:
        self.rows = with_capacity(self.rows, self.count + len(keys))
        return super().add(keys)

    def rows_of(self, keys: U64) -> Records:
        numbers = self.add(keys)
        return self.rows.take(numbers)


@kernel
def _find(slots: U32, known: U64, keys: U64) -> I32:
    numbers = np.empty(len(keys), np.int32)
    for at in range(len(keys)):
        slot, _ = _probe(slots, known, 0, 0, keys[at], keys[at], False)
        numbers[at] = np.int64(slots[slot]) - 1
    return numbers


@kernel
def _add(slots: U32, known: U64, count: int, keys: U64) -> tuple[I32, int]:
    numbers = np.empty(len(keys), np.int32)
    for at in range(len(keys)):
        # In a table larger than the cache, a branch lets the next keys' misses overlap.
        slot, index = _probe(slots, known, 0, count, keys[at], keys[at], False)
        if not slots[slot]:
            known[count] = keys[at]
            slots[slot] = count = count + 1
        numbers[at] = index
    return numbers, count


def load_key_kernels() -> None:
    index, nothing = KeyIndex(), np.zeros(0, np.uint64)
    index.add(nothing)
    index.find(nothing)
