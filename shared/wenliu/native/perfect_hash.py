"""A read-only map from 64-bit hashes to 32-bit values, where 0 means absent.

It is a perfect hash table, built as in PTHash, and a look-up has no branch. A key's low 32 bits
pick a bucket. Each bucket has a 16-bit pilot, chosen so that each of its keys, times the pilot,
gets a slot to itself. A slot holds the value above the key's low 32 bits, which serve as a
fingerprint. The table is one array: all the slots, and then all the pilots.
"""

import mmap

import numpy as np

from wenliu.native.intrinsics import prefetch, select
from wenliu.native.jit import I64, U32, U64, Records, inline, kernel
from wenliu.native.memory import unchecked

# For each 16 slots the table has one more 64-bit item, which holds 4 pilots.
GROUP_SLOTS, GROUP_PILOTS = 16, 4
LOAD_FACTORS = (0.85, 0.6, 0.3)
HALF = np.uint64(32)
CACHE_LINE, _MAPPED_BYTES = 64, 1 << 20


def aligned_zeros(count: int, dtype: type[np.generic]) -> Records:
    """Zeros aligned to a cache line. A large array takes memory only where it is written."""
    size = count * np.dtype(dtype).itemsize
    if size >= _MAPPED_BYTES:
        return np.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), dtype)
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size].view(dtype)


def build_table(hashes: U64, values: U32) -> U64:
    """Values of equal hashes are joined by bitwise or."""
    order = np.argsort(hashes << HALF | hashes >> HALF)
    hashes, values = hashes[order], values[order]
    for load in LOAD_FACTORS:
        groups = 1 + int(np.ceil(len(hashes) / load / GROUP_SLOTS))
        table = aligned_zeros(groups * (GROUP_SLOTS + 1), np.uint64)
        buckets = (hashes.astype(np.uint32) * np.int64(groups * GROUP_PILOTS)) >> 32
        bounds = np.flatnonzero(np.diff(buckets, prepend=-1, append=-1))
        # The largest buckets are placed first, while most slots are free.
        bucket_order = np.argsort(-np.diff(bounds).clip(0, 100).astype(np.int8), kind="stable")
        if _fill(table, hashes, values, bounds, bucket_order):
            return table
    raise ValueError("its keys are not hashes")


@inline
def is_empty(table: U64) -> bool:
    return len(table) == GROUP_SLOTS + 1


@inline
def _groups(table: U64) -> int:
    return int(np.int64(np.uint64(len(table)) // np.uint64(GROUP_SLOTS + 1)))


@inline
def _bucket(key: np.uint64, groups: int) -> int:
    """The index of the key's pilot, in the table viewed as 16-bit numbers."""
    bucket = int(np.int64(np.uint32(key))) * (groups * GROUP_PILOTS) >> 32
    return bucket + groups * GROUP_SLOTS * GROUP_PILOTS


@inline
def _slot(key: np.uint64, pilot: int, groups: int) -> int:
    return int(np.int64(key * np.uint64(pilot) >> HALF)) * (groups * GROUP_SLOTS) >> 32


@inline
def _slot_of(table: U64, key: np.uint64) -> int:
    groups = _groups(table)
    return _slot(key, unchecked(table, np.uint16)[_bucket(key, groups)], groups)


@inline
def _value(held: np.uint64, key: np.uint64) -> int:
    return int(np.int64(select(np.uint32(held) == np.uint32(key), held >> HALF, 0)))


@kernel
def look_up(table: U64, key: np.uint64) -> int:
    return _value(unchecked(table)[_slot_of(table, key)], key)


@kernel
def look_up_all(table: U64, keys: U64, found: U32) -> None:
    """Prefetch all the slots and then read them, so that the cache misses overlap."""
    for at in range(len(keys)):
        found[at] = _slot_of(table, keys[at])
        prefetch(table, found[at])
    for at in range(len(keys)):
        found[at] = _value(table[found[at]], keys[at])


@kernel
def _fill(table: U64, hashes: U64, values: U32, bounds: I64, bucket_order: I64) -> bool:
    """Give each bucket the first pilot that maps its keys to free slots. False if one has none.

    Bucket `b` is `hashes[bounds[b] : bounds[b + 1]]`, and equal hashes are adjacent.
    """
    groups = _groups(table)
    taken = np.zeros(groups * GROUP_SLOTS, np.bool_)
    for bucket in bucket_order:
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
        table[_slot_of(table, hashes[at])] |= np.uint64(values[at]) << HALF | np.uint32(hashes[at])
    return True
