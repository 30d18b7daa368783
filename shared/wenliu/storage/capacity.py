"""Whether Redis has memory and disk left for more documents."""

import shutil
from pathlib import Path

from wenliu.storage.checks import memory, primaries
from wenliu.storage.connection import Store

# The rest of Redis's memory is for the backlog to drain into, and for merges.
MAX_MEMORY_SHARE = 0.8
# Likewise of its disk, where deletes need room too.
DISK_RESERVE_BYTES = 64 << 20
# Redis exits when a write to its log fails, so below this it is given no writes at all.
DISK_FLOOR_BYTES = 8 << 20


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def memory_shortage(store: Store) -> str | None:
    for used, limit in memory(store):
        if limit and used > MAX_MEMORY_SHARE * limit:
            return (
                f"Redis holds {used >> 20} MB of its {limit >> 20} MB; "
                "delete documents or give it more memory"
            )
    return None


def disk_shortage(folder: Path | None, store: Store | None = None) -> str | None:
    """With `store`, there must also be room to rewrite its log, which is how deletes free disk."""
    if folder is None:
        return None
    free, needed = free_bytes(folder), DISK_RESERVE_BYTES
    if store is not None and free >= needed:
        for node in primaries(store):
            report = node.info("memory", "persistence")
            needed += 0 if report.get("aof_rewrite_in_progress") else report["used_memory"]
    if free >= needed:
        return None
    return f"the disk of {folder} is full: {free >> 20} MB is free, and {needed >> 20} MB must be"
