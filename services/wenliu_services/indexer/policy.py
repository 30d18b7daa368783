"""Which segments to merge next."""

from collections.abc import Mapping

from wenliu.engine.index.manifest import Listing
from wenliu.engine.index.postings import MAX_DOCUMENTS, MAX_PARTS

# Bounds the memory and the time of one merge, however long the documents are.
MAX_POSTINGS = 80_000_000
# Segments merge once they outweigh the largest of them this many times. While documents stream in,
# few rewrites matter most; at rest, few segments do.
BUSY_GROWTH = 15.0
RESTING_GROWTH = 1.5
# A segment is rewritten once this share of its documents is dead.
BUSY_DEAD_SHARE = 0.5
RESTING_DEAD_SHARE = 0.1


def choose_parts(
    segments: Mapping[str, Listing], dead: Mapping[str, int], resting: bool
) -> list[str]:
    """Nothing, if no merge is due."""

    def fullness(name: str) -> float:
        documents, postings, _ = segments[name]
        return max(documents / MAX_DOCUMENTS, postings / MAX_POSTINGS)

    # A small segment's dead can wait for its next merge, unless there is time to spare.
    worthwhile = [name for name in segments if resting or fullness(name) >= 1 / 1024]
    if hollow := [name for name in worthwhile if dead[name] == segments[name].documents]:
        return hollow[:MAX_PARTS]

    ascending = sorted(segments, key=fullness)
    growth = RESTING_GROWTH if resting else BUSY_GROWTH
    total, due = 0.0, 0
    for count, name in enumerate(ascending[:MAX_PARTS], 1):
        total += fullness(name)
        if total > 1:
            # What is left would never grow enough, so it goes as far as it can.
            if count > 2 and total - fullness(name) >= 4 * fullness(ascending[count - 2]):
                due = count - 1
            break
        if total >= growth * fullness(name) or count == MAX_PARTS:
            due = count
    if due:
        return sorted(ascending[:due])

    share = RESTING_DEAD_SHARE if resting else BUSY_DEAD_SHARE
    return [name for name in worthwhile if dead[name] >= share * segments[name].documents][:1]
