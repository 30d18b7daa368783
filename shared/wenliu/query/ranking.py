"""The best matches of some segments.

A question matches most documents, so it is answered from a shortlist: the best by its rarest terms,
which alone get the rest of their score. Shortlists of shards combine into the one of a whole index.
"""

from typing import NamedTuple

import numpy as np

from wenliu.kernels import F32, I64, U16, U64, Records, inline, kernel
from wenliu.query.matching import ONE, count_members, lowest, match_set, members
from wenliu.query.program import Program
from wenliu.query.scoring import (
    DOCUMENTS,
    FIRST_TERM,
    TOKENS,
    Scorer,
    add_scores,
    make_scorer,
    score_holders,
)
from wenliu.query.views import END, START, open_view

# Candidates are ordered by `value`, highest first, and then by identity. `final` differs from it
# only on a shortlist. `group` is what they fold by: their identity, when copies are to be shown.
CANDIDATE = np.dtype(
    [
        *[(name, "f8") for name in ("value", "final")],
        *[(name, "i8") for name in ("identity", "group", "stamp")],
        *[("score", "f4"), ("segment", "u2"), ("document", "u2")],
    ]
)

BY_RELEVANCE, NEWEST, OLDEST = range(3)
# Taken off the value of spam: more than any score, or any time in milliseconds.
_SPAM_SCORE, _SPAM_TIME = 1e7, 1e15
# The rarest terms are read until their postings pass this many for each document and query term.
SHORTLIST_POSTINGS = 0.006
_FEWEST_POSTINGS = 2000


class Wanted(NamedTuple):
    depth: int
    order: int = BY_RELEVANCE
    fold: bool = True
    cosine: bool = False
    shortlist: bool = False
    # Without it, a shortlist skips the question's own step, and counts only its own entries.
    total: bool = True


@kernel
def measure(found: I64, terms: int, documents: int, tokens: int) -> I64:
    statistics = np.zeros(FIRST_TERM + terms, np.int64)
    statistics[DOCUMENTS], statistics[TOKENS] = documents, tokens
    for segment in range(len(found)):
        for term in range(terms):
            statistics[FIRST_TERM + term] += found[segment, term, END] - found[segment, term, START]
    return statistics


@inline
def _outranks(value: float, identity: int, other: Records) -> bool:
    outranks: bool = value > other["value"] or (
        value == other["value"] and identity < other["identity"]
    )
    return outranks


@kernel
def _offer(best: Records, count: int) -> int:
    """Give the candidate in the spare last row its place among the first `count`, one to a group."""
    new, depth = best[len(best) - 1], len(best) - 1
    value, identity, group = new["value"], new["identity"], new["group"]
    if count == depth and not _outranks(value, identity, best[depth - 1]):
        return count
    place = 0
    while place < count and best[place]["group"] != group:
        place += 1
    if place < count and not _outranks(value, identity, best[place]):
        return count
    count = min(max(count, place + 1), depth)
    place = min(place, depth - 1)
    while place and _outranks(value, identity, best[place - 1]):
        best[place] = best[place - 1]
        place -= 1
    best[place] = new
    return count


@kernel
def _collect(
    table: I64,
    segment: int,
    documents: U16,
    scores: F32,
    wanted: Wanted,
    excluded: I64,
    by_score: bool,
    best: Records,
    count: int,
) -> int:
    view, new = open_view(table, segment), best[wanted.depth]
    floor = best[wanted.depth - 1]["value"] if count == wanted.depth else -np.inf
    spam_drop = 0.0 if wanted.order != BY_RELEVANCE else _SPAM_SCORE if by_score else _SPAM_TIME
    for step in range(len(documents)):
        # Later documents are mostly newer, and meeting the best first leaves less to move.
        at = step if wanted.order == OLDEST else len(documents) - 1 - step
        document = documents[np.uint64(at)]
        if by_score:
            value = np.float64(scores[np.uint64(at)] * view.boosts[document])
        else:
            value = np.float64(
                -view.times[document] if wanted.order == OLDEST else view.times[document]
            )
        if value < floor:
            continue
        group = view.groups[document] if wanted.fold else view.identities[document]
        shown = True
        for other in excluded:
            shown &= other != group
        if shown:
            new["value"] = new["final"] = value - spam_drop * view.spam[document]
            new["identity"], new["group"] = view.identities[document], group
            new["stamp"], new["score"] = view.stamps[document], scores[at]
            new["segment"], new["document"] = segment, document
            count = _offer(best, count)
            floor = best[wanted.depth - 1]["value"] if count == wanted.depth else -np.inf
    return count


