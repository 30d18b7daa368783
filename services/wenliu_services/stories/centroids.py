"""A story is a centroid, truncated to its top terms. A new document is a singleton story."""

from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.ids import collection_salt
from wenliu.core.text.folding import Folded
from wenliu.native.jit import F32, I32, U32, Records, kernel, noalloc
from wenliu.nlp.features.sparse import Vectors
from wenliu.nlp.features.tfidf import words_of
from wenliu_services.stories.entries import NAME, TERM, WEIGHT
from wenliu_services.stories.names import SLOTS, join_short_names, mark_names, names_of

TERMS = 48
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
# The cap on `mass`. It decays old documents, so a story can drift and a new document still changes
# the 8-bit weights.
MAX_MASS = 32.0
# Scratch space, so that the kernels allocate nothing for each document.
WORKSPACE = np.dtype(
    [
        ("terms", "u4", 2 * TERMS),
        ("weights", "f4", 2 * TERMS),
        ("offsets", "u4", WEIGHT + 1),  # by quantised weight: how many terms are heavier
        ("order", "u4", TERMS + 1),  # the last element receives the terms that are dropped
    ]
)
Record = Any  # of STORY or WORKSPACE


def singleton_stories(batch: Batch) -> Records:
    stories = np.zeros(len(batch.documents), STORY)
    days = [_day((d.published or d.ingested)[:10]) for d in batch.documents]
    workspaces = np.empty(1, WORKSPACE)
    _fill_stories(stories, np.array(days, np.int32), *words_of(batch), *names_of(batch), workspaces)
    if batch.collection:
        salt, entries = int.from_bytes(collection_salt(batch.collection, 4)), stories["entries"]
        entries[entries > 0] ^= np.uint32(salt) & TERM
    return stories


@lru_cache(4096)
def _day(written: str) -> int:
    return date.fromisoformat(written).toordinal() if written else 0


@kernel
def _fill_stories(
    stories: Records, days: I32, counts: Vectors, idf: F32,
    names: Folded, name_bounds: I32, workspaces: Records,
) -> None:  # fmt: skip
    """Make each document a singleton story. `idf` is parallel to the terms of `counts`."""
    terms, tf, _, bounds = counts
    terms, weights = terms & TERM, np.empty_like(idf)
    seen = np.zeros(SLOTS, np.uint32)
    for at in range(len(idf)):
        # Term frequency is squared, since repeated words show a text's subject best.
        weights[at] = tf[at] * tf[at] * idf[at]
    for at, story in enumerate(stories):
        story.size, story.mass, story.first_day, story.last_day = 1, 1, days[at], days[at]
        own, first, end = slice(bounds[at], bounds[at + 1]), name_bounds[at], name_bounds[at + 1]
        join_short_names(names, first, end, terms[own], tf[own], weights[own])
        keep_top_terms(terms[own], weights[own], story.entries, workspaces[0])
        mark_names(names, first, end, story.entries, seen, at)


@noalloc
def keep_top_terms(terms: U32, weights: F32, entries: U32, workspace: Record) -> float:
    """Write the top TERMS terms to `entries` as a quantised unit vector, by counting sort.

    Terms keep their NAME bit, and weights must not be negative. Returns the norm of the kept terms
    before normalising.
    """
    offsets, order, heaviest = workspace.offsets, workspace.order, np.float32(1e-9)
    for weight in weights:
        heaviest = weight if weight > heaviest else heaviest
    scale = np.float32(WEIGHT) / heaviest
    for level in range(len(offsets)):
        offsets[level] = 0
    for weight in weights:
        offsets[np.uint8(weight * scale)] += 1
    heavier = 0
    for level in range(WEIGHT, -1, -1):
        offsets[level], heavier = heavier, heavier + offsets[level]
    for at in range(len(terms)):
        bucket = np.uint8(weights[at] * scale)
        order[min(offsets[bucket], np.uint32(TERMS))] = at
        offsets[bucket] += 1
    kept, squares = min(len(terms), TERMS), 0.0
    for place in range(kept):
        squares += weights[order[place]] ** 2
    length = np.sqrt(squares)
    for place in range(kept):
        at = order[place]
        entries[place] = terms[at] & ~WEIGHT | int(weights[at] * (WEIGHT / length) + 0.5)
    for place in range(kept, TERMS):
        entries[place] = 0
    return float(length)


@noalloc
def merge_centroids(story: Record, other: Record, workspace: Record) -> None:
    """Add `other` to `story`: sum the centroids, weighted by mass, and truncate again."""
    terms, weights, count = workspace.terms, workspace.weights, 0
    for part in (story, other):
        known = count
        for entry in part.entries:
            if entry & WEIGHT:
                at, term = np.uint32(count), np.uint32(entry & TERM)
                terms[count], weights[count] = term, 0
                # A branch-free search, which is vectorised. A new term stays at `count`.
                for earlier in range(known):
                    at = min(at, np.uint32(earlier if terms[earlier] & TERM == term else count))
                terms[at] |= entry & NAME
                weights[at] += (entry & WEIGHT) * part.mass / WEIGHT
                count += at == count
    story.mass = min(
        keep_top_terms(terms[:count], weights[:count], story.entries, workspace), MAX_MASS
    )
    story.size += other.size
    story.first_day = min(story.first_day, other.first_day)
    story.last_day = max(story.last_day, other.last_day)
