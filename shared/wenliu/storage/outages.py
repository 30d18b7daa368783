"""Transient failures, which are not caused by the input and are retried."""

import logging
import threading
from collections.abc import Callable
from typing import TypeVar

from redis.exceptions import RedisClusterException, RedisError

from wenliu.errors import Overloaded, Unavailable

OUTAGES = (RedisError, RedisClusterException, Unavailable, Overloaded)

Result = TypeVar("Result")


class Stopping(Exception):
    """The process is shutting down, and leaves the work for its next start."""


def retry_on_outage(work: Callable[[], Result], stopping: threading.Event) -> Result:
    """Call `work` until it succeeds, with exponential backoff."""
    pause, reported = 0.05, ""
    while not stopping.is_set():
        try:
            return work()
        except OUTAGES as error:
            if str(error) != reported and not stopping.is_set():
                reported = str(error)
                logging.getLogger("wenliu").warning("waiting out a failure: %s", error)
        stopping.wait(pause)
        pause = min(2 * pause, 1.0)
    raise Stopping