@kernel
def _above(table: I64, segment: int, scores: F32, matches: U64, floor: float) -> tuple[U16, F32]:
    """The matches whose boosted score reaches `floor`, with their scores."""
    boosts, least = open_view(table, segment).boosts, np.float32(max(floor, 1e-30))
    documents = np.empty(len(scores), np.uint16)
    count = 0
    for word in range(len(matches)):
        own, own_boosts = scores[64 * word : 64 * word + 64], boosts[64 * word : 64 * word + 64]
        bits = np.uint64(0)
        for bit in range(len(own)):
            bits |= np.uint64(own[bit] * own_boosts[bit] >= least) << np.uint64(bit)
        bits &= matches[word]
        while bits:
            document = 64 * word + lowest(bits)
            documents[count], scores[count] = document, scores[document]
            bits &= bits - ONE
            count += 1
    return documents[:count], scores[:count]


@kernel
def _finish(table: I64, found: I64, scorer: Scorer, terms: I64, best: Records) -> None:
    """Add the terms that the candidates' scores still lack, and their boosts."""
    documents = np.empty(len(best), np.uint16)
    scores = np.empty(len(best), np.float32)
    places = np.empty(len(best), np.int64)
    for segment in range(len(table)):
        count = 0
        for place in range(len(best)):
            if best[place]["segment"] == segment:
                documents[count], scores[count] = best[place]["document"], best[place]["score"]
                places[count] = place
                count += 1
        if count and len(terms):
            add_scores(
                table, segment, found[segment], scorer, terms, documents[:count], scores[:count]
            )
        view = open_view(table, segment)
        for at in range(count):
            best[places[at]]["score"] = scores[at] * view.boosts[documents[at]]


@kernel
def rank(
    table: I64, program: Program, found: I64, statistics: I64, wanted: Wanted, excluded: I64
) -> tuple[Records, int]:
    """The candidates in order, and the number of matches. `excluded` groups are no candidates."""
    scorer = make_scorer(program.keys, program.payloads, statistics, wanted.cosine)
    by_score = wanted.order == BY_RELEVANCE and len(program.payloads) > 0
    leading = len(scorer.terms) if by_score else 0
    if wanted.shortlist:
        budget = SHORTLIST_POSTINGS * statistics[DOCUMENTS] * leading + _FEWEST_POSTINGS
        leading = 0
        while leading < len(scorer.terms) and budget > 0:
            budget -= statistics[FIRST_TERM + scorer.terms[leading]]
            leading += 1
    terms = scorer.terms[:leading]
    best = np.empty(wanted.depth + 1, CANDIDATE)
    count = total = 0
    for segment in range(len(table)):
        if wanted.shortlist and not wanted.total and len(program.steps) == 1:
            matches = open_view(table, segment).alive
        else:
            matches = match_set(table, segment, program.steps, found[segment], program.units)
            total += count_members(matches)
        if not wanted.depth:
            continue
        if wanted.shortlist:
            floor = best[count - 1]["value"] if count == wanted.depth else 0.0
            scores = score_holders(table, segment, found[segment], scorer, terms)
            documents, scores = _above(table, segment, scores, matches, floor)
        else:
            documents = members(matches)
            scores = np.zeros(len(documents), np.float32)
            if len(documents) and leading:
                add_scores(table, segment, found[segment], scorer, terms, documents, scores)
        count = _collect(table, segment, documents, scores, wanted, excluded, by_score, best, count)
    best = best[:count]
    _finish(table, found, scorer, scorer.terms[leading:], best)
    for place in range(count if wanted.shortlist else 0):
        best[place]["final"] = best[place]["score"] - _SPAM_SCORE * (best[place]["value"] < 0)
    return best, max(total, count)


@kernel
def combine(candidates: Records, depth: int) -> Records:
    """The best `depth` of any shards' candidates, in their final order."""
    for _ in range(2):
        best = np.empty(depth + 1, CANDIDATE)
        count = 0
        for at in range(len(candidates)):
            best[depth] = candidates[at]
            count = _offer(best, count)
        candidates = best[:count]
        for at in range(count):
            candidates[at]["value"] = candidates[at]["final"]
    return candidates
