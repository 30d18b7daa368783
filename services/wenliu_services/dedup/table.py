"""Every document's sketch in memory, chained by band so that a new one meets its likely copies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.kernels import I32, Bools, Records, inline, kernel
from wenliu.text.hashing import GOLDEN, extend_hash
from wenliu_services.dedup.comparing import (
    CUT_ALIKE,
    Sketch,
    conflict,
    is_exact,
    reads_alike,
    similarities,
    similarity,
)
from wenliu_services.dedup.sketches import BINS, BORROWED, SKETCH

# Texts at Jaccard 0.6 share one of 32 bands of 4 bins 99 times in 100. Band 0 is the fingerprint.
BAND_BINS = 4
BANDS = 1 + BINS // BAND_BINS
# Only the newest of a chain are met, so that 10,000 copies of one text cost no more than ten.
CHAIN_STEPS = 8
# A group takes no document that may be further than this from its first, so groups cannot chain.
MAX_DRIFT = 0.75
NONE = -1
LINK = np.dtype([("hash", "<u4"), ("older", "<i4")], align=True)  # a band, and its chain's next


class Slots(NamedTuple):
    """Sketches in order of arrival. A slot is used once, and dies when its id is written again."""

    sketches: Records
    live: Bools
    newest: I32  # [band, bucket]: the slot at the head of a chain
    links: Records  # [slot, band]
    met_by: I32  # the last slot that took this one as a candidate


def _empty_slots(capacity: int) -> Slots:
    return Slots(
        np.zeros(capacity, SKETCH),
        np.zeros(capacity, np.bool_),
        np.full((BANDS, capacity), NONE, np.int32),
        np.empty((capacity, BANDS), LINK),
        np.full(capacity, NONE, np.int32),
    )


class SketchTable:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._slots = _empty_slots(0)
        self._ids: list[str] = []  # by slot
        self._slot_of: dict[str, int] = {}
        self._versions: dict[str, int] = {}  # of deleted documents too

    def assign(self, ids: Sequence[str], sketches: Records, deletes: Sequence[bool]) -> list[int]:
        """Apply writes in order, and set each sketch's group. Returns the new ones' places."""
        first = self._append(ids, sketches)
        replaced = [NONE] * len(ids)
        new, kept = [], []
        for place, version in enumerate(sketches["version"].tolist()):
            name = ids[place]
            replaced[place] = self._slot_of.get(name, NONE)
            if version > self._versions.get(name, -1):
                self._versions[name] = version
                new.append(place)
                if deletes[place]:
                    self._slot_of.pop(name, None)
                else:
                    self._slot_of[name] = first + place
                    kept.append(first + place)
        self._slots.live[kept] = True
        _assign_groups(self._slots, first, np.array(replaced, np.int32))
        sketches[:] = self._slots.sketches[first : len(self._ids)]
        return new

    def restore(self, ids: Sequence[str], records: Sequence[bytes | None]) -> None:
        """Take what is stored for distinct ids: a sketch, a tombstone or nothing."""
        sketched = {}
        for name, record in zip(ids, records, strict=True):
            self._versions.pop(name, None)
            if name in self._slot_of:
                self._slots.live[self._slot_of.pop(name)] = False
            if record:
                self._versions[name] = int.from_bytes(record[:8], "little")
                if len(record) == SKETCH.itemsize:
                    sketched[name] = record
        self._keep(list(sketched), np.frombuffer(b"".join(sketched.values()), SKETCH))

    def nearest(self, sketch: Sketch, least: float, limit: int) -> list[str]:
        """Documents of its group or at least so similar, by a scan of all, the closest first."""
        used = len(self._ids)
        sketches = self._slots.sketches[:used]
        alike = similarities(sketches, sketch)
        wanted = (alike >= least) | (sketches["group"] == sketch["group"])
        found = np.flatnonzero(wanted & self._slots.live[:used])
        found = found[np.argsort(-alike[found], kind="stable")[:limit]]
        return [self._ids[slot] for slot in found]

    def _keep(self, ids: Sequence[str], sketches: Records) -> None:
        first = self._append(ids, sketches)
        self._slot_of.update(zip(ids, range(first, len(self._ids)), strict=True))
        self._slots.live[first : len(self._ids)] = True
        _link(self._slots, first, len(self._ids))

    def _append(self, ids: Sequence[str], sketches: Records) -> int:
        if len(self._ids) + len(ids) > len(self._slots.live):
            self._rebuild(room=len(ids))
        first = len(self._ids)
        self._ids += ids
        self._slots.sketches[first : len(self._ids)] = sketches
        return first

    def _rebuild(self, room: int) -> None:
        live = sorted(self._slot_of.values())
        ids, sketches = [self._ids[slot] for slot in live], self._slots.sketches[live]
        self._slots, self._ids = _empty_slots(max(2 * (len(live) + room), 4096)), []
        self._keep(ids, sketches)


@kernel
def _assign_groups(slots: Slots, first: int, replaced: I32) -> None:
    sketches, live = slots.sketches, slots.live
    candidates = np.empty(BANDS * CHAIN_STEPS, np.int32)
    for slot in range(first, first + len(replaced)):
        sketch, before = sketches[slot], replaced[slot - first]
        if before != NONE and sketches[before].version == sketch.version:
            sketch.group = sketches[before].group
            continue
        _link(slots, slot, slot + 1)
        count = _meet(slots, slot, candidates)
        _join_group(sketches, sketch, candidates[:count])
        if before != NONE and sketches[before].version < sketch.version:
            live[before] = False


@inline
def _band_hash(sketch: Sketch, band: int) -> np.uint64:
    if band == 0:
        return np.uint64(sketch.fingerprint[0]) >> np.uint64(32)
    bins = 0
    for at in range((band - 1) * BAND_BINS, band * BAND_BINS):
        bins = bins * BORROWED + sketch.minhash[at] % BORROWED
    return extend_hash(GOLDEN, bins) >> np.uint64(32)


@kernel
def _link(slots: Slots, first: int, end: int) -> None:
    sketches, _, newest, links, _ = slots
    for slot in range(first, end):
        for band in range(BANDS):
            hashed = _band_hash(sketches[slot], band)
            bucket = (hashed * np.uint64(len(sketches))) >> np.uint64(32)
            links[slot, band].hash = hashed
            links[slot, band].older = newest[band, bucket]
            newest[band, bucket] = slot


@kernel
def _meet(slots: Slots, slot: int, candidates: I32) -> int:
    """List the live slots that share a band with this one, and unchain the dead on the way."""
    _, live, _, links, met_by = slots
    count = 0
    for band in range(BANDS):
        newer = own = links[slot, band]
        steps = 0
        while newer.older != NONE and steps < CHAIN_STEPS:
            other = newer.older
            if not live[other]:
                newer.older = links[other, band].older
                continue
            newer = links[other, band]
            steps += 1
            if newer.hash == own.hash and met_by[other] != slot:
                met_by[other] = slot
                candidates[count] = other
                count += 1
    return count


@kernel
def _join_group(sketches: Records, sketch: Sketch, candidates: I32) -> None:
    """Take the group of the closest copy, unless the figures of any member met conflict."""
    best = 0.0
    for candidate in candidates:
        other = sketches[candidate]
        alike = similarity(sketch, other)
        if alike < CUT_ALIKE:
            continue
        if is_exact(sketch, other):
            sketch.group, sketch.drift = other.group, other.drift
            return
        drift = other.drift + 1 - alike
        if alike <= best or drift > MAX_DRIFT or not reads_alike(sketch, other, alike):
            continue
        refused = conflict(sketch, other)
        for member in candidates:
            refused = refused or (
                sketches[member].group == other.group and conflict(sketch, sketches[member])
            )
        if not refused:
            best, sketch.group, sketch.drift = alike, other.group, drift
