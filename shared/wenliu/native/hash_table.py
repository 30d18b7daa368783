"""A growing hash table of 64-bit keys, by open addressing with linear probing."""

from typing import Any

import numpy as np

from wenliu.native.jit import I32, U64, Records, inline, kernel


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
    index, nothing = KeyIndex(), np.zeros(0, np.uint64)
    index.add(nothing)
    index.find(nothing)
