import threading
from itertools import count

import pytest
from redis.exceptions import ConnectionError

from tests.search.engine import Engine, Indexer, put, removal, search, segmented
from tests.support.waiting import eventually
from wenliu.engine.index.manifest import SegmentMeta, chunk_names, keys_of, read_manifest
from wenliu.engine.index.postings import MAX_DOCUMENTS
from wenliu.engine.index.stored import read_stored, scan_stored
from wenliu.errors import Unavailable
from wenliu.storage.outages import retry_on_outage
from wenliu.v1 import search_pb2 as pb
from wenliu_services.indexer import state
from wenliu_services.indexer.policy import choose_merge


@pytest.fixture(autouse=True)
def chunks_go_ahead(monkeypatch):
    """As those of large segments do, which leaves the most steps to fail between."""
    monkeypatch.setattr(state, "INLINE_BYTES", 0)


def texts(engine):
    """What search shows, which is also what is stored."""
    shown = {document.id: document.text for document in engine.export()}
    pages = (scan_stored(engine.context.store, p) for p in range(engine.partitions))
    assert shown == {w.document.id: w.document.text for own in pages for page in own for w in page}
    for id, text in shown.items():
        assert id in engine.found(f'"{text}"')
    return shown


def assert_nothing_leaks(engine):
    engine.merge()
    engine.merger.sweep()
    engine.merger.sweep()
    store = engine.context.store
    for partition in range(engine.partitions):
        manifest = read_manifest(store, partition)
        listed = {chunk for item in manifest.segments.items() for chunk in chunk_names(*item)}
        assert {chunk.decode() for chunk in store.hkeys(keys_of(partition).chunks)} == listed
        living = sum(map(len, scan_stored(store, partition)))
        assert sum(s.documents for s in manifest.segments.values()) == living + len(
            manifest.deleted
        )


def save(store):
    return {key: store.dump(key) for key in store.scan_iter()}


def roll_back(store, saved):
    store.flushall()
    store.script_flush()
    for key, value in saved.items():
        store.restore(key, 0, value)


def fill(indexer, first, last):
    for version in range(first, last):
        indexer.write(*(put(f"d{version}-{n}", version, text=f"第{version}批文") for n in range(4)))


def test_the_highest_version_wins_and_a_replay_does_nothing(engine):
    engine.write(put("a", 5, text="新的"), put("a", 3, text="旧的"), put("b", 4, text="乙文"))
    engine.write(removal("b", 6), removal("c", 8))
    before = save(engine.context.store)
    engine.write(put("a", 5, text="重放"), put("b", 4, text="乙文"), put("c", 7, text="迟到"))
    engine.write(put("a", 4, True, text="过时"), put("b", 6, True, text="复活"))
    assert save(engine.context.store).keys() == before.keys()
    assert texts(engine) == {"a": "新的"}
    engine.write(put("a", 5, True, text="新的", category="sports"))
    assert engine.search("category:sports").total == engine.search("").total == 1
    (write,) = read_stored(engine.context.store, engine.partitions, ["b", "a", "nobody"])
    assert (write.version, write.document.category) == (5, "sports")


def test_versions_beyond_the_numbers_of_lua(engine):
    engine.write(put("a", 2**62, text="旧的"))
    engine.write(put("a", 2**62 + 1, text="新的"))
    assert texts(engine) == {"a": "新的"}


def test_origins_rise_even_with_no_fresh_write(engine):
    def reached(origin):
        engine.follower.refresh()
        return engine.index.await_origins(pb.AwaitOriginsRequest(origins={0: origin})).reached

    engine.write(origin=7)
    engine.write(origin=3)
    assert reached(7) and not reached(8)


def test_deleting_everything_leaves_only_tombstones(engine):
    fill(engine, 1, 6)
    engine.write(*(removal(id, 9) for id in texts(engine)))
    assert_nothing_leaks(engine)
    for partition in range(engine.partitions):
        manifest = read_manifest(engine.context.store, partition)
        assert not manifest.segments and not len(manifest.deleted)
    assert texts(engine) == {}


def interrupt(monkeypatch, target, method, happening):
    """Let something happen just before the first call of a method."""
    original = getattr(target, method)

    def interrupted(*arguments):
        monkeypatch.setattr(target, method, original)
        happening()
        return original(*arguments)

    monkeypatch.setattr(target, method, interrupted)


def test_writes_during_a_merge_are_carried_over(engine, monkeypatch):
    fill(engine, 1, 6)
    engine.write(removal("d1-0", 7))
    expected = texts(engine)
    doomed = [id for id in expected if id.endswith(("1", "2"))]
    writes = [removal(id, 8) if id.endswith("1") else put(id, 8, text="改过") for id in doomed]
    interrupt(monkeypatch, engine.state, "swap", lambda: engine.write(*writes))
    assert_nothing_leaks(engine)
    kept = {id: text for id, text in expected.items() if id not in doomed}
    assert texts(engine) == kept | {id: "改过" for id in doomed if id.endswith("2")}


@pytest.mark.parametrize("step", ["commit", "swap"])
def test_a_zombie_replica_undoes_nothing(engine, context, monkeypatch, step):
    fill(engine, 1, 6)
    zombie = Indexer(context)

    def take_over():
        engine.write(put("a", 11, text="新的"), removal("d1-0", 12))
        engine.merge()

    interrupt(monkeypatch, zombie.state, step, take_over)
    zombie.write(put("a", 10, text="旧的"), put("b", 10, text="乙文"))
    zombie.merge()
    assert_nothing_leaks(engine)
    found = texts(engine)
    assert (found["a"], found["b"], len(found)) == ("新的", "乙文", 21)


