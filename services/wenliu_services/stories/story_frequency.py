"""Weighs a document's terms down by the number of stories that have them.

General IDF does not know a stream's own boilerplate, such as the `shr` and `cts` of earnings
reports. Counting stories, and not documents, leaves the words of one large story their weight.
"""

import numpy as np

from wenliu.native.jit import U16, noalloc, noalloc_inline
from wenliu_services.stories.centroids import TERMS, Record, keep_top_terms
from wenliu_services.stories.entries import WEIGHT

# Terms are counted by so many of their top bits.
BITS = 18
# A term keeps half its weight if it is in so many stories, plus this share of all.
HALF_STORIES, HALF_SHARE = 12, 0.004


@noalloc_inline
def count_terms(frequencies: U16, story: Record, change: int) -> None:
    for entry in story.entries:
        frequencies[np.uint32(entry >> 32 - BITS)] += change * (entry > 0)


@noalloc
def reweigh(frequencies: U16, stories: int, document: Record, workspace: Record) -> None:
    terms, weights, count = workspace.terms, workspace.weights, 0
    scale = np.float32(1 / (HALF_STORIES + HALF_SHARE * stories))
    for at in range(TERMS):
        entry = terms[at] = document.entries[at]
        ratio = np.float32(frequencies[np.uint32(entry >> 32 - BITS)]) * scale
        weights[at] = np.float32(entry & WEIGHT) / (np.float32(1) + ratio * ratio)
        count += entry & WEIGHT > 0
    keep_top_terms(terms[:count], weights[:count], document.entries, workspace)
