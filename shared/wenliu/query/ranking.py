"""The best matches of some segments."""

from typing import NamedTuple

import numpy as np

from wenliu.index.loops import loop, wide
from wenliu.kernels import I64, Records, kernel
from wenliu.query.collecting import (
    BY_SCORE,
    NEWEST_BUT_SPAM,
    SPAM_SCORE,
    Best,
    collect,
    floor_of,
    new_best,
)
from wenliu.query.intersecting import keep_runs, list_candidates
from wenliu.query.matching import count_members, match_set
from wenliu.query.program import SOME, TITLE, Program
from wenliu.query.scoring import (
    CURVES,
    DOCUMENTS,
    FIRST_TERM,
    TOKENS,
    Scorer,
    add_scores,
    make_scorer,
    term_score,
)
from wenliu.query.shortlist import collect_leaders, count_leading
from wenliu.query.views import END, START, is_member, open_view

# A lone term's postings are taken so many at a time, each lot with the bar that the last left.
_LOT = 256
_CHECKED_AT_ONCE = 8


class Wanted(NamedTuple):
    depth: int
    order: int = BY_SCORE
    fold: bool = True
    cosine: bool = False
    shortlist: bool = False
    # Without it, matches are counted only where that costs nothing.
    total: bool = True


@kernel
def measure(found: I64, terms: int, documents: int, tokens: int) -> I64:
    statistics = np.zeros(FIRST_TERM + terms, np.int64)
    statistics[DOCUMENTS], statistics[TOKENS] = documents, tokens
    for segment in range(len(found)):
        for term in range(terms):
            statistics[FIRST_TERM + term] += found[segment, term, END] - found[segment, term, START]
    return statistics


@kernel
def rank(
    table: I64, program: Program, found: I64, statistics: I64, wanted: Wanted, excluded: I64
) -> tuple[Records, int]:
    """The candidates in order, and the number of matches. `excluded` groups are no candidates."""
    steps, keys, payloads, units = program
    scorer = make_scorer(keys, payloads, statistics, wanted.cosine)
    order = NEWEST_BUT_SPAM if wanted.order == BY_SCORE and not len(payloads) else wanted.order
    best = new_best(wanted.depth, order, wanted.fold, excluded)
    scoring = order == BY_SCORE and wanted.depth > 0
    leading = count_leading(scorer, statistics) if wanted.shortlist else len(scorer.terms)
    terms = scorer.terms[: leading * scoring]
    one_step = len(steps) == 1 and steps[0]["op"] == SOME and not steps[0]["flags"] & TITLE
    lone_term = one_step and len(keys) == 2 and len(terms) == 1 and keys[0] == keys[1]
    total = 0
    for segment in range(len(table)):
        own = found[segment]
        if lone_term:
            _collect_lone_term(table, segment, own[0], scorer, best)
            total += _count_living(table, segment, own[0]) if wanted.total else 0
        elif wanted.shortlist and scoring:
            matches = open_view(table, segment).alive
            if wanted.total or not one_step:
                matches = match_set(table, segment, steps, own, units)
                total += count_members(matches)
            collect_leaders(table, segment, own, scorer, terms, matches, best)
        else:
            total += _collect_matches(
                table, segment, program, own, scorer, terms, wanted.total, best
            )
    rows = best.rows[: best.used[0]]
    if len(terms) < len(scorer.terms):
        _add_remaining(table, found, scorer, scorer.terms[len(terms) :], rows)
    for place in range(len(rows)):
        row = rows[place]
        row["score"] *= open_view(table, wide(row["segment"])).boosts[row["document"]]
        if scoring:
            row["final"] = row["score"] - SPAM_SCORE * (row["value"] < 0)
    return rows, max(total, len(rows))


@kernel
def _collect_matches(
    table: I64,
    segment: int,
    program: Program,
    found: I64,
    scorer: Scorer,
    terms: I64,
    count_all: bool,
    best: Best,
) -> int:
    """Returns how many there are. Unless it must `count_all`, it checks runs only above the bar."""
    steps, units, boosts = program.steps, program.units, open_view(table, segment).boosts
    documents, unchecked = list_candidates(table, segment, steps, found, units)
    scores = np.zeros(len(documents), np.float32)
    if unchecked and (count_all or not len(terms) or len(documents) <= len(best.rows)):
        count = keep_runs(table, segment, steps, found, units, documents, scores)
        documents, unchecked = documents[:count], False
    if not len(documents) or len(best.rows) == 1:
        return len(documents)
    add_scores(table, segment, found, scorer, terms, documents, scores)
    if not unchecked:
        collect(table, segment, documents, scores, best)
        return len(documents)
    count, floor = 0, floor_of(best)
    for at in range(len(documents)):
        documents[count], scores[count] = documents[at], scores[at]
        count += scores[count] * boosts[documents[count]] >= floor
        if count == _CHECKED_AT_ONCE or at == len(documents) - 1:
            count = keep_runs(table, segment, steps, found, units, documents[:count], scores)
            collect(table, segment, documents[:count], scores, best)
            count, floor = 0, floor_of(best)
    return 0


@kernel
def _collect_lone_term(table: I64, segment: int, found: I64, scorer: Scorer, best: Best) -> None:
    """It skips a posting that would stay below the bar even in the shortest, best linked page."""
    view = open_view(table, segment)
    column = view.norms if scorer.cosine else view.lengths
    weight, curve = scorer.weights[0], CURVES[scorer.curves[0]]
    documents, scores = np.empty(_LOT, np.uint16), np.empty(_LOT, np.float32)
    for first in range(found[START], found[END], _LOT):
        # A hair lower, for rounding.
        share = 0.9999 * floor_of(best) / (weight * view.top_boost[0])
        least = np.float32(scorer.base * share / (1 - share) if 0 < share < 1 else 0)
        count = np.uint64(0)
        for posting in range(np.uint64(first), np.uint64(min(first + _LOT, found[END]))):
            frequency = curve[view.payloads[posting]]
            documents[count], scores[count] = view.documents[posting], frequency
            count += np.uint64(frequency >= least)
        for at in range(count):
            length = scorer.base + scorer.slope * column[documents[at]]
            scores[at] = term_score(weight, scores[at], length, scorer.cosine)
        collect(table, segment, documents[:count], scores, best)


@loop
def _count_living(table: I64, segment: int, found: I64) -> int:
    view = open_view(table, segment)
    documents = view.documents[found[START] : found[END]]
    if 8 * len(documents) > len(view.alive) and count_members(view.alive) == len(view.stamps):
        return len(documents)
    count = 0
    for document in documents:
        count += is_member(view.alive, document)
    return count


@kernel
def _add_remaining(table: I64, found: I64, scorer: Scorer, terms: I64, rows: Records) -> None:
    """Add the terms that the candidates' scores still lack."""
    documents, scores = np.empty(len(rows), np.uint16), np.empty(len(rows), np.float32)
    places = np.empty(len(rows), np.int64)
    for segment in range(len(table)):
        count = 0
        for place in range(len(rows)):
            if rows[place]["segment"] == segment:
                documents[count], scores[count] = rows[place]["document"], rows[place]["score"]
                places[count] = place
                count += 1
        if count:
            add_scores(table, segment, found[segment], scorer, terms, documents[:count], scores)
        for at in range(count):
            rows[places[at]]["score"] = scores[at]
