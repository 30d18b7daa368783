"""Small array and bitset operations of the query kernels.

A bitset has a bit for each document of a segment, in 64-bit words, lowest bit first.
"""

from typing import Any

import numpy as np

from wenliu.native.intrinsics import mask_at_least, popcount, prefetch, trailing_zeros
from wenliu.native.jit import U16, U64, as_int64, noalloc, noalloc_inline

# How many items `indices_at_least` may write past those that it counts.
PADDING = 3
_LAST_BIT = np.uint64(1 << 63)


@noalloc_inline
def has_bit(bitset: U64, document: np.uint16) -> bool:
    """Whether the document's bit is set."""
    place = np.uint64(document)
    return bool(bitset[place >> np.uint64(6)] >> (place & np.uint64(63)) & np.uint64(1))


@noalloc_inline
def lower_bound(values: Any, value: int) -> int:
    """Branch-free binary search: the first index with `value` or more, or else the last.

    `values` must be ascending and not empty.
    """
    first, size = 0, len(values)
    while size > 1:
        half = size >> 1
        first += half * (values[np.uint64(first + half - 1)] < value)
        size -= half
    return first


@noalloc_inline
def fill(values: Any, value: Any) -> None:
    for at in range(len(values)):
        values[at] = value


@noalloc_inline
def prefetch_all(values: Any) -> None:
    """Prefetch every cache line of the array."""
    for at in range(0, len(values), 64 // values.itemsize):
        prefetch(values, at)


@noalloc
def indices_at_least(values: Any, least: Any, places: U16) -> int:
    """Write the indices of the values that are `least` or more, and return their count.

    It compares 64 values at a time with SIMD. `places` needs room for `len(values) + PADDING`.
    """
    count = np.uint64(0)
    if len(values) < 64:
        for at in range(len(values)):
            places[count] = at
            count += np.uint64(values[at] >= least)
        return as_int64(count)
    for first in range(0, len(values), 64):
        start = min(first, len(values) - 64)
        bits = mask_at_least(values, start, least) >> np.uint64(first - start)
        end = count + np.uint64(popcount(bits))
        # Unrolled by four, since the branch that ends this loop is often mispredicted.
        while count < end:
            for _ in range(PADDING + 1):
                places[count] = first + trailing_zeros(bits | _LAST_BIT)
                bits &= bits - np.uint64(1)
                count += np.uint64(1)
        count = end
    return as_int64(count)
