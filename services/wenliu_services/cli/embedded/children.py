"""Child processes that are restarted when they die, and that die with their parent."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

_PR_SET_PDEATHSIG = 1
LONGEST_PAUSE_SECONDS = 5.0
STEADY_SECONDS = 10.0
STOP_SECONDS = 15.0


@dataclass
class Child:
    label: str
    command: list[str]
    environment: Mapping[str, str]
    lock: int
    is_ready: Callable[[], bool]

    def __post_init__(self) -> None:
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    @property
    def dead(self) -> bool:
        return self._process.poll() is not None

    def revive(self) -> None:
        """Call often. A child that keeps dying is restarted ever more slowly."""
        now = time.monotonic()
        if self._restart_at is None and self.dead:
            print(f"{self.label} died ({self._process.returncode}); restarting", file=sys.stderr)
            self._kill_group()
            steady = now - self._started > STEADY_SECONDS
            self._pause = 0.0 if steady else min(2 * self._pause + 0.1, LONGEST_PAUSE_SECONDS)
            self._restart_at = now + self._pause
        if self._restart_at is not None and now >= self._restart_at:
            self._restart_at = None
            self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def await_stop(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_SECONDS)
        if self._restart_at is None:
            self._kill_group()
        self._process.wait()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            self.command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            pass_fds=[self.lock],
            # Ctrl-C reaches the supervisor alone, which stops Redis last.
            start_new_session=True,
            preexec_fn=_dying_with(os.getpid()),
        )

    def _kill_group(self) -> None:
        """What the child itself started: a rewrite of Redis's log, or a browser."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)


def _dying_with(parent: int) -> Callable[[], None] | None:
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl

    def arrange() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

    return arrange
