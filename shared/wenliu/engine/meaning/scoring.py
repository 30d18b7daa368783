"""A document's score by meaning: a mix of three, each from 0 to about 1.

words   BM25 of the question's words, each found in any of its wordings
terms   BM25 of its own characters, pairs and words, as `--any` has it
cosine  of its vector with the document's
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wenliu.engine.index.labels import FILTERS, label_key
from wenliu.engine.index.vectors import STEP, VECTOR_BYTES, ZERO
from wenliu.engine.meaning.question import Question
from wenliu.engine.meaning.weighting import Weights
from wenliu.engine.meaning.wordings import score_words
from wenliu.engine.query.program import Program
from wenliu.engine.query.rescore import count_first_pass_terms
from wenliu.engine.query.scoring import (
    DOCUMENTS,
    FIRST_TERM,
    K1,
    TOKENS,
    B,
    add_scores,
    gather_payloads,
    make_scorer,
    no_cached_payloads,
    score_postings,
)
from wenliu.engine.query.segment_reader import SegmentReader
from wenliu.engine.query.term_dictionary import find_terms
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I16, I64, U8, U16, Bools, as_bool, as_int64, kernel, noalloc

# For a document in the question's language, the share of `terms` in the lexical score. In their
# place stands this much of `words`, if that is more.
TERMS_SHARE, TERMS_FLOOR = 0.65, 0.6
# In the other language `words` stands alone, at a weight that ranks both languages alike.
FOREIGN_WORDS = 0.85
# The cosine weighs COSINE + SHORT_COSINE / words, since a short question has few words to match.
COSINE, SHORT_COSINE, FOREIGN_COSINE = 0.1, 0.7, 0.4
# Above this, a higher cosine mostly means a shorter document.
COSINE_CAP = 0.55
# A term that no document has keeps this share of its weight.
_ABSENT = 0.5
_VECTOR_SCALE = 256  # of the question's vector as integers


class FirstPass(NamedTuple):
    """By document of a segment."""

    words: F32
    terms: F32  # only the rarest
    best: F32  # the higher of the two, or 0 if the document is deleted


class Parts(NamedTuple):
    """Some documents' three scores, and the factor by which each counts."""

    scores: tuple[F32, F32, F32]
    factors: tuple[F32, F32, F32]

    def mixed(self) -> F32:
        words, terms, cosine = map(np.multiply, self.scores, self.factors)
        total: F32 = words + terms + cosine
        return total


class Scorer:
    def __init__(self, question: Question, weights: Weights) -> None:
        self.question, self.weights = question, weights
        program, statistics = question.query.program, weights.statistics
        terms = len(statistics) - FIRST_TERM
        self.program = program._replace(
            keys=program.keys[:terms], payloads=program.payloads[:terms]
        )
        self.base = K1 * (1 - B)
        self.slope = K1 * B * float(statistics[DOCUMENTS] / max(statistics[TOKENS], 1))
        self._foreign = label_key(FILTERS["lang"], "en" if question.is_chinese else "zh")
        self._vector = np.rint(question.vector * _VECTOR_SCALE).astype(np.int16)

    @cached_property
    def terms_scale(self) -> np.float32:
        """What brings `terms` to at most 1."""
        statistics = self.weights.statistics
        weights = _term_weights(self.program, statistics.clip(1))
        most = weights @ np.where(statistics[FIRST_TERM:], 1, _ABSENT)
        return np.float32(1 / most if most else 0)

    def first_pass(self, reader: SegmentReader) -> FirstPass:
        table, (statistics, *weights) = reader.row[None], self.weights
        words = score_words(table, self.question.wordings, *weights, self.base, self.slope)
        terms = np.zeros_like(words)
        _score_rare_terms(table, self.program, statistics, terms)
        terms *= self.terms_scale
        best = np.maximum(words, terms)
        best *= reader.live_docs
        return FirstPass(words, terms, best)

    def parts(self, reader: SegmentReader, first: FirstPass, documents: U16) -> Parts:
        table, question = reader.row[None], self.question
        others, foreign = _score_common_terms(
            table, self.program, self.weights.statistics, documents, self._foreign
        )
        words, terms = first.words[documents], first.terms[documents] + others * self.terms_scale
        cosine = _cosines(reader.core.segment.vectors.items, documents, self._vector)
        # Rows: a document with the question's own terms, one with other words, a foreign one.
        kinds = np.maximum(terms < TERMS_FLOOR * words, 2 * (foreign | question.is_passage))
        near = COSINE + SHORT_COSINE / max(len(question.words), 1)
        factors = [
            (1 - TERMS_SHARE, TERMS_SHARE, near),
            (1 - TERMS_SHARE + TERMS_SHARE * TERMS_FLOOR, 0, near),
            (FOREIGN_WORDS, 0, max(near, FOREIGN_COSINE)),
        ]
        by_words, by_terms, by_cosine = np.array(factors, np.float32).T.take(kinds, axis=1)
        cosine = cosine.clip(0, 1 if question.is_passage else COSINE_CAP)
        return Parts((words, terms, cosine), (by_words, by_terms, by_cosine))


@kernel
def _term_weights(program: Program, statistics: I64) -> F32:
    return make_scorer(program.keys, program.payloads, statistics, as_bool(False)).weights.copy()


@kernel
def _score_rare_terms(table: I64, program: Program, statistics: I64, scores: F32) -> None:
    scorer = make_scorer(program.keys, program.payloads, statistics, as_bool(False))
    rare, segment = scorer.terms[: count_first_pass_terms(scorer, statistics)], as_int64(0)
    score_postings(table, segment, find_terms(table, program.keys)[segment], scorer, rare, scores)


@kernel
def _score_common_terms(
    table: I64, program: Program, statistics: I64, documents: U16, label: int
) -> tuple[F32, Bools]:
    """These documents' scores for the terms that the first pass left, and which have the label."""
    scorer = make_scorer(program.keys, program.payloads, statistics, as_bool(False))
    common, segment = scorer.terms[count_first_pass_terms(scorer, statistics) :], as_int64(0)
    scores, labelled = np.zeros(len(documents), np.float32), np.empty(len(documents), np.uint8)
    infos = find_terms(table, program.keys)[segment]
    add_scores(table, segment, infos, scorer, common, documents, no_cached_payloads(), scores)
    gather_payloads(table, segment, find_terms(table, np.full(1, label))[0, 0], documents, labelled)
    return scores, labelled > 0


@kernel
def _cosines(codes: U8, documents: U16, vector: I16) -> F32:
    cosines, offset = np.empty(len(documents), np.float32), ZERO * vector.sum()
    for at in range(len(documents)):
        ahead = documents[min(at + 8, len(documents) - 1)] * VECTOR_BYTES
        prefetch(codes, ahead)
        prefetch(codes, ahead + 64)
        prefetch(codes, ahead + VECTOR_BYTES - 1)
        product = _dot(codes[documents[at] * VECTOR_BYTES :], vector)
        cosines[at] = np.float32(product - offset) * np.float32(STEP / _VECTOR_SCALE)
    return cosines


@noalloc
def _dot(codes: U8, vector: I16) -> int:
    """In 32 bits throughout, or the loop would not be vectorised as well."""
    total = np.int32(0)
    for at in range(VECTOR_BYTES):
        low, high = np.int32(codes[at] & 15), np.int32(codes[at] >> 4)
        total = np.int32(total + low * vector[at] + high * vector[VECTOR_BYTES + at])
    return as_int64(total)
