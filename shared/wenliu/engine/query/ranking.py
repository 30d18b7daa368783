"""The entry points of a search: term statistics, and the top k over all segments."""

import numpy as np

from wenliu.engine.query.arrays import fill
from wenliu.engine.query.collector import BY_SCORE, NEWEST_BUT_SPAM, SPAM_SCORE, new_top_k
from wenliu.engine.query.matching import cardinality, match_set
from wenliu.engine.query.program import ANY_TERM, TITLE, open_program
from wenliu.engine.query.rescore import collect_first_pass, count_first_pass_terms
from wenliu.engine.query.scoring import (
    DOCUMENTS,
    FIRST_TERM,
    TOKENS,
    Scorer,
    add_scores,
    make_scorer,
    no_cached_payloads,
)
from wenliu.engine.query.segment_search import collect_matches
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import doc_freq, find_terms, locate_terms
from wenliu.engine.query.term_query import collect_term_query, count_live
from wenliu.native.jit import I64, Records, as_int64, kernel, noalloc
from wenliu.native.memory import from_bytes, reused_scratch, to_bytes
from wenliu.native.overdue import is_overdue

# The packed candidates in order, the number of matches, and the packed statistics that were used.
Ranked = tuple[bytes, int, bytes]


@kernel
def term_statistics(table: I64, packed: bytes) -> bytes:
    """The packed statistics of a packed program's scoring terms."""
    program = open_program(from_bytes(packed, np.int64))
    statistics = reused_scratch(FIRST_TERM + len(program.payloads), np.int64)
    _sum_statistics(table, find_terms(table, program.keys), statistics)
    return to_bytes(statistics)


@noalloc
def _sum_statistics(table: I64, infos: I64, statistics: I64) -> None:
    fill(statistics, 0)
    for segment in range(len(table)):
        statistics[DOCUMENTS] += open_view(table, segment).max_doc
        statistics[TOKENS] += open_view(table, segment).total_tokens
        for term in range(len(statistics) - FIRST_TERM):
            statistics[FIRST_TERM + term] += doc_freq(infos[segment, term])


@kernel
def rank(
    table: I64,
    packed: bytes,
    depth: int,
    order: int,
    collapse: bool,
    cosine: bool,
    rescore: bool,
    count_all: bool,
    given: bytes,
    excluded: bytes,
) -> Ranked:
    """Look up the terms, collect each segment into one TopK, and finish the hits' scores.

    A segment is searched as a term query, as a first pass for rescoring, or in the general way.
    `given` is empty or has an item for each statistic. See `Snapshot.rank` for the options.
    """
    program = open_program(from_bytes(packed, np.int64))
    steps, keys, payloads, codes = program
    infos = reused_scratch(3 * len(table) * len(keys), np.int64).reshape(len(table), len(keys), 3)
    locate_terms(table, keys, infos)
    statistics = from_bytes(given, np.int64)
    if not len(statistics):
        statistics = reused_scratch(FIRST_TERM + len(payloads), np.int64)
        _sum_statistics(table, infos, statistics)
    scorer = make_scorer(keys, payloads, statistics, cosine)
    order = NEWEST_BUT_SPAM if order == BY_SCORE and not len(payloads) else order
    top_k = new_top_k(depth, order, collapse, from_bytes(excluded, np.int64))
    scoring = order == BY_SCORE and depth > 0
    first_pass = count_first_pass_terms(scorer, statistics) if rescore else len(scorer.terms)
    terms = scorer.terms[:first_pass] if scoring else scorer.terms[:0]
    one_step = len(steps) == 1 and steps[0]["op"] == ANY_TERM and not steps[0]["flags"] & TITLE
    is_term_query = one_step and len(keys) == 2 and len(terms) == 1 and keys[0] == keys[1]
    total = 0
    for segment in range(len(table)):
        if not is_term_query and is_overdue():
            break
        segment_infos = infos[segment]
        if is_term_query:
            collect_term_query(table, segment, program, segment_infos, scorer, top_k)
            if count_all:
                total += count_live(table, segment, segment_infos[0])
        elif rescore and scoring:
            matches = open_view(table, segment).live_docs
            if count_all or not one_step:
                matches = match_set(table, segment, steps, segment_infos, codes)
                total += cardinality(matches)
            collect_first_pass(
                table, segment, program, segment_infos, scorer, terms, matches, top_k
            )
        else:
            total += collect_matches(
                table, segment, program, segment_infos, scorer, terms, count_all, top_k
            )
    rows = top_k.rows[: top_k.used[0]]
    if len(terms) < len(scorer.terms):
        _rescore(table, infos, scorer, scorer.terms[len(terms) :], rows)
    for place in range(len(rows)):
        row = rows[place]
        row["score"] *= open_view(table, as_int64(row["segment"])).boosts[row["document"]]
        if scoring:
            row["final"] = row["score"] - (SPAM_SCORE if row["value"] < 0 else 0.0)
    return to_bytes(rows), max(total, len(rows)), to_bytes(statistics)


@kernel
def _rescore(table: I64, infos: I64, scorer: Scorer, terms: I64, rows: Records) -> None:
    """Add the scores of `terms` to the candidates, one segment at a time."""
    documents, scores = reused_scratch(len(rows), np.uint16), reused_scratch(len(rows), np.float32)
    places, cached = reused_scratch(len(rows), np.int64), no_cached_payloads()
    for segment in range(len(table)):
        count = 0
        for place in range(len(rows)):
            if rows[place]["segment"] == segment:
                documents[count], scores[count] = rows[place]["document"], rows[place]["score"]
                places[count] = place
                count += 1
        if count:
            own = documents[:count]
            add_scores(table, segment, infos[segment], scorer, terms, own, cached, scores)
        for at in range(count):
            rows[places[at]]["score"] = scores[at]
