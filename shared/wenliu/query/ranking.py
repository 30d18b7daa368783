"""The best matches of some segments.

A question matches most documents, so it is answered from a shortlist: the best by its rarest terms,
which alone get the rest of their score. Shortlists of shards combine into the one of a whole index.
"""

from typing import NamedTuple

import numpy as np

from wenliu.index.loops import loop
from wenliu.kernels import F32, I64, U16, U64, Records, inline, kernel
from wenliu.query.matching import ONE, count_members, match_set, members
from wenliu.query.program import SOME, TITLE, Program, open_program
from wenliu.query.scoring import (
    DOCUMENTS,
    FIRST_TERM,
    TOKENS,
    Scorer,
    add_scores,
    make_scorer,
    score_holders,
)
from wenliu.query.views import END, START, find_terms, open_view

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


@inline
def _outranks(value: float, identity: int, other: Records) -> bool:
    outranks: bool = value > other["value"] or (
        value == other["value"] and identity < other["identity"]
    )
    return outranks


@loop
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


@inline
def _is_member(documents: U64, document: np.uint16) -> bool:
    place = np.uint64(document)
    return bool(documents[place >> np.uint64(6)] >> (place & np.uint64(63)) & ONE)


@inline
def _floor(best: Records, count: int) -> float:
    """What a candidate must reach."""
    floor: float = best[count - 1]["value"] if count == len(best) - 1 else -np.inf
    return floor


@loop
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
    floor = _floor(best, count)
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
        if value < floor or not _is_member(view.alive, document):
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
            floor = _floor(best, count)
    return count


@kernel
def _peaks(scores: F32, boosts: F32) -> F32:
    """The highest boosted score of each 64 documents."""
    peaks, block = np.empty((len(scores) + 63) // 64, np.float32), np.empty(64, np.float32)
    # Floats that are not negative order as their bits do, and only a maximum of those is vectorised.
    peak_bits, bits = peaks.view(np.int32), block.view(np.int32)
    for word in range(len(peaks)):
        first, size, peak = np.uint64(64 * word), min(64, len(scores) - 64 * word), np.int32(0)
        for at in range(size):
            block[at] = scores[first + np.uint64(at)] * boosts[first + np.uint64(at)]
        for at in range(size):
            peak = max(peak, bits[at])
        peak_bits[word] = peak
    return peaks


@loop
def _likely_floor(peaks: F32, depth: int) -> float:
    """A little below the peak that `depth` of them reach, found by halving."""
    low = high = np.float32(0)
    for peak in peaks:
        high = max(high, peak)
    for _ in range(8):
        middle, reaching = (low + high) / np.float32(2), 0
        for at in range(len(peaks)):
            reaching += peaks[at] >= middle
        low, high = (middle, high) if reaching >= depth else (low, middle)
    return np.float64(low)


@kernel
def _collect_leaders(
    table: I64,
    segment: int,
    scores: F32,
    matches: U64,
    wanted: Wanted,
    excluded: I64,
    best: Records,
    count: int,
) -> int:
    """Like `_collect`, from a score for every document. Those with none are left out."""
    boosts = open_view(table, segment).boosts
    peaks = _peaks(scores, boosts)
    documents, own = np.empty(len(scores), np.uint16), np.empty(len(scores), np.float32)
    # First only those above a guess, which spares the list from taking in and dropping the others.
    bar = max(_likely_floor(peaks, wanted.depth), _floor(best, count))
    for _ in range(2):
        found, least = 0, np.float32(max(bar, 1e-30))
        for word in range(len(peaks)):
            for document in range(
                64 * word, min(64 * word + 64, len(scores)) * (peaks[word] >= least)
            ):
                at = np.uint64(document)
                if scores[at] * boosts[at] >= least and _is_member(matches, np.uint16(at)):
                    documents[found], own[found] = at, scores[at]
                    found += 1
        count = _collect(
            table, segment, documents[:found], own, wanted, excluded, np.bool_(True), best, count
        )
        if _floor(best, count) >= bar or bar <= 0:
            break
        bar = _floor(best, count)
    return count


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


@loop
def _count_living(alive: U64, documents: U16) -> int:
    count = 0
    for document in documents:
        count += _is_member(alive, document)
    return count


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
    count = total = np.int64(0)
    first = program.steps[0]
    lone_step = len(program.steps) == 1 and first["op"] == SOME and not first["flags"] & TITLE
    for segment in range(len(table)):
        view, own = open_view(table, segment), found[segment]
        if lone_step and first["last"] - first["first"] == 1 and not wanted.shortlist:
            # Its postings are the matches, but for the dead.
            documents = view.documents[own[first["first"], START] : own[first["first"], END]]
            total += _count_living(view.alive, documents) if wanted.total else 0
        else:
            matches = view.alive
            if wanted.total or not (wanted.shortlist and lone_step):
                matches = match_set(table, segment, program.steps, own, program.units)
                total += count_members(matches)
            if wanted.shortlist and wanted.depth:
                scores = np.zeros(len(view.stamps), np.float32)
                score_holders(table, segment, own, scorer, terms, scores)
                count = _collect_leaders(
                    table, segment, scores, matches, wanted, excluded, best, count
                )
            if wanted.shortlist or not wanted.depth:
                continue
            documents = members(matches)
        if len(documents) and wanted.depth:
            scores = np.zeros(len(documents), np.float32)
            if leading:
                add_scores(table, segment, own, scorer, terms, documents, scores)
            count = _collect(
                table, segment, documents, scores, wanted, excluded, by_score, best, count
            )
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
        count = np.int64(0)
        for at in range(len(candidates)):
            best[depth] = candidates[at]
            count = _offer(best, count)
        candidates = best[:count]
        for at in range(count):
            candidates[at]["value"] = candidates[at]["final"]
    return candidates


@loop
def shortlist_depth(limit: int) -> int:
    return 4 * limit + 10


@kernel
def rank_whole(
    table: I64, documents: int, tokens: int, packed: I64, limit: int, question: bool, total: bool
) -> tuple[Records, int]:
    """Measure, rank and combine in one call, for an index that is all in this table."""
    program, nobody = open_program(packed), packed[:0]
    found = find_terms(table, program.keys)
    statistics = measure(found, len(program.payloads), documents, tokens)
    shortlist = question and limit > 0
    while True:
        depth = shortlist_depth(limit) if shortlist else limit
        wanted = Wanted(
            depth, np.int64(BY_RELEVANCE), np.bool_(True), np.bool_(False), shortlist, total
        )
        best, count = rank(table, program, found, statistics, wanted, nobody)
        if not shortlist:
            return best, count
        if len(best) == depth:
            return combine(best, depth)[:limit], count
        shortlist = False
