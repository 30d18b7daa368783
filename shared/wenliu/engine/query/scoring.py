"""What a term adds to a document's score: `weight * f / (saturation * f + length)`.

That is BM25 with a saturation of 1, and a TF-IDF cosine with none. `f` comes from the payload.
"""

from typing import Any, NamedTuple

import numpy as np

from wenliu.engine.index.terms import KIND_MASK, LATIN
from wenliu.engine.index.weights import (
    AS_WORD,
    COSINE_WEIGHTS,
    LOG_FREQUENCIES,
    OCCURRENCES,
    TITLED,
)
from wenliu.engine.query.views import DENSE, END, START, fetch, fill, open_view
from wenliu.native.intrinsics import choose
from wenliu.native.jit import F32, I64, U8, U16, U64, as_int64, inline, kernel, loop
from wenliu.native.memory import array_at, reused_scratch

# One setting for every corpus: docs/index.md has its scores.
K1 = 1.0
B = 0.6
# A term in the title counts as this many more occurrences.
TITLE_BONUS = 3
# By kind of term, as it stands in the query: inside or across words, and as a word.
_KIND_WEIGHTS = np.array([[1, 1, 0.5, 0.3, 0], [1.4, 1, 0.9, 0.3, 0.4]], np.float32)
# Of a query's word, the share that only counts where the document has it as a word too.
_WORD_SHARE = 0.3
# A Latin word says more by recurring than a character does.
_LATIN_K1 = 1.5

_ANYWHERE = OCCURRENCES + TITLE_BONUS * TITLED
_IN_WORDS = AS_WORD + TITLE_BONUS * (TITLED & (AS_WORD > 0))
_MIXED = (1 - _WORD_SHARE) * _ANYWHERE + _WORD_SHARE * _IN_WORDS
# Each is `f` by payload.
CURVES = np.array([_ANYWHERE, _MIXED, _ANYWHERE / _LATIN_K1, LOG_FREQUENCIES], np.float32)
_LATIN_CURVE, _COSINE_CURVE = 2, 3

# The first places of the statistics. Each scoring term's count of documents follows.
DOCUMENTS, TOKENS, FIRST_TERM = range(3)


class Scorer(NamedTuple):
    terms: I64  # those that some document holds, the rarest first
    weights: F32  # by term, as are the curves
    curves: U8
    cosine: bool
    # A document's `length` is `base + slope * its tokens`, or its norm for the cosine.
    base: np.float32
    slope: np.float32


@inline
def term_score(weight: Any, frequency: Any, length: Any, cosine: bool) -> Any:
    return weight * frequency / (np.float32(not cosine) * frequency + length)


@inline
def make_scorer(keys: I64, payloads: U8, statistics: I64, cosine: bool) -> Scorer:
    """In its caller's scratch memory."""
    terms, weights = (
        reused_scratch(len(payloads), np.int64),
        reused_scratch(len(payloads), np.float32),
    )
    curves = reused_scratch(len(payloads), np.uint8)
    count = _weigh_terms(keys, payloads, statistics, cosine, terms, weights, curves)
    base = K1 * (1 - B) * (not cosine)
    slope = 1.0 if cosine else K1 * B * statistics[DOCUMENTS] / max(statistics[TOKENS], 1)
    return Scorer(terms[:count], weights, curves, cosine, np.float32(base), np.float32(slope))


@loop
def _weigh_terms(
    keys: I64, payloads: U8, statistics: I64, cosine: bool, terms: I64, weights: F32, curves: U8
) -> int:
    documents, holders = statistics[DOCUMENTS], statistics[FIRST_TERM:]
    count, squares = 0, 0.0
    for term in range(len(payloads)):
        weights[term], curves[term] = 0, 0
        if not holders[term]:
            continue
        kind, is_word = keys[term] & KIND_MASK, as_int64(AS_WORD[payloads[term]] > 0)
        rarity = np.log(1 + (documents - holders[term] + 0.5) / (holders[term] + 0.5))
        if cosine:
            weight = COSINE_WEIGHTS[kind] * LOG_FREQUENCIES[payloads[term]] * rarity
            squares += weight * weight
            weights[term], curves[term] = weight * COSINE_WEIGHTS[kind], _COSINE_CURVE
        else:
            weights[term] = _KIND_WEIGHTS[is_word, kind] * rarity
            curves[term] = _LATIN_CURVE if kind == LATIN else is_word
        place = count
        while place and holders[terms[place - 1]] > holders[term]:
            terms[place] = terms[place - 1]
            place -= 1
        terms[place] = term
        count += 1
    for term in range(len(weights) if squares else 0):
        weights[term] /= np.sqrt(squares)
    return count


