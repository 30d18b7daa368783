"""Errors of Faust and aiokafka in our log. They repeat many times a second in an outage."""

import logging
import time
from functools import cache

REPEAT_SECONDS = 30
# Our subclasses of Faust's classes log under the name of their module.
_LIBRARIES = ("faust", "mode", "aiokafka", f"{__package__}.subscription")


class _Forwarder(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[tuple[str, int], float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        line, now = (record.pathname, record.lineno), time.monotonic()
        if now >= self._quiet_until.get(line, 0):
            self._quiet_until[line] = now + REPEAT_SECONDS
            cause = f" ({record.exc_info[1]!r})" if record.exc_info else ""
            logging.getLogger("wenliu").error("Kafka: %s%s", record.getMessage(), cause)


@cache
def forward_library_errors() -> None:
    forwarder = _Forwarder()
    for logger in map(logging.getLogger, _LIBRARIES):
        logger.setLevel(logging.ERROR)
        logger.addHandler(forwarder)
        logger.propagate = False
