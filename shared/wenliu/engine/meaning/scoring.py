"""A document's score by meaning: a mix of three, each from 0 to about 1.

words   BM25 of the question's words, each found in any of its wordings
terms   BM25 of its own characters, pairs and words, as `--any` has it
cosine  of its vector with the document's

Only candidates are scored: the documents whose coverage, the share of the words' weight that they
have at all, is near that of the best.
"""

from typing import NamedTuple

import numpy as np

from wenliu.engine.index.labels import FILTERS, label_key
from wenliu.engine.index.vectors import STEP, VECTOR_BYTES, ZERO
from wenliu.engine.meaning.question import Question
from wenliu.engine.meaning.weighting import Weights
from wenliu.engine.meaning.wordings import Wordings, score_words
from wenliu.engine.query.arrays import PADDING, has_bit, indices_at_least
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
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import find_terms
from wenliu.engine.query.threshold import estimate_threshold
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I16, I64, U8, U16, Records, as_bool, as_int64, kernel, noalloc

# A candidate has this share of the coverage of the document in this place, and at least the least.
COVERAGE_SHARE, COVERAGE_PLACE, LEAST_COVERAGE = 0.62, 10, 0.05
# The same event is told in many other words, so a passage asks for less.
PASSAGE_COVERAGE_SHARE = 0.3
# For a document in the question's language, the share of `terms` in the lexical score.
TERMS_SHARE = 0.8
# It may have only other words, so `terms` is at least this much of `words`, over the root of their
# number: a long question is better served by its own terms.
TERMS_FLOOR = 0.7
# In the other language `words` has a weight that ranks both languages alike. `terms` has the rest,
# so that the very word that was asked, such as a name in Latin letters, beats its translations.
FOREIGN_WORDS = 0.85
# Coverage is at least this many times `terms`, which is well below 1 if each term occurs once.
TERMS_COVERAGE = 1.5
# The cosine weighs COSINE over the number of words, since a short question has few to match.
COSINE, MOST_COSINE, LEAST_FOREIGN_COSINE = 1.2, 0.9, 0.4
# The cosine counts as at least the lexical score and at most this. So it tells weak matches apart,
# and not strong ones, among which it would favour the shortest.
COSINE_CAP = 0.55
# A term that no document has keeps this share of its weight.
_ABSENT = 0.5
_VECTOR_SCALE = 256  # of the question's vector as integers

# The score is `by_words * words + by_terms * terms`, plus a part for the cosine.
_NUMBERS = "coverage", "score", "words", "terms", "cosine", "by_words", "by_terms"
SCORED = np.dtype([*((name, "f4") for name in _NUMBERS), ("document", "u2")], align=True)


class Mix(NamedTuple):
    """What the kernels need to know of the question, beside its arrays."""

    base: float  # a document's length is `base + slope * its tokens`
    slope: float
    terms_scale: float  # brings `terms` to at most 1
    coverage_share: float
    words: int  # how many it has
    foreign: int  # the key of the other language's label
    is_passage: bool


class Scorer:
    def __init__(self, question: Question, weights: Weights) -> None:
        self.question, self.weights = question, weights
        program, statistics = question.query.program, weights.statistics
        terms = len(statistics) - FIRST_TERM
        program = program._replace(keys=program.keys[:terms], payloads=program.payloads[:terms])
        present = np.where(statistics[FIRST_TERM:], 1, _ABSENT)
        most = _term_weights(program, statistics.clip(1)) @ present
        self.mix = Mix(
            base=K1 * (1 - B),
            slope=K1 * B * float(statistics[DOCUMENTS] / max(statistics[TOKENS], 1)),
            terms_scale=float(1 / most if most else 0),
            coverage_share=PASSAGE_COVERAGE_SHARE if question.is_passage else COVERAGE_SHARE,
            words=max(len(question.words), 1),
            foreign=label_key(FILTERS["lang"], "en" if question.is_chinese else "zh"),
            is_passage=question.is_passage,
        )
        vector = np.rint(question.vector * _VECTOR_SCALE).astype(np.int16)
        self._arguments = question.wordings, *weights, program, vector, self.mix

    def candidates(self, reader: SegmentReader) -> Records:
        """A SCORED row for each live document that would be a candidate in this segment alone.

        Those of the whole collection are among them.
        """
        return _score_segment(reader.row[None], reader.core.segment.vectors.items, *self._arguments)


