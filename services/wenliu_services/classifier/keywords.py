"""A document's keywords: its top terms by TF-IDF."""

from itertools import pairwise

import numpy as np

from wenliu.core.batch import Batch
from wenliu.native.jit import F32, I32, Bools, kernel
from wenliu.nlp.features.sparse import Vectors
from wenliu.nlp.features.terms import KNOWN, whole_terms
from wenliu.nlp.features.tfidf import TITLE_WEIGHT, spell, words_of

KEYWORDS = 8
# A text names its subject early, and reading all of an article would double the cost.
MAX_WORDS = 300
MIN_IDF = 2.0  # excludes words that occur in more than about one document in eight
# A term that no dictionary has must count for more than one use in a title.
MIN_UNKNOWN_WEIGHT = 1 + np.log(TITLE_WEIGHT + 0.5)


def keywords(batch: Batch) -> list[list[str]]:
    terms = whole_terms(batch, MAX_WORDS)
    places, bounds = _top_terms(*words_of(terms), terms[KNOWN].rows)
    spelled, ends = spell(terms, places), bounds.tolist()
    return [spelled[start:end] for start, end in pairwise(ends)]


@kernel
def _top_terms(counts: Vectors, idf: F32, known: Bools) -> tuple[I32, I32]:
    """Select each document's top KEYWORDS terms by insertion sort.

    `idf` is parallel to the terms of `counts`, whose places index `known`. Returns the keywords'
    places, best first, and each document's bounds among them.
    """
    _, weights, places, term_bounds = counts
    chosen, bounds = np.empty(KEYWORDS * len(term_bounds), np.int32), np.zeros_like(term_bounds)
    scores = np.empty(KEYWORDS, np.float32)
    for document in range(len(term_bounds) - 1):
        first, count, threshold = bounds[document], 0, np.float32(0)
        for term in range(np.uint64(term_bounds[document]), np.uint64(term_bounds[document + 1])):
            score = weights[term] * idf[term]
            if score <= threshold or idf[term] < MIN_IDF:
                continue
            if weights[term] < MIN_UNKNOWN_WEIGHT and not known[places[term]]:
                continue
            count = min(count + 1, KEYWORDS)
            at = count - 1
            while at > 0 and scores[at - 1] < score:
                scores[at], chosen[first + at] = scores[at - 1], chosen[first + at - 1]
                at -= 1
            scores[at], chosen[first + at] = score, places[term]
            if count == KEYWORDS:
                threshold = scores[-1]
        bounds[document + 1] = first + count
    return chosen[: bounds[-1]], bounds
