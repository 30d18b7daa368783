"""Two-phase ranking of a question, which matches most documents.

The first pass ranks by the rarest terms, and only its top window is rescored with all terms. The
choice of terms depends only on the whole index's statistics, so the shards' windows merge into the
one that a single shard would give.
"""

import numpy as np

from wenliu.engine.query.collector import TopK
from wenliu.engine.query.program import Program
from wenliu.engine.query.scoring import DOCUMENTS, FIRST_TERM, Scorer, score_postings
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.threshold import collect_competitive
from wenliu.native.jit import I64, U64, Records, kernel, noalloc

# The first pass takes terms until they have this share of the query's weight, and this many
# postings for each document and query term. Its recall is in docs/measurements.md.
FIRST_PASS_WEIGHT = 0.72
FIRST_PASS_POSTINGS = 0.004
# This many postings are always allowed, which makes the first pass exact in a small index.
_FREE_POSTINGS = 2000


@noalloc
def rescore_window(limit: int) -> int:
    return 4 * limit + 40


@noalloc
def window_suffices(window: Records, limit: int) -> bool:
    """Whether the page can come from the window: not if that is short, or mostly spam."""
    return len(window) == rescore_window(limit) and bool(window[limit - 1]["value"] > 0)


@noalloc
def count_first_pass_terms(scorer: Scorer, statistics: I64) -> int:
    """How many of the scorer's terms, from the rarest, the first pass uses."""
    postings = FIRST_PASS_POSTINGS * statistics[DOCUMENTS] * len(scorer.terms) + _FREE_POSTINGS
    weight = 0.0
    for term in scorer.terms:
        weight += FIRST_PASS_WEIGHT * scorer.weights[term]
    count = 0
    while count < len(scorer.terms) and (postings > 0 or weight > 0):
        postings -= statistics[FIRST_TERM + scorer.terms[count]]
        weight -= scorer.weights[scorer.terms[count]]
        count += 1
    return count


@kernel
def collect_first_pass(
    table: I64,
    segment: int,
    program: Program,
    infos: I64,
    scorer: Scorer,
    terms: I64,
    matches: U64,
    top_k: TopK,
) -> None:
    """Collect the documents of the bitset `matches` that have any of `terms`, scored by those."""
    scores = np.zeros(open_view(table, segment).max_doc, np.float32)
    score_postings(table, segment, infos, scorer, terms, scores)
    steps, codes = program.steps[:0], program.codes
    collect_competitive(table, segment, steps, infos, codes, None, matches, scores, top_k)
