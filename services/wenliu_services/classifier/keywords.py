"""A document's keywords: its top words by TF-IDF."""

from itertools import pairwise

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.native.jit import F32, I32, Records, kernel
from wenliu.nlp.features.sparse import Vectors
from wenliu.nlp.features.tfidf import spell, words_of

KEYWORDS = 8
MIN_IDF = 2.0  # excludes words that occur in more than about one document in eight
MIN_CHARACTERS, MAX_CHARACTERS = 2, 24


def keywords(batch: Batch) -> list[list[str]]:
    places, bounds = _top_terms(*words_of(batch), batch[WORDS].rows)
    spelled, ends = spell(batch, places), bounds.tolist()
    return [spelled[start:end] for start, end in pairwise(ends)]


@kernel
def _top_terms(counts: Vectors, idf: F32, words: Records) -> tuple[I32, I32]:
    """Select each document's top KEYWORDS terms by insertion sort.

    `idf` is parallel to the terms of `counts`, whose places are rows of `words`. Returns the
    keywords' rows, best first, and each document's bounds among them.
    """
    _, weights, places, term_bounds = counts
    chosen, bounds = np.empty(KEYWORDS * len(term_bounds), np.int32), np.zeros_like(term_bounds)
    scores = np.empty(KEYWORDS, np.float32)
    for document in range(len(term_bounds) - 1):
        first, count, threshold = bounds[document], 0, np.float32(0)
        for term in range(np.uint64(term_bounds[document]), np.uint64(term_bounds[document + 1])):
            score = weights[term] * idf[term]
            if score <= threshold:
                continue
            size = words[places[term]].end - words[places[term]].start
            if idf[term] < MIN_IDF or not MIN_CHARACTERS <= size <= MAX_CHARACTERS:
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
