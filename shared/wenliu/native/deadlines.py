"""Stops a query when its time is up or its caller has left, inside kernels too.

Within `TimeLimit`, kernels poll `overdue.is_overdue` and return early. Their results are then
meaningless: call `check_deadline` before keeping one beyond the query.
"""

import ctypes
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from wenliu.errors import InvalidInput, Unavailable

Result = TypeVar("Result")

# A query that needs more CPU time than this on the event loop starts again in a thread.
EVENT_LOOP_SECONDS = 0.005
# What kernels see: a query stops once both clocks have passed these nanoseconds.
WALL_TIME, CPU_TIME, STOPPED = range(3)
_Limits = ctypes.c_int64 * 3
_now = partial(time.clock_gettime_ns, time.CLOCK_MONOTONIC)

# Python's own thread-specific storage can be read without the GIL.
LIMITS_KEY = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))()
ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(LIMITS_KEY))
_store = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(
    ("PyThread_tss_set", ctypes.pythonapi)
)


class NeedsThread(Exception):
    """The call would hold up the event loop. It has changed nothing, and may be run again."""


class Caller:
    """Whoever waits for one call."""

    def __init__(self, on_event_loop: bool = False) -> None:
        self.on_event_loop = on_event_loop
        self.has_left = False
        self._cancels: list[Callable[[], object]] = []
        self.limits = _Limits()
        # Of the `TimeLimit` that it is in.
        self.seconds = 0.0

    def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        outer, _thread.caller = _thread.caller, self
        try:
            return work(*arguments)
        finally:
            _thread.caller = outer

    def leave(self) -> None:
        """Any thread may call it."""
        self.has_left = True
        self.limits[STOPPED] = 1
        for cancel in self._cancels:
            cancel()

    def on_leave(self, cancel: Callable[[], object]) -> None:
        self._cancels.append(cancel)
        if self.has_left:
            cancel()

    def check(self) -> None:
        limits = self.limits
        if limits[STOPPED] or (
            _now() >= limits[WALL_TIME] and time.thread_time_ns() >= limits[CPU_TIME]
        ):
            raise self.reason()

    def reason(self) -> Exception:
        if self.on_event_loop:
            return NeedsThread()
        if self.has_left:
            return Unavailable("the caller has left")
        return InvalidInput(
            f"the query was stopped after {self.seconds:g} s; simplify it, or raise "
            "WENLIU_QUERY_TIMEOUT"
        )


class _Thread(threading.local):
    caller: Caller | None = None
    # The caller, while it is within a `TimeLimit`.
    limited: Caller | None = None


_thread = _Thread()


class TimeLimit:
    """Within another, the outer one holds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def __enter__(self) -> None:
        self._is_outer = not _thread.limited
        self._caller = caller = _thread.limited or _thread.caller or Caller()
        if self._is_outer:
            caller.seconds = seconds = self._seconds
            if caller.on_event_loop:
                # By CPU time, or a busy machine would send every query to a thread.
                seconds = min(seconds, EVENT_LOOP_SECONDS)
                caller.limits[CPU_TIME] = time.thread_time_ns() + int(1e9 * seconds)
            caller.limits[WALL_TIME] = _now() + int(1e9 * seconds)
            _store(LIMITS_KEY, ctypes.addressof(caller.limits))
            _thread.limited = caller
        else:
            caller.check()

    def __exit__(self, *_: object) -> None:
        if self._is_outer:
            _store(LIMITS_KEY, None)
            _thread.limited = None
        if self._caller.limits[STOPPED]:
            raise self._caller.reason()


def current_caller() -> Caller | None:
    return _thread.caller


def check_deadline() -> None:
    if caller := _thread.limited:
        caller.check()


def needs_thread() -> None:
    """Call it before anything that may wait, or run for long without `check_deadline`."""
    if (caller := _thread.caller) and caller.on_event_loop:
        raise NeedsThread
