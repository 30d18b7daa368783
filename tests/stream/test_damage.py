"""Damaged bytes are noticed, and what follows from the stored documents is rebuilt."""

from types import SimpleNamespace

import pytest

from tests.labels.texts import METRO, write
from tests.search.engine import Engine
from wenliu.core.batch import Batch
from wenliu.core.versions import MAX_BATCH_WRITES, make_origin, partition_of
from wenliu.core.writes import move_text_out
from wenliu.engine.index.manifest import keys_of
from wenliu.engine.index.postings import MAX_DOCUMENTS
from wenliu.engine.index.stored import is_intact, make_record, records_key
from wenliu.errors import InvalidInput, Unavailable
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.runtime.stream.kafka.wire import decode
from wenliu.runtime.stream.log import Entry
from wenliu.runtime.stream.versioning import Versioner
from wenliu.storage.connection import key
from wenliu.storage.damage import recent_warnings, requested_rebuild
from wenliu.storage.reindexing import count_pending
from wenliu.v1 import batch_pb2
from wenliu_services.dedup.service import build as build_dedup
from wenliu_services.gateway.reindexing import reindex


@pytest.fixture
def engine(context):
    engine = Engine(context)
    for batch in range(3):
        writes = [write(10 * batch + at + 1, f"d{batch}{at}", METRO) for at in range(8)]
        for one in writes:
            move_text_out(one, one.ByteSize())
        engine.write(*writes)
    return engine


def repair(engine):
    """Run the gateway's worker until it is idle, and return the ids that it sent again."""
    sent = []

    def resubmit(writes, even_if_full):
        sent.extend(one.document.id for one in writes)
        engine.write(*writes)
        return ""

    own = {"intake": SimpleNamespace(resubmit=resubmit)}
    own["stopping"] = SimpleNamespace(is_set=lambda: False, wait=lambda seconds: seconds > 0)
    reindex(SimpleNamespace(**vars(engine.context) | own), SimpleNamespace(wait_for=lambda _: []))
    return sent


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 0x80]) + content[at + 1 :]


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_damaged_segment_gives_no_short_answer_and_is_rebuilt(engine, store, is_missing):
    chunks = keys_of(0).chunks
    name, chunk = next(iter(store.hgetall(chunks).items()))
    store.hdel(chunks, name) if is_missing else store.hset(chunks, name, flipped(chunk, 200))
    engine.restart_search()
    with pytest.raises(Unavailable, match="being rebuilt"):
        engine.search("地铁")
    assert 0 < len(repair(engine)) <= 8
    assert engine.search("地铁").total == 24
    assert "fails its checksum" in recent_warnings(store)[0]


def test_a_damaged_document_becomes_a_dead_letter_and_the_rest_stay(engine, store):
    records = records_key(partition_of("d11", 2))
    store.hset(records, "d11", flipped(store.hget(records, "d11"), -20))
    engine.restart_search()
    with pytest.raises(Unavailable, match="being rebuilt"):
        engine.search("地铁")
    repair(engine)
    assert engine.search("地铁").total == 23
    [(_, letter)] = DeadLetters(store, 2)
    assert letter.write.document.id == "d11" and "'d11' was removed" in recent_warnings(store)[-1]
    engine.write(write(99, "d11", METRO))
    assert engine.search("地铁").total == 24


@pytest.mark.parametrize("text", [METRO, "The night ferry is late."])
def test_no_changed_byte_of_a_record_goes_unnoticed(text):
    stored = write(1, "a", text)
    move_text_out(stored, stored.ByteSize())
    record = make_record(stored, b"12345678")
    assert is_intact(b"a", record) and not is_intact(b"b", record)
    assert not any(is_intact(b"a", flipped(record, at)) for at in range(len(record)))


def test_a_damaged_journal_is_emptied_and_refilled_while_search_goes_on(engine, context, store):
    journal = key("dedup", "journal")
    build_dedup(context).stage.handle(Batch([write(1, "d00", METRO)]))
    [(position, fields)] = store.xrange(journal)
    store.delete(journal)
    store.xadd(journal, {"entry": flipped(fields[b"entry"], 40)}, position)

    # Building a stage replays its journal, before any batch.
    stage = build_dedup(context).stage
    assert requested_rebuild(store) and "is damaged" in recent_warnings(store)[0]
    stage.handle(batch := Batch([write(1, "d00", METRO), write(2, "d01", METRO)]))
    assert len({document.duplicate_group for document in batch.documents}) == 1
    assert engine.search("地铁").total == len(repair(engine)) == 24
    assert not (requested_rebuild(store) or count_pending(store, range(2), indexed=True))


@pytest.mark.parametrize(
    "writes",
    [
        [{}] * (MAX_DOCUMENTS + 1),
        [{"version": 1 << 63}],
        [{"delete": True, "wide_text": b"ab"}],
        [{"document": {"collection": "a b"}}],
    ],
    ids=["too many", "version", "delete with text", "collection"],
)
def test_a_batch_that_wenliu_never_wrote_reaches_no_stage(store, writes):
    payload = batch_pb2.Batch(writes=writes, admitted="t").SerializeToString()
    with pytest.raises(InvalidInput):
        decode(payload, 0)
    assert not next(Versioner(store).batches(0, [Entry(1, payload)])).writes


def test_a_batch_too_large_for_a_segment_is_refused(engine):
    with pytest.raises(InvalidInput, match="65,535"):
        engine.stage.handle(Batch([write(1, "a")] * (MAX_DOCUMENTS + 1)))


def test_entries_of_empty_writes_are_never_joined_past_a_segments_limit(store):
    payload = batch_pb2.Batch(writes=[{}] * MAX_BATCH_WRITES, admitted="t").SerializeToString()
    entries = [Entry(make_origin(1, at), payload) for at in range(17)]
    assert max(len(one.writes) for one in Versioner(store).batches(0, entries)) <= MAX_DOCUMENTS
