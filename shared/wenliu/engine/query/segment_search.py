"""Scores the matches of one segment, and collects the competitive ones."""

import numpy as np

from wenliu.engine.query.arrays import fill
from wenliu.engine.query.collector import BY_SCORE, TopK, collect, threshold_of
from wenliu.engine.query.conjunction import filter_phrases, intersect, rarest_term
from wenliu.engine.query.matching import match_set, set_bits
from wenliu.engine.query.program import Program
from wenliu.engine.query.scoring import CachedPayloads, Scorer, add_scores, no_cached_payloads
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import DENSE, doc_freq
from wenliu.engine.query.threshold import collect_competitive
from wenliu.native.jit import I64, as_bool, kernel
from wenliu.native.memory import reused_scratch


@kernel
def collect_matches(
    table: I64,
    segment: int,
    program: Program,
    infos: I64,
    scorer: Scorer,
    terms: I64,
    count_all: bool,
    top_k: TopK,
) -> int:
    """Collect the matches, scored by `terms`. Their count is exact only with `count_all`.

    `terms` are indices into `infos`, the rarest first. A conjunction is pruned as in MaxScore.
    """
    rarest = rarest_term(program.steps, infos)
    if rarest >= 0 and len(terms) > 1 and not scorer.cosine:
        # The best hits mostly have the query's words side by side, and that pair is a rare term, so
        # its postings go first. A term's weight bounds its BM25 score: if the threshold then
        # exceeds the sum of the other weights, no other document is competitive.
        pair = terms[0]
        if len(top_k.rows) <= doc_freq(infos[pair]) < doc_freq(infos[rarest]) // 2:
            _collect_from_lead(
                table, segment, program, infos, pair, scorer, terms, as_bool(False), top_k
            )
            max_remaining = 0.0
            for term in terms[1:]:
                max_remaining += scorer.weights[term]
            if threshold_of(top_k) > 1.0001 * max_remaining * open_view(table, segment).max_boost:
                if not count_all:
                    return 0
                terms = terms[:0]
    if rarest >= 0 and infos[rarest, DENSE] >= 0 and len(program.steps) > 1:
        rarest = -1
    return _collect_from_lead(
        table, segment, program, infos, rarest, scorer, terms, count_all, top_k
    )


@kernel
def _collect_from_lead(
    table: I64,
    segment: int,
    program: Program,
    infos: I64,
    lead: int,
    scorer: Scorer,
    terms: I64,
    count_all: bool,
    top_k: TopK,
) -> int:
    """Collect and count the matches that have the term `lead`, or all matches if it is -1.

    With no `terms`, a ranking by score only counts them. Without `count_all`, it may check phrases
    only in competitive documents, and then returns 0.
    """
    steps, codes, cached = program.steps, program.codes, no_cached_payloads()
    if lead < 0:
        documents, steps = set_bits(match_set(table, segment, steps, infos, codes)), steps[:0]
    else:
        size = doc_freq(infos[lead])
        documents = reused_scratch(size, np.uint16)
        cached = CachedPayloads(reused_scratch(8, np.int64), reused_scratch(size, np.uint64))
        size, cached_terms = intersect(table, segment, steps, infos, lead, documents, cached)
        documents, cached = (
            documents[:size],
            CachedPayloads(cached.starts[:cached_terms], cached.payloads),
        )
    if not len(documents):
        return 0
    scores = reused_scratch(len(documents), np.float32)
    fill(scores, 0)
    if len(terms):
        add_scores(table, segment, infos, scorer, terms, documents, cached, scores)
    if count_all or not len(terms) or len(documents) <= len(top_k.rows):
        count = filter_phrases(table, segment, steps, infos, codes, documents, scores)
        documents, steps = documents[:count], steps[:0]
    if len(terms):
        collect_competitive(
            table, segment, steps, infos, codes, documents, None, scores[: len(documents)], top_k
        )
    elif len(top_k.rows) > 1 and (top_k.order != BY_SCORE or not len(scorer.terms)):
        collect(table, segment, documents, scores, top_k)
    return 0 if len(steps) else len(documents)