@kernel
def gather_payloads(table: I64, segment: int, found: I64, documents: U16, into: U8) -> None:
    """A term's payload in each of these documents, or 0."""
    view = open_view(table, segment)
    size = len(view.stamps)
    holders = view.documents[found[START] : found[END]]
    payloads = view.payloads[found[START] : found[END]]
    if not len(holders):
        fill(into[: len(documents)], 0)
        return
    if found[DENSE] >= 0:
        row = view.dense_rows[found[DENSE] * size :]
    elif 12 * len(documents) < len(holders) + size // 128:
        _search_payloads(holders, payloads, documents, into)
        return
    else:
        row = reused_scratch(size, np.uint8)
        if 64 * len(documents) > size:
            fill(row, 0)
        else:
            for at in range(len(documents)):
                row[documents[at]] = 0
        for posting in range(len(holders)):
            row[holders[posting]] = payloads[posting]
    for at in range(len(documents)):
        into[at] = row[documents[at]]


@kernel
def _search_payloads(holders: U16, payloads: U8, documents: U16, into: U8) -> None:
    """Binary searches side by side, so that each one's wait for memory hides another's."""
    if len(holders) < 1024 + 128 * len(documents):
        fetch(holders)
    places = reused_scratch(len(documents), np.uint16)
    fill(places, 0)
    size = np.uint64(len(holders))
    while size > 1:
        half = size >> np.uint64(1)
        for at in range(len(documents)):
            middle = places[at] + half
            places[at] = choose(holders[middle] <= documents[at], middle, np.uint64(places[at]))
        size -= half
    for at in range(len(documents)):
        held = holders[places[at]] == documents[at]
        into[at] = payloads[np.uint64(places[at] * held)] * held


class Known(NamedTuple):
    """Payloads that have been gathered already, of up to eight terms."""

    starts: I64  # of each term's postings
    payloads: U64  # for each document, a byte for each term


@inline
def nothing_known() -> Known:
    return Known(array_at(0, 0, np.int64), array_at(0, 0, np.uint64))


@kernel
def add_scores(
    table: I64,
    segment: int,
    found: I64,
    scorer: Scorer,
    terms: I64,
    documents: U16,
    known: Known,
    scores: F32,
) -> None:
    """Add these terms to the score of each of these documents."""
    lengths, payloads = (
        reused_scratch(len(documents), np.float32),
        reused_scratch(len(documents), np.uint8),
    )
    view, frequencies = open_view(table, segment), reused_scratch(len(documents), np.float32)
    column = view.norms if scorer.cosine else view.lengths
    for at in range(len(documents)):
        lengths[at] = scorer.base + scorer.slope * column[documents[at]]
    for term in terms:
        if found[term, START] == found[term, END]:
            continue
        slot = 0
        while slot < len(known.starts) and known.starts[slot] != found[term, START]:
            slot += 1
        if slot < len(known.starts):
            for at in range(len(documents)):
                payloads[at] = known.payloads[at] >> np.uint64(8 * slot)
        else:
            gather_payloads(table, segment, found[term], documents, payloads)
        weight, curve = scorer.weights[term], CURVES[scorer.curves[term]]
        # Two loops, so that the divisions are vectorised.
        for at in range(len(documents)):
            frequencies[at] = curve[payloads[at]]
        for at in range(len(documents)):
            scores[at] += term_score(weight, frequencies[at], lengths[at], scorer.cosine)


@loop
def score_holders(
    table: I64, segment: int, found: I64, scorer: Scorer, terms: I64, scores: F32
) -> None:
    """Add these terms to the score of every document of the segment."""
    view = open_view(table, segment)
    column = view.norms if scorer.cosine else view.lengths
    for term in terms:
        holders = view.documents[found[term, START] : found[term, END]]
        payloads = view.payloads[found[term, START] : found[term, END]]
        weight, curve = scorer.weights[term], CURVES[scorer.curves[term]]
        for posting in range(len(holders)):
            document, frequency = holders[posting], curve[payloads[posting]]
            length = scorer.base + scorer.slope * column[document]
            scores[document] += term_score(weight, frequency, length, scorer.cosine)
