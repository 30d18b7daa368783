"""Sketches chained by band, so that a new one meets its likely copies and joins their group."""

from typing import NamedTuple

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import I32, I64, U32, U64, Bools, Records, accessor, kernel, loop
from wenliu_services.dedup.comparing import (
    CUT_ALIKE,
    Sketch,
    conflict,
    is_exact,
    reads_alike,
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
LINK = np.dtype([("hash", "<u4"), ("older", "<u4")], align=True)  # a band, and its chain's next
# Of each id, deleted ones too: the lowest version that would be news, and its sketch's slot.
HELD = np.dtype([("next", "<i8"), ("slot", "<i8")], align=True)


class Slots(NamedTuple):
    """Sketches in order of arrival. A slot is used once, and dies when its id is written again.

    Slot 0 stands for none.
    """

    sketches: Records
    live: Bools
    newest: U32  # [band, bucket]: the slot at the head of a chain
    links: Records  # [slot, band]
    met_by: U32  # the last slot that took this one as a candidate


def empty_slots(capacity: int) -> Slots:
    return Slots(
        np.zeros(capacity, SKETCH),
        np.zeros(capacity, np.bool_),
        np.zeros((BANDS, capacity), np.uint32),
        np.zeros((capacity, BANDS), LINK),
        np.zeros(capacity, np.uint32),
    )


@kernel
def assign_groups(
    slots: Slots, first: int, held: Records, numbers: I32, deletes: Bools
) -> tuple[U64, Bools]:
    """The group of each sketch from `first` on, and whether its write is news."""
    sketches, links, end = slots.sketches, slots.links, first + len(numbers)
    groups, new = np.zeros(len(numbers), np.uint64), np.zeros(len(numbers), np.bool_)
    candidates = np.empty(BANDS * CHAIN_STEPS, np.uint32)
    _link(slots, first, end)
    for place, number in enumerate(numbers):
        slot = first + place
        sketch, before = sketches[slot], held[number].slot
        for band in range(BANDS):
            prefetch(links, links[min(slot + 1, end - 1), band].older * BANDS + band)
        if before and sketches[before].version == sketch.version:
            groups[place] = sketches[before].group
        elif not deletes[place]:
            # Named after the write, so that an id which is replaced does not take its group along.
            sketch.group = extend_hash(extend_hash(GOLDEN, sketch.key), sketch.version)
            _join_group(sketches, sketch, candidates[: _meet(slots, slot, candidates)])
            groups[place] = sketch.group
        new[place] = _hold(slots.live, held[number], sketch.version, 0 if deletes[place] else slot)
    return groups, new


@loop
def take_in(slots: Slots, first: int, end: int, held: Records, numbers: I32, versions: I64) -> None:
    """Hold the sketches of these slots, with the groups that they have. Deletes follow them."""
    _link(slots, first, end)
    for place, number in enumerate(numbers):
        _hold(slots.live, held[number], versions[place], (first + place) * (first + place < end))


@accessor
def _hold(live: Bools, held: Records, version: int, slot: int) -> bool:
    if version < held["next"]:
        return False
    live[held["slot"]], live[slot] = False, slot > 0
    held["next"], held["slot"] = version + 1, slot
    return True


@loop
def _link(slots: Slots, first: int, end: int) -> None:
    sketches, _, newest, links, _ = slots
    for slot in range(np.uint64(first), np.uint64(end)):
        sketch = sketches[slot]
        links[slot, 0].hash = sketch.fingerprint[0] >> np.uint64(32)
        for band in range(1, BANDS):
            bins = 0
            for at in range((band - 1) * BAND_BINS, band * BAND_BINS):
                bins = bins * BORROWED + sketch.minhash[at] % BORROWED
            links[slot, band].hash = extend_hash(GOLDEN, bins) >> np.uint64(32)
    # A pass of its own, so short that many of its cache misses overlap.
    for slot in range(np.uint64(first), np.uint64(end)):
        for band in range(BANDS):
            link = links[slot, band]
            bucket = (np.uint64(link.hash) * np.uint64(len(sketches))) >> np.uint64(32)
            link.older, newest[band, bucket] = newest[band, bucket], slot


@loop
def _meet(slots: Slots, slot: int, candidates: U32) -> int:
    """List the live slots that share a band with this one, and unchain the dead on the way."""
    _, live, _, links, met_by = slots
    count = 0
    for band in range(BANDS):
        newer = own = links[slot, band]
        steps = 0
        while newer.older and steps < CHAIN_STEPS:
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


@loop
def _join_group(sketches: Records, sketch: Sketch, candidates: U32) -> None:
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
