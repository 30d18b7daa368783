"""Picking the few highest of many scores, 64 at a time.

Only those above a guess are offered at first, which spares the list of the best from taking in and
dropping the others. Where copies, spam or the dead spoil the guess, a lower one follows.
"""

from typing import Any

import numpy as np

from wenliu.native.intrinsics import popcount, reaching, trailing_zeros
from wenliu.native.jit import F32, U16, as_int64, kernel, loop
from wenliu.native.memory import reused_scratch

# Each further guess is for this many times more.
WIDER = 4
# What `list_reaching` may write past the places that it counts.
SPARE = 3
_LAST_BIT = np.uint64(1 << 63)


@kernel
def likely_floor(values: F32, depth: int) -> float:
    """A little below the score that `depth` of them reach, or -inf if they are hardly more."""
    if len(values) <= depth + 4:
        return -np.inf
    peaks = reused_scratch(min((3 * depth + 63) // 64 * 64, len(values)), np.int32)
    # Floats that are not negative order as their bits do, and only a maximum of those vectorises.
    bits = values.view(np.int32)
    for at in range(len(peaks)):
        peaks[at] = bits[at]
    for first in range(len(peaks), len(bits), len(peaks)):
        row = bits[first : first + len(peaks)]
        for at in range(len(row)):
            peaks[at] = max(peaks[at], row[at])
    low = high = peaks[0]
    for at in range(len(peaks)):
        low, high = min(low, peaks[at]), max(high, peaks[at])
    # A peak of 0 lies very far below the others, and takes more halvings.
    for _ in range(7 if low else 14):
        middle, above = np.int32((low + high + 1) >> 1), np.int32(0)
        for at in range(len(peaks)):
            above = np.int32(above + (peaks[at] >= middle))
        low, high = (middle, high) if above >= depth else (low, middle)
    return np.float64(np.int32(low).view(np.float32))


@loop
def list_reaching(values: Any, least: Any, places: U16) -> int:
    """Write the places of the values that are `least` or more, and count them."""
    count = np.uint64(0)
    if len(values) < 64:
        for at in range(len(values)):
            places[count] = at
            count += np.uint64(values[at] >= least)
        return as_int64(count)
    for first in range(0, len(values), 64):
        start = min(first, len(values) - 64)
        bits = reaching(values, start, least) >> np.uint64(first - start)
        end = count + np.uint64(popcount(bits))
        # Four at a time, since where such a loop ends is guessed wrong.
        while count < end:
            for _ in range(SPARE + 1):
                places[count] = first + trailing_zeros(bits | _LAST_BIT)
                bits &= bits - np.uint64(1)
                count += np.uint64(1)
        count = end
    return as_int64(count)
