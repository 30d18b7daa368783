"""The best matches of some segments."""

import numpy as np

from wenliu.engine.query.collector import BY_SCORE, NEWEST_BUT_SPAM, SPAM_SCORE, new_best
from wenliu.engine.query.matching import count_members, match_set
from wenliu.engine.query.program import SOME, TITLE, open_program
from wenliu.engine.query.rescore import collect_leaders, count_leading
from wenliu.engine.query.scoring import (
    DOCUMENTS,
    FIRST_TERM,
    TOKENS,
    Scorer,
    add_scores,
    make_scorer,
    nothing_known,
)
from wenliu.engine.query.segment_search import collect_matches
from wenliu.engine.query.term_query import collect_lone_term, count_living
from wenliu.engine.query.views import END, START, fill, find_terms, locate_terms, open_view
from wenliu.native.jit import I64, Records, as_int64, kernel, loop
from wenliu.native.memory import from_bytes, reused_scratch, to_bytes

# The packed candidates in order, the number of matches, and the packed statistics that were used.
Ranked = tuple[bytes, int, bytes]


@kernel
def measure(table: I64, packed: bytes) -> bytes:
    program = open_program(from_bytes(packed, np.int64))
    statistics = reused_scratch(FIRST_TERM + len(program.payloads), np.int64)
    _count_holders(table, find_terms(table, program.keys), statistics)
    return to_bytes(statistics)


@loop
def _count_holders(table: I64, found: I64, statistics: I64) -> None:
    fill(statistics, 0)
    for segment in range(len(table)):
        statistics[DOCUMENTS] += len(open_view(table, segment).stamps)
        statistics[TOKENS] += open_view(table, segment).tokens
        for term in range(len(statistics) - FIRST_TERM):
            statistics[FIRST_TERM + term] += found[segment, term, END] - found[segment, term, START]


@kernel
def rank(
    table: I64,
    packed: bytes,
    depth: int,
    order: int,
    fold: bool,
    cosine: bool,
    shortlist: bool,
    count_all: bool,
    given: bytes,
    excluded: bytes,
) -> Ranked:
    """See `Snapshot.rank`."""
    program = open_program(from_bytes(packed, np.int64))
    steps, keys, payloads, units = program
    found = reused_scratch(3 * len(table) * len(keys), np.int64).reshape(len(table), len(keys), 3)
    locate_terms(table, keys, found)
    statistics = from_bytes(given, np.int64)
    if not len(statistics):
        statistics = reused_scratch(FIRST_TERM + len(payloads), np.int64)
        _count_holders(table, found, statistics)
    scorer = make_scorer(keys, payloads, statistics, cosine)
    order = NEWEST_BUT_SPAM if order == BY_SCORE and not len(payloads) else order
    best = new_best(depth, order, fold, from_bytes(excluded, np.int64))
    scoring = order == BY_SCORE and depth > 0
    leading = count_leading(scorer, statistics) if shortlist else len(scorer.terms)
    terms = scorer.terms[: leading * scoring]
    one_step = len(steps) == 1 and steps[0]["op"] == SOME and not steps[0]["flags"] & TITLE
    lone_term = one_step and len(keys) == 2 and len(terms) == 1 and keys[0] == keys[1]
    total = 0
    for segment in range(len(table)):
        own = found[segment]
        if lone_term:
            collect_lone_term(table, segment, program, own, scorer, best)
            total += count_living(table, segment, own[0]) if count_all else 0
        elif shortlist and scoring:
            matches = open_view(table, segment).alive
            if count_all or not one_step:
                matches = match_set(table, segment, steps, own, units)
                total += count_members(matches)
            collect_leaders(table, segment, own, scorer, terms, matches, best)
        else:
            total += collect_matches(table, segment, program, own, scorer, terms, count_all, best)
    rows = best.rows[: best.used[0]]
    if len(terms) < len(scorer.terms):
        _add_remaining(table, found, scorer, scorer.terms[len(terms) :], rows)
    for place in range(len(rows)):
        row = rows[place]
        row["score"] *= open_view(table, as_int64(row["segment"])).boosts[row["document"]]
        if scoring:
            row["final"] = row["score"] - SPAM_SCORE * (row["value"] < 0)
    return to_bytes(rows), max(total, len(rows)), to_bytes(statistics)


@kernel
def _add_remaining(table: I64, found: I64, scorer: Scorer, terms: I64, rows: Records) -> None:
    """Add the terms that the candidates' scores still lack."""
    documents, scores = reused_scratch(len(rows), np.uint16), reused_scratch(len(rows), np.float32)
    places, known = reused_scratch(len(rows), np.int64), nothing_known()
    for segment in range(len(table)):
        count = 0
        for place in range(len(rows)):
            if rows[place]["segment"] == segment:
                documents[count], scores[count] = rows[place]["document"], rows[place]["score"]
                places[count] = place
                count += 1
        if count:
            own = documents[:count]
            add_scores(table, segment, found[segment], scorer, terms, own, known, scores)
        for at in range(count):
            rows[places[at]]["score"] = scores[at]
