"""Collects the top k documents, with at most one from each duplicate group."""

from typing import NamedTuple

import numpy as np

from wenliu.engine.index.terms import KIND_BITS
from wenliu.engine.query.arrays import fill, has_bit
from wenliu.engine.query.segment_view import open_view
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import (
    F32,
    I64,
    U16,
    Bools,
    Records,
    as_int64,
    inline,
    kernel,
    noalloc,
    noalloc_inline,
)
from wenliu.native.memory import reused_scratch

# Candidates are ordered by `value`, highest first, and then by identity. `final` is the value after
# rescoring. `group` is the key that they collapse by: their identity, if duplicates are shown.
CANDIDATE = np.dtype(
    [
        *[(name, "f8") for name in ("value", "final")],
        *[(name, "i8") for name in ("identity", "group", "stamp")],
        *[("score", "f4"), ("segment", "u2"), ("document", "u2")],
    ]
)

BY_SCORE, NEWEST, OLDEST, NEWEST_BUT_SPAM, BY_VALUE = range(5)
# Subtracted from the value of spam: more than any score, or any time in milliseconds.
SPAM_SCORE, _SPAM_TIME = 1e7, 1e15


class TopK(NamedTuple):
    """The top candidates so far, as a sorted array."""

    rows: Records  # k + 1 of CANDIDATE; the last holds the one to be inserted
    used: I64  # one number: the rows in use
    seen_groups: Bools  # a one-hash Bloom filter of the groups that were inserted
    order: int
    collapse: bool
    excluded: I64  # groups


@inline
def new_top_k(depth: int, order: int, collapse: bool, excluded: I64) -> TopK:
    """An empty TopK in the caller's scratch memory, which the caller must not return."""
    used, seen_groups = reused_scratch(1, np.int64), reused_scratch(1024, np.bool_)
    used[0] = 0
    fill(seen_groups, False)
    return TopK(reused_scratch(depth + 1, CANDIDATE), used, seen_groups, order, collapse, excluded)


@noalloc_inline
def threshold_of(top_k: TopK) -> float:
    """The least competitive value: that of the k-th candidate, or -inf if there are fewer."""
    count = top_k.used[0]
    threshold: float = top_k.rows[count - 1]["value"] if count == len(top_k.rows) - 1 else -np.inf
    return threshold


@inline
def _outranks(value: float, identity: int, other: Records) -> bool:
    return bool(
        value > other["value"] or (value == other["value"] and identity < other["identity"])
    )


@noalloc_inline
def _insert(rows: Records, count: int, seen_groups: Bools) -> int:
    """Insertion-sort the last row into the first `count`, and return the new count.

    Of two rows of one group only the better stays. k must be at least 1, and the size of
    `seen_groups` a power of two.
    """
    new, depth = rows[len(rows) - 1], len(rows) - 1
    value, identity, group = new["value"], new["identity"], new["group"]
    if count == depth and not _outranks(value, identity, rows[depth - 1]):
        return count
    place, slot = count, group >> KIND_BITS & len(seen_groups) - 1
    seen, seen_groups[slot] = seen_groups[slot], True
    if seen:
        for other in range(count):
            if rows[other]["group"] == group:
                if not _outranks(value, identity, rows[other]):
                    return count
                place = other
                break
    count = min(max(count, place + 1), depth)
    at = np.uint64(min(place, depth - 1))
    while at and _outranks(value, identity, rows[at - np.uint64(1)]):
        rows[at] = rows[at - np.uint64(1)]
        at -= np.uint64(1)
    rows[at] = new
    return count


@noalloc
def collect(table: I64, segment: int, documents: U16, scores: F32, top_k: TopK) -> None:
    """Insert each of these documents that is live, competitive and not excluded.

    `scores` has an item for each, before its boost. BY_VALUE orders by it as it is.
    """
    view, new, threshold = (
        open_view(table, segment),
        top_k.rows[len(top_k.rows) - 1],
        threshold_of(top_k),
    )
    order = top_k.order
    spam_penalty = (
        SPAM_SCORE if order == BY_SCORE else _SPAM_TIME if order == NEWEST_BUT_SPAM else 0.0
    )
    for step in range(len(documents)):
        # Later documents are mostly newer, and inserting the best first moves fewer rows.
        at = np.uint64(step if order == OLDEST else len(documents) - 1 - step)
        document = documents[at]
        if order == BY_SCORE:
            value = np.float64(scores[at] * view.boosts[document])
        elif order == BY_VALUE:
            value = np.float64(scores[at])
        else:
            value = np.float64(
                -view.columns.times[document] if order == OLDEST else view.columns.times[document]
            )
        if value < threshold or not has_bit(view.live_docs, document):
            continue
        group = (
            view.columns.groups[document] if top_k.collapse else view.columns.identities[document]
        )
        shown = True
        for other in top_k.excluded:
            shown &= other != group
        if shown:
            new["value"] = new["final"] = value - spam_penalty * view.columns.spam[document]
            new["identity"], new["group"] = view.columns.identities[document], group
            new["stamp"], new["score"] = view.columns.stamps[document], scores[at]
            new["segment"], new["document"] = segment, document
            top_k.used[0] = _insert(top_k.rows, top_k.used[0], top_k.seen_groups)
            threshold = threshold_of(top_k)


@noalloc_inline
def prefetch_columns(table: I64, segment: int, document: np.uint16) -> None:
    """Prefetch the columns that `collect` reads of a document."""
    view = open_view(table, segment)
    prefetch(view.boosts, document)
    prefetch(view.columns.groups, document)
    prefetch(view.columns.identities, document)
    prefetch(view.columns.stamps, document)
    prefetch(view.columns.spam, document)


@kernel
def merge_top(candidates: Records, depth: int, by_final: bool) -> Records:
    """The top `depth` of any shards' candidates, by `value` or else by `final`."""
    rows, count, seen_groups = np.empty(depth + 1, CANDIDATE), as_int64(0), np.zeros(1024, np.bool_)
    for at in range(len(candidates)):
        rows[depth] = candidates[at]
        if by_final:
            rows[depth]["value"] = rows[depth]["final"]
        count = _insert(rows, count, seen_groups)
    return rows[:count]
