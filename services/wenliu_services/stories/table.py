"""The recent stories, and placing documents among them at a cost that the archive cannot raise."""

from typing import NamedTuple

import numpy as np

from wenliu.native.intrinsics import choose, prefetch
from wenliu.native.jit import (
    I32,
    I64,
    U16,
    U32,
    U64,
    Bools,
    Records,
    accessor,
    as_int64,
    inline,
    loop,
)
from wenliu.native.perfect_hash import aligned_zeros
from wenliu_services.stories.centroids import STORY, TERMS, WEIGHT, WORKSPACE, Record, absorb

SLOTS = 1 << 14
SLOT_MASK = SLOTS - 1  # a story's id ends in its slot
# A story is found by its heaviest words. Each word leads to the last few stories that had it.
KEY_TERMS = 24
BUCKETS, BUCKET_SIZE = 1 << 16, 8
# Of the stories found, so many get their exact cosine.
SHORTLIST = 8
MAX_GAP_DAYS = 7
# One shared name is no story. Short of a sure cosine, several words must be shared, and none of
# them may make up most of it.
SURE_COSINE, MIN_SHARED_TERMS, MAX_ONE_TERM = 0.7, 3, 0.8
# The cosine that a document needs to join a story. The nearest of many stories is closer by chance
# than the nearest of a few, so it rises with the logarithm of their number.
AMONG_FEW, AMONG_MANY, FEW = 0.11, 0.40, 32
TO_MERGE = 0.07  # two stories need this much more
_SCRATCH = 4096


class Table(NamedTuple):
    stories: Records
    # A posting is a slot in its top 16 bits, 8 more bits of the word's hash, and its weight.
    postings: U32
    counters: I64
    # Since `begin`: the slots that changed, what they held before, and the merges.
    touched: U16
    before: Records
    is_touched: Bools
    merges: U64
    # The rest is room to work in.
    votes: I32  # by slot; all zero between searches
    scratch: U32  # the entries of the story sought, by the top of their hashes; likewise
    found: I32
    rooms: Records


# Documents placed so far, stories held, the next slot to consider for a new one, and the lengths
# of `touched` and `merges`.
PLACED, HELD, HAND, TOUCHED, MERGED = range(5)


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
            np.zeros(5, np.int64),
            np.zeros(SLOTS, np.uint16),
            np.zeros(SLOTS, STORY),
            np.zeros(SLOTS, np.bool_),
            np.zeros((SLOTS, 3), np.uint64),
            np.zeros(SLOTS, np.int32),
            np.zeros(_SCRATCH, np.uint32),
            np.zeros(KEY_TERMS * BUCKET_SIZE, np.int32),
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
def begin(table: Table) -> None:
    """Start a decision, which can be undone."""
    for slot in table.touched[: table.counters[TOUCHED]]:
        table.is_touched[slot] = False
    table.counters[TOUCHED] = table.counters[MERGED] = 0


@inline
def expect(table: Table, document: Record) -> None:
    """Start to load what placing this document will need."""
    for at in range(KEY_TERMS):
        prefetch(table.postings, (document.entries[at] >> 16) * BUCKET_SIZE)


@inline
def place(table: Table, document: Record) -> np.uint64:
    """The id of the story that it joins or founds. A founder's `id` seeds that."""
    stories, counters, room = table.stories, table.counters, table.rooms[0]
    crowd = np.log(max(counters[HELD] / FEW, 1)) / np.log(SLOTS / FEW)
    least = AMONG_FEW + crowd * (AMONG_MANY - AMONG_FEW)
    slot = _nearest(table, document, least)
    if slot < 0:
        slot = _take_slot(table)
        _touch(table, slot)
        stories[slot] = document
        stories[slot].id = document.id & ~np.uint64(SLOT_MASK) | np.uint64(SLOTS | slot)
    else:
        absorb(_touch(table, slot), document, room)
    joined: np.uint64 = stories[slot].id
    # Bottom-up: a story that has grown may now be close to others. The larger keeps its id.
    while stories[slot].size > 1 and counters[MERGED] < len(table.merges):
        other = _nearest(table, stories[slot], least + TO_MERGE)
        if other < 0:
            break
        if _touch(table, other).size > stories[slot].size:
            slot, other = other, slot
        merge = table.merges[counters[MERGED]]
        merge[0], merge[1], merge[2] = stories[other].id, stories[other].size, stories[slot].id
        counters[MERGED] += 1
        absorb(stories[slot], stories[other], room)
        _free(table, stories[other])
    counters[PLACED] += 1
    stories[slot].used = counters[PLACED]
    _post(table, slot)
    return joined


@accessor
def _touch(table: Table, slot: int) -> Record:
    """The story of this slot, for changing."""
    if not table.is_touched[slot]:
        count = table.counters[TOUCHED]
        table.touched[count], table.is_touched[slot] = slot, True
        table.before[count] = table.stories[slot]
        table.counters[TOUCHED] += 1
    return table.stories[slot]


