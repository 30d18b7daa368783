"""A fault that is not the document's stops its stage, and makes no flood of dead letters."""

import pytest

from wenliu.core.batch import Batch
from wenliu.errors import Unavailable
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.guard import GuardedStage
from wenliu.runtime.stream.stage import Stage
from wenliu.runtime.stream.watchdog import Watchdog
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document


class Failing(Stage):
    def __init__(self, fails_on):
        self.fails_on = fails_on

    def handle(self, batch):
        if any(self.fails_on(write.version) for write in batch.writes):
            raise MemoryError("no room")


def guarded(store, fails_on):
    return GuardedStage("tagger", Failing(fails_on), store, 1, Watchdog(60))


def batch(first, count, **flags):
    versions = range(first, first + count)
    writes = [Write(document=Document(id=str(at)), version=at, **flags) for at in versions]
    return Batch(writes, origin=1, start=1)


@pytest.mark.parametrize("size", [1, 500])
@pytest.mark.parametrize("fails_on", [lambda _: True, lambda version: version % 2])
def test_a_failing_stage_stops_says_why_and_resumes(store, size, fails_on):
    guard = guarded(store, fails_on)
    with pytest.raises(Unavailable, match=r"tagger stage .* stopped: MemoryError: no room"):
        for first in range(1, 500, size):
            guard.handle(batch(first, size), recovering=False)
    letters = DeadLetters(store, 1).count()
    assert letters <= (0 if size > 1 else 110) and "MemoryError" in guard.progress.problem

    guard.stage.fails_on = lambda _: False
    assert len(guard.handle(batch(first, size), recovering=False).writes) == size
    assert not guard.progress.problem and DeadLetters(store, 1).count() == letters


def test_a_delete_never_becomes_a_dead_letter(store):
    with pytest.raises(Unavailable):
        guarded(store, lambda _: True).handle(batch(1, 1, delete=True), recovering=False)
    assert DeadLetters(store, 1).count() == 0


def test_scattered_failures_and_failed_retries_never_stop_a_stage(store):
    guard = guarded(store, lambda version: version % 10 == 0 or version > 1000)
    for first in range(1, 1000, 100):
        guard.handle(batch(first, 100), recovering=False)
    guard.handle(batch(1001, 60, resubmitted=True), recovering=False)
    assert DeadLetters(store, 1).count() == 160


def test_the_stop_can_be_switched_off(store, monkeypatch):
    monkeypatch.setenv("WENLIU_MAX_FAILURES", "0")
    guarded(store, lambda _: True).handle(batch(1, 60), recovering=False)
    assert DeadLetters(store, 1).count() == 60
