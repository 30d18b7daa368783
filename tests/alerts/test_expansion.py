import time

from wenliu.core.times import format_time
from wenliu.storage.synonyms import StoredSynonyms
from wenliu.v1.synonyms_pb2 import SynonymRule


def test_saved_alerts_and_watchers_follow_the_synonyms(pipeline, store):
    rule, stored = SynonymRule(words=["特斯拉", "Tesla"]), StoredSynonyms(store)
    pipeline.add("tesla")
    stream, _ = pipeline.watch(query="tesla")
    pipeline.ingest("before", "特斯拉降价")
    stored.change("", [], [rule])
    pipeline.ingest("during", "特斯拉涨价")
    (match,) = next(stream).matches
    assert [(one.start, one.end) for one in match.hit.highlights] == [(0, 3)]
    stored.change("", [rule])
    stored.change("other", [], [rule])
    pipeline.ingest("after", "特斯拉停产")
    assert pipeline.matched("tesla") == ["during"]


def test_a_prefix_matches_words_that_come_later(pipeline):
    pipeline.add("neckl* -gol*", name="neck")
    pipeline.add("plain")
    for id, text in {"a": "plain neck", "b": "a neckline", "c": "golden necklace"}.items():
        pipeline.ingest(id, text)
    assert (pipeline.matched("neck"), pipeline.matched("plain")) == (["b"], ["a"])


def test_a_relative_time_counts_from_the_moment_of_matching(pipeline, monkeypatch):
    now = time.time()
    pipeline.add("ferry after:24h", name="word")
    pipeline.add("ferr* after:24h", name="prefix")
    pipeline.ingest("dated", "ferry", published="2024-03-04T17:00:00Z")
    pipeline.ingest("fresh", "ferry", published=format_time(now - 23 * 3600))
    monkeypatch.setattr(time, "time", lambda: now + 7200)
    pipeline.ingest("stale", "ferry", published=format_time(now - 23 * 3600))
    assert pipeline.matched("word") == pipeline.matched("prefix") == ["fresh"]
