"""The best matches of some segments."""

import numpy as np

from wenliu.index.loops import loop, wide
from wenliu.index.terms import IN_TITLE, WORD_SHIFT
from wenliu.kernels import F32, I64, U8, U16, Records, kernel
from wenliu.query.collecting import (
    BY_SCORE,
    NEWEST_BUT_SPAM,
    SPAM_SCORE,
    Best,
    collect,
    expect,
    floor_of,
    new_best,
)
from wenliu.query.intersecting import intersect, keep_runs, rarest_term
from wenliu.query.machine import from_bytes, scratch, to_bytes
from wenliu.query.matching import count_members, match_set, members
from wenliu.query.program import SOME, TITLE, Program, open_program
from wenliu.query.scoring import (
    CURVES,
    DOCUMENTS,
    FIRST_TERM,
    TOKENS,
    Known,
    Scorer,
    add_scores,
    add_term,
    make_scorer,
    measure_lengths,
    nothing_known,
)
from wenliu.query.selecting import WIDER, likely_floor, list_between
from wenliu.query.shortlist import collect_leaders, count_leading
from wenliu.query.views import (
    END,
    START,
    fetch,
    fill,
    find_terms,
    is_member,
    locate_terms,
    open_view,
)

# A lone term's postings are taken in growing lots, each with the bar that the last left.
_FIRST_LOT = 256

# The packed candidates in order, the number of matches, and the packed statistics that were used.
Ranked = tuple[bytes, int, bytes]


@kernel
def measure(table: I64, packed: bytes) -> bytes:
    program = open_program(from_bytes(packed, np.int64))
    statistics = scratch(FIRST_TERM + len(program.payloads), np.int64)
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
    found = scratch(3 * len(table) * len(keys), np.int64).reshape(len(table), len(keys), 3)
    locate_terms(table, keys, found)
    statistics = from_bytes(given, np.int64)
    if not len(statistics):
        statistics = scratch(FIRST_TERM + len(payloads), np.int64)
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
            _collect_lone_term(table, segment, program, own, scorer, best)
            total += _count_living(table, segment, own[0]) if count_all else 0
        elif shortlist and scoring:
            matches = open_view(table, segment).alive
            if count_all or not one_step:
                matches = match_set(table, segment, steps, own, units)
                total += count_members(matches)
            collect_leaders(table, segment, own, scorer, terms, matches, best)
        else:
            total += _collect_matches(table, segment, program, own, scorer, terms, count_all, best)
    rows = best.rows[: best.used[0]]
    if len(terms) < len(scorer.terms):
        _add_remaining(table, found, scorer, scorer.terms[len(terms) :], rows)
    for place in range(len(rows)):
        row = rows[place]
        row["score"] *= open_view(table, wide(row["segment"])).boosts[row["document"]]
        if scoring:
            row["final"] = row["score"] - SPAM_SCORE * (row["value"] < 0)
    return to_bytes(rows), max(total, len(rows)), to_bytes(statistics)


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
    steps, units, known = program.steps, program.units, nothing_known()
    rarest = rarest_term(steps, found)
    if rarest < 0:
        documents, steps = members(match_set(table, segment, steps, found, units)), steps[:0]
    else:
        size = found[rarest, END] - found[rarest, START]
        documents, known = (
            scratch(size, np.uint16),
            Known(scratch(8, np.int64), scratch(size, np.uint64)),
        )
        size, held = intersect(table, segment, steps, found, rarest, documents, known)
        documents, known = documents[:size], Known(known.starts[:held], known.payloads)
    if not len(documents):
        return 0
    scores = scratch(len(documents), np.float32)
    fill(scores, 0)
    if len(terms):
        add_scores(table, segment, found, scorer, terms, documents, known, scores)
    if count_all or not len(terms) or len(documents) <= len(best.rows):
        count = keep_runs(table, segment, steps, found, units, documents, scores)
        documents, steps = documents[:count], steps[:0]
    if len(terms):
        _collect_highest(table, segment, steps, found, units, documents, scores, best)
    elif len(best.rows) > 1:
        collect(table, segment, documents, scores, best)
    return 0 if len(steps) else len(documents)


