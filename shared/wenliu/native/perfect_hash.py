"""A read-only map from 64-bit hashes to 32-bit values, where 0 means absent.

It is a perfect hash table: small, and with no branch in a look-up. A key's low half picks a bucket,
and the bucket's pilot was chosen so that each of its keys, times the pilot, has a slot to itself.
A slot holds the key's low half and then its value. The pilots come after the slots.
"""

import numpy as np

from wenliu.native.intrinsics import choose, prefetch
from wenliu.native.jit import I64, U32, U64, Records, inline, kernel
from wenliu.native.memory import unchecked

# With each group of slots goes one more item of the table, which holds a few pilots.
SLOTS_A_GROUP, PILOTS_A_GROUP = 16, 4
LOADS = (0.85, 0.6, 0.3)
HALF = np.uint64(32)
CACHE_LINE, HUGE_PAGE = 64, 1 << 21


def aligned_zeros(count: int, dtype: type[np.generic]) -> Records:
    """Room that starts on a cache line, and fills whole huge pages if it is large.

    NumPy asks for huge pages for an array of two or more.
    """
    size = count * np.dtype(dtype).itemsize
    unit = HUGE_PAGE if size > HUGE_PAGE // 4 else CACHE_LINE
    room = np.zeros((size // unit + 2) * unit, np.uint8)
    return room[-room.ctypes.data % unit :][:size].view(dtype)


def build_table(hashes: U64, values: U32) -> U64:
    """Values of equal hashes are joined by bitwise or."""
    order = np.argsort(hashes << HALF | hashes >> HALF)
    hashes, values = hashes[order], values[order]
    for load in LOADS:
        groups = 1 + int(np.ceil(len(hashes) / load / SLOTS_A_GROUP))
        table = aligned_zeros(groups * (SLOTS_A_GROUP + 1), np.uint64)
        buckets = (hashes.astype(np.uint32) * np.int64(groups * PILOTS_A_GROUP)) >> 32
        bounds = np.flatnonzero(np.diff(buckets, prepend=-1, append=-1))
        # Full buckets go first, while there is most room.
        turns = np.argsort(-np.diff(bounds).clip(0, 100).astype(np.int8), kind="stable")
        if _fill(table, hashes, values, bounds, turns):
            return table
    raise ValueError("its keys are not hashes")


@inline
def is_empty(table: U64) -> bool:
    return len(table) == SLOTS_A_GROUP + 1


@inline
def _groups(table: U64) -> int:
    return int(np.int64(np.uint64(len(table)) // np.uint64(SLOTS_A_GROUP + 1)))


@inline
def _bucket(key: np.uint64, groups: int) -> int:
    """Where its pilot is, if the table is taken as 16-bit numbers."""
    bucket = int(np.int64(np.uint32(key))) * (groups * PILOTS_A_GROUP) >> 32
    return bucket + groups * SLOTS_A_GROUP * PILOTS_A_GROUP


@inline
def _slot(key: np.uint64, pilot: int, groups: int) -> int:
    return int(np.int64(key * np.uint64(pilot) >> HALF)) * (groups * SLOTS_A_GROUP) >> 32


@inline
def _place(table: U64, key: np.uint64) -> int:
    groups = _groups(table)
    return _slot(key, unchecked(table, np.uint16)[_bucket(key, groups)], groups)


@inline
def _value(held: np.uint64, key: np.uint64) -> int:
    return int(np.int64(choose(np.uint32(held) == np.uint32(key), held >> HALF, 0)))


@kernel
def look_up(table: U64, key: np.uint64) -> int:
    return _value(unchecked(table)[_place(table, key)], key)


@kernel
def look_up_all(table: U64, keys: U64, found: U32) -> None:
    """For a table too large for the cache: its misses overlap."""
    for at in range(len(keys)):
        found[at] = _place(table, keys[at])
        prefetch(table, found[at])
    for at in range(len(keys)):
        found[at] = _value(table[found[at]], keys[at])


@kernel
def _fill(table: U64, hashes: U64, values: U32, bounds: I64, turns: I64) -> bool:
    groups = _groups(table)
    taken = np.zeros(groups * SLOTS_A_GROUP, np.bool_)
    for bucket in turns:
        first, end = bounds[bucket], bounds[bucket + 1]
        for pilot in range(1, 1 << 16):
            at = first
            while at < end:
                slot = _slot(hashes[at], pilot, groups)
                if taken[slot] and (at == first or hashes[at] != hashes[at - 1]):
                    break
                taken[slot], at = True, at + 1
            if at == end:
                break
            for placed in range(first, at):
                taken[_slot(hashes[placed], pilot, groups)] = False
        else:
            return False
        unchecked(table, np.uint16)[_bucket(hashes[first], groups)] = pilot
    for at in range(len(hashes)):
        table[_place(table, hashes[at])] |= np.uint64(values[at]) << HALF | np.uint32(hashes[at])
    return True
