"""A document's keywords: its heaviest words by TF-IDF."""

from itertools import pairwise

import numpy as np

from wenliu.index.loops import loop
from wenliu.kernels import F32, I32, U8, Records, kernel
from wenliu.stream.batch import Batch
from wenliu.stream.columns import WORDS
from wenliu.vectors.sparse import Vectors
from wenliu.vectors.tfidf import IDF_STEPS, idf_table, spell, word_counts

KEYWORDS = 8
MIN_IDF = 2.0  # a word that one document in eight uses says nothing
MIN_CHARACTERS, MAX_CHARACTERS = 2, 24


def keywords(batch: Batch) -> list[list[str]]:
    places, bounds = _choose(word_counts(batch), batch[WORDS].rows, idf_table())
    spelled, ends = spell(batch, places), bounds.tolist()
    return [spelled[start:end] for start, end in pairwise(ends)]


@kernel
def _choose(counts: Vectors, words: Records, idf: U8) -> tuple[I32, I32]:
    """The rows of the keywords, and each document's bounds among them."""
    terms, weights, places, owned = counts
    chosen, bounds = np.empty(KEYWORDS * len(owned), np.int32), np.zeros_like(owned)
    merits = np.empty(len(terms), np.float32)
    for at in range(len(terms)):
        word, rarity = words[np.uint32(places[at])], idf[terms[at] & np.uint32(len(idf) - 1)]
        size = word.end - word.start
        fit = (size >= MIN_CHARACTERS) & (size <= MAX_CHARACTERS) & (rarity >= MIN_IDF * IDF_STEPS)
        merits[at] = weights[at] * np.float32(rarity * fit)
    for document in range(len(owned) - 1):
        first, start = owned[document], bounds[document]
        count = heaviest(merits[first : owned[document + 1]], chosen[start : start + KEYWORDS])
        for at in range(start, start + count):
            chosen[at] = places[first + chosen[at]]
        bounds[document + 1] = start + count
    return chosen[: bounds[-1]], bounds


@loop
def heaviest(weights: F32, chosen: I32) -> int:
    """Fill `chosen` with the indexes of the heaviest above zero, in order. Returns how many."""
    count, least = 0, np.float32(0)
    for index in range(len(weights)):
        if weights[index] <= least:
            continue
        count = min(count + 1, len(chosen))
        at = count - 1
        while at > 0 and weights[np.uint32(chosen[at - 1])] < weights[index]:
            chosen[at] = chosen[at - 1]
            at -= 1
        chosen[at] = index
        if count == len(chosen):
            least = weights[chosen[count - 1]]
    return count
