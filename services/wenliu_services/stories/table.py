"""Single-pass clustering into a fixed table of recent stories, at a bounded cost each."""

from typing import NamedTuple

import numpy as np

from wenliu.native.intrinsics import prefetch, select
from wenliu.native.jit import (
    I32,
    I64,
    U16,
    U32,
    U64,
    Bools,
    Records,
    as_int64,
    inline,
    noalloc,
    noalloc_inline,
)
from wenliu.native.perfect_hash import aligned_zeros
from wenliu_services.stories.centroids import (
    STORY,
    TERMS,
    WORKSPACE,
    Record,
    merge_centroids,
)
from wenliu_services.stories.entries import TERM, WEIGHT
from wenliu_services.stories.similarity import is_one_happening, similarity
from wenliu_services.stories.story_frequency import BITS, count_terms, reweigh

SLOTS = 1 << 14
SLOT_MASK = SLOTS - 1  # a story's id ends in its slot
# An inverted index has each story's top terms. A bucket keeps only its most recent postings.
INDEXED_TERMS = 24
BUCKETS, BUCKET_SIZE = 1 << 16, 8
# How many of the best candidates are rescored by their exact cosine.
RESCORED = 8
# A candidate needs this share of the threshold from its postings alone.
CANDIDATE_SHARE = 0.3
# The cosine that a document needs to join a story. The nearest of many stories is closer by chance
# than the nearest of a few, so it rises with the logarithm of their number.
MIN_THRESHOLD, MAX_THRESHOLD, FEW_STORIES = 0.10, 0.35, 32
MERGE_MARGIN = 0.04  # two stories need this much more
_SCRATCH = 4096


class Table(NamedTuple):
    stories: Records
    # A posting is a slot in its top 16 bits, and the low 16 bits of the entry.
    postings: U32
    # By the top bits of a term: how many stories have it.
    frequencies: U16
    counters: I64
    # The undo log since `begin_batch`: the changed slots, their old values, and the merges.
    touched: U16
    before: Records
    is_touched: Bools
    merges: U64
    # The rest is scratch space.
    accumulators: I32  # by slot; all zero between searches
    scratch: U32  # the query's entries, by their top 12 bits; also zero between searches
    candidates: I32
    workspaces: Records


# Indexes into `counters`: documents clustered, live stories, the clock hand for eviction, and the
# lengths of `touched` and `merges`.
CLUSTERED, LIVE, CLOCK_HAND, TOUCHED, MERGED = range(5)


class Merge(NamedTuple):
    absorbed: int
    size: int
    survivor: int


class StoryTable:
    def __init__(self) -> None:
        self.stories = aligned_zeros(SLOTS * STORY.itemsize, np.uint8).view(STORY)
        self.arrays = Table(
            self.stories,
            aligned_zeros(BUCKETS * BUCKET_SIZE, np.uint32).reshape(BUCKETS, -1),
            np.zeros(1 << BITS, np.uint16),
            np.zeros(5, np.int64),
            np.zeros(SLOTS, np.uint16),
            np.zeros(SLOTS, STORY),
            np.zeros(SLOTS, np.bool_),
            np.zeros((SLOTS, 3), np.uint64),
            np.zeros(SLOTS, np.int32),
            np.zeros(_SCRATCH, np.uint32),
            np.zeros(INDEXED_TERMS * BUCKET_SIZE, np.int32),
            np.zeros(1, WORKSPACE),
        )

    def touched(self) -> U16:
        return self.arrays.touched[: self.arrays.counters[TOUCHED]]

    def leave(self, story_ids: list[int]) -> None:
        _leave(self.arrays, np.array(story_ids, np.uint64))

    def undo(self) -> None:
        slots = self.touched()
        self.restore(slots, self.arrays.before[: len(slots)])

    def restore(self, slots: U16, stories: Records) -> None:
        _restore(self.arrays, slots, stories, stories["used"].argsort(kind="stable"))


@inline
def begin_batch(table: Table) -> None:
    """Clear the undo log for a new batch."""
    for slot in table.touched[: table.counters[TOUCHED]]:
        table.is_touched[slot] = False
    table.counters[TOUCHED] = table.counters[MERGED] = 0


