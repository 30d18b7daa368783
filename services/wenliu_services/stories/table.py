"""The recent stories, and placing documents among them at a cost that the archive cannot raise."""

from typing import NamedTuple

import numpy as np

from wenliu.kernels import I32, I64, U32, U64, Records, kernel
from wenliu_services.stories.centroids import STORY, WEIGHT, absorb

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
_SCRATCH = 4096


class Closeness(NamedTuple):
    """The cosine that a document needs to join a story.

    The nearest of many stories is closer by chance than the nearest of a few, so it rises from
    `among_few` to `among_many` with the logarithm of their number.
    """

    among_few: float = 0.11
    among_many: float = 0.40
    few: float = 32.0
    # Two stories need this much more to merge.
    to_merge: float = 0.07


class Table(NamedTuple):
    stories: Records
    # A posting is a slot in its top 16 bits, 8 more bits of the word's hash, and its weight.
    postings: U32
    # Documents placed so far, stories held, and the next slot to consider for a new one.
    counters: I64
    votes: I32  # by slot; all zero between searches
    scratch: U32  # the entries of the story sought, by the top of their hashes; likewise


PLACED, HELD, HAND = range(3)


class Merge(NamedTuple):
    absorbed: int
    size: int
    survivor: int


class StoryTable:
    def __init__(self, closeness: Closeness) -> None:
        self._closeness = closeness
        self.stories = np.zeros(SLOTS, STORY)
        self._table = Table(
            self.stories,
            np.zeros((BUCKETS, BUCKET_SIZE), np.uint32),
            np.zeros(3, np.int64),
            np.zeros(SLOTS, np.int32),
            np.zeros(_SCRATCH, np.uint32),
        )

    def place(self, documents: Records) -> tuple[U64, list[Merge]]:
        """Each document's story, and the merges that followed. A founder's `id` seeds its own."""
        ids, merges = _place(self._table, documents, self._closeness)
        return ids, [Merge(*merge) for merge in merges.tolist()]

    def leave(self, story_id: int) -> None:
        story = self.stories[story_id & SLOT_MASK]
        if story["id"] == story_id:
            story["size"] -= 1
            if not story["size"]:
                self.stories[story_id & SLOT_MASK] = 0
                self._table.counters[HELD] -= 1

    def restore(self, slots: list[int], stories: Records) -> None:
        self.stories[slots] = stories
        self._table.counters[PLACED] = self.stories["used"].max()
        self._table.counters[HELD] = np.count_nonzero(self.stories["id"])
        _post(self._table, np.array(slots, np.int64)[np.argsort(stories["used"])])


@kernel
def _place(table: Table, documents: Records, closeness: Closeness) -> tuple[U64, U64]:
    stories, counters = table.stories, table.counters
    ids = np.empty(len(documents), np.uint64)
    merges, merged = np.empty((len(documents) + counters[HELD], 3), np.uint64), 0
    slots, nothing = np.empty(1, np.int64), np.zeros(1, STORY)
    for at in range(len(documents)):
        crowd = np.log(max(counters[HELD] / closeness.few, 1)) / np.log(SLOTS / closeness.few)
        least = closeness.among_few + crowd * (closeness.among_many - closeness.among_few)
        slot = _nearest(table, documents[at], least)
        if slot < 0:
            slot = _take_slot(table)
            stories[slot] = documents[at]
            stories[slot].id = documents[at].id & ~np.uint64(SLOT_MASK) | np.uint64(SLOTS | slot)
        else:
            absorb(stories[slot], documents[at])
        ids[at] = stories[slot].id
        # Bottom-up: a story that has grown may now be close to others. The larger keeps its id.
        while stories[slot].size > 1:
            other = _nearest(table, stories[slot], least + closeness.to_merge)
            if other < 0:
                break
            if stories[other].size > stories[slot].size:
                slot, other = other, slot
            merges[merged, 0], merges[merged, 1] = stories[other].id, stories[other].size
            merges[merged, 2] = stories[slot].id
            merged += 1
            absorb(stories[slot], stories[other])
            stories[other] = nothing[0]
            counters[HELD] -= 1
        counters[PLACED] += 1
        stories[slot].used, slots[0] = counters[PLACED], slot
        _post(table, slots)
    return ids, merges[:merged]


@kernel
def _take_slot(table: Table) -> int:
    """The next that is free or quiet. At most half of them can have grown that lately."""
    counters = table.counters
    while True:
        slot = counters[HAND] = (counters[HAND] + 1) & SLOT_MASK
        story = table.stories[slot]
        if not story.id or counters[PLACED] - story.used >= SLOTS // 2:
            counters[HELD] += not story.id
            return int(slot)


@kernel
def _post(table: Table, slots: I64) -> None:
    postings = table.postings
    for slot in slots:
        for entry in table.stories[slot].entries[:KEY_TERMS]:
            if entry:
                # To the front, pushing the others back as far as its own earlier posting.
                moving = slot << 16 | entry & 0xFFFF
                for at in range(BUCKET_SIZE):
                    moving, postings[entry >> 16, at] = postings[entry >> 16, at], moving
                    if moving >> 16 == slot or not moving:
                        break


@kernel
def _nearest(table: Table, sought: Records, least: float) -> int:
    """The slot of the closest other story of the same days, or -1."""
    stories, postings, votes, scratch = table.stories, table.postings, table.votes, table.scratch
    found, count = np.empty(KEY_TERMS * BUCKET_SIZE, np.int32), 0
    for entry in sought["entries"][:KEY_TERMS]:
        for at in range(BUCKET_SIZE):
            posting = postings[entry >> 16, at]
            vote = (entry & WEIGHT) * (posting & WEIGHT)
            if vote and not (posting ^ entry) & 0xFF00:
                found[count] = posting >> 16
                count += votes[posting >> 16] == 0
                votes[posting >> 16] += vote
    for at in range(count):
        # The vote above the slot, so that both are compared at once.
        slot = found[at]
        found[at], votes[slot] = min(votes[slot], 0xFFFF) * SLOTS + slot, 0
    for entry in sought["entries"][::-1]:
        scratch[entry >> 20] = entry
    nearest = -1
    for _ in range(min(count, SHORTLIST)):
        best = found[:count].argmax()
        slot, found[best] = found[best] & SLOT_MASK, 0
        story = stories[slot]
        gap = max(story.first_day - sought["last_day"], sought["first_day"] - story.last_day)
        if story.id == sought["id"] or gap > MAX_GAP_DAYS:
            continue
        product, shared, strongest = 0, 0, 0
        for entry in story.entries:
            own = scratch[entry >> 20]
            part = (own & WEIGHT) * (entry & WEIGHT) if own ^ entry <= WEIGHT else 0
            product += part
            shared += part > 0
            strongest = max(strongest, part)
        cosine = product / WEIGHT**2
        broad = shared >= MIN_SHARED_TERMS and strongest <= MAX_ONE_TERM * product
        if cosine > least and (broad or cosine >= SURE_COSINE):
            nearest, least = slot, cosine
    for entry in sought["entries"]:
        scratch[entry >> 20] = 0
    return nearest
