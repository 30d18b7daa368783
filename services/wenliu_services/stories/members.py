"""Which story each document is in, and the entries that tell other replicas of it."""

from collections.abc import Sequence

import numpy as np

from wenliu.core.text.hashing import GOLDEN
from wenliu.native.hash_table import KeyedRows
from wenliu.native.jit import I32, I64, U64, Bools, Records, kernel
from wenliu.storage.connection import Store
from wenliu.storage.journal import pack_arrays, unpack_arrays
from wenliu.storage.ledger import Decision, Stamps
from wenliu.storage.story_aliases import ABSORBED, ALIASES
from wenliu_services.stories.aliases import AliasChanges
from wenliu_services.stories.centroids import STORY
from wenliu_services.stories.table import (
    HELD,
    MERGED,
    Merge,
    StoryTable,
    Table,
    begin,
    expect,
    place,
)

# `next` is the lowest version that would be news. A deleted document has no story. The digest tells
# an edit from a write that says the same again.
MEMBER = np.dtype([("key", "<u8"), ("next", "<i8"), ("story", "<u8"), ("digest", "<u4")])
_ENTRY = (MEMBER, np.dtype("<u2"), STORY)  # members, then slots and what each holds


class Members:
    """Not thread-safe."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._members = KeyedRows(MEMBER)
        self.table = StoryTable()
        # The numbers of the last decision's documents, and their rows before it.
        self._before = np.zeros(0, np.int32), np.zeros(0, MEMBER)

    def assign(self, stamps: Stamps, documents: Records) -> Decision:
        """Apply writes in order. The verdicts are their stories, or 0 for a delete."""
        numbers, table = self._members.add(stamps.keys), self.table
        rows = self._members.rows
        self._before = numbers, rows.take(numbers)
        stories, changed, leaving, merges = _assign(
            table.arrays, rows, numbers, documents, *stamps[1:]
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
        numbers, rows = self._before
        self._members.rows[numbers] = rows
        self.table.undo()

    def restore(self, entry: bytes) -> None:
        rows, slots, stories = unpack_arrays(_ENTRY, entry)
        numbers = self._members.add(rows["key"])
        self._members.rows.put(numbers, rows)
        self.table.restore(slots, stories)

    def still_true(self, entries: Sequence[bytes]) -> bytes:
        rows, slots, stories = unpack_arrays(_ENTRY, *entries)
        rows = rows.compress(self._members.rows_of(rows["key"])["next"] == rows["next"])
        true = (stories == self.table.stories.take(slots)) & (stories["id"] > 0)
        return pack_arrays(rows, slots[true], stories.compress(true))

    def true_bytes(self) -> int:
        stories = int(self.table.arrays.counters[HELD])
        return self._members.count * MEMBER.itemsize + stories * (2 + STORY.itemsize)


@kernel
def _assign(
    table: Table, members: Records, numbers: I32, documents: Records,
    keys: U64, versions: I64, deletes: Bools,
) -> tuple[U64, I32, U64, U64]:  # fmt: skip
    """Each write's story, the members that changed, the stories that they left, and the merges."""
    changed, leaving = np.empty_like(numbers), np.empty_like(keys)
    new = np.zeros(len(numbers), np.bool_)
    changes = leavers = 0
    begin(table)
    for at, number in enumerate(numbers):
        member, document = members[number], documents[at]
        expect(table, documents[min(at + 1, len(numbers) - 1)])
        if versions[at] < member.next:
            continue
        member.key, member.next, new[at] = keys[at], versions[at] + 1, True
        digest = np.uint32(document.entries.sum() + np.uint32(document.first_day))
        if member.story and not deletes[at] and digest == member.digest:
            continue
        # An edited document joins before it leaves, so that it can stay where it is.
        leaving[leavers] = member.story
        leavers += member.story > 0
        document.id = (keys[at] ^ np.uint64(versions[at])) * GOLDEN
        member.story = np.uint64(0) if deletes[at] else place(table, document)
        member.digest = digest
    stories = np.zeros_like(keys)
    for at, number in enumerate(numbers):
        if not deletes[at]:
            stories[at] = members[number].story
        changed[changes] = number
        changes += new[at] and members[number].next == versions[at] + 1
    return stories, changed[:changes], leaving[:leavers], table.merges[: table.counters[MERGED]]
