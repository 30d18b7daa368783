"""Reads for health checks, which must answer even when what they ask does not."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from wenliu.errors import Unavailable

Result = TypeVar("Result")

TIMEOUT_SECONDS = 3.0


class Probe(Generic[Result]):
    """Runs `read` in a thread. While one is overdue, calls fail at once and start no more."""

    def __init__(self, subject: str, read: Callable[[], Result]) -> None:
        self._subject = subject
        self._read = read
        self._running: dict[Future[Result], float] = {}

    def __call__(self) -> Result:
        now = time.monotonic()
        since = min(list(self._running.values()), default=now)
        if now - since < TIMEOUT_SECONDS:
            answer: Future[Result] = Future()
            self._running[answer] = now
            thread = threading.Thread(target=self._run, args=[answer], daemon=True)
            thread.start()
            thread.join(TIMEOUT_SECONDS)
            if answer.done():
                return answer.result()
        raise Unavailable(f"{self._subject} has not answered for {time.monotonic() - since:.0f} s")

    def _run(self, answer: Future[Result]) -> None:
        try:
            answer.set_result(self._read())
        except Exception as error:
            answer.set_exception(error)
        finally:
            del self._running[answer]
