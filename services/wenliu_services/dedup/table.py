"""Documents' sketches in memory, and the journal entries that replicate them."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from wenliu.native.hash_table import KeyedRows
from wenliu.native.jit import Records
from wenliu.storage.journal import pack_arrays, unpack_arrays
from wenliu.storage.ledger import Decision, WriteHeaders
from wenliu.storage.tombstones import Expiry
from wenliu_services.dedup.lsh import LATEST, assign_groups, empty_index, load_sketches
from wenliu_services.dedup.similarity import Sketch, similarities
from wenliu_services.dedup.sketches import SKETCH

TOMBSTONE = np.dtype([("key", "<u8"), ("version", "<i8")])
_ENTRY = (SKETCH, TOMBSTONE, np.dtype(np.uint8))  # the last is the sketches' ids, end to end
_NO_TOMBSTONES = np.zeros(0, TOMBSTONE)
_MIN_SLOTS = 1 << 15


class SketchTable:
    """Not thread-safe."""

    def __init__(self, window: int = 0) -> None:
        """With a `window`, it holds that many of the newest documents, and up to a quarter more."""
        self._window = window
        self._index = empty_index(_MIN_SLOTS)
        self._ids = [b""]  # by slot
        self._latest = KeyedRows(LATEST)
        # For undo: the last batch's first slot, its ids' row numbers, and those rows' old values.
        self._undo = 1, np.zeros(0, np.int32), np.zeros(0, LATEST)

    def assign(self, headers: WriteHeaders, sketches: Records) -> Decision:
        """Apply writes in order. The result has each one's group, or 0 for a delete."""
        ids, keys, versions, deletes = headers
        sketches["key"], sketches["version"] = keys, versions
        sketches["id_size"] = list(map(len, ids))
        first, numbers = self._append(ids, sketches), self._latest.add(keys)
        self._undo = first, numbers, self._latest.rows.take(numbers)
        groups, new = assign_groups(self._index, first, self._latest.rows, numbers, deletes)
        if not np.count_nonzero(new):
            return Decision(groups, None)
        tombstones = _NO_TOMBSTONES
        if np.count_nonzero(deletes):
            tombstones = sketches[new & deletes][["key", "version"]].astype(TOMBSTONE)
        return Decision(groups, self._entry(first + (new > deletes).nonzero()[0], tombstones))

    def undo(self) -> None:
        first, numbers, before = self._undo
        self._index.live[first : len(self._ids)] = False
        self._latest.rows[numbers] = before
        # A replaced sketch may have been unlinked from its buckets, so it takes a new slot.
        slots = np.unique(before["slot"][~self._index.live[before["slot"]] & (before["slot"] > 0)])
        self._latest.rows[numbers[np.isin(before["slot"], slots)]] = 0
        self._load([self._ids[slot] for slot in slots], self._index.sketches.take(slots))
        self._undo = len(self._ids), numbers[:0], before[:0]

    def restore(self, entry: bytes) -> None:
        sketches, tombstones, id_bytes = unpack_arrays(_ENTRY, entry)
        ends, ids = pairwise([0, *sketches["id_size"].cumsum().tolist()]), id_bytes.tobytes()
        self._load([ids[start:end] for start, end in ends], sketches, tombstones)

    def compacted(self, entries: Sequence[bytes]) -> bytes:
        sketches, tombstones, _ = unpack_arrays(_ENTRY, *entries)
        keys, versions = _writes(sketches, tombstones)
        latest = self._latest.rows_of(keys)
        current = latest["next"] == versions + 1
        deleted = current & (latest["slot"] == 0)
        tombstones = np.rec.fromarrays([keys[deleted], versions[deleted]], TOMBSTONE)
        return self._entry(latest["slot"][current & ~deleted], tombstones)

    def expire(self, expiry: Expiry) -> None:
        self._latest = expiry.without_expired(self._latest, self._latest.rows["slot"] == 0)

    def live_bytes(self) -> int:
        sizes = self._index.sketches["id_size"][self._index.live]
        tombstones = self._latest.count - len(sizes)
        return int(sizes.sum()) + len(sizes) * SKETCH.itemsize + tombstones * TOMBSTONE.itemsize

    def nearest(self, sketch: Sketch, min_similarity: float, limit: int) -> list[str]:
        """The ids in its group or at least this similar, best first, by a linear scan."""
        used = len(self._ids)
        sketches = self._index.sketches[:used]
        jaccard = similarities(sketches, sketch)
        wanted = (jaccard >= min_similarity) | (sketches["group"] == sketch["group"])
        found = np.flatnonzero(wanted & self._index.live[:used])
        found = found[np.argsort(-jaccard[found], kind="stable")[:limit]]
        return [self._ids[slot].decode() for slot in found]

    def _entry(self, slots: Records, tombstones: Records) -> bytes:
        ids = b"".join(map(self._ids.__getitem__, slots.tolist()))
        return pack_arrays(self._index.sketches.take(slots), tombstones, np.frombuffer(ids, "u1"))

    def _load(
        self, ids: list[bytes], sketches: Records, tombstones: Records = _NO_TOMBSTONES
    ) -> None:
        first = self._append(ids, sketches)
        keys, versions = _writes(sketches, tombstones)
        numbers = self._latest.add(keys)
        load_sketches(self._index, first, len(self._ids), self._latest.rows, numbers, versions)

    def _append(self, ids: list[bytes], sketches: Records) -> int:
        if len(self._ids) + len(ids) > len(self._index.live):
            self._rebuild(room=len(ids))
        first = len(self._ids)
        self._ids += ids
        # As bytes, since NumPy copies records field by field.
        self._index.sketches[first : len(self._ids)].view(np.uint8)[:] = sketches.view(np.uint8)
        return first

    def _rebuild(self, room: int) -> None:
        live = self._index.live
        slots = np.flatnonzero(live)
        capacity = 2 * (len(slots) + room)
        if window := self._window:
            # The rows of these are left as tombstones, which expire.
            live[slots[np.argsort(self._index.sketches["version"][slots])[:-window]]] = False
            capacity = min(capacity, 1 + window + window // 4 + room)
        ids, sketches = (
            list(compress(self._ids, live.tolist())),
            self._index.sketches.compress(live),
        )
        self._index, self._ids = empty_index(max(capacity, _MIN_SLOTS)), [b""]
        self._latest.rows[self._latest.rows["slot"] > 0] = 0
        self._load(ids, sketches)


def _writes(sketches: Records, tombstones: Records) -> list[Records]:
    """The keys of both, and their versions."""
    return [np.concatenate([sketches[name], tombstones[name]]) for name in ("key", "version")]
