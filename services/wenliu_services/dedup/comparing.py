"""When two sketches are copies. A false group hides news, so doubt keeps documents apart."""

from typing import Any

import numpy as np

from wenliu.native.jit import F32, U64, Records, inline, kernel, loop
from wenliu_services.dedup.sketches import BINS, BORROWED, MIN_SHINGLES

Sketch = Any  # one record of SKETCH

# Jaccard indices. The estimate errs by about 0.035, so a true 0.8 is all but sure to pass.
ALIKE = 0.68
ALIKE_UNDER_ANOTHER_TITLE = 0.72
RELATED_TITLES = 0.22
# A text with its ending cut lies within the whole, of which it must keep about half.
CUT_ALIKE = 0.42
CUT_CONTAINED = 0.88
# Shorter bodies are often a form that many notices share, and only their titles tell them apart.
TELLING_SHINGLES = 30


@loop
def similarity(one: Sketch, other: Sketch) -> float:
    """The Jaccard index of their shingles, estimated from the bins that either of them filled."""
    ours, theirs = one.minhash, other.minhash
    filled = equal = 0
    for at in range(BINS):
        counts = (ours[at] & theirs[at]) < BORROWED
        filled += counts
        equal += counts & (ours[at] == theirs[at])
    return equal / max(filled, 1)


@kernel
def similarities(sketches: Records, sketch: Sketch) -> F32:
    found = np.empty(len(sketches), np.float32)
    for at in range(len(sketches)):
        found[at] = similarity(sketches[at], sketch)
    return found


@loop
def is_exact(one: Sketch, other: Sketch) -> bool:
    ours, theirs = one.fingerprint, other.fingerprint
    return bool(ours[0] == theirs[0] and ours[1] == theirs[1])


@loop
def conflict(one: Sketch, other: Sketch) -> bool:
    """Whether each body, or each title, has a number that the other lacks."""
    return _each_has_more(one.figures, other.figures) or _each_has_more(
        one.title_figures, other.title_figures
    )


@loop
def reads_alike(one: Sketch, other: Sketch, alike: float) -> bool:
    """Whether the wording of two sketches with this similarity is that of copies."""
    smaller = min(one.size, other.size)
    if smaller < MIN_SHINGLES:
        return False
    if alike >= ALIKE and _related_titles(one.title, other.title):
        return True
    shared = alike / (1 + alike) * (one.size + other.size)
    is_cut = alike >= CUT_ALIKE and shared >= CUT_CONTAINED * smaller
    return bool(smaller >= TELLING_SHINGLES and (is_cut or alike >= ALIKE_UNDER_ANOTHER_TITLE))


@inline
def _each_has_more(ours: U64, theirs: U64) -> bool:
    only_ours = only_theirs = np.uint64(0)
    for at in range(len(ours)):
        only_ours |= ours[at] & ~theirs[at]
        only_theirs |= theirs[at] & ~ours[at]
    return bool(only_ours != 0 and only_theirs != 0)


@inline
def _related_titles(ours: U64, theirs: U64) -> bool:
    both = either = 0
    for at in range(len(ours)):
        both += _count_bits(ours[at] & theirs[at])
        either += _count_bits(ours[at] | theirs[at])
    return both >= RELATED_TITLES * either


@loop
def _count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count
