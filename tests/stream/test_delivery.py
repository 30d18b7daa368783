"""The delivery rules that both runners share, on a real Redis."""

import subprocess
import sys

import numpy as np
import pytest
import redis
from hypothesis import given, settings
from hypothesis import strategies as st

from wenliu import Segmenter
from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.core.versions import MAX_BATCH_WRITES, make_origin
from wenliu.core.writes import move_text_out, whole_document
from wenliu.engine.index.postings import MAX_DOCUMENTS
from wenliu.errors import InvalidInput, Overloaded
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.guard import GuardedStage
from wenliu.runtime.stream.kafka.wire import decode, encode
from wenliu.runtime.stream.log import Entry, Span, contiguous_runs, epoch_of
from wenliu.runtime.stream.positions import Position
from wenliu.runtime.stream.stage import Stage
from wenliu.runtime.stream.versioning import Versioner
from wenliu.runtime.stream.watchdog import Watchdog
from wenliu.v1 import batch_pb2
from wenliu.v1.document_pb2 import Document


def segmented(*texts):
    batch = Batch.of(Document(id=text[:3], title="标题", text=text) for text in texts)
    for write in batch.writes:
        move_text_out(write, write.ByteSize())
    batch[WORDS] = Segmenter().words(batch.folded)
    return batch


@settings(deadline=None)
@given(st.lists(st.text() | st.text("文流𠮷 a，", min_size=40), max_size=5))
def test_a_batch_survives_being_taken_apart_and_sent(texts):
    batch = segmented(*texts)
    whole = batch.emptied().joined([batch.single(place) for place in range(len(texts))])
    arrived = decode(encode(whole), 0)
    assert arrived.texts[1::2] == texts
    assert [whole_document(write).text for write in arrived.writes] == texts
    assert all(map(np.array_equal, arrived[WORDS], batch[WORDS]))


@settings(deadline=None, max_examples=500)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.binary(max_size=4)), min_size=1, max_size=3))
def test_a_damaged_batch_is_refused_or_safe_for_kernels(damage):
    payload = bytearray(encode(segmented("地铁今天开通" * 9, "the night ferry")))
    for place, noise in damage:
        at = place % len(payload)
        payload[at : at + max(len(noise), 1)] = noise
    try:
        batch = decode(bytes(payload), 0)
        rows, bounds = batch[WORDS]
    except InvalidInput:
        return
    lengths = np.repeat(np.diff(batch.folded.bounds), np.diff(bounds))
    assert ((rows["start"] >= 0) & (rows["start"] < rows["end"]) & (rows["end"] <= lengths)).all()


def test_batches_are_never_joined_across_a_gap():
    spans = [Span(origin, origin, origin, 1) for origin in (1, 2, 3, 5, 6, 6)]
    assert list(contiguous_runs(spans, most_bytes=2)) == [[1, 2], [3], [5, 6], [6]]


@pytest.mark.parametrize("writes", [100, MAX_BATCH_WRITES])
def test_no_batch_holds_more_writes_than_a_segment_can(store, writes):
    tiniest = [batch_pb2.Write(document=Document(id="a"), delete=True)] * writes
    payload = batch_pb2.Batch(writes=tiniest, admitted="t").SerializeToString()
    entries = [Entry(make_origin(1, at), payload) for at in range(120_000 // writes)]
    sizes = [len(batch.writes) for batch in Versioner(store).batches(0, entries)]
    assert sum(sizes) == len(entries) * writes and max(sizes) <= MAX_DOCUMENTS


def test_a_position_moves_only_forward_and_never_over_a_gap(store):
    position = Position(store, "tag", "reader", 0)

    def advance(epoch, first, last):
        return position.advance(Batch([], 0, make_origin(epoch, last), make_origin(epoch, first)))

    steps = [(1, 1, 1), (1, 0, 3), (1, 2, 2), (1, 5, 5), (2, 1, 1), (2, 0, 0), (1, 4, 4)]
    assert [advance(*step) for step in steps] == [False, True, True, False, False, True, True]
    assert position.read() == make_origin(2, 0)


def test_another_log_starts_a_new_epoch(store):
    assert [epoch_of(store, log) for log in ("a", "a", "b", "a")] == [1, 1, 2, 3]


def test_an_outage_is_never_a_bad_document(store):
    class Away(Stage):
        def handle(self, batch):
            raise redis.ConnectionError

    guarded = GuardedStage("away", Away(), store, 1, Watchdog(60))
    for _ in range(6):
        with pytest.raises(redis.ConnectionError):
            guarded.handle(segmented("a", "b"), recovering=True)
    assert DeadLetters(store, 1).count() == 0


def test_a_backlog_pushes_back_on_documents_but_not_on_deletes(context):
    context.settings.max_backlog = 3
    with pytest.raises(Overloaded, match="behind"):
        for _ in range(100_000):
            context.intake.admit([Document(id="a", text="x")])
    assert context.intake.delete(["a"])


def test_a_hang_ends_the_process_even_if_it_holds_the_gil():
    program = """
import re, threading
from wenliu.runtime.stream.watchdog import Watchdog
watchdog = Watchdog(0.5)
threading.Thread(target=watchdog.run, args=[threading.Event()], daemon=True).start()
threading.Event().wait(0.3)
with watchdog.watching():
    re.match("(a*)*b", "a" * 99)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert ended.returncode == 1 and b"Timeout" in ended.stderr
