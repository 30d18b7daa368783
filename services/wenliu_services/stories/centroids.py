"""A story as the few heaviest words of its centroid. A new document is a story of one."""

from datetime import date
from functools import lru_cache

import numpy as np

from wenliu.kernels import F32, U8, U32, Records, kernel
from wenliu.stream.batch import Batch
from wenliu.vectors.sparse import Vectors
from wenliu.vectors.tfidf import idf_table, word_counts

TERMS = 48
# An entry is the top 24 bits of a word's hash, then its weight in a unit vector, in 255ths.
WEIGHT = 255
STORY = np.dtype(
    [
        ("id", "<u8"),  # 0 in a free slot
        ("used", "<i8"),  # how many documents had been placed when it last grew
        ("size", "<i4"),
        ("mass", "<f4"),  # the length of the sum of its documents' vectors
        ("first_day", "<i4"),
        ("last_day", "<i4"),
        ("entries", "<u4", TERMS),  # the heaviest first, then zeros
    ]
)
# Past this, old documents fade: a story follows its news, and one more still shows in 8 bits.
MAX_MASS = 32.0


def stories_of_one(batch: Batch) -> Records:
    stories = np.zeros(len(batch.documents), STORY)
    days = [_day((d.published or d.ingested)[:10]) for d in batch.documents]
    stories["first_day"] = stories["last_day"] = days
    stories["size"] = stories["mass"] = 1
    _fill_entries(stories, word_counts(batch), idf_table())
    return stories


@lru_cache(4096)
def _day(written: str) -> int:
    return date.fromisoformat(written).toordinal() if written else 0


@kernel
def _fill_entries(stories: Records, counts: Vectors, idf: U8) -> None:
    terms, bounds, weights = counts.terms, counts.bounds, np.empty_like(counts.weights)
    for at, count in enumerate(counts.weights):
        # The damped count comes in twice, since what a text repeats is what it is about.
        weights[at] = count * count * idf[terms[at] & np.uint32(len(idf) - 1)]
    for at in range(len(stories)):
        first, end = bounds[at], bounds[at + 1]
        keep_heaviest(terms[first:end], weights[first:end], stories[at].entries)


@kernel
def keep_heaviest(terms: U32, weights: F32, entries: U32) -> float:
    """Fill the entries by a counting sort. Returns the length of what was kept."""
    entries[:] = 0
    if not len(terms):
        return 0.0
    scale = np.float32(WEIGHT) / weights.max()
    ahead = np.zeros(WEIGHT + 2, np.int32)  # of each level, counted from the heaviest
    for weight in weights:
        ahead[WEIGHT + 1 - int(weight * scale)] += 1
    for level in range(WEIGHT):
        ahead[level + 1] += ahead[level]
    for at in range(len(terms)):
        level = WEIGHT - int(weights[at] * scale)
        if ahead[level] < TERMS:
            entries[ahead[level]] = at
        ahead[level] += 1
    kept, squares = min(len(terms), TERMS), 0.0
    for at in entries[:kept]:
        squares += weights[at] ** 2
    length = np.sqrt(squares)
    for place in range(kept):
        at = entries[place]
        entries[place] = terms[at] & ~WEIGHT | int(weights[at] * (WEIGHT / length) + 0.5)
    return float(length)


@kernel
def absorb(story: Records, other: Records) -> None:
    """Both are single records."""
    terms, weights = np.empty(2 * TERMS, np.uint32), np.empty(2 * TERMS, np.float32)
    count = 0
    for part in (story, other):
        known = count
        for entry in part["entries"]:
            if entry & WEIGHT:
                at, term = count, entry & ~WEIGHT
                terms[count], weights[count] = term, 0
                for earlier in range(known):
                    at = min(at, earlier if terms[earlier] == term else count)
                weights[at] += (entry & WEIGHT) * part["mass"] / WEIGHT
                count += at == count
    story["mass"] = min(keep_heaviest(terms[:count], weights[:count], story["entries"]), MAX_MASS)
    story["size"] += other["size"]
    story["first_day"] = min(story["first_day"], other["first_day"])
    story["last_day"] = max(story["last_day"], other["last_day"])
