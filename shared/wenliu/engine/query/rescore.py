"""A question matches most documents, so only the best by its rarest terms are scored in full.

Which terms lead depends only on the whole index's statistics. So the shortlists of shards combine
into the very one that a single shard would make.
"""

import numpy as np

from wenliu.engine.query.collector import Best, collect, expect, floor_of
from wenliu.engine.query.scoring import DOCUMENTS, FIRST_TERM, Scorer, score_holders
from wenliu.engine.query.selecting import SPARE, WIDER, likely_floor, list_reaching
from wenliu.engine.query.views import is_member, open_view
from wenliu.native.jit import I64, U64, Records, kernel, loop
from wenliu.native.memory import reused_scratch

# Terms lead until they hold this share of the query's weight, and have this many postings for each
# document and term of the query. docs/index.md has what that keeps of the exact top 10.
LEADING_WEIGHT = 0.72
LEADING_POSTINGS = 0.004
# So few cost next to nothing, which makes the shortlist of a small index exact.
_FREE_POSTINGS = 2000
# Above the score of a document with none of the terms.
_LEAST = 1e-30


@loop
def shortlist_depth(limit: int) -> int:
    return 4 * limit + 40


@loop
def is_enough(shortlist: Records, limit: int) -> bool:
    """Not if few have the leading terms, or mostly spam: then others may belong on the page."""
    return len(shortlist) == shortlist_depth(limit) and bool(shortlist[limit - 1]["value"] > 0)


@loop
def count_leading(scorer: Scorer, statistics: I64) -> int:
    postings = LEADING_POSTINGS * statistics[DOCUMENTS] * len(scorer.terms) + _FREE_POSTINGS
    weight = 0.0
    for term in scorer.terms:
        weight += LEADING_WEIGHT * scorer.weights[term]
    count = 0
    while count < len(scorer.terms) and (postings > 0 or weight > 0):
        postings -= statistics[FIRST_TERM + scorer.terms[count]]
        weight -= scorer.weights[scorer.terms[count]]
        count += 1
    return count


@kernel
def collect_leaders(
    table: I64, segment: int, found: I64, scorer: Scorer, terms: I64, matches: U64, best: Best
) -> None:
    """Offer the matches that have any of these terms, scored by them alone."""
    view = open_view(table, segment)
    scores = values = np.zeros(len(view.boosts), np.float32)
    score_holders(table, segment, found, scorer, terms, scores)
    if view.top_boost > 1:
        values = np.empty_like(scores)
        for at in range(len(scores)):
            values[at] = scores[at] * view.boosts[at]
    documents, own = (
        reused_scratch(len(scores) + SPARE, np.uint16),
        reused_scratch(len(scores), np.float32),
    )
    depth, taken = len(best.rows) - 1, np.inf
    while floor_of(best) < taken and taken > _LEAST:
        bar = max(likely_floor(values, depth), floor_of(best), _LEAST)
        count, listed = 0, list_reaching(values, np.float32(bar), documents)
        for at in range(listed):
            document = documents[count] = documents[at]
            own[count] = scores[document]
            expect(table, segment, document)
            count += (values[document] < taken) & is_member(matches, document)
        collect(table, segment, documents[:count], own, best)
        depth, taken = WIDER * max(depth, listed), bar
