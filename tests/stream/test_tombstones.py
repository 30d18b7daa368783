"""Tombstones expire, and no replay brings a deleted document back."""

import threading
from itertools import count

from tests.labels.texts import write
from tests.search.engine import Engine, segmented
from wenliu.core.versions import partition_of
from wenliu.engine.index.manifest import read_manifest
from wenliu.engine.index.stored import records_key
from wenliu.runtime.stream.dead_letters import DeadLetters
from wenliu.storage.tombstones import Expiry
from wenliu_services.dedup.service import build as build_dedup
from wenliu_services.indexer import merger
from wenliu_services.indexer.tombstones import Tombstones
from wenliu_services.pagerank.ranker import Ranker
from wenliu_services.pagerank.service import LinkStage
from wenliu_services.stories.service import build as build_stories


def records(store):
    return sum(store.hlen(records_key(partition)) for partition in range(2))


def sweep(tombstones):
    for _ in range(3):
        tombstones.sweep()


def test_a_replay_after_expiry_is_stale_and_an_undeleted_dead_letter_still_goes_in(context, store):
    engine, letters = Engine(context), DeadLetters(store, 2)
    ids = [f"d{at}" for at in range(8)]
    originals = [write(10 + at, name, "渡轮停航") for at, name in enumerate(ids)]
    engine.write(*originals)
    letters.add(partition_of("d0", 2), write(20, "d0", "删掉的文字"), "tagger", "failed")
    letters.add(0, never_stored := write(5, "late", "渡轮复航"), "tagger", "failed")
    engine.write(*(write(30 + at, name, delete=True) for at, name in enumerate(ids)))
    sweep(Tombstones(context))
    assert records(store) == 0
    assert [letter.write.document.id for _, letter in letters] == ["late"]

    engine.write(*originals, write(11, "d1", "渡轮停航", reprocess=True))
    assert engine.search("渡轮").total == 0
    never_stored.resubmitted = True
    engine.write(never_stored, write(40, "d2", "渡轮加班"))
    assert engine.found("渡轮") == {"late", "d2"}


def test_tombstones_stay_while_the_log_holds_writes_from_their_time(context, store):
    Engine(context).write(write(1, "a", delete=True))
    context.intake.resubmit([write(1, "a", "渡轮")])
    sweep(Tombstones(context))
    assert records(store) == 1


def test_one_deleted_document_in_many_still_leaves_its_segment(context, store, monkeypatch):
    def indexed():
        manifests = [read_manifest(store, partition) for partition in range(2)]
        return sum(meta.documents for one in manifests for meta in one.segments.values())

    engine = Engine(context)
    engine.add(**{f"d{at}": "渡轮" for at in range(100)})
    engine.delete("d0")
    engine.merge()
    assert indexed() == 100
    monkeypatch.setattr(merger, "EXPUNGE_SECONDS_PER_DOCUMENT", 0)
    engine.merger.expunge()
    assert indexed() == engine.search("渡轮").total == 99


def test_redis_and_the_tables_stay_level_over_twenty_turnovers(context, store):
    engine, tombstones, versions = Engine(context), Tombstones(context), count(1)
    stages = [build_dedup(context).stage, build_stories(context).stage, LinkStage(store)]
    ranker, expiries, sizes = Ranker(store), [Expiry(0) for _ in stages], []
    for turnover in range(20):
        writes = [write(next(versions), f"{turnover}.{at}", f"ferry {at}") for at in range(400)]
        writes += [write(next(versions), f"{turnover - 1}.{at}", delete=True) for at in range(400)]
        for stage in stages:
            stage.handle(segmented(writes))
        engine.write(*writes)
        engine.merge()
        tombstones.sweep()
        tables = []
        for stage, expiry in zip(stages[:2], expiries, strict=False):
            with stage.ledger.current() as table:
                table.expire(expiry)
                tables.append(table.live_bytes())
            stage.ledger.clean(threading.Event())
        ranker.catch_up()
        ranker.expire(expiries[2])
        ranker.compact()
        redis_bytes = sum(store.memory_usage(name, 0) for name in store.scan_iter())
        sizes.append([*tables, ranker.graph.index.count, records(store), redis_bytes])
    for series in zip(*sizes, strict=True):
        assert max(series[12:]) <= 1.15 * max(series[4:12]), series
    assert engine.search("ferry").total == 400
