"""A read-only map from 64-bit hashes to 32-bit values, where 0 means absent.

It is a cuckoo table: a key is in one of two slots, so a look-up has no branch to mispredict, and
the processor overlaps the cache misses of many. From the top, a slot holds 31 bits of its key's
hash, a bit that is set if some key had to leave this slot for its second, and the value.
"""

import numpy as np

from wenliu.chain.lanes import choose, prefetch
from wenliu.kernels import U32, U64, inline, kernel

MARK_SHIFT = np.uint64(33)
CROWDED = np.uint64(1 << 32)
VALUE = np.uint64(0xFFFFFFFF)
MAX_LOAD = 0.45  # insertion starts to fail at one half
MAX_EVICTIONS = 500


def build_table(hashes: U64, values: U32) -> U64:
    """Values of equal hashes are joined by bitwise or."""
    size = 1 << int(len(hashes) / MAX_LOAD + 1).bit_length()
    for doublings in range(4):
        if _fill(table := np.zeros(size << doublings, np.uint64), hashes, values):
            return table
    raise ValueError("its keys are not hashes")


@inline
def expect(table: U64, key: np.uint64) -> None:
    """Fetch the key's slot ahead of its look-up. Many such misses are served at once."""
    prefetch(table, np.int64(key & np.uint64(len(table) - 1)))


@inline
def look_up(table: U64, key: np.uint64) -> int:
    last, mark = np.uint64(len(table) - 1), key >> MARK_SHIFT
    found = table[key & last]
    # Most look-ups read the same slot again, which spares a cache miss.
    held = choose(found & CROWDED == CROWDED, found >> MARK_SHIFT, mark)
    found = table[choose(held == mark, key, key ^ mark) & last]
    return int(np.int64(choose(found >> MARK_SHIFT == mark, found & VALUE, 0)))


@kernel
def _fill(table: U64, hashes: U64, values: U32) -> bool:
    last = np.uint64(len(table) - 1)
    for at in range(len(hashes)):
        mark = hashes[at] >> MARK_SHIFT
        entry, slot = mark << MARK_SHIFT | values[at], hashes[at] & last
        other = (slot ^ mark) & last
        if table[other] >> MARK_SHIFT == mark or (
            table[slot] and table[slot] >> MARK_SHIFT != mark
        ):
            slot = other
        evictions = 0
        while table[slot] and table[slot] >> MARK_SHIFT != entry >> MARK_SHIFT:
            entry, table[slot] = table[slot], entry
            slot = (slot ^ (entry >> MARK_SHIFT)) & last
            evictions += 1
            if evictions > MAX_EVICTIONS:
                return False
        table[slot] |= entry
    for key in hashes:
        table[key & last] |= CROWDED * np.uint64(
            table[key & last] >> MARK_SHIFT != key >> MARK_SHIFT
        )
    return True
