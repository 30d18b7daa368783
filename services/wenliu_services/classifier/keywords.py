"""A document's keywords: its heaviest words by TF-IDF."""

from itertools import pairwise

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.native.jit import F32, I32, Records, kernel
from wenliu.nlp.features.sparse import Vectors
from wenliu.nlp.features.tfidf import spell, words_of

KEYWORDS = 8
MIN_IDF = 2.0  # a word that one document in eight uses says nothing
MIN_CHARACTERS, MAX_CHARACTERS = 2, 24


def keywords(batch: Batch) -> list[list[str]]:
    places, bounds = _choose(*words_of(batch), batch[WORDS].rows)
    spelled, ends = spell(batch, places), bounds.tolist()
    return [spelled[start:end] for start, end in pairwise(ends)]


@kernel
def _choose(counts: Vectors, idf: F32, words: Records) -> tuple[I32, I32]:
    """The rows of the keywords, the heaviest first, and each document's bounds among them."""
    _, weights, places, owned = counts
    chosen, bounds = np.empty(KEYWORDS * len(owned), np.int32), np.zeros_like(owned)
    merits = np.empty(KEYWORDS, np.float32)
    for document in range(len(owned) - 1):
        first, count, least = bounds[document], 0, np.float32(0)
        for term in range(np.uint64(owned[document]), np.uint64(owned[document + 1])):
            merit = weights[term] * idf[term]
            if merit <= least:
                continue
            size = words[places[term]].end - words[places[term]].start
            if idf[term] < MIN_IDF or not MIN_CHARACTERS <= size <= MAX_CHARACTERS:
                continue
            count = min(count + 1, KEYWORDS)
            at = count - 1
            while at > 0 and merits[at - 1] < merit:
                merits[at], chosen[first + at] = merits[at - 1], chosen[first + at - 1]
                at -= 1
            merits[at], chosen[first + at] = merit, places[term]
            if count == KEYWORDS:
                least = merits[-1]
        bounds[document + 1] = first + count
    return chosen[: bounds[-1]], bounds
