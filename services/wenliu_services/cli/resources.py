"""How a server process takes memory and files from the system, and gives them back."""

import ctypes
import resource
import threading
import time
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# Freed memory goes back after a quiet interval, and after this many busy ones.
_TRIM_SECONDS, _BUSY_INTERVALS = 2.0, 15
_BUSY_SHARE = 0.1
_OPEN_FILES = 65_536


def manage_freed_memory() -> None:
    """By default glibc unmaps a batch's freed arrays, so the next batch page-faults again."""
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        # A trim does not reach the top of a thread's own arena.
        libc.mallopt(_M_ARENA_MAX, 1)
        threading.Thread(target=_keep_trimming, daemon=True).start()


def return_freed_memory() -> None:
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _keep_trimming() -> None:
    while True:
        for _ in range(_BUSY_INTERVALS):
            before = time.process_time()
            time.sleep(_TRIM_SECONDS)
            if time.process_time() - before < _BUSY_SHARE * _TRIM_SECONDS:
                break
        return_freed_memory()


def allow_many_files() -> None:
    """Search holds each mapped segment open, and the usual soft limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        with suppress(ValueError, OSError):
            wanted = _OPEN_FILES if hard < 0 else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
