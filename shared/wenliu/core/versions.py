"""Partitioning, and the versions that order writes. Both are part of the stored format."""

import xxhash

# A version is (epoch, offset, index in the batch) in 63 bits; an origin is its first two parts.
OFFSET_BITS = 40
PLACE_BITS = 12
# The last index stays free, so that a version plus one is still older than every later batch.
MAX_BATCH_WRITES = (1 << PLACE_BITS) - 1


def partition_of(document_id: str, partitions: int) -> int:
    return xxhash.xxh3_64_intdigest(document_id.encode()) % partitions


def make_origin(epoch: int, offset: int) -> int:
    return epoch << OFFSET_BITS | offset


def split_origin(origin: int) -> tuple[int, int]:
    return divmod(origin, 1 << OFFSET_BITS)


def make_version(origin: int, index: int) -> int:
    return origin << PLACE_BITS | index
