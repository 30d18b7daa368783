"""Ends the process when a stage hangs, since a thread inside a kernel cannot be stopped."""

import faulthandler
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Watchdog:
    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._since: dict[int, float] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._since[threading.get_ident()] = time.monotonic()
        try:
            yield
        finally:
            del self._since[threading.get_ident()]

    def run(self, stopping: threading.Event) -> None:
        # The timer needs no GIL, so it also catches a hang that keeps this loop from running.
        interval = min(self._limit / 4, 5)
        while True:
            now = time.monotonic()
            left = self._limit - (now - min(list(self._since.values()), default=now))
            faulthandler.dump_traceback_later(max(left, 0.001), exit=True)
            if stopping.wait(interval):
                faulthandler.cancel_dump_traceback_later()
                return
