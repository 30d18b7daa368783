"""Whether two centroids tell of one happening: by their words, their names and their days."""

import numpy as np

from wenliu.native.jit import U32, noalloc
from wenliu_services.stories.centroids import TERMS, Record
from wenliu_services.stories.entries import NAME, TERM, WEIGHT

MAX_GAP_DAYS = 7
# The cosine is divided by 1 plus this for each day that the two would span.
DAY_DISCOUNT = 0.1
# They must share several terms, and no one term may give most of the cosine.
MIN_SHARED_TERMS, MAX_ONE_TERM = 3, 0.8
# So much of it must come from words that are no names, or all news of one person would be a story.
MIN_COMMON_WORDS = 0.08
# Within so many days, reports of one name are mostly of one happening. Then two terms are enough,
# and at this cosine one is.
BURST_DAYS, SURE_COSINE = 2, 0.65
# The cosine of their names alone, if both have any. Another company's results are another story.
MIN_NAME_COSINE = 0.08


@noalloc
def similarity(story: Record, query: Record, scattered: U32, threshold: float) -> float:
    """Their cosine, discounted by time. It is 0 if it fails the threshold or any other test.

    `scattered` holds the query's entries, by their top 12 bits.
    """
    if max(story.first_day - query.last_day, query.first_day - story.last_day) > MAX_GAP_DAYS:
        return 0.0
    product, named, shared, strongest = 0, 0, 0, 0
    for at in range(TERMS):
        entry = story.entries[at]
        other = scattered[np.uint32(entry >> 20)]
        # Branch-free: the product is 0 unless the two terms are equal.
        part = (other & WEIGHT) * (entry & WEIGHT) * ((other ^ entry) & TERM == 0)
        product += part
        named += part * ((other | entry) & NAME > 0)
        shared += part > 0
        strongest = max(strongest, part)
    days = max(story.last_day, query.last_day) - min(story.first_day, query.first_day)
    cosine = product / WEIGHT**2
    score: float = cosine / (1 + days * DAY_DISCOUNT)
    broad = strongest <= MAX_ONE_TERM * product
    if days <= BURST_DAYS:
        alike = broad or cosine >= SURE_COSINE
    else:
        alike = broad and shared >= MIN_SHARED_TERMS and named <= (1 - MIN_COMMON_WORDS) * product
    if score <= threshold or not alike:
        return 0.0
    return score if named >= MIN_NAME_COSINE * _name_length(story) * _name_length(query) else 0.0


@noalloc
def _name_length(story: Record) -> float:
    """Of the part of its vector that is names."""
    squares = 0
    for entry in story.entries:
        squares += (entry & WEIGHT) * (entry & WEIGHT) * (entry & NAME > 0)
    return float(np.sqrt(squares))
