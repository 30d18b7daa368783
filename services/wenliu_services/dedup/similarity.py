"""Decides whether two sketches are duplicates.

The thresholds favour precision, since a false duplicate hides a document from results.
"""

from typing import Any

import numpy as np

from wenliu.native.intrinsics import popcount
from wenliu.native.jit import F32, U64, Records, inline, kernel, noalloc
from wenliu_services.dedup.sketches import BINS, DENSIFIED, MIN_SHINGLES

Sketch = Any  # one record of SKETCH

# Jaccard thresholds. The estimate's error is about 0.035, so a true 0.8 almost always passes.
MIN_JACCARD = 0.68
MIN_JACCARD_OTHER_TITLE = 0.72
MIN_TITLE_JACCARD = 0.22
# A truncated copy is contained in the original, and must keep about half of it.
MIN_JACCARD_TRUNCATED = 0.42
MIN_CONTAINMENT = 0.88
# Shorter bodies are often a template shared by many notices, so their titles must match too.
MIN_SHINGLES_OTHER_TITLE = 30


@noalloc
def similarity(one: Sketch, other: Sketch) -> float:
    """The MinHash estimate of the Jaccard index, over the bins that either sketch filled."""
    ours, theirs = one.minhash, other.minhash
    filled = equal = 0
    for at in range(BINS):
        # Branch-free, so that the loop is vectorised.
        is_filled = (ours[at] & theirs[at]) < DENSIFIED
        filled += is_filled
        equal += is_filled & (ours[at] == theirs[at])
    return equal / max(filled, 1)


@kernel
def similarities(sketches: Records, sketch: Sketch) -> F32:
    found = np.empty(len(sketches), np.float32)
    for at in range(len(sketches)):
        found[at] = similarity(sketches[at], sketch)
    return found


@noalloc
def is_exact(one: Sketch, other: Sketch) -> bool:
    ours, theirs = one.fingerprint, other.fingerprint
    return bool(ours[0] == theirs[0] and ours[1] == theirs[1])


@noalloc
def conflict(one: Sketch, other: Sketch) -> bool:
    """Whether each body, or each title, has a number that the other lacks."""
    return _neither_is_subset(one.figures, other.figures) or _neither_is_subset(
        one.title_figures, other.title_figures
    )


@noalloc
def is_near_duplicate(one: Sketch, other: Sketch, jaccard: float) -> bool:
    """Whether two sketches with this Jaccard index pass the thresholds for duplicates."""
    smaller = min(one.size, other.size)
    if smaller < MIN_SHINGLES:
        return False
    if jaccard >= MIN_JACCARD and _similar_titles(one.title, other.title):
        return True
    shared = jaccard / (1 + jaccard) * (one.size + other.size)
    is_truncated = jaccard >= MIN_JACCARD_TRUNCATED and shared >= MIN_CONTAINMENT * smaller
    return bool(
        smaller >= MIN_SHINGLES_OTHER_TITLE and (is_truncated or jaccard >= MIN_JACCARD_OTHER_TITLE)
    )


@inline
def _neither_is_subset(ours: U64, theirs: U64) -> bool:
    """Whether each of two equally long bitsets has a bit that the other lacks."""
    only_ours = only_theirs = np.uint64(0)
    for at in range(len(ours)):
        only_ours |= ours[at] & ~theirs[at]
        only_theirs |= theirs[at] & ~ours[at]
    return bool(only_ours != 0 and only_theirs != 0)


@inline
def _similar_titles(ours: U64, theirs: U64) -> bool:
    """Whether the Jaccard index of two title bitsets reaches MIN_TITLE_JACCARD."""
    both = either = 0
    for at in range(len(ours)):
        both += popcount(ours[at] & theirs[at])
        either += popcount(ours[at] | theirs[at])
    return both >= MIN_TITLE_JACCARD * either
