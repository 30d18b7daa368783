"""Whether Redis has memory and disk left for more documents."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from wenliu.storage.checks import memory, primaries
from wenliu.storage.connection import Store
from wenliu.storage.kvrocks import Kvrocks

# The rest of Redis's memory is for the backlog to drain into, and for merges.
MAX_MEMORY_SHARE = 0.8
# Likewise of its disk, where deletes need room too.
DISK_RESERVE_BYTES = 64 << 20
# Redis exits when a write to its log fails, so below this it is given no writes at all.
DISK_FLOOR_BYTES = 8 << 20


class Files(NamedTuple):
    """What matters for a rewrite of Redis's log, or for a compaction of Kvrocks."""

    data_bytes: int
    changed: bool  # since the last rewrite
    rewriting: bool


def files_of(node: Store) -> Files:
    if isinstance(node, Kvrocks):
        info: Any = node.info("keyspace", "rocksdb")
        return Files(info["used_db_size"], True, info["is_compacting"] == "yes")
    report = node.info("memory", "persistence")
    changed = report.get("aof_current_size", 0) > report.get("aof_base_size", 0)
    return Files(report["used_memory"], changed, bool(report.get("aof_rewrite_in_progress")))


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
        needed += sum(
            one.data_bytes for one in map(files_of, primaries(store)) if not one.rewriting
        )
    if free >= needed:
        return None
    return f"the disk of {folder} is full: {free >> 20} MB is free, and {needed >> 20} MB must be"
