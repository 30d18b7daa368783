"""Scoring the matches of one segment, and offering those that can reach the top."""

import numpy as np

from wenliu.engine.query.collector import BY_SCORE, Best, collect, expect, floor_of
from wenliu.engine.query.conjunction import intersect, keep_runs, rarest_term
from wenliu.engine.query.matching import match_set, members
from wenliu.engine.query.program import Program
from wenliu.engine.query.scoring import Known, Scorer, add_scores, nothing_known
from wenliu.engine.query.selecting import SPARE, WIDER, likely_floor, list_reaching
from wenliu.engine.query.views import DENSE, END, START, fill, open_view
from wenliu.native.jit import F32, I64, U16, Records, accessor, as_bool, as_int64, kernel
from wenliu.native.memory import reused_scratch


@kernel
def collect_matches(
    table: I64,
    segment: int,
    program: Program,
    found: I64,
    scorer: Scorer,
    terms: I64,
    count_all: bool,
    best: Best,
) -> int:
    """Returns how many there are, or fewer unless it must `count_all`."""
    rarest = rarest_term(program.steps, found)
    if rarest >= 0 and len(terms) > 1 and not scorer.cosine:
        # The top mostly has its words side by side, and the holders of that pair are few. If they
        # lift the bar above all that the other terms can add up to, nothing else need be scored.
        pair = terms[0]
        if len(best.rows) <= _size(found[pair]) < _size(found[rarest]) // 2:
            _collect_holders(
                table, segment, program, found, pair, scorer, terms, as_bool(False), best
            )
            others = 0.0
            for term in terms[1:]:
                others += scorer.weights[term]
            if floor_of(best) > 1.0001 * others * open_view(table, segment).top_boost:
                if not count_all:
                    return 0
                terms = terms[:0]
    if rarest >= 0 and found[rarest, DENSE] >= 0 and len(program.steps) > 1:
        rarest = -1
    return _collect_holders(table, segment, program, found, rarest, scorer, terms, count_all, best)


@accessor
def _size(found: I64) -> int:
    return as_int64(found[END] - found[START])


@kernel
def _collect_holders(
    table: I64,
    segment: int,
    program: Program,
    found: I64,
    lead: int,
    scorer: Scorer,
    terms: I64,
    count_all: bool,
    best: Best,
) -> int:
    """The matches that hold the term `lead`, or any if that is -1. With no `terms`, a ranking by
    score only counts them. Unless it must `count_all`, it checks runs only above the bar."""
    steps, units, known = program.steps, program.units, nothing_known()
    if lead < 0:
        documents, steps = members(match_set(table, segment, steps, found, units)), steps[:0]
    else:
        size = _size(found[lead])
        documents = reused_scratch(size, np.uint16)
        known = Known(reused_scratch(8, np.int64), reused_scratch(size, np.uint64))
        size, held = intersect(table, segment, steps, found, lead, documents, known)
        documents, known = documents[:size], Known(known.starts[:held], known.payloads)
    if not len(documents):
        return 0
    scores = reused_scratch(len(documents), np.float32)
    fill(scores, 0)
    if len(terms):
        add_scores(table, segment, found, scorer, terms, documents, known, scores)
    if count_all or not len(terms) or len(documents) <= len(best.rows):
        count = keep_runs(table, segment, steps, found, units, documents, scores)
        documents, steps = documents[:count], steps[:0]
    if len(terms):
        collect_highest(table, segment, steps, found, units, documents, scores, best)
    elif len(best.rows) > 1 and (best.order != BY_SCORE or not len(scorer.terms)):
        collect(table, segment, documents, scores, best)
    return 0 if len(steps) else len(documents)


@kernel
def collect_highest(
    table: I64,
    segment: int,
    steps: Records,
    found: I64,
    units: U16,
    documents: U16,
    scores: F32,
    best: Best,
) -> None:
    """Offer those that can reach the top, if they hold the runs of these steps."""
    view, values = open_view(table, segment), scores[: len(documents)]
    if view.top_boost > 1:
        values = reused_scratch(len(documents), np.float32)
        for at in range(len(documents)):
            values[at] = scores[at] * view.boosts[documents[at]]
    chosen, own = (
        reused_scratch(len(documents) + SPARE, np.uint16),
        reused_scratch(len(documents), np.float32),
    )
    depth, taken = len(best.rows) - 1, np.inf
    while floor_of(best) < taken:
        bar = max(likely_floor(values, depth), floor_of(best))
        count, listed = 0, list_reaching(values, np.float32(bar), chosen)
        for at in range(listed):
            place = chosen[at]
            own[count], chosen[count] = scores[place], documents[place]
            expect(table, segment, documents[place])
            count += values[place] < taken
        if len(steps):
            count = keep_runs(table, segment, steps, found, units, chosen[:count], own)
        collect(table, segment, chosen[:count], own, best)
        depth, taken = WIDER * max(depth, listed), bar if listed < len(values) else -np.inf
