"""Every document's sketch in memory, and the entries that tell other replicas of them."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from wenliu.native.hash_table import KeyedRows
from wenliu.native.jit import Records
from wenliu.storage.journal import pack_arrays, unpack_arrays
from wenliu.storage.ledger import Decision, Stamps
from wenliu_services.dedup.comparing import Sketch, similarities
from wenliu_services.dedup.grouping import HELD, assign_groups, empty_slots, take_in
from wenliu_services.dedup.sketches import SKETCH

TOMBSTONE = np.dtype([("key", "<u8"), ("version", "<i8")])
_ENTRY = (SKETCH, TOMBSTONE, np.dtype(np.uint8))  # the last is the sketches' ids, end to end
_NO_TOMBSTONES = np.zeros(0, TOMBSTONE)
_LEAST_SLOTS = 1 << 15


class SketchTable:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._slots = empty_slots(_LEAST_SLOTS)
        self._ids = [b""]  # by slot
        self._held = KeyedRows(HELD)
        # The first slot of the last decision, its documents' numbers, and what they held before.
        self._before = 1, np.zeros(0, np.int32), np.zeros(0, HELD)

    def assign(self, stamps: Stamps, sketches: Records) -> Decision:
        """Apply writes in order. The verdicts are their groups, or 0 for a delete."""
        ids, keys, versions, deletes = stamps
        sketches["key"], sketches["version"] = keys, versions
        sketches["id_size"] = list(map(len, ids))
        first, numbers = self._append(ids, sketches), self._held.add(keys)
        self._before = first, numbers, self._held.rows.take(numbers)
        groups, new = assign_groups(self._slots, first, self._held.rows, numbers, deletes)
        if not np.count_nonzero(new):
            return Decision(groups, None)
        tombstones = _NO_TOMBSTONES
        if np.count_nonzero(deletes):
            tombstones = sketches[new & deletes][["key", "version"]].astype(TOMBSTONE)
        return Decision(groups, self._entry(first + (new > deletes).nonzero()[0], tombstones))

    def undo(self) -> None:
        first, numbers, before = self._before
        self._slots.live[first : len(self._ids)] = False
        self._held.rows[numbers] = before
        # What was replaced may have left its chains, so it takes a new slot.
        slots = np.unique(before["slot"][~self._slots.live[before["slot"]] & (before["slot"] > 0)])
        self._held.rows[numbers[np.isin(before["slot"], slots)]] = 0
        self._take_in([self._ids[slot] for slot in slots], self._slots.sketches.take(slots))
        self._before = len(self._ids), numbers[:0], before[:0]

    def restore(self, entry: bytes) -> None:
        sketches, tombstones, spelled = unpack_arrays(_ENTRY, entry)
        ends, ids = pairwise([0, *sketches["id_size"].cumsum().tolist()]), spelled.tobytes()
        self._take_in([ids[start:end] for start, end in ends], sketches, tombstones)

    def still_true(self, entries: Sequence[bytes]) -> bytes:
        sketches, tombstones, _ = unpack_arrays(_ENTRY, *entries)
        keys, versions = _writes(sketches, tombstones)
        held = self._held.rows_of(keys)
        true = held["next"] == versions + 1
        deleted = true & (held["slot"] == 0)
        tombstones = np.rec.fromarrays([keys[deleted], versions[deleted]], TOMBSTONE)
        return self._entry(held["slot"][true & ~deleted], tombstones)

    def true_bytes(self) -> int:
        sizes = self._slots.sketches["id_size"][self._slots.live]
        tombstones = self._held.count - len(sizes)
        return int(sizes.sum()) + len(sizes) * SKETCH.itemsize + tombstones * TOMBSTONE.itemsize

    def nearest(self, sketch: Sketch, least: float, limit: int) -> list[str]:
        """Documents of its group or at least so similar, by a scan of all, the closest first."""
        used = len(self._ids)
        sketches = self._slots.sketches[:used]
        alike = similarities(sketches, sketch)
        wanted = (alike >= least) | (sketches["group"] == sketch["group"])
        found = np.flatnonzero(wanted & self._slots.live[:used])
        found = found[np.argsort(-alike[found], kind="stable")[:limit]]
        return [self._ids[slot].decode() for slot in found]

    def _entry(self, slots: Records, tombstones: Records) -> bytes:
        ids = b"".join(map(self._ids.__getitem__, slots.tolist()))
        return pack_arrays(self._slots.sketches.take(slots), tombstones, np.frombuffer(ids, "u1"))

    def _take_in(
        self, ids: list[bytes], sketches: Records, tombstones: Records = _NO_TOMBSTONES
    ) -> None:
        first = self._append(ids, sketches)
        keys, versions = _writes(sketches, tombstones)
        numbers = self._held.add(keys)
        take_in(self._slots, first, len(self._ids), self._held.rows, numbers, versions)

    def _append(self, ids: list[bytes], sketches: Records) -> int:
        if len(self._ids) + len(ids) > len(self._slots.live):
            self._rebuild(room=len(ids))
        first = len(self._ids)
        self._ids += ids
        # As bytes, since NumPy copies records field by field.
        self._slots.sketches[first : len(self._ids)].view(np.uint8)[:] = sketches.view(np.uint8)
        return first

    def _rebuild(self, room: int) -> None:
        live = self._slots.live
        ids, sketches = (
            list(compress(self._ids, live.tolist())),
            self._slots.sketches.compress(live),
        )
        self._slots, self._ids = empty_slots(max(2 * (len(ids) + room), _LEAST_SLOTS)), [b""]
        self._held.rows[self._held.rows["slot"] > 0] = 0
        self._take_in(ids, sketches)


def _writes(sketches: Records, tombstones: Records) -> list[Records]:
    """The keys of both, and their versions."""
    return [np.concatenate([sketches[name], tombstones[name]]) for name in ("key", "version")]
