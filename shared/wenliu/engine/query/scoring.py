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
from wenliu.engine.query.arrays import fill, prefetch_all
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import DENSE, END, START
from wenliu.native.intrinsics import select
from wenliu.native.jit import F32, I64, U8, U16, U64, as_int64, inline, kernel, noalloc
from wenliu.native.memory import array_at, reused_scratch
from wenliu.native.overdue import is_overdue

# One setting for every corpus: docs/measurements.md has its scores.
K1 = 1.0
B = 0.6
# A term in the title counts as this many more occurrences.
TITLE_BONUS = 3
# By kind of term, as it stands in the query: inside or across words, and as a word.
_KIND_WEIGHTS = np.array([[1, 1, 0.5, 0.3, 0], [1.4, 1, 0.9, 0.3, 0.4]], np.float32)
# Of a query's word, the share that only counts where the document has it as a word too.
_WORD_SHARE = 0.3
# Repeats of a Latin word saturate more slowly than those of a character.
_LATIN_K1 = 1.5

_ANYWHERE = OCCURRENCES + TITLE_BONUS * TITLED
_IN_WORDS = AS_WORD + TITLE_BONUS * (TITLED & (AS_WORD > 0))
_MIXED = (1 - _WORD_SHARE) * _ANYWHERE + _WORD_SHARE * _IN_WORDS
# Each row maps a payload to `f`.
CURVES = np.array([_ANYWHERE, _MIXED, _ANYWHERE / _LATIN_K1, LOG_FREQUENCIES], np.float32)
_LATIN_CURVE, _COSINE_CURVE = 2, 3

# The statistics are int64: the counts of documents and tokens, then each scoring term's document
# frequency.
DOCUMENTS, TOKENS, FIRST_TERM = range(3)


class Scorer(NamedTuple):
    terms: I64  # those that occur in the index, the rarest first
    weights: F32  # by term, as are the curves
    curves: U8
    cosine: bool
    # A document's `length` is `base + slope * its tokens`, or its norm for the cosine.
    base: np.float32
    slope: np.float32


@inline
def term_score(weight: Any, frequency: Any, length: Any, cosine: bool) -> Any:
    """The saturation is a factor and not a branch, so that the callers' loops vectorise."""
    return weight * frequency / (np.float32(not cosine) * frequency + length)


@inline
def make_scorer(keys: I64, payloads: U8, statistics: I64, cosine: bool) -> Scorer:
    """A Scorer in the caller's scratch memory, which the caller must not return."""
    terms, weights = (
        reused_scratch(len(payloads), np.int64),
        reused_scratch(len(payloads), np.float32),
    )
    curves = reused_scratch(len(payloads), np.uint8)
    count = _weigh_terms(keys, payloads, statistics, cosine, terms, weights, curves)
    base = 0.0 if cosine else K1 * (1 - B)
    slope = 1.0 if cosine else K1 * B * statistics[DOCUMENTS] / max(statistics[TOKENS], 1)
    return Scorer(terms[:count], weights, curves, cosine, np.float32(base), np.float32(slope))


@noalloc
def _weigh_terms(
    keys: I64, payloads: U8, statistics: I64, cosine: bool, terms: I64, weights: F32, curves: U8
) -> int:
    """Fill `weights` and `curves` by term, with BM25's idf. A cosine's are L2-normalised.

    The terms that occur are insertion-sorted into `terms` by document frequency, and counted.
    """
    documents, doc_freqs = statistics[DOCUMENTS], statistics[FIRST_TERM:]
    count, squares = 0, 0.0
    for term in range(len(payloads)):
        weights[term], curves[term] = 0, 0
        if not doc_freqs[term]:
            continue
        kind, is_word = keys[term] & KIND_MASK, as_int64(AS_WORD[payloads[term]] > 0)
        idf = np.log(1 + (documents - doc_freqs[term] + 0.5) / (doc_freqs[term] + 0.5))
        if cosine:
            weight = COSINE_WEIGHTS[kind] * LOG_FREQUENCIES[payloads[term]] * idf
            squares += weight * weight
            weights[term], curves[term] = weight * COSINE_WEIGHTS[kind], _COSINE_CURVE
        else:
            weights[term] = _KIND_WEIGHTS[is_word, kind] * idf
            curves[term] = _LATIN_CURVE if kind == LATIN else is_word
        place = count
        while place and doc_freqs[terms[place - 1]] > doc_freqs[term]:
            terms[place] = terms[place - 1]
            place -= 1
        terms[place] = term
        count += 1
    if squares:
        for term in range(len(weights)):
            weights[term] /= np.sqrt(squares)
    return count


