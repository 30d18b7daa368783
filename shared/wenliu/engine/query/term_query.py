"""A query of one term is ranked straight from its postings."""

import numpy as np

from wenliu.engine.index.terms import IN_TITLE, WORD_SHIFT
from wenliu.engine.query.arrays import PADDING, has_bit, indices_at_least, prefetch_all
from wenliu.engine.query.collector import TopK, threshold_of
from wenliu.engine.query.program import Program
from wenliu.engine.query.scoring import CURVES, Scorer, term_score
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import END, START
from wenliu.engine.query.threshold import GROWTH, collect_competitive
from wenliu.native.jit import F32, I64, U8, U16, kernel, noalloc
from wenliu.native.memory import reused_scratch


@kernel
def collect_term_query(
    table: I64, segment: int, program: Program, infos: I64, scorer: Scorer, top_k: TopK
) -> None:
    """Collect the top documents of the term `infos[0]`, skipping postings by their frequency.

    The score formula is solved for the least frequency that reaches the threshold in a document of
    length 0 with the highest boost. Postings below it are not scored.
    """
    view, start, end = open_view(table, segment), infos[0, START], infos[0, END]
    postings, payloads = view.postings.documents[start:end], view.postings.payloads[start:end]
    column, curve = (
        view.columns.norms if scorer.cosine else view.columns.lengths,
        CURVES[scorer.curves[0]],
    )
    prefetch_all(postings)
    documents = reused_scratch(len(postings) + PADDING, np.uint16)
    scores, lengths = (
        reused_scratch(len(postings), np.float32),
        reused_scratch(len(postings), np.float32),
    )
    sample = len(postings) // (4 * len(top_k.rows))
    while True:
        # Slightly lower, to allow for rounding.
        share = 0.9999 * max(threshold_of(top_k), 0) / (scorer.weights[0] * view.max_boost)
        least = scorer.base * share / (1 - share) if share < 1 else 0
        # With no threshold yet, start from the highest frequency in a sample of the postings.
        guess = 0.0
        if not share:
            for at in range(sample):
                guess = max(guess, curve[payloads[at]])
        count = _list_frequent(payloads, curve, max(guess, least), documents)
        for at in range(count):
            document, scores[at] = postings[documents[at]], curve[payloads[documents[at]]]
            documents[at], lengths[at] = document, column[document]
        weight, base, slope = scorer.weights[0], scorer.base, scorer.slope
        for at in range(count):
            scores[at] = term_score(weight, scores[at], base + slope * lengths[at], scorer.cosine)
        steps, codes = program.steps[:0], program.codes
        collect_competitive(
            table, segment, steps, infos, codes, documents[:count], None, scores[:count], top_k
        )
        if not guess or count == len(postings):
            return
        sample = sample // GROWTH if count < len(top_k.rows) else 0


@kernel
def _list_frequent(payloads: U8, curve: F32, least: float, places: U16) -> int:
    """Write the indices of the payloads that may reach the frequency `least`, and count them.

    The bound becomes a least frequency code, one for the title and one for the body, so that the
    payloads are compared as bytes. `curve` must not fall as the code rises.
    """
    plain = titled = 0
    for code in range(16):
        # A term is a word no more often than it occurs.
        highest = code | min(code, 7) << WORD_SHIFT
        plain += curve[highest] < least
        titled += curve[highest | IN_TITLE] < least
    levels, bonus = reused_scratch(len(payloads), np.uint8), np.uint8(plain - titled)
    for at in range(len(payloads)):
        levels[at] = (payloads[at] & 15) + (bonus if payloads[at] >= IN_TITLE else 0)
    return indices_at_least(levels, np.uint8(plain), places)


@noalloc
def count_live(table: I64, segment: int, info: I64) -> int:
    """How many live documents have the term."""
    view = open_view(table, segment)
    documents = view.postings.documents[info[START] : info[END]]
    if view.num_docs == view.max_doc:
        return len(documents)
    count = 0
    for document in documents:
        count += has_bit(view.live_docs, document)
    return count
