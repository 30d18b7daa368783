"""Keeping the best documents so far, one to a duplicate group."""

from typing import NamedTuple

import numpy as np

from wenliu.engine.index.terms import KIND_BITS
from wenliu.engine.query.views import fill, is_member, open_view
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import (
    F32,
    I64,
    U16,
    Bools,
    Records,
    accessor,
    as_int64,
    inline,
    kernel,
    loop,
)
from wenliu.native.memory import reused_scratch

# Candidates are ordered by `value`, highest first, and then by identity. `final` differs from it
# only on a shortlist. `group` is what they fold by: their identity, when copies are to be shown.
CANDIDATE = np.dtype(
    [
        *[(name, "f8") for name in ("value", "final")],
        *[(name, "i8") for name in ("identity", "group", "stamp")],
        *[("score", "f4"), ("segment", "u2"), ("document", "u2")],
    ]
)

BY_SCORE, NEWEST, OLDEST, NEWEST_BUT_SPAM = range(4)
# Taken off the value of spam: more than any score, or any time in milliseconds.
SPAM_SCORE, _SPAM_TIME = 1e7, 1e15


class Best(NamedTuple):
    """The candidates so far, and what decides who joins them."""

    rows: Records  # in order; the last is spare, and holds a newcomer
    used: I64  # one number: the rows in use
    met: Bools  # by the low bits of a group: whether it may be among the rows
    order: int
    fold: bool
    excluded: I64  # groups


@inline
def new_best(depth: int, order: int, fold: bool, excluded: I64) -> Best:
    """In its caller's scratch memory."""
    used, met = reused_scratch(1, np.int64), reused_scratch(1024, np.bool_)
    used[0] = 0
    fill(met, False)
    return Best(reused_scratch(depth + 1, CANDIDATE), used, met, order, fold, excluded)


@accessor
def floor_of(best: Best) -> float:
    """What a newcomer must reach."""
    count = best.used[0]
    floor: float = best.rows[count - 1]["value"] if count == len(best.rows) - 1 else -np.inf
    return floor


@inline
def _outranks(value: float, identity: int, other: Records) -> bool:
    return bool(
        value > other["value"] or (value == other["value"] and identity < other["identity"])
    )


@accessor
def _offer(rows: Records, count: int, met: Bools) -> int:
    """Give the newcomer its place among the first `count`, and return how many there are then."""
    new, depth = rows[len(rows) - 1], len(rows) - 1
    value, identity, group = new["value"], new["identity"], new["group"]
    if count == depth and not _outranks(value, identity, rows[depth - 1]):
        return count
    place, slot = count, group >> KIND_BITS & len(met) - 1
    known, met[slot] = met[slot], True
    for other in range(count if known else 0):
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


@loop
def collect(table: I64, segment: int, documents: U16, scores: F32, best: Best) -> None:
    """Offer each of these documents that is alive."""
    view, new, floor = open_view(table, segment), best.rows[len(best.rows) - 1], floor_of(best)
    order = best.order
    spam_drop = SPAM_SCORE if order == BY_SCORE else _SPAM_TIME if order == NEWEST_BUT_SPAM else 0.0
    for step in range(len(documents)):
        # Later documents are mostly newer, and meeting the best first leaves less to move.
        at = np.uint64(step if order == OLDEST else len(documents) - 1 - step)
        document = documents[at]
        if order == BY_SCORE:
            value = np.float64(scores[at] * view.boosts[document])
        else:
            value = np.float64(-view.times[document] if order == OLDEST else view.times[document])
        if value < floor or not is_member(view.alive, document):
            continue
        group = view.groups[document] if best.fold else view.identities[document]
        shown = True
        for other in best.excluded:
            shown &= other != group
        if shown:
            new["value"] = new["final"] = value - spam_drop * view.spam[document]
            new["identity"], new["group"] = view.identities[document], group
            new["stamp"], new["score"] = view.stamps[document], scores[at]
            new["segment"], new["document"] = segment, document
            best.used[0] = _offer(best.rows, best.used[0], best.met)
            floor = floor_of(best)


@accessor
def expect(table: I64, segment: int, document: np.uint16) -> None:
    """Start to fetch what `collect` reads of a document."""
    view = open_view(table, segment)
    prefetch(view.boosts, document)
    prefetch(view.groups, document)
    prefetch(view.identities, document)
    prefetch(view.stamps, document)
    prefetch(view.spam, document)


@kernel
def combine(candidates: Records, depth: int, by_final: bool) -> Records:
    """The best `depth` of any shards' candidates, by their values or by their final ones."""
    rows, count, met = np.empty(depth + 1, CANDIDATE), as_int64(0), np.zeros(1024, np.bool_)
    for at in range(len(candidates)):
        rows[depth] = candidates[at]
        if by_final:
            rows[depth]["value"] = rows[depth]["final"]
        count = _offer(rows, count, met)
    return rows[:count]
