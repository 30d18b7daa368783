"""Rewrites of Redis's log and compactions of Kvrocks, which remove deleted text from the disk."""

import logging
import threading
import time
from pathlib import Path

from redis import ResponseError

from wenliu.storage.capacity import DISK_FLOOR_BYTES, files_of, free_bytes
from wenliu.storage.checks import primaries
from wenliu.storage.connection import Store
from wenliu.storage.kvrocks import Kvrocks

# A rewrite copies all that Redis holds, so a larger Redis waits longer between two.
BYTES_A_SECOND = 1 << 20
MAX_SECONDS = 3600


def has_room_to_rewrite(folder: Path | None, used_memory: int) -> bool:
    """A rewrite that filled the disk would end Redis."""
    return folder is None or free_bytes(folder) > used_memory + 2 * DISK_FLOOR_BYTES


def rewrite_logs(
    store: Store, folder: Path | None, min_seconds: float, stopping: threading.Event
) -> None:
    """A worker that has each node rewrite its file, if anything was written since the last time."""
    rewritten: dict[int, float] = {}
    while not stopping.wait(min_seconds):
        for number, node in enumerate(primaries(store)):
            files = files_of(node)
            interval = min(files.data_bytes / BYTES_A_SECOND, MAX_SECONDS)
            if (
                files.changed
                and not files.rewriting
                and (number not in rewritten or time.monotonic() >= rewritten[number] + interval)
                and has_room_to_rewrite(folder, files.data_bytes)
            ):
                rewritten[number] = time.monotonic()
                try:
                    node.execute_command("COMPACT" if isinstance(node, Kvrocks) else "BGREWRITEAOF")
                except ResponseError as error:
                    logging.getLogger("wenliu").warning(
                        "deleted text stays in Redis's log until it is rewritten: %s", error
                    )
