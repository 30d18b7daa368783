"""The recent stories in Redis, and this replica's copy of them.

A replica decides in memory, and stores the outcome only if nobody has written since it last caught
up. Otherwise it catches up and decides again.
"""

import threading
from importlib.resources import files
from typing import Any

import numpy as np
import orjson

from wenliu.kernels import U64, Records
from wenliu.store.connection import Store, key, script
from wenliu.story_aliases import ABSORBED, ALIASES, TAG
from wenliu_services.stories.aliases import AliasChanges
from wenliu_services.stories.centroids import STORY
from wenliu_services.stories.table import SLOT_MASK, Closeness, StoryTable

MEMBERS = key(TAG, "members")  # a hash from the hash of a document's id to its MEMBER
CENTROIDS = key(TAG, "centroids")  # a hash from slot to STORY
CHANGES = key(TAG, "changes")  # a stream of the slots that each commit wrote
# A replica that falls further behind than this loads every story again.
CHANGES_KEPT = 100

# A tombstone has no story. The digest tells an edit from a write that says the same again.
MEMBER = np.dtype([("version", "<i8"), ("story", "<u8"), ("digest", "<u4")])
_UNKNOWN = np.array((-1, 0, 0), MEMBER).tobytes()
_FREE = bytes(STORY.itemsize)


class StoryState:
    def __init__(self, store: Store, closeness: Closeness) -> None:
        self._store = store
        self._closeness = closeness
        self._recall, self._commit = (
            script(store, (files(__package__) / name).read_text())
            for name in ("recall.lua", "commit.lua")
        )
        self._lock = threading.Lock()
        self._table = StoryTable(closeness)
        self._last_change: bytes | None = None  # empty if Redis had none; None before a whole load
        self._unsure: set[int] = set()  # slots in which the table may differ from Redis

    def assign(self, keys: U64, documents: Records, versions: Records) -> U64:
        """The story of each of these distinct documents, once stored. A delete has no size."""
        with self._lock:
            while (stories := self._try(keys, documents, versions)) is None:
                pass
            return stories

    def _try(self, keys: U64, documents: Records, versions: Records) -> U64 | None:
        asked = [self._last_change or "-", keys.tobytes(), _UNKNOWN]
        recent, records = self._recall([CHANGES, MEMBERS], asked)
        if not self._catch_up(recent):
            return None
        known = np.frombuffer(records, MEMBER)
        newer, present = versions > known["version"], documents["size"] > 0
        if not newer.any():
            return known["story"]
        members = np.empty(len(keys), MEMBER)
        members["version"], members["story"] = versions, known["story"]
        members["digest"] = documents["entries"].sum(axis=1) + documents["first_day"] * present
        had_story = known["story"] > 0
        moves = newer & ~(had_story & present & (members["digest"] == known["digest"]))
        # An edited document joins before it leaves, so that it can stay where it is.
        joined, merges = self._table.place(documents.compress(moves & present))
        members["story"][moves] = 0
        members["story"][moves & present] = joined
        self._unsure.update((joined & SLOT_MASK).tolist())
        self._unsure.update(i & SLOT_MASK for one in merges for i in (one.absorbed, one.survivor))
        changes = AliasChanges(self._store, merges, known["story"][moves & had_story].tolist())
        for story in changes.left:
            self._unsure.add(story & SLOT_MASK)
            self._table.leave(story)
        stored = self._store_if_current(keys[newer], members.compress(newer), changes)
        return members["story"] if stored else None

    def _store_if_current(self, keys: U64, members: Records, changes: AliasChanges) -> bool:
        slots = np.fromiter(self._unsure, np.uint16)
        packed = (
            part.tobytes() for part in (keys, members, slots, self._table.stories.take(slots))
        )
        aliases = orjson.dumps([changes.aliases, changes.absorbed])
        change = self._commit(
            [CHANGES, MEMBERS, CENTROIDS, ALIASES, ABSORBED],
            [self._last_change or b"", CHANGES_KEPT, *packed, _FREE, aliases],
        )
        if change:
            self._last_change = change
            self._unsure.clear()
        return bool(change)

    def _catch_up(self, changes: list[Any]) -> bool:
        """False if they do not begin with our last: we fell behind, or Redis was rolled back."""
        if self._last_change is None or (changes and not self._last_change):
            self._last_change, self._table = None, StoryTable(self._closeness)
            self._read([int.from_bytes(slot, "little") for slot in self._store.hkeys(CENTROIDS)])
        elif (changes[0][0] if changes else b"") == self._last_change:
            for _, (_, slots) in changes[1:]:
                self._unsure.update(np.frombuffer(slots, np.uint16).tolist())
            self._read(list(self._unsure))
        else:
            self._last_change = None
            return False
        self._unsure.clear()
        self._last_change = changes[-1][0] if changes else b""
        return True

    def _read(self, slots: list[int]) -> None:
        if slots:
            records = self._store.hmget(CENTROIDS, [slot.to_bytes(2, "little") for slot in slots])
            stories = np.frombuffer(b"".join(record or _FREE for record in records), STORY)
            self._table.restore(slots, stories)
