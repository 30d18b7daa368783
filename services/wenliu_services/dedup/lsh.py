"""An LSH index of MinHash bands, which finds a sketch's candidates and assigns its group."""

from typing import NamedTuple

import numpy as np

from wenliu.core.text.hashing import GOLDEN, extend_hash
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import I32, I64, U32, U64, Bools, Records, kernel, noalloc, noalloc_inline
from wenliu_services.dedup.similarity import (
    MIN_JACCARD_TRUNCATED,
    Sketch,
    conflict,
    is_exact,
    is_near_duplicate,
    similarity,
)
from wenliu_services.dedup.sketches import BINS, DENSIFIED, SKETCH

# Texts at Jaccard 0.6 share one of 32 bands of 4 bins 99 times in 100. Band 0 is the fingerprint.
BAND_BINS = 4
BANDS = 1 + BINS // BAND_BINS
# Only this many of a bucket's newest sketches are read, which bounds the cost of many copies.
MAX_CHAIN_STEPS = 8
# The most Jaccard distance from a group's first document, which stops single-linkage chaining.
MAX_DRIFT = 0.75
LINK = np.dtype([("hash", "<u4"), ("older", "<u4")], align=True)  # a band's hash, and next slot
# For each id, deleted ones too: the lowest version that is not stale, and its sketch's slot.
LATEST = np.dtype([("next", "<i8"), ("slot", "<i8")], align=True)


class LshIndex(NamedTuple):
    """Sketches in order of arrival, with a chained hash table for each band.

    A slot is used once, and stops being live when its id is written again. Slot 0 means none.
    """

    sketches: Records
    live: Bools
    heads: U32  # [band, bucket]: the slot at the head of a chain
    links: Records  # [slot, band]
    visited_by: U32  # the last slot that took this one as a candidate


def empty_index(capacity: int) -> LshIndex:
    return LshIndex(
        np.zeros(capacity, SKETCH),
        np.zeros(capacity, np.bool_),
        np.zeros((BANDS, capacity), np.uint32),
        np.zeros((capacity, BANDS), LINK),
        np.zeros(capacity, np.uint32),
    )


@kernel
def assign_groups(
    index: LshIndex, first: int, latest: Records, numbers: I32, deletes: Bools
) -> tuple[U64, Bools]:
    """Index the sketches from slot `first` on, and put each in a group, in order.

    Write i has its sketch in slot first + i and its id's row at latest[numbers[i]]. Returns each
    write's group (0 for a delete) and whether it is newer than the id's last write.
    """
    sketches, links, end = index.sketches, index.links, first + len(numbers)
    groups, new = np.zeros(len(numbers), np.uint64), np.zeros(len(numbers), np.bool_)
    candidates = np.empty(BANDS * MAX_CHAIN_STEPS, np.uint32)
    _insert_bands(index, first, end)
    for place, number in enumerate(numbers):
        slot = first + place
        sketch, before = sketches[slot], latest[number].slot
        for band in range(BANDS):
            prefetch(links, links[min(slot + 1, end - 1), band].older * BANDS + band)
        if before and sketches[before].version == sketch.version:
            groups[place] = sketches[before].group
        elif not deletes[place]:
            # The group id hashes the version too, so an edited document leaves its old group.
            sketch.group = extend_hash(extend_hash(GOLDEN, sketch.key), sketch.version)
            _join_group(sketches, sketch, candidates[: _find_candidates(index, slot, candidates)])
            groups[place] = sketch.group
        new[place] = _set_latest(
            index.live, latest[number], sketch.version, 0 if deletes[place] else slot
        )
    return groups, new


@noalloc
def load_sketches(
    index: LshIndex, first: int, end: int, latest: Records, numbers: I32, versions: I64
) -> None:
    """Index the sketches in slots first:end, keeping their groups.

    `numbers` and `versions` describe those sketches and then any tombstones, which have no slot.
    """
    _insert_bands(index, first, end)
    for place, number in enumerate(numbers):
        slot = first + place if first + place < end else 0
        _set_latest(index.live, latest[number], versions[place], slot)


@noalloc_inline
def _set_latest(live: Bools, latest: Records, version: int, slot: int) -> bool:
    """Make `slot` (0 for a delete) the id's live sketch. Returns False if `version` is stale."""
    if version < latest["next"]:
        return False
    live[latest["slot"]], live[slot] = False, slot > 0
    latest["next"], latest["slot"] = version + 1, slot
    return True


@noalloc
def _insert_bands(index: LshIndex, first: int, end: int) -> None:
    """Hash each band of the sketches in slots first:end, and push them onto their buckets."""
    sketches, _, heads, links, _ = index
    for slot in range(np.uint64(first), np.uint64(end)):
        sketch = sketches[slot]
        links[slot, 0].hash = sketch.fingerprint[0] >> np.uint64(32)
        for band in range(1, BANDS):
            bins = 0
            for at in range((band - 1) * BAND_BINS, band * BAND_BINS):
                bins = bins * DENSIFIED + sketch.minhash[at] % DENSIFIED
            links[slot, band].hash = extend_hash(GOLDEN, bins) >> np.uint64(32)
    # A separate, short loop, so that its cache misses overlap.
    for slot in range(np.uint64(first), np.uint64(end)):
        for band in range(BANDS):
            link = links[slot, band]
            bucket = (np.uint64(link.hash) * np.uint64(len(sketches))) >> np.uint64(32)
            link.older, heads[band, bucket] = heads[band, bucket], slot


@noalloc
def _find_candidates(index: LshIndex, slot: int, candidates: U32) -> int:
    """List the older live slots that share a band with `slot`, and return how many.

    Dead slots are unlinked on the way. `slot` must be indexed already, and `candidates` must have
    room for BANDS * MAX_CHAIN_STEPS.
    """
    _, live, _, links, visited_by = index
    count = 0
    for band in range(BANDS):
        newer = own = links[slot, band]
        steps = 0
        while newer.older and steps < MAX_CHAIN_STEPS:
            other = newer.older
            if not live[other]:
                newer.older = links[other, band].older
                continue
            newer = links[other, band]
            steps += 1
            if newer.hash == own.hash and visited_by[other] != slot:
                visited_by[other] = slot
                candidates[count] = other
                count += 1
    return count


@noalloc
def _join_group(sketches: Records, sketch: Sketch, candidates: U32) -> None:
    """Join the most similar duplicate's group, unless a candidate in it has other numbers."""
    best = 0.0
    for candidate in candidates:
        other = sketches[candidate]
        jaccard = similarity(sketch, other)
        if jaccard < MIN_JACCARD_TRUNCATED:
            continue
        if is_exact(sketch, other):
            sketch.group, sketch.drift = other.group, other.drift
            return
        drift = other.drift + 1 - jaccard
        if jaccard <= best or drift > MAX_DRIFT or not is_near_duplicate(sketch, other, jaccard):
            continue
        has_conflict = conflict(sketch, other)
        for member in candidates:
            has_conflict = has_conflict or (
                sketches[member].group == other.group and conflict(sketch, sketches[member])
            )
        if not has_conflict:
            best, sketch.group, sketch.drift = jaccard, other.group, drift