@accessor
def _free(table: Table, story: Record) -> None:
    story.id, story.size = 0, 0
    for at in range(TERMS):
        story.entries[at] = 0
    table.counters[HELD] -= 1


@loop
def _leave(table: Table, story_ids: U64) -> None:
    for story_id in story_ids:
        slot = as_int64(story_id) & SLOT_MASK
        if table.stories[slot].id == story_id:
            story = _touch(table, slot)
            story.size -= 1
            if not story.size:
                _free(table, story)


@loop
def _restore(table: Table, slots: U16, stories: Records, order: I64) -> None:
    for at in order:
        slot, story = slots[at] & SLOT_MASK, stories[at]
        table.counters[HELD] += (story.id > 0) - (table.stories[slot].id > 0)
        table.counters[PLACED] = max(table.counters[PLACED], story.used)
        table.stories[slot] = story
        _post(table, slot)


@inline
def _take_slot(table: Table) -> int:
    """The next that is free or quiet. At most half of them can have grown that lately."""
    counters = table.counters
    while True:
        slot = counters[HAND] = (counters[HAND] + 1) & SLOT_MASK
        story = table.stories[slot]
        if not story.id or counters[PLACED] - story.used >= SLOTS // 2:
            counters[HELD] += not story.id
            return as_int64(slot)


@loop
def _post(table: Table, slot: int) -> None:
    postings = table.postings
    for entry in table.stories[slot].entries[:KEY_TERMS]:
        if entry:
            # To the front, pushing the others back as far as its own earlier posting.
            bucket, moving, pushing = (
                np.uint32(entry >> 16),
                np.uint32(slot << 16 | entry & 0xFFFF),
                True,
            )
            for at in range(BUCKET_SIZE):
                held = postings[bucket, at]
                postings[bucket, at] = choose(pushing, moving, held)
                moving, pushing = held, pushing & (held >> 16 != slot)


@loop
def _nearest(table: Table, sought: Record, least: float) -> int:
    """The slot of the closest other story of the same days, or -1."""
    stories, scratch, found = table.stories, table.scratch, table.found
    count, nearest = _shortlist(table, sought), -1
    for entry in sought.entries[::-1]:
        scratch[np.uint32(entry >> 20)] = entry
    for slot in found[:count]:
        story = stories[slot]
        gap = max(story.first_day - sought.last_day, sought.first_day - story.last_day)
        if story.id == sought.id or gap > MAX_GAP_DAYS:
            continue
        product, shared, strongest = 0, 0, 0
        for at in range(TERMS):
            entry = story.entries[at]
            own = scratch[np.uint32(entry >> 20)]
            part = (own & WEIGHT) * (entry & WEIGHT) * (own ^ entry <= WEIGHT)
            product += part
            shared += part > 0
            strongest = max(strongest, part)
        cosine = product / WEIGHT**2
        broad = shared >= MIN_SHARED_TERMS and strongest <= MAX_ONE_TERM * product
        if cosine > least and (broad or cosine >= SURE_COSINE):
            nearest, least = as_int64(slot), cosine
    for entry in sought.entries:
        scratch[np.uint32(entry >> 20)] = 0
    return nearest


@inline
def _shortlist(table: Table, sought: Record) -> int:
    """Put first in `found` the slots for which its heaviest words vote most. Returns how many."""
    postings, votes, found, count = table.postings, table.votes, table.found, 0
    for entry in sought.entries[:KEY_TERMS]:
        for at in range(BUCKET_SIZE):
            # With no branch, which could not be predicted: another word's posting gets no vote.
            posting = postings[np.uint32(entry >> 16), at]
            vote = (entry & WEIGHT) * (posting & WEIGHT) * (not (posting ^ entry) & 0xFF00)
            slot = found[np.uint64(count)] = np.uint32(posting >> 16)
            count += (votes[slot] == 0) & (vote > 0)
            votes[slot] += vote
    for at in range(count):
        # The vote above the slot, so that both are compared at once.
        slot = np.uint32(found[at])
        found[at], votes[slot] = min(votes[slot], 0xFFFF) * SLOTS + slot, 0
    ranked, below = table.rooms[0].order, np.int32(2**31 - 1)
    for rank in range(min(count, SHORTLIST)):
        best = np.int32(0)
        for at in range(count):
            best = max(best, found[at] if found[at] < below else np.int32(0))
        ranked[rank], below = best & SLOT_MASK, best
        for word in range(0, TERMS, 16):
            prefetch(table.stories[best & SLOT_MASK].entries, word)
        prefetch(table.stories, best & SLOT_MASK)
    for rank in range(min(count, SHORTLIST)):
        found[rank] = ranked[rank]
    return min(count, SHORTLIST)
