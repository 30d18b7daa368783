"""Which story each document is in, and the journal entries that replicate it."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.text.hashing import GOLDEN
from wenliu.native.hash_table import KeyedRows
from wenliu.native.jit import I32, I64, U64, Bools, Records, kernel
from wenliu.storage.connection import Store
from wenliu.storage.journal import pack_arrays, unpack_arrays
from wenliu.storage.ledger import Decision, WriteHeaders
from wenliu.storage.story_aliases import ABSORBED, ALIASES
from wenliu.storage.tombstones import Expiry
from wenliu_services.stories.aliases import AliasChanges
from wenliu_services.stories.centroids import STORY
from wenliu_services.stories.table import (
    LIVE,
    MERGED,
    Merge,
    StoryTable,
    Table,
    begin_batch,
    cluster_document,
    prefetch_postings,
)

# `next` is the lowest version that is not stale. A deleted document has story 0. The digest
# distinguishes an edit from a rewrite of the same text.
MEMBER = np.dtype([("key", "<u8"), ("next", "<i8"), ("story", "<u8"), ("digest", "<u4")])
_ENTRY = (MEMBER, np.dtype("<u2"), STORY)  # members, then slots and what each holds


class Members:
    """Not thread-safe."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._members = KeyedRows(MEMBER)
        self.table = StoryTable()
        # For undo: the last batch's row numbers, and those rows' old values.
        self._undo = np.zeros(0, np.int32), np.zeros(0, MEMBER)

    def assign(self, headers: WriteHeaders, documents: Records) -> Decision:
        """Apply writes in order. The result has each one's story, or 0 for a delete."""
        numbers, table = self._members.add(headers.keys), self.table
        rows = self._members.rows
        self._undo = numbers, rows.take(numbers)
        stories, changed, leaving, merges = _assign(
            table.arrays, rows, numbers, documents, *headers[1:]
        )
        if not len(changed):
            return Decision(stories, None)
        hashes = None
        if len(leaving) or len(merges):
            changes = AliasChanges(
                self._store, list(map(Merge._make, merges.tolist())), leaving.tolist()
            )
            table.leave(changes.left)
            hashes = {ALIASES: changes.aliases, ABSORBED: changes.absorbed}
        slots = table.touched()
        entry = pack_arrays(rows.take(changed), slots, table.stories.take(slots))
        return Decision(stories, entry, hashes)

    def undo(self) -> None:
        numbers, rows = self._undo
        self._members.rows[numbers] = rows
        self.table.undo()

    def restore(self, entry: bytes) -> None:
        rows, slots, stories = unpack_arrays(_ENTRY, entry)
        numbers = self._members.add(rows["key"])
        self._members.rows.put(numbers, rows)
        self.table.restore(slots, stories)

    def compacted(self, entries: Sequence[bytes]) -> bytes:
        rows, slots, stories = unpack_arrays(_ENTRY, *entries)
        rows = rows.compress(self._members.rows_of(rows["key"])["next"] == rows["next"])
        current = (stories == self.table.stories.take(slots)) & (stories["id"] > 0)
        return pack_arrays(rows, slots[current], stories.compress(current))

    def expire(self, expiry: Expiry) -> None:
        self._members = expiry.without_expired(self._members, self._members.rows["story"] == 0)

    def live_bytes(self) -> int:
        stories = int(self.table.arrays.counters[LIVE])
        return self._members.count * MEMBER.itemsize + stories * (2 + STORY.itemsize)


@kernel
def _assign(
    table: Table, members: Records, numbers: I32, documents: Records,
    keys: U64, versions: I64, deletes: Bools,
) -> tuple[U64, I32, U64, U64]:  # fmt: skip
    """Cluster a batch in order, skipping stale versions and unchanged texts.

    Write i is documents[i], keys[i], versions[i] and deletes[i], and its id's row is
    members[numbers[i]]. Returns each write's story, the rows that changed, the stories that
    documents left, and the merges as [merge, 3] in the order of `Merge`.
    """
    changed, leaving = np.empty_like(numbers), np.empty_like(keys)
    new = np.zeros(len(numbers), np.bool_)
    changes = leavers = 0
    begin_batch(table)
    for at, number in enumerate(numbers):
        member, document = members[number], documents[at]
        prefetch_postings(table, documents[min(at + 1, len(numbers) - 1)])
        if versions[at] < member.next:
            continue
        member.key, member.next, new[at] = keys[at], versions[at] + 1, True
        digest = np.uint32(document.entries.sum() + np.uint32(document.first_day))
        if member.story and not deletes[at] and digest == member.digest:
            continue
        # An edited document joins before it leaves, so that it can stay where it is.
        if member.story:
            leaving[leavers] = member.story
            leavers += 1
        document.id = (keys[at] ^ np.uint64(versions[at])) * GOLDEN
        member.story = np.uint64(0) if deletes[at] else cluster_document(table, document)
        member.digest = digest
    stories = np.zeros_like(keys)
    for at, number in enumerate(numbers):
        if not deletes[at]:
            stories[at] = members[number].story
        if new[at] and members[number].next == versions[at] + 1:
            changed[changes] = number
            changes += 1
    return stories, changed[:changes], leaving[:leavers], table.merges[: table.counters[MERGED]]