@inline
def prefetch_postings(table: Table, document: Record) -> None:
    """Prefetch the posting buckets of this document's top terms."""
    for at in range(INDEXED_TERMS):
        prefetch(table.postings, (document.entries[at] >> 16) * BUCKET_SIZE)


@inline
def cluster_document(table: Table, document: Record) -> np.uint64:
    """Add a document to the nearest story, or start one, and return that story's id.

    `document` is a singleton STORY record, whose `id` seeds a new story's id. The story is then
    merged with any that have become close to it.
    """
    stories, counters, workspace = table.stories, table.counters, table.workspaces[0]
    fullness = np.log(max(counters[LIVE] / FEW_STORIES, 1)) / np.log(SLOTS / FEW_STORIES)
    threshold = MIN_THRESHOLD + fullness * (MAX_THRESHOLD - MIN_THRESHOLD)
    reweigh(table.frequencies, counters[LIVE], document, workspace)
    slot = _nearest(table, document, threshold, fullness)
    if slot < 0:
        slot = _allocate_slot(table)
        _touch(table, slot)
        _replace(table, slot, document)
        stories[slot].id = document.id & ~np.uint64(SLOT_MASK) | np.uint64(SLOTS | slot)
    else:
        _absorb(table, _touch(table, slot), document)
    joined: np.uint64 = stories[slot].id
    # Agglomerative step: merge with stories that are now close. The larger keeps its id.
    while stories[slot].size > 1 and counters[MERGED] < len(table.merges):
        other = _nearest(table, stories[slot], threshold + MERGE_MARGIN, fullness)
        if other < 0:
            break
        if _touch(table, other).size > stories[slot].size:
            slot, other = other, slot
        merge = table.merges[counters[MERGED]]
        merge[0], merge[1], merge[2] = stories[other].id, stories[other].size, stories[slot].id
        counters[MERGED] += 1
        _absorb(table, stories[slot], stories[other])
        _free(table, stories[other])
    counters[CLUSTERED] += 1
    stories[slot].used = counters[CLUSTERED]
    _index_story(table, slot)
    return joined


@noalloc_inline
def _touch(table: Table, slot: int) -> Record:
    """Save the slot's story in the undo log, once a batch, and return it for changing."""
    if not table.is_touched[slot]:
        count = table.counters[TOUCHED]
        table.touched[count], table.is_touched[slot] = slot, True
        table.before[count] = table.stories[slot]
        table.counters[TOUCHED] += 1
    return table.stories[slot]


@noalloc_inline
def _replace(table: Table, slot: int, story: Record) -> None:
    count_terms(table.frequencies, table.stories[slot], -1)
    table.stories[slot] = story
    count_terms(table.frequencies, story, 1)


@noalloc_inline
def _absorb(table: Table, story: Record, other: Record) -> None:
    count_terms(table.frequencies, story, -1)
    merge_centroids(story, other, table.workspaces[0])
    count_terms(table.frequencies, story, 1)


@noalloc_inline
def _free(table: Table, story: Record) -> None:
    count_terms(table.frequencies, story, -1)
    story.id, story.size = 0, 0
    for at in range(TERMS):
        story.entries[at] = 0
    table.counters[LIVE] -= 1


@noalloc
def _leave(table: Table, story_ids: U64) -> None:
    for story_id in story_ids:
        slot = as_int64(story_id) & SLOT_MASK
        if table.stories[slot].id == story_id:
            story = _touch(table, slot)
            story.size -= 1
            if not story.size:
                _free(table, story)


@noalloc
def _restore(table: Table, slots: U16, stories: Records, order: I64) -> None:
    for at in order:
        slot, story = slots[at] & SLOT_MASK, stories[at]
        table.counters[LIVE] += (story.id > 0) - (table.stories[slot].id > 0)
        table.counters[CLUSTERED] = max(table.counters[CLUSTERED], story.used)
        _replace(table, slot, story)
        _index_story(table, slot)


