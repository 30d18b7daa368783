"""Whether two centroids tell of one happening: by their words, their names and their days."""

import numpy as np

from wenliu.native.jit import U32, noalloc, noalloc_inline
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
# Texts of this many terms say what happened. In a full table, two of them must share so many words
# that are no names, or beyond those of one name. Else a company's news of a day would be a story.
ARTICLE_TERMS, ARTICLE_WORDS, ONE_NAME_WORDS = 16, 3, 2
# The cosine of their names alone, if both have any. Another company's results are another story.
MIN_NAME_COSINE = 0.08


@noalloc
def similarity(story: Record, query: Record, scattered: U32) -> float:
    """Their cosine, discounted by time. `scattered` has the query's entries by their top bits."""
    if max(story.first_day - query.last_day, query.first_day - story.last_day) > MAX_GAP_DAYS:
        return 0.0
    product = 0
    for at in range(TERMS):
        product += _product(story.entries[at], scattered[np.uint32(story.entries[at] >> 20)])
    return product / WEIGHT**2 / (1 + _days(story, query) * DAY_DISCOUNT)


@noalloc
def is_one_happening(story: Record, query: Record, scattered: U32, fullness: float) -> bool:
    """Whether what two similar centroids share is more than a name or a template.

    `fullness` rises from 0 among a few stories, which are broad, to 1 in a full table.
    """
    product, named, shared, common, strongest = 0, 0, 0, 0, 0
    for at in range(TERMS):
        entry = story.entries[at]
        other = scattered[np.uint32(entry >> 20)]
        part, is_name = _product(entry, other), (other | entry) & NAME > 0
        product += part
        named += part * is_name
        shared += part > 0
        common += (part > 0) & ~is_name
        strongest = max(strongest, part)
    broad = strongest <= MAX_ONE_TERM * product
    if _days(story, query) <= BURST_DAYS:
        alike = broad or product >= SURE_COSINE * WEIGHT**2
    else:
        alike = broad and shared >= MIN_SHARED_TERMS and named <= (1 - MIN_COMMON_WORDS) * product
    if story.entries[ARTICLE_TERMS - 1] and query.entries[ARTICLE_TERMS - 1]:
        alike &= max(common, shared - ONE_NAME_WORDS) >= int(ARTICLE_WORDS * fullness + 0.5)
    return alike and named >= MIN_NAME_COSINE * _name_length(story) * _name_length(query)


@noalloc_inline
def _product(entry: np.uint32, other: np.uint32) -> int:
    """Branch-free: it is 0 unless the two terms are equal."""
    return int((other & WEIGHT) * (entry & WEIGHT) * ((other ^ entry) & TERM == 0))


@noalloc_inline
def _days(story: Record, other: Record) -> int:
    return int(max(story.last_day, other.last_day) - min(story.first_day, other.first_day))


@noalloc
def _name_length(story: Record) -> float:
    """Of the part of its vector that is names."""
    squares = 0
    for entry in story.entries:
        squares += (entry & WEIGHT) * (entry & WEIGHT) * (entry & NAME > 0)
    return float(np.sqrt(squares))
