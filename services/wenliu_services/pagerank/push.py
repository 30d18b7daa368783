"""Residual push: the weights that solve `weight = 1 + DAMPING * (shares of inbound weight)`.

Scaled to sum to 1, they are PageRank with the mass of dangling pages spread evenly. In this form
nothing depends on the number of pages, so a change has only local effects. Each page's residual is
what its equation is off by. Changing links adjusts residuals, and pushing moves them into weights.
"""

from typing import NamedTuple, Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from wenliu.native.hash_table import grown
from wenliu.native.jit import F32, F64, I32, Bools, Records, inline, kernel

DAMPING = 0.85
# Pages are flagged, and their residuals tested, a block at a time, which compiles to SIMD.
BLOCK_BITS = 5
BLOCK = 1 << BLOCK_BITS

# The first sweeps take only residuals far above their limits. Small ones then gather before they
# move, and move once.
_FIRST_BAR = 30.0
_BAR_DECAY = 0.7
# Most weight that a page passes on comes back, so the first sweeps push a little more than is
# there. Only plain sweeps are sure to converge, so they have the last word.
_OVERSHOOT = 1.2
_OVERSHOT_SWEEPS = 12

# Where a page's targets are.
SPAN = np.dtype([("first", "u4"), ("degree", "u4")])


def tolerance_for(pages: int) -> float:
    """About the share of a page's weight that its residual may reach.

    The L1 error of the ranks is about as large, and 27 times that if every residual conspires.
    On a small graph they could, and precision is cheap there.
    """
    return 2.5e-6 if pages < 50_000 else 5.5e-5


@inline
def limit_of(weight: float, degree: int, tolerance: float) -> float:
    """Lenient to light pages, which are many, and to those whose many links are slow to push."""
    return tolerance * (1 + 0.2 * weight + 0.2 * min(degree, 4 * weight))


class Flow(NamedTuple):
    """By page, in whole blocks, except for the last two."""

    weights: F64
    residuals: F64
    limits: F32
    spans: Records
    # By block: whether a residual in it may be over its limit.
    disturbed: Bools
    # Each page's distinct targets, as numbers of pages.
    targets: I32

    @classmethod
    def empty(cls) -> Self:
        return cls(*(np.zeros(0, dtype) for dtype in ("f8", "f8", "f4", SPAN, "?", "i4")))

    def with_room(self, pages: int, links: int) -> "Flow":
        blocks = -(-pages // BLOCK)
        return Flow(
            grown(self.weights, blocks * BLOCK),
            grown(self.residuals, blocks * BLOCK),
            grown(self.limits, blocks * BLOCK),
            grown(self.spans, blocks * BLOCK),
            grown(self.disturbed, blocks),
            grown(self.targets, links),
        )


@inline
def spread(flow: Flow, source: int, weight: float) -> None:
    """Add the shares of `weight` to the residuals of a page's targets."""
    _, residuals, _, spans, disturbed, targets = flow
    # Unsigned indexes spare Numba a test for negative ones.
    first, degree = np.uint64(spans[source].first), np.uint64(spans[source].degree)
    share = DAMPING * weight / degree
    for at in range(first, first + degree):
        target = np.uint32(targets[at])
        residuals[target] += share
        disturbed[target >> np.uint32(BLOCK_BITS)] = True


@kernel
def push(flow: Flow, tolerance: float) -> None:
    """Sweep the disturbed blocks until every residual is within its limit."""
    weights, residuals, limits, spans, disturbed, _ = flow
    bar, sweeps, settled = _FIRST_BAR, 0, False
    while not settled:
        overshoot = _OVERSHOOT if sweeps < _OVERSHOT_SWEEPS else 1.0
        settled = bar == 1
        for block in range(len(disturbed)):
            if not disturbed[block]:
                continue
            start = np.uint64(block * BLOCK)
            over = np.uint32(0)
            for bit in range(BLOCK):
                page = start + np.uint64(bit)
                over |= np.uint32(abs(residuals[page]) > bar * limits[page]) << np.uint32(bit)
            disturbed[block] = over != 0 or bar > 1
            while over:
                page = start + np.uint64(trailing_zeros(over))  # type: ignore[call-arg]
                over &= over - np.uint32(1)
                amount = residuals[page] * (overshoot if spans[page].degree else 1.0)
                residuals[page] -= amount
                weights[page] += amount
                limits[page] = limit_of(max(weights[page], 0), spans[page].degree, tolerance)
                spread(flow, page, amount)
                settled = False
        bar, sweeps = max(1.0, bar * _BAR_DECAY), sweeps + 1
