"""PageRank by forward push (Andersen, Chung and Lang 2006), kept up to date incrementally.

It solves `weight = 1 + DAMPING * sum(source's weight / source's out-degree)`. Scaled to sum to 1,
the weights are PageRank with the mass of dangling pages spread evenly. In this form nothing depends
on the number of pages, so a change has only local effects. A page's residual is the error in its
equation. Changing links adjusts residuals, and pushing moves them into weights.
"""

from typing import NamedTuple, Self

import numpy as np

from wenliu.native.hash_table import with_capacity
from wenliu.native.intrinsics import trailing_zeros
from wenliu.native.jit import F32, F64, I32, Bools, Records, inline, kernel

DAMPING = 0.85
# Pages are flagged, and their residuals tested, a block at a time, which compiles to SIMD.
BLOCK_BITS = 5
BLOCK = 1 << BLOCK_BITS

# The first sweeps multiply the thresholds by this decaying factor, so that small residuals
# accumulate and are pushed once.
_INITIAL_FACTOR = 30.0
_FACTOR_DECAY = 0.7
# Successive over-relaxation speeds up the first sweeps. Only plain Gauss-Seidel sweeps are sure to
# converge, so the later ones are plain.
_RELAXATION = 1.2
_RELAXED_SWEEPS = 12

# A page's range in `targets`.
SPAN = np.dtype([("first", "u4"), ("degree", "u4")])


def tolerance_for(pages: int) -> float:
    """The residual allowed, roughly as a share of a page's weight.

    The L1 error of the ranks is about as large, and 27 times that if all residuals have the same
    sign. That can happen on a small graph, where a tighter tolerance costs little.
    """
    return 2.5e-6 if pages < 50_000 else 5.5e-5


@inline
def push_threshold(weight: float, degree: int, tolerance: float) -> float:
    """The residual above which a page is pushed.

    Relative to weight, it is higher for low-weight pages, which are many, and for pages with many
    links, which are slow to push.
    """
    return tolerance * (1 + 0.2 * weight + 0.2 * min(degree, 4 * weight))


class PushState(NamedTuple):
    """The first four arrays are indexed by page, and padded to whole blocks."""

    weights: F64
    residuals: F64
    thresholds: F32
    spans: Records
    # By block: whether a residual in it may be over its threshold.
    dirty: Bools
    # Each page's distinct targets, as numbers of pages.
    targets: I32

    @classmethod
    def empty(cls) -> Self:
        return cls(*(np.zeros(0, dtype) for dtype in ("f8", "f8", "f4", SPAN, "?", "i4")))

    def with_room(self, pages: int, links: int) -> "PushState":
        blocks = -(-pages // BLOCK)
        return PushState(
            with_capacity(self.weights, blocks * BLOCK),
            with_capacity(self.residuals, blocks * BLOCK),
            with_capacity(self.thresholds, blocks * BLOCK),
            with_capacity(self.spans, blocks * BLOCK),
            with_capacity(self.dirty, blocks),
            with_capacity(self.targets, links),
        )


@inline
def spread(state: PushState, source: int | np.uint64, weight: float) -> None:
    """Split DAMPING * `weight` evenly among the residuals of a page's targets."""
    _, residuals, _, spans, dirty, targets = state
    # Unsigned indexes spare Numba a test for negative ones.
    first, degree = np.uint64(spans[source].first), np.uint64(spans[source].degree)
    share = DAMPING * weight / degree
    for at in range(first, first + degree):
        target = np.uint32(targets[at])
        residuals[target] += share
        dirty[target >> np.uint32(BLOCK_BITS)] = True


@kernel
def push(state: PushState, tolerance: float) -> None:
    """Forward push: sweep the dirty blocks until every residual is within its threshold.

    Updates `state` in place. Every block with a residual over its threshold must be marked dirty.
    """
    weights, residuals, thresholds, spans, dirty, _ = state
    factor, sweeps, converged = _INITIAL_FACTOR, 0, False
    while not converged:
        relaxation = _RELAXATION if sweeps < _RELAXED_SWEEPS else 1.0
        converged = factor == 1
        for block in range(len(dirty)):
            if not dirty[block]:
                continue
            start = np.uint64(block * BLOCK)
            over = np.uint32(0)
            for bit in range(BLOCK):
                page = start + np.uint64(bit)
                over |= np.uint32(abs(residuals[page]) > factor * thresholds[page]) << np.uint32(
                    bit
                )
            dirty[block] = over != 0 or factor > 1
            while over:
                page = start + np.uint64(trailing_zeros(np.uint64(over)))
                over &= over - np.uint32(1)
                amount = residuals[page] * (relaxation if spans[page].degree else 1.0)
                residuals[page] -= amount
                weights[page] += amount
                thresholds[page] = push_threshold(
                    max(weights[page], 0), spans[page].degree, tolerance
                )
                spread(state, page, amount)
                converged = False
        factor, sweeps = max(1.0, factor * _FACTOR_DECAY), sweeps + 1
