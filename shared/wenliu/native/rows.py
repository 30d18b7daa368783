"""Grouping the rows of an int64 matrix by value, in a hash table and with no sort."""

import numpy as np

from wenliu.native.hash_table import slot_count
from wenliu.native.jit import I64, U8, kernel

_MIX = np.uint64(0x9E3779B97F4A7C15)


@kernel
def distinct_rows(rows: I64, width: int) -> tuple[I64, I64]:
    """Group by the first `width` columns. Returns each group's first row, and each row's group."""
    slots = np.full(slot_count(len(rows) + 1), -1, np.int32)
    firsts, groups = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    count, mask = 0, np.uint64(len(slots) - 1)
    for row in range(len(rows)):
        state = _MIX
        for column in range(width):
            state = (state ^ np.uint64(rows[row, column])) * _MIX
            state ^= state >> np.uint64(32)
        slot = state * _MIX >> np.uint64(32) & mask
        while slots[slot] >= 0:
            same = True
            for column in range(width):
                same &= rows[firsts[slots[slot]], column] == rows[row, column]
            if same:
                break
            slot = slot + np.uint64(1) & mask
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, row
            count += 1
        groups[row] = slots[slot]
    return firsts[:count], groups


@kernel
def sum_rows(rows: I64) -> I64:
    """One row for those that differ only in the last column, with the sum of that column."""
    last = rows.shape[1] - 1
    firsts, groups = distinct_rows(rows, last)
    sums = np.zeros((len(firsts), last + 1), np.int64)
    for row in range(len(rows)):
        for column in range(last):
            sums[groups[row], column] = rows[row, column]
        sums[groups[row], last] += rows[row, last]
    return sums


@kernel
def gather_bytes(items: U8, starts: I64, ends: I64) -> tuple[U8, I64]:
    """These spans of `items` as a ragged array: its items and its bounds."""
    bounds = np.zeros(len(starts) + 1, np.int64)
    for row in range(len(starts)):
        bounds[row + 1] = bounds[row] + ends[row] - starts[row]
    gathered = np.empty(bounds[-1], np.uint8)
    for row in range(len(starts)):
        for at in range(ends[row] - starts[row]):
            gathered[bounds[row] + at] = items[starts[row] + at]
    return gathered, bounds
