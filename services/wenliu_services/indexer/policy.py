"""The merge policy: size-tiered, with rewrites of segments that have many deleted documents."""

from collections import defaultdict
from collections.abc import Mapping

from wenliu.engine.index.manifest import SegmentMeta
from wenliu.engine.index.postings import MAX_DOCUMENTS, MAX_MERGE_SEGMENTS

# Bounds the memory and the time of one merge, however long the documents are.
MAX_POSTINGS = 80_000_000
# Segments merge once they total this many times the largest of them. An idle partition merges its
# small ones sooner, as they are uncompressed. Rewriting the others would save a search very little.
GROWTH, IDLE_GROWTH = 15.0, 1.5
# As a share of the largest size.
SMALL = 1 / 32
# A segment is rewritten once this share of its documents is deleted.
BUSY_DELETED_SHARE = 0.5
IDLE_DELETED_SHARE = 0.1


def choose_merge(
    segments: Mapping[str, SegmentMeta], deleted: Mapping[str, int], idle: bool
) -> list[str]:
    """The segments to merge next, if any. `deleted` counts each one's deleted documents."""
    by_collection: dict[str, dict[str, SegmentMeta]] = defaultdict(dict)
    for name, meta in segments.items():
        by_collection[meta.collection][name] = meta
    for own in by_collection.values():
        may_merge = len(own) > 1 or deleted[next(iter(own))]
        if may_merge and (chosen := _choose_within(own, deleted, idle)):
            return chosen
    return []


def _choose_within(
    segments: Mapping[str, SegmentMeta], deleted: Mapping[str, int], idle: bool
) -> list[str]:
    def relative_size(name: str) -> float:
        meta = segments[name]
        return max(meta.documents / MAX_DOCUMENTS, meta.postings / MAX_POSTINGS)

    # Deletes in a small segment wait for its next merge, unless the partition is idle.
    candidates = [name for name in segments if idle or relative_size(name) >= 1 / 1024]
    if fully_deleted := [name for name in candidates if deleted[name] == segments[name].documents]:
        return fully_deleted[:MAX_MERGE_SEGMENTS]

    ascending = sorted(segments, key=relative_size)
    total, due = 0.0, 0
    for count, name in enumerate(ascending[:MAX_MERGE_SEGMENTS], 1):
        total += relative_size(name)
        if total > 1:
            # The size limit comes before the growth factor, so merge those that fit.
            if count > 2 and total - relative_size(name) >= 4 * relative_size(ascending[count - 2]):
                due = count - 1
            break
        growth = IDLE_GROWTH if idle and relative_size(name) < SMALL else GROWTH
        if total >= growth * relative_size(name) or count == MAX_MERGE_SEGMENTS:
            due = count
    if due:
        return sorted(ascending[:due])

    share = IDLE_DELETED_SHARE if idle else BUSY_DELETED_SHARE
    return [name for name in candidates if deleted[name] >= share * segments[name].documents][:1]