@kernel
def _term_weights(program: Program, statistics: I64) -> F32:
    return make_scorer(program.keys, program.payloads, statistics, as_bool(False)).weights.copy()


@kernel
def _score_segment(
    table: I64,
    codes: U8,
    wordings: Wordings,
    statistics: I64,
    weights: F32,
    word_weights: F32,
    program: Program,
    vector: I16,
    mix: Mix,
) -> Records:
    """As for `--any`, the rarest terms are scored in all documents, and the rest in candidates."""
    segment = as_int64(0)
    words, coverage = score_words(table, wordings, weights, word_weights, mix.base, mix.slope)
    scorer = make_scorer(program.keys, program.payloads, statistics, as_bool(False))
    infos, terms = find_terms(table, program.keys)[segment], np.zeros(len(words), np.float32)
    rare = count_first_pass_terms(scorer, statistics)
    score_postings(table, segment, infos, scorer, scorer.terms[:rare], terms)
    documents = _choose_candidates(table, coverage, terms, mix)
    terms, common = terms[documents], scorer.terms[rare:]
    add_scores(table, segment, infos, scorer, common, documents, no_cached_payloads(), terms)
    foreign, rows = np.empty(len(documents), np.uint8), np.empty(len(documents), SCORED)
    label = find_terms(table, np.full(1, mix.foreign))[segment, 0]
    gather_payloads(table, segment, label, documents, foreign)
    offset = ZERO * vector.sum()
    for at, document in enumerate(documents):
        ahead = documents[min(at + 8, len(documents) - 1)] * VECTOR_BYTES
        prefetch(codes, ahead)
        prefetch(codes, ahead + 64)
        prefetch(codes, ahead + VECTOR_BYTES - 1)
        row, product = rows[at], _dot(codes[document * VECTOR_BYTES :], vector)
        row["document"], row["coverage"] = document, coverage[document]
        row["words"], row["terms"] = words[document], terms[at] * mix.terms_scale
        row["cosine"] = (product - offset) * (STEP / _VECTOR_SCALE)
        _set_score(row, foreign[at] > 0, mix)
    return rows


@kernel
def _choose_candidates(table: I64, coverage: F32, terms: F32, mix: Mix) -> U16:
    """It raises the coverage of documents that have parts of words, and clears that of the dead."""
    view, scale = open_view(table, 0), np.float32(TERMS_COVERAGE * mix.terms_scale)
    for at in range(len(coverage)):
        coverage[at] = max(coverage[at], min(scale * terms[at], np.float32(1)))
    for at in range(len(coverage) if view.num_docs < view.max_doc else 0):
        coverage[at] *= has_bit(view.live_docs, np.uint16(at))
    high = estimate_threshold(coverage, as_int64(COVERAGE_PLACE))
    least = np.float32(max(mix.coverage_share * high, LEAST_COVERAGE))
    documents = np.empty(len(coverage) + PADDING, np.uint16)
    return documents[: indices_at_least(coverage, least, documents)]


@noalloc
def _set_score(row: Records, foreign: bool, mix: Mix) -> None:
    by_words, by_terms = 1 - TERMS_SHARE, TERMS_SHARE
    by_cosine, floor = min(COSINE / mix.words, MOST_COSINE), TERMS_FLOOR / np.sqrt(mix.words)
    if foreign or mix.is_passage:
        by_words, by_cosine = FOREIGN_WORDS, max(by_cosine, LEAST_FOREIGN_COSINE)
        by_terms = 1 - FOREIGN_WORDS if row["terms"] else 0
    elif row["terms"] < floor * row["words"]:
        by_words, by_terms = by_words + by_terms * floor, 0
    lexical = by_words * row["words"] + by_terms * row["terms"]
    cosine = row["cosine"] if mix.is_passage else min(max(row["cosine"], lexical), COSINE_CAP)
    row["by_words"], row["by_terms"] = by_words, by_terms
    row["score"] = lexical + by_cosine * cosine


@noalloc
def _dot(codes: U8, vector: I16) -> int:
    """In 32 bits throughout, or the loop would not be vectorised as well."""
    total = np.int32(0)
    for at in range(VECTOR_BYTES):
        low, high = np.int32(codes[at] & 15), np.int32(codes[at] >> 4)
        total = np.int32(total + low * vector[at] + high * vector[VECTOR_BYTES + at])
    return as_int64(total)
