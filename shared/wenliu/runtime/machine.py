"""The memory and the cores that this process may use: the machine's, or its container's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_memory(root: Path = Path("/")) -> int:
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = _cgroup_values(root, "memory", ["memory.max"], ["memory.limit_in_bytes"])
    return min([machine, *(limit for (limit,) in limits)])


def usable_cores(root: Path = Path("/")) -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    machine = len(affinity(0)) if affinity else os.cpu_count() or 1
    quotas = _cgroup_values(root, "cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min([machine, *(math.ceil(quota / period) for quota, period in quotas if quota > 0)])


def _cgroup_values(
    root: Path, controller: str, v2_files: list[str], v1_files: list[str]
) -> Iterator[list[int]]:
    """The numbers in these files, for this process's cgroup and for each one above it."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        group, files = Path(path.lstrip("/")), v1_files if controllers else v2_files
        for level in (group, *group.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            # No limit is written as "max", and a container sees only its own level.
            with suppress(OSError, ValueError):
                yield [int(word) for name in files for word in (folder / name).read_text().split()]
