"""A question matches most documents, so only the best by its rarest terms are scored in full.

Which terms lead depends only on the whole index's statistics. So the shortlists of shards combine
into the very one that a single shard would make.
"""

import numpy as np

from wenliu.index.loops import loop
from wenliu.kernels import F32, I64, U64, Records, kernel
from wenliu.query.collecting import Best, collect, floor_of
from wenliu.query.scoring import DOCUMENTS, FIRST_TERM, Scorer, score_holders
from wenliu.query.views import is_member, open_view

# Terms lead until they hold this share of the query's weight, and have this many postings for each
# document and term of the query. docs/index.md has what that keeps of the exact top 10.
LEADING_WEIGHT = 0.72
LEADING_POSTINGS = 0.004
# So few cost next to nothing, which makes the shortlist of a small index exact.
_FREE_POSTINGS = 2000
_BLOCK = 64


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
    boosts = open_view(table, segment).boosts
    scores = np.zeros(len(boosts), np.float32)
    score_holders(table, segment, found, scorer, terms, scores)
    peaks = _peaks(scores, boosts)
    documents, own = np.empty(len(scores), np.uint16), np.empty(len(scores), np.float32)
    # First only those above a guess, which spares the list from taking in and dropping the others.
    bar = max(_likely_floor(peaks, len(best.rows) - 1), floor_of(best))
    while True:
        count, least = 0, np.float32(max(bar, 1e-30))
        for block in range(len(peaks)):
            end = min(_BLOCK * (block + 1), len(scores)) if peaks[block] >= least else 0
            for document in range(_BLOCK * block, end):
                at = np.uint64(document)
                if scores[at] * boosts[at] >= least and is_member(matches, np.uint16(at)):
                    documents[count], own[count] = at, scores[at]
                    count += 1
        collect(table, segment, documents[:count], own, best)
        if floor_of(best) >= bar or bar <= 0:
            return
        bar = floor_of(best)


@kernel
def _peaks(scores: F32, boosts: F32) -> F32:
    """The highest boosted score of each block of documents."""
    peaks, boosted = np.empty(-(-len(scores) // _BLOCK), np.float32), np.zeros(_BLOCK, np.float32)
    # Floats that are not negative order as their bits do, and only a maximum of those vectorises.
    peak_bits, bits = peaks.view(np.int32), boosted.view(np.int32)
    for block in range(len(peaks)):
        first, size = np.uint64(_BLOCK * block), min(_BLOCK, len(scores) - _BLOCK * block)
        for at in range(size):
            boosted[at] = scores[first + np.uint64(at)] * boosts[first + np.uint64(at)]
        peak = np.int32(0)
        for at in range(size):
            peak = max(peak, bits[at])
        peak_bits[block] = peak
    return peaks


@loop
def _likely_floor(peaks: F32, depth: int) -> float:
    """A little below the score that `depth` of the peaks reach, found by halving."""
    low = high = np.float32(0)
    for peak in peaks:
        high = max(high, peak)
    for _ in range(8):
        middle, reaching = (low + high) / np.float32(2), 0
        for at in range(len(peaks)):
            reaching += peaks[at] >= middle
        low, high = (middle, high) if reaching >= depth else (low, middle)
    return np.float64(low)