@kernel
def _collect_highest(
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
        values = scratch(len(documents), np.float32)
        for at in range(len(documents)):
            values[at] = scores[at] * view.boosts[documents[at]]
    chosen, own = scratch(len(documents), np.uint16), scratch(len(documents), np.float32)
    depth, taken = len(best.rows) - 1, np.inf
    while floor_of(best) < taken:
        bar = max(likely_floor(values, depth), floor_of(best))
        count = list_between(values, np.float32(bar), np.float32(taken), chosen)
        for at in range(count):
            own[at], chosen[at] = scores[chosen[at]], documents[chosen[at]]
            expect(table, segment, chosen[at])
        if len(steps):
            count = keep_runs(table, segment, steps, found, units, chosen[:count], own)
        collect(table, segment, chosen[:count], own, best)
        depth, taken = WIDER * depth, bar


@kernel
def _collect_lone_term(
    table: I64, segment: int, program: Program, found: I64, scorer: Scorer, best: Best
) -> None:
    """It skips a posting that would stay below the bar even in the shortest, best linked page."""
    view, first, size = open_view(table, segment), found[0, START], _FIRST_LOT
    while first < found[0, END]:
        # A hair lower, for rounding.
        share = 0.9999 * floor_of(best) / (scorer.weights[0] * view.top_boost)
        last = min(first + size * (8 if share > 0 else 1), found[0, END])
        documents, payloads = view.documents[first:last], view.payloads[first:last]
        fetch(documents, wide(0), len(documents))
        if 0 < share < 1:
            kept, own = scratch(len(documents), np.uint16), scratch(len(documents), np.uint8)
            least = scorer.base * share / (1 - share)
            count = _list_frequent(payloads, CURVES[scorer.curves[0]], least, own, kept)
            for at in range(count):
                own[at], kept[at] = payloads[kept[at]], documents[kept[at]]
            documents, payloads = kept[:count], own
        lengths, scores = scratch(len(documents), np.float32), scratch(len(documents), np.float32)
        measure_lengths(table, segment, scorer, documents, lengths)
        fill(scores, 0)
        add_term(scorer, 0, payloads, lengths, scores)
        _collect_highest(
            table, segment, program.steps[:0], found, program.units, documents, scores, best
        )
        first, size = last, 2 * size


@loop
def _list_frequent(payloads: U8, curve: F32, least: float, marks: U8, places: U16) -> int:
    """The places of the payloads that may have this frequency. `marks` is written over."""
    plain = titled = 0
    for code in range(16):
        # A term is a word no more often than it occurs.
        highest = code | min(code, 7) << WORD_SHIFT
        plain += curve[highest] < least
        titled += curve[highest | IN_TITLE] < least
    bonus = np.uint8(plain - titled)
    for at in range(len(payloads)):
        marks[at] = (payloads[at] & 15) + (bonus if payloads[at] >= IN_TITLE else 0)
    return list_between(marks, np.uint8(plain), np.uint8(0xFF), places)


@loop
def _count_living(table: I64, segment: int, found: I64) -> int:
    view = open_view(table, segment)
    documents = view.documents[found[START] : found[END]]
    if view.living == len(view.stamps):
        return len(documents)
    count = 0
    for document in documents:
        count += is_member(view.alive, document)
    return count


@kernel
def _add_remaining(table: I64, found: I64, scorer: Scorer, terms: I64, rows: Records) -> None:
    """Add the terms that the candidates' scores still lack."""
    documents, scores = scratch(len(rows), np.uint16), scratch(len(rows), np.float32)
    places, known = scratch(len(rows), np.int64), nothing_known()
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
