"""Isolates poison documents, so that one never blocks the others. Both runners use it."""

import logging
import math
import threading
import time
from collections import defaultdict
from contextlib import suppress
from typing import NoReturn

from pydantic import Field

from wenliu.core.batch import Batch
from wenliu.errors import Unavailable
from wenliu.runtime.settings import FromEnvironment
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.stage import Stage
from wenliu.runtime.stream.watchdog import Watchdog
from wenliu.storage.connection import Store, key, partition_tag, script
from wenliu.storage.outages import OUTAGES
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.status_pb2 import ServiceProgress

logger = logging.getLogger("wenliu")

# After this many crashes a batch is split into single writes, and a single write is dead-lettered.
MAX_CRASHES = 2
# So many successes make up for one failure. A stage that fails more often than that will stop.
SUCCESSES_PER_FAILURE = 4

_COUNT_ATTEMPT = """
local attempts = redis.call('INCRBY', KEYS[1], ARGV[1])
redis.call('EXPIRE', KEYS[1], attempts > 0 and 86400 or 0)
return attempts
"""

# During recovery batches run one at a time, to blame the batch that crashed.
_recovery_lock = threading.Lock()


class GuardSettings(FromEnvironment):
    # A stage stops once more writes than this have failed in a row. With 0 it never does.
    max_failures: int = Field(default=50, ge=0)


def _blame_on_stage(write: Write) -> float:
    """A delete has no text to fail on, and a dead letter's retry has failed before."""
    if write.delete:
        return math.inf
    return 0 if write.resubmitted and not write.reprocess else 1


class GuardedStage:
    def __init__(
        self, name: str, stage: Stage, store: Store, partitions: int, watchdog: Watchdog
    ) -> None:
        self.name = name
        self.stage = stage
        self.progress = ServiceProgress()
        self._watchdog = watchdog
        self._max_failures = GuardSettings().max_failures or math.inf
        # By partition: a leaky bucket of recent failures, and why the stage has stopped there.
        self._failures: dict[int, float] = defaultdict(float)
        self._stopped: dict[int, str] = {}
        self._dead_letters = DeadLetters(store, partitions)
        self._count_attempt = script(store, _COUNT_ATTEMPT)

    def handle(self, batch: Batch, recovering: bool) -> Batch:
        """Returns the processed batch without its dead letters. Outages are raised.

        A batch is in recovery if it was pending when the process started, so it may have crashed
        the previous process. Only then is each attempt counted in Redis beforehand.
        """
        began = time.perf_counter()
        if self._failure(batch, f"{batch.start}" if recovering and batch.writes else None):
            batch = self._handle_one_by_one(batch, recovering)
        leaked = len(batch.writes) / SUCCESSES_PER_FAILURE
        self._failures[batch.partition] = max(self._failures[batch.partition] - leaked, 0)
        if self._stopped.pop(batch.partition, None):
            self.progress.problem = next(iter(list(self._stopped.values())), "")
            logger.warning("%s works again on partition %d", self.name, batch.partition)
        counts = self.progress.status
        counts.documents += len(batch.writes)
        counts.batches += bool(batch.writes)
        counts.seconds += time.perf_counter() - began
        origins = self.progress.origins
        origins[batch.partition] = max(origins[batch.partition], batch.origin)
        return batch

    def _handle_one_by_one(self, batch: Batch, recovering: bool) -> Batch:
        survivors: list[Batch] = []
        failed, failures = [], self._failures[batch.partition]
        for index, write in enumerate(batch.writes):
            single = batch.single(index)
            if reason := self._failure(single, f"{batch.start}.{index}" if recovering else None):
                failed.append((write, reason))
                failures += _blame_on_stage(write)
                if failures - len(survivors) / SUCCESSES_PER_FAILURE > self._max_failures:
                    self._stop(batch.partition, reason)
            else:
                survivors.append(single)
        for write, reason in failed:
            logger.error("%s gave up on %r: %s", self.name, write.document.id, reason)
            self._dead_letters.add(batch.partition, write, self.name, reason)
            self.progress.status.dead_letters += 1
        self._failures[batch.partition] = failures
        # Only now may the stage record that it has seen these entries.
        closing = batch.emptied()
        self.stage.handle(closing)
        return closing.joined(survivors)

    def _stop(self, partition: int, reason: str) -> NoReturn:
        """It counts as an outage, so the batch is tried again until the fault is gone."""
        self.progress.problem = self._stopped[partition] = (
            f"the {self.name} stage fails on too many writes, and has stopped: {reason[:300]}. "
            "Nothing is lost. Remove the cause, or start with WENLIU_MAX_FAILURES=0 to make "
            "dead letters of them"
        )
        raise Unavailable(self._stopped[partition])

    def _failure(self, batch: Batch, attempt: str | None) -> str | None:
        if attempt is None:
            return self._try(batch)
        counter = [key(partition_tag(batch.partition), "attempts", self.name, attempt)]
        with _recovery_lock:
            crashes = self._count_attempt(counter, [1]) - 1
            try:
                if crashes >= MAX_CRASHES:
                    return "it crashed or hung its process, again and again"
                return self._try(batch)
            finally:
                with suppress(*OUTAGES):
                    self._count_attempt(counter, [-1])

    def _try(self, batch: Batch) -> str | None:
        try:
            with self._watchdog.watching():
                self.stage.handle(batch)
        except OUTAGES:
            raise
        except Exception as error:
            # A single write covers no entry, and its reason is logged with its dead letter.
            if batch.origin and batch.partition not in self._stopped:
                logger.exception("%s failed on a batch of %d", self.name, len(batch.writes))
            return f"{type(error).__name__}: {error}"
        return None