@inline
def _allocate_slot(table: Table) -> int:
    """Clock eviction: the next slot that is free or has not grown lately.

    It ends, since at most half the slots can have grown in the last SLOTS / 2 documents.
    """
    counters = table.counters
    while True:
        slot = counters[CLOCK_HAND] = (counters[CLOCK_HAND] + 1) & SLOT_MASK
        story = table.stories[slot]
        if not story.id or counters[CLUSTERED] - story.used >= SLOTS // 2:
            counters[LIVE] += not story.id
            return as_int64(slot)


@noalloc
def _index_story(table: Table, slot: int) -> None:
    """Put a story's top terms in the inverted index. Buckets are in move-to-front order."""
    postings = table.postings
    for entry in table.stories[slot].entries[:INDEXED_TERMS]:
        if entry:
            # Insert at the front, and shift the rest back as far as this story's old posting.
            bucket, moving, shifting = (
                np.uint32(entry >> 16),
                np.uint32(slot << 16 | entry & 0xFFFF),
                True,
            )
            for at in range(BUCKET_SIZE):
                displaced = postings[bucket, at]
                postings[bucket, at] = select(shifting, moving, displaced)
                moving, shifting = displaced, shifting & (displaced >> 16 != slot)


@noalloc
def _nearest(table: Table, query: Record, threshold: float, fullness: float) -> int:
    """The slot of the most similar other story, or -1 if none passes.

    Candidates are rescored exactly. The query is scattered into `scratch` by hash, where the
    heavier of two colliding terms wins.
    """
    stories, scratch, candidates = table.stories, table.scratch, table.candidates
    count, nearest = _top_candidates(table, query, CANDIDATE_SHARE * threshold), -1
    if not count:
        return nearest
    for entry in query.entries[::-1]:
        scratch[np.uint32(entry >> 20)] = entry
    for slot in candidates[:count]:
        if stories[slot].id == query.id:
            continue
        score = similarity(stories[slot], query, scratch)
        if score > threshold and is_one_happening(stories[slot], query, scratch, fullness):
            nearest, threshold = as_int64(slot), score
    for entry in query.entries:
        scratch[np.uint32(entry >> 20)] = 0
    return nearest


@inline
def _top_candidates(table: Table, query: Record, least: float) -> int:
    """Put the top candidates' slots at the start of `candidates`, and return how many.

    Scores the postings term at a time into `accumulators`, then selects the best by repeated
    maximum. `accumulators` must be zero, and is left so.
    """
    postings, accumulators, candidates = table.postings, table.accumulators, table.candidates
    count = 0
    for entry in query.entries[:INDEXED_TERMS]:
        for at in range(BUCKET_SIZE):
            # Another term's posting scores 0. A branch here would be unpredictable.
            posting = postings[np.uint32(entry >> 16), at]
            score = (entry & WEIGHT) * (posting & WEIGHT) * (not (posting ^ entry) & TERM & 0xFFFF)
            slot = candidates[np.uint64(count)] = np.uint32(posting >> 16)
            count += (accumulators[slot] == 0) & (score > 0)
            accumulators[slot] += score
    found, count, floor = count, 0, np.int32(least * WEIGHT**2)
    for at in range(found):
        slot = np.uint32(candidates[at])
        score, accumulators[slot] = accumulators[slot], 0
        # Pack the score above the slot, so that one comparison orders both.
        candidates[np.uint64(count)] = min(score, 0xFFFF) * SLOTS + slot
        count += score >= floor
    ranked, below = table.workspaces[0].order, np.int32(2**31 - 1)
    for rank in range(min(count, RESCORED)):
        best = np.int32(0)
        for at in range(count):
            best = max(best, candidates[at] if candidates[at] < below else np.int32(0))
        ranked[rank], below = best & SLOT_MASK, best
        for word in range(0, TERMS, 16):
            prefetch(table.stories[best & SLOT_MASK].entries, word)
        prefetch(table.stories, best & SLOT_MASK)
    for rank in range(min(count, RESCORED)):
        candidates[rank] = ranked[rank]
    return min(count, RESCORED)