@kernel
def gather_payloads(table: I64, segment: int, info: I64, documents: U16, into: U8) -> None:
    """Write a term's payload in each of these documents, or 0 where it is absent.

    It reads the term's dense row if there is one. Otherwise it binary-searches the postings for few
    documents, and scatters them into a temporary row for many.
    """
    view = open_view(table, segment)
    size = view.max_doc
    postings = view.postings.documents[info[START] : info[END]]
    payloads = view.postings.payloads[info[START] : info[END]]
    if not len(postings):
        fill(into[: len(documents)], 0)
        return
    if info[DENSE] >= 0:
        row = view.dense_rows[info[DENSE] * size :]
    elif 12 * len(documents) < len(postings) + size // 128:
        _search_payloads(postings, payloads, documents, into)
        return
    else:
        row = reused_scratch(size, np.uint8)
        if 64 * len(documents) > size:
            fill(row, 0)
        else:
            for at in range(len(documents)):
                row[documents[at]] = 0
        for posting in range(len(postings)):
            row[postings[posting]] = payloads[posting]
    for at in range(len(documents)):
        into[at] = row[documents[at]]


@kernel
def _search_payloads(postings: U16, payloads: U8, documents: U16, into: U8) -> None:
    """Interleaved branch-free binary searches, so that their cache misses overlap.

    `postings` must be ascending and not empty.
    """
    if len(postings) < 1024 + 128 * len(documents):
        prefetch_all(postings)
    places = reused_scratch(len(documents), np.uint16)
    fill(places, 0)
    size = np.uint64(len(postings))
    while size > 1:
        half = size >> np.uint64(1)
        for at in range(len(documents)):
            middle = places[at] + half
            places[at] = select(postings[middle] <= documents[at], middle, np.uint64(places[at]))
        size -= half
    for at in range(len(documents)):
        hit = postings[places[at]] == documents[at]
        # Branch-free, since hits are unpredictable. A miss reads index 0, which is in the cache.
        into[at] = payloads[np.uint64(places[at] * hit)] * hit


class CachedPayloads(NamedTuple):
    """The payloads that an intersection has already read, of up to eight terms."""

    starts: I64  # the START of each term, which identifies it
    payloads: U64  # for each document, a byte for each term


@inline
def no_cached_payloads() -> CachedPayloads:
    return CachedPayloads(array_at(0, 0, np.int64), array_at(0, 0, np.uint64))


@kernel
def add_scores(
    table: I64,
    segment: int,
    infos: I64,
    scorer: Scorer,
    terms: I64,
    documents: U16,
    cached: CachedPayloads,
    scores: F32,
) -> None:
    """Add the scores of `terms` in `documents[n]` to `scores[n]`, term at a time.

    `terms` are indices into `infos`. `cached.payloads` is empty or in the order of `documents`.
    """
    lengths, payloads = (
        reused_scratch(len(documents), np.float32),
        reused_scratch(len(documents), np.uint8),
    )
    view, frequencies = open_view(table, segment), reused_scratch(len(documents), np.float32)
    column = view.columns.norms if scorer.cosine else view.columns.lengths
    for at in range(len(documents)):
        lengths[at] = scorer.base + scorer.slope * column[documents[at]]
    for term in terms:
        if term % 16 == 15 and len(documents) > 1000 and is_overdue():
            return
        if infos[term, START] == infos[term, END]:
            continue
        slot = 0
        while slot < len(cached.starts) and cached.starts[slot] != infos[term, START]:
            slot += 1
        if slot < len(cached.starts):
            for at in range(len(documents)):
                payloads[at] = cached.payloads[at] >> np.uint64(8 * slot)
        else:
            gather_payloads(table, segment, infos[term], documents, payloads)
        weight, curve = scorer.weights[term], CURVES[scorer.curves[term]]
        # Two loops, so that the divisions are vectorised.
        for at in range(len(documents)):
            frequencies[at] = curve[payloads[at]]
        for at in range(len(documents)):
            scores[at] += term_score(weight, frequencies[at], lengths[at], scorer.cosine)


@noalloc
def score_postings(
    table: I64, segment: int, infos: I64, scorer: Scorer, terms: I64, scores: F32
) -> None:
    """Add the scores of `terms` to `scores`, which has an item for each document of the segment."""
    view = open_view(table, segment)
    column = view.columns.norms if scorer.cosine else view.columns.lengths
    for term in terms:
        if infos[term, END] - infos[term, START] > 1000 and is_overdue():
            return
        postings = view.postings.documents[infos[term, START] : infos[term, END]]
        payloads = view.postings.payloads[infos[term, START] : infos[term, END]]
        weight, curve = scorer.weights[term], CURVES[scorer.curves[term]]
        for posting in range(len(postings)):
            document, frequency = postings[posting], curve[payloads[posting]]
            length = scorer.base + scorer.slope * column[document]
            scores[document] += term_score(weight, frequency, length, scorer.cosine)
