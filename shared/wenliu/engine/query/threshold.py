"""Passes only the highest of many scores to the collector.

The first pass takes those above an estimate of the k-th highest, so that the collector does not
insert the others only to evict them. If duplicates, spam or deleted documents leave the top k
short, another pass follows with a lower cutoff.
"""

import numpy as np

from wenliu.engine.query.arrays import PADDING, has_bit, indices_at_least
from wenliu.engine.query.collector import TopK, collect, prefetch_columns, threshold_of
from wenliu.engine.query.conjunction import filter_phrases
from wenliu.engine.query.segment_view import open_view
from wenliu.native.jit import F32, I64, U16, U64, Records, kernel
from wenliu.native.memory import reused_scratch

# Each further pass aims at this many times more documents.
GROWTH = 4
# Above the score of a document with none of the terms.
_MIN_SCORE = 1e-30


@kernel
def collect_competitive(
    table: I64,
    segment: int,
    steps: Records,
    infos: I64,
    codes: U16,
    documents: U16 | None,
    matches: U64 | None,
    scores: F32,
    top_k: TopK,
) -> None:
    """Collect the competitive documents that have the phrases of `steps`, which may be empty.

    `scores`, before boosts, has an item for each of `documents`. If that is None, it has one for
    each document of the segment, and those that score 0 or are not in `matches` are left out.
    """
    view, values = open_view(table, segment), scores
    if view.max_boost > 1:
        values = reused_scratch(len(scores), np.float32)
        for at in range(len(scores)):
            values[at] = scores[at] * view.boosts[at if documents is None else documents[at]]
    chosen = reused_scratch(len(scores) + PADDING, np.uint16)
    chosen_scores = reused_scratch(len(scores), np.float32)
    lowest = _MIN_SCORE if documents is None else -np.inf
    # Values of `previous` or more were collected by an earlier pass.
    depth, previous = len(top_k.rows) - 1, np.inf
    while max(threshold_of(top_k), lowest) < previous:
        cutoff = max(estimate_threshold(values, depth), threshold_of(top_k), lowest)
        count, listed = 0, indices_at_least(values, np.float32(cutoff), chosen)
        for at in range(listed):
            place = chosen[at]
            document = place if documents is None else documents[place]
            chosen_scores[count], chosen[count] = scores[place], document
            prefetch_columns(table, segment, document)
            kept = values[place] < previous
            if matches is not None:
                kept &= has_bit(matches, document)
            count += kept
        if len(steps):
            count = filter_phrases(
                table, segment, steps, infos, codes, chosen[:count], chosen_scores
            )
        collect(table, segment, chosen[:count], chosen_scores, top_k)
        depth, previous = GROWTH * max(depth, listed), cutoff if listed < len(values) else -np.inf


@kernel
def estimate_threshold(values: F32, depth: int) -> float:
    """A little below the `depth`-th highest value, or -inf if there are hardly more than that.

    It takes the maximum of each of about `3 * depth` strided buckets, and bisects for a value that
    `depth` of those reach. The values must not be negative.
    """
    if len(values) <= depth + 4:
        return -np.inf
    maxima = reused_scratch(min((3 * depth + 63) // 64 * 64, len(values)), np.int32)
    # Non-negative floats order as their bits do, and only an integer maximum vectorises.
    bits = values.view(np.int32)
    for at in range(len(maxima)):
        maxima[at] = bits[at]
    for first in range(len(maxima), len(bits), len(maxima)):
        row = bits[first : first + len(maxima)]
        for at in range(len(row)):
            maxima[at] = max(maxima[at], row[at])
    low = high = maxima[0]
    for at in range(len(maxima)):
        low, high = min(low, maxima[at]), max(high, maxima[at])
    # As bits, 0 is far below any other score, so the bisection needs more steps.
    for _ in range(7 if low else 14):
        middle, above = np.int32((low + high + 1) >> 1), np.int32(0)
        for at in range(len(maxima)):
            above = np.int32(above + (maxima[at] >= middle))
        low, high = (middle, high) if above >= depth else (low, middle)
    return np.float64(np.int32(low).view(np.float32))
