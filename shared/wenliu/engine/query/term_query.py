"""A query of one term is ranked straight from its postings."""

import numpy as np

from wenliu.engine.index.terms import IN_TITLE, WORD_SHIFT
from wenliu.engine.query.collector import Best, floor_of
from wenliu.engine.query.program import Program
from wenliu.engine.query.scoring import CURVES, Scorer, term_score
from wenliu.engine.query.segment_search import collect_highest
from wenliu.engine.query.selecting import SPARE, WIDER, list_reaching
from wenliu.engine.query.views import END, START, fetch, is_member, open_view
from wenliu.native.jit import F32, I64, U8, U16, kernel, loop
from wenliu.native.memory import reused_scratch


@kernel
def collect_lone_term(
    table: I64, segment: int, program: Program, found: I64, scorer: Scorer, best: Best
) -> None:
    """It skips a posting that would stay below the bar even in the shortest, best linked page."""
    view, start, end = open_view(table, segment), found[0, START], found[0, END]
    holders, payloads = view.documents[start:end], view.payloads[start:end]
    column, curve = view.norms if scorer.cosine else view.lengths, CURVES[scorer.curves[0]]
    fetch(holders)
    documents = reused_scratch(len(holders) + SPARE, np.uint16)
    scores, lengths = (
        reused_scratch(len(holders), np.float32),
        reused_scratch(len(holders), np.float32),
    )
    sample = len(holders) // (4 * len(best.rows))
    while True:
        # A hair lower, for rounding.
        share = 0.9999 * max(floor_of(best), 0) / (scorer.weights[0] * view.top_boost)
        least = scorer.base * share / (1 - share) if share < 1 else 0
        # While there is no bar, one is set by those that are as frequent as any of a sample.
        guess = 0.0
        for at in range(0 if share else sample):
            guess = max(guess, curve[payloads[at]])
        count = _list_frequent(payloads, curve, max(guess, least), documents)
        for at in range(count):
            document, scores[at] = holders[documents[at]], curve[payloads[documents[at]]]
            documents[at], lengths[at] = document, column[document]
        weight, base, slope = scorer.weights[0], scorer.base, scorer.slope
        for at in range(count):
            scores[at] = term_score(weight, scores[at], base + slope * lengths[at], scorer.cosine)
        steps, units = program.steps[:0], program.units
        collect_highest(table, segment, steps, found, units, documents[:count], scores, best)
        if not guess or count == len(holders):
            return
        sample = sample // WIDER if count < len(best.rows) else 0


@kernel
def _list_frequent(payloads: U8, curve: F32, least: float, places: U16) -> int:
    """The places of the payloads that may have this frequency."""
    plain = titled = 0
    for code in range(16):
        # A term is a word no more often than it occurs.
        highest = code | min(code, 7) << WORD_SHIFT
        plain += curve[highest] < least
        titled += curve[highest | IN_TITLE] < least
    marks, bonus = reused_scratch(len(payloads), np.uint8), np.uint8(plain - titled)
    for at in range(len(payloads)):
        marks[at] = (payloads[at] & 15) + (bonus if payloads[at] >= IN_TITLE else 0)
    return list_reaching(marks, np.uint8(plain), places)


@loop
def count_living(table: I64, segment: int, found: I64) -> int:
    view = open_view(table, segment)
    documents = view.documents[found[START] : found[END]]
    if view.living == len(view.stamps):
        return len(documents)
    count = 0
    for document in documents:
        count += is_member(view.alive, document)
    return count