def test_a_kill_before_any_command_loses_and_leaks_nothing(context, monkeypatch):
    def work(indexer):
        fill(indexer, 1, 3)
        indexer.write(removal("d1-0", 4), put("d1-1", 4, text="改过"))
        indexer.merge()

    store, execute, expected = context.store, context.store.execute_command, None
    for fatal in count():
        store.flushall()
        calls = count()

        def failing(*arguments, fatal=fatal, calls=calls, **options):
            if next(calls) == fatal:
                raise ConnectionError
            return execute(*arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(store, "execute_command", failing)
            try:
                work(Indexer(context))
                # A failed check for new settings is passed over, so success alone proves nothing.
                if next(calls) <= fatal:
                    break
            except ConnectionError:
                pass
        engine = Engine(context)
        texts(engine)
        work(engine)
        assert_nothing_leaks(engine)
        expected = expected or texts(engine)
        assert texts(engine) == expected and len(expected) == 7
    assert fatal > 15


def test_a_sweep_that_takes_a_slow_writers_chunks_makes_it_try_again(engine, monkeypatch):
    interrupt(monkeypatch, engine.state, "commit", lambda: assert_nothing_leaks(engine))
    with pytest.raises(Unavailable):
        engine.write(put("a", 1, text="甲文"))
    engine.write(put("a", 1, text="甲文"))
    assert texts(engine) == {"a": "甲文"}


@pytest.mark.parametrize("during_merge", [False, True])
def test_redis_rolled_back_under_a_running_indexer_and_search(engine, monkeypatch, during_merge):
    store = engine.context.store
    fill(engine, 1, 6)
    saved, earlier = save(store), texts(engine)
    engine.write(*(removal(id, 7) for id in list(earlier)[::2]))
    engine.restart_search()
    assert len(texts(engine)) == 10
    if during_merge:
        interrupt(monkeypatch, engine.state, "swap", lambda: roll_back(store, saved))
    engine.merge()
    if not during_merge:
        roll_back(store, saved)
    assert texts(engine) == earlier
    fill(engine, 8, 10)
    assert_nothing_leaks(engine)
    assert len(texts(engine)) == 28


def test_search_reads_the_manifest_again_when_it_moves(engine, monkeypatch):
    fill(engine, 1, 6)

    def move():
        engine.write(*(put(f"d{version}-0", 9, text="改过") for version in range(1, 6)))
        engine.merge()

    interrupt(monkeypatch, engine.context.store, "hmget", move)
    assert list(texts(engine).values()).count("改过") == 5


def test_a_full_redis_still_takes_what_was_admitted(engine):
    engine.context.store.config_set("maxmemory", 1)
    try:
        fill(engine, 1, 6)
        engine.merge()
        assert len(texts(engine)) == 20
    finally:
        engine.context.store.config_set("maxmemory", 0)


def test_empty_batches_do_not_put_off_the_merges_at_rest(engine, monkeypatch):
    monkeypatch.setattr("wenliu_services.indexer.merger.IDLE_SECONDS", 0)
    for version in 1, 2, 3:
        engine.write(put("a", version, text="渡轮"))
    monkeypatch.setattr("wenliu_services.indexer.merger.IDLE_SECONDS", 3600)
    engine.write(origin=9)
    engine.merger.work()
    manifests = [read_manifest(engine.state.store, p) for p in range(engine.partitions)]
    assert sum(len(manifest.segments) for manifest in manifests) == 1


def test_workers_follow_and_merge_by_themselves_across_lost_connections(engine, context):
    for work in engine.follower.run, engine.merger.run:
        threading.Thread(target=retry_on_outage, args=[work, context.stopping], daemon=True).start()
    for version in range(1, 41):
        engine.stage.handle(segmented([put(f"d{version}", version, text="甲文")], 0, version))
        if version == 20:
            context.store.client_kill_filter(_type="pubsub")
    eventually(lambda: engine.index.await_origins(pb.AwaitOriginsRequest(origins={0: 40})).reached)
    assert search(engine.index, query="甲文").total == 40
    eventually(lambda: len(read_manifest(context.store, 0).segments) < 16)


@pytest.mark.parametrize(("batch", "batches"), [(1, 5000), (90, 3000), (4096, 200)])
def test_segments_stay_few_and_documents_are_seldom_rewritten(batch, batches):
    segments, names, rewritten, most = {}, map(str, count()), 0, 0

    def settle(resting):
        nonlocal rewritten
        while parts := choose_merge(segments, dict.fromkeys(segments, 0), resting):
            size = sum(segments.pop(part).documents for part in parts)
            assert size <= MAX_DOCUMENTS
            segments[next(names)] = SegmentMeta(size, 800 * size, 1)
            rewritten += size

    for _ in range(batches):
        segments[next(names)] = SegmentMeta(batch, 800 * batch, 1)
        settle(resting=False)
        most = max(most, len(segments))
    full = batch * batches / MAX_DOCUMENTS
    assert most <= 45 + 4 * full and rewritten <= 3.2 * batch * batches
    settle(resting=True)
    assert len(segments) <= 6 + 2 * full
