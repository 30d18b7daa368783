"""Child processes that are restarted when they die, and that die with their parent."""

import ctypes
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from wenliu.errors import WenliuError

_PR_SET_PDEATHSIG, _PR_SET_NAME = 1, 15
MAX_BACKOFF_SECONDS = 5.0
STEADY_SECONDS = 10.0
STOP_SECONDS = 15.0
# Forking saves each child its imports. On macOS it is unsafe once system frameworks are loaded,
# as NumPy and Numba load them.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


@dataclass
class Child:
    label: str
    run: Callable[[], object]  # must be picklable
    is_ready: Callable[[], bool]

    def __post_init__(self) -> None:
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    @property
    def dead(self) -> bool:
        return not self._process.is_alive()

    @property
    def exit_code(self) -> int | None:
        return cast(int | None, self._process.exitcode)

    def restart_if_dead(self) -> None:
        """Call periodically. Restarts a dead child with exponential backoff."""
        now = time.monotonic()
        if self._restart_at is None and self.dead:
            print(f"{self.label} died ({self._process.exitcode}); restarting", file=sys.stderr)
            self._kill_group()
            steady = now - self._started > STEADY_SECONDS
            self._pause = 0.0 if steady else min(2 * self._pause + 0.1, MAX_BACKOFF_SECONDS)
            self._restart_at = now + self._pause
        if self._restart_at is not None and now >= self._restart_at:
            self._restart_at = None
            self._start()

    def terminate(self) -> None:
        self._process.terminate()

    def await_stop(self) -> None:
        self._process.join(STOP_SECONDS)
        if self._restart_at is None:
            self._kill_group()
        self._process.join()

    def _start(self) -> None:
        self._started = time.monotonic()
        context: Any = multiprocessing.get_context(START_METHOD)
        self._process = context.Process(target=_main, args=[self.label, self.run, os.getpid()])
        self._process.start()

    def _kill_group(self) -> None:
        """Kill the child's own children, such as a Redis AOF rewrite or a browser."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(cast(int, self._process.pid), signal.SIGKILL)


def _main(label: str, run: Callable[[], object], parent: int) -> None:
    # Ctrl-C reaches the supervisor alone, which stops Redis last.
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        prctl(_PR_SET_NAME, label.encode())
    if os.getppid() == parent:
        try:
            run()
        except (WenliuError, OSError) as error:
            sys.exit(f"wenliu: {error}")
