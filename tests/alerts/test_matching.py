from concurrent.futures import ThreadPoolExecutor

import grpc._common
import pytest

import wenliu.runtime.rpc.server  # noqa: F401
from wenliu.core.batch import Batch
from wenliu.engine.index.stored import read_stored
from wenliu.errors import InvalidInput, NotFound, Unavailable
from wenliu.storage.story_aliases import ABSORBED, ALIASES
from wenliu.v1 import alerts_pb2 as pb
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.keys import KEYS
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.service import build
from wenliu_services.alerts.watching import HEARTBEAT_SECONDS


def ids(response):
    return [match.hit.id for match in response.matches]


def test_a_match_carries_its_highlights_and_no_text(pipeline):
    pipeline.add("酸奶 -广告")
    pipeline.ingest("a", "青禾的低脂酸奶热销", title="新品")
    pipeline.ingest("b", "酸奶广告")
    request = pb.ListAlertMatchesRequest(alert="酸奶 -广告")
    (match,) = pipeline.alerts.list_alert_matches(request).matches
    assert [(h.field, h.start, h.end) for h in match.hit.highlights] == [("text", 5, 7)]
    assert (match.hit.title, match.hit.document.id, match.hit.document.text) == ("新品", "a", "")


def test_only_documents_admitted_after_it_was_saved_match(pipeline):
    pipeline.ingest("stored", "ferry")
    pipeline.admit("queued", "ferry")
    pipeline.add("ferry")
    pipeline.ingest("new", "ferry")
    assert pipeline.matched("ferry") == ["new"]


def test_another_replica_matches_from_the_very_next_document(pipeline):
    pipeline.add("first")
    pipeline.ingest("a", "first")
    build(pipeline.context).servicers["Alerts"].add_alert(pb.AddAlertRequest(query="second"))
    pipeline.ingest("b", "second")
    assert pipeline.matched("second") == ["b"]


def test_a_replay_has_no_effect(pipeline, store):
    pipeline.add("ferry")
    history = [
        *pipeline.ingest("a", "ferry"),
        *pipeline.ingest("b", "ferry"),
        *pipeline.delete("a"),
    ]
    history += [*pipeline.delete("b"), *pipeline.ingest("b", "the ferry again")]
    before = store.zrange(KEYS.matches, 0, -1)
    pipeline.handle(*history, *reversed(history))
    assert store.zrange(KEYS.matches, 0, -1) == before
    assert pipeline.matched("ferry") == ["b"]


def test_a_stale_version_does_not_alert_but_a_late_one_does(pipeline):
    pipeline.add("ferry")
    pipeline.admit("stale", "ferry")
    pipeline.admit("late", "ferry")
    held = pipeline.waiting()
    pipeline.ingest("stale", "bus")
    pipeline.handle(*held)
    assert pipeline.matched("ferry") == ["late"]


def test_reprocessing_alerts_nobody(pipeline, context):
    pipeline.add("category:sports")
    (batch,) = pipeline.ingest("a", "a match")
    (write,) = read_stored(context.store, context.partitions, ["a"])
    write.reprocess, write.document.category = True, "sports"
    pipeline.handle(Batch([write], batch.partition))
    assert pipeline.matched("category:sports") == []


def test_an_alert_on_a_story_follows_it_through_merges(pipeline, store):
    def ingest(id, story):
        pipeline.admit(id, "news")
        (batch,) = pipeline.waiting()
        batch.documents[0].story = story
        pipeline.handle(batch)

    pipeline.add("", filter="story:small")
    ingest("a", "small")
    ingest("b", "large")
    store.hset(ALIASES, "small", "large")
    store.hset(ABSORBED, "large", '{"small": 1}')
    ingest("c", "large")
    store.hset(ALIASES, "third", "large")
    ingest("d", "third")
    assert pipeline.matched("story:small") == ["a", "c", "d"]


def test_a_reprint_or_an_edit_alerts_only_if_no_earlier_copy_matched(pipeline):
    pipeline.add("ferry")
    pipeline.add("strike")
    pipeline.ingest("a", "ferry", group="1")
    pipeline.ingest("reprint", "ferry", group="1")
    pipeline.ingest("a", "ferry, rewritten", group="2")
    pipeline.ingest("reprint of the rewrite", "ferry, rewritten", group="2")
    pipeline.ingest("a", "bus", group="3")
    pipeline.ingest("a", "ferry", group="4")
    assert (pipeline.matched("ferry"), pipeline.matched("strike")) == (["a"], [])
    pipeline.ingest("longer reprint", "ferry strike", group="1")
    pipeline.ingest("b", "bus", group="5")
    pipeline.ingest("b", "bus strike", group="5")
    assert pipeline.matched("ferry") == ["a"]
    assert pipeline.matched("strike") == ["longer reprint", "b"]


def test_a_group_is_remembered_while_any_copy_is_stored(pipeline):
    pipeline.add("ferry")
    pipeline.ingest("a", "ferry", group="1")
    pipeline.ingest("b", "ferry", group="1")
    pipeline.delete("a")
    pipeline.ingest("c", "ferry", group="1")
    assert pipeline.matched("ferry") == ["b"]


def test_an_edited_query_matches_from_the_next_document_on_every_replica(pipeline):
    pipeline.add("ferry", name="boats")
    pipeline.ingest("a", "ferry")
    other = build(pipeline.context).servicers["Alerts"]
    other.update_alert(pb.UpdateAlertRequest(alert="boats", query="barge OR tug", filter="-coal"))
    with pytest.raises(InvalidInput, match="never closed"):
        pipeline.update("boats", query="(tug")
    for text in ("ferry", "barge", "coal barge"):
        pipeline.ingest(text, text)
    pipeline.update("boats", filter="")
    pipeline.ingest("coal tug", "coal tug")
    assert pipeline.matched("boats") == ["a", "barge", "coal tug"]


def test_dates_are_read_in_the_time_zone_of_the_alert(pipeline):
    for zone in ("+08:00", "UTC"):
        pipeline.add("after:2024-05-07", name=zone, time_zone=zone)
    pipeline.ingest("a", "ferry", published="2024-05-06T20:00:00Z")
    assert (pipeline.matched("+08:00"), pipeline.matched("UTC")) == (["a"], [])


def test_a_thread_that_relays_a_stream_does_not_poll():
    waits = []
    grpc._common.wait(lambda timeout: waits.append(timeout), lambda: waits)
    assert waits[0] >= HEARTBEAT_SECONDS


def test_an_idle_watcher_has_heartbeats_and_is_woken_between_them(sending):
    quick, cursor = sending.watch(query="bus", heartbeat_seconds=1)
    slow, _ = sending.watch(query="ferry", heartbeat_seconds=60)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(next, slow)
        assert next(quick) == pb.WatchResponse(cursor=cursor)
        sending.ingest("a", "ferry")
        assert ids(waiting.result(timeout=30)) == ["a"]
        waiting = pool.submit(next, slow)
        sending.stop()
        assert isinstance(waiting.exception(timeout=30), Unavailable)


@pytest.mark.parametrize("what_goes", ["documents", "alerts"])
def test_nothing_is_left_behind(pipeline, store, what_goes):
    for query in ("ferry", "strike"):
        pipeline.add(query)
    for id, group in [("a", "1"), ("b", "1"), ("c", "2"), ("a", "2")]:
        pipeline.ingest(id, "ferry strike", group=group)
    assert store.exists(KEYS.matches, KEYS.marks, KEYS.groups) == 3
    if what_goes == "documents":
        pipeline.delete("a", "b", "c")
    else:
        for query in ("ferry", "strike"):
            pipeline.alerts.remove_alert(pb.RemoveAlertRequest(alert=query))
        Matches(store).sweep()
    assert store.exists(KEYS.matches, KEYS.marks, KEYS.groups, KEYS.copies, KEYS.removed) == 0


def test_with_no_query_the_stage_writes_nothing(pipeline, store):
    pipeline.ingest("a", "ferry")
    pipeline.delete("a")
    assert store.exists(*KEYS) == 0


def test_a_watcher_resumes_with_no_gap_and_no_repeat(pipeline):
    pipeline.ingest("before", "ferry")
    stream, start = pipeline.watch(query="ferry")
    pipeline.ingest("a", "ferry", group="1")
    pipeline.ingest("b", "ferry")
    first = next(stream)
    stream.close()
    pipeline.ingest("reprint", "ferry", group="1")
    pipeline.ingest("c", "ferry")
    assert ids(first) == ["a", "b"]
    assert ids(next(pipeline.watch(cursor=first.cursor)[0])) == ["c"]
    assert ids(next(pipeline.watch(cursor=first.matches[0].cursor)[0])) == ["b", "c"]
    assert ids(next(pipeline.watch(query="ferry", cursor=start)[0])) == ["a", "b", "c"]
    with pytest.raises(InvalidInput, match="another query"):
        pipeline.watch(query="bus", cursor=start)


def test_a_saved_alert_is_watched_from_now_until_it_is_removed(pipeline):
    pipeline.add("ferry", name="boats")
    pipeline.ingest("before", "ferry")
    stream, _ = pipeline.watch(alert="boats")
    pipeline.ingest("after", "ferry")
    assert ids(next(stream)) == ["after"]
    pipeline.alerts.remove_alert(pb.RemoveAlertRequest(alert="boats"))
    with pytest.raises(NotFound):
        next(stream)


def test_an_expired_cursor_is_an_error_and_never_a_gap(pipeline, store):
    stream, cursor = pipeline.watch(query="ferry")
    stream.close()
    catalog = Catalog(store)
    catalog.expire()
    assert pipeline.watch(cursor=cursor)[1] == cursor
    store.zadd(KEYS.expiries, {cursor.partition(".")[0]: 1})
    catalog.expire()
    with pytest.raises(NotFound, match="expired"):
        pipeline.watch(cursor=cursor)
    assert catalog.ids() == []


def test_alerts_and_matches_come_in_pages(pipeline):
    for name in "cab":
        pipeline.add("ferry", name=name)
    pipeline.watch(query="not listed")
    for id in "123":
        pipeline.ingest(id, "ferry")
    first = pipeline.alerts.list_alerts(pb.ListAlertsRequest(limit=2))
    rest = pipeline.alerts.list_alerts(pb.ListAlertsRequest(page_token=first.next_page_token))
    assert [(a.name, a.matches) for a in (*first.alerts, *rest.alerts)] == [(n, 3) for n in "abc"]
    assert (first.total, rest.next_page_token) == (3, "")
    request = pb.ListAlertMatchesRequest(alert="a", limit=2)
    newest = pipeline.alerts.list_alert_matches(request)
    request.page_token = newest.next_page_token
    assert ids(newest) + ids(pipeline.alerts.list_alert_matches(request)) == ["3", "2", "1"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"query": "(ferry"}, "never closed"),
        ({"query": "taken"}, "already named"),
        ({"query": "a", "name": "n" * 201}, "200 characters"),
        ({"query": "a", "digest_seconds": float("nan")}, "31 days"),
        ({"query": "a", "surge": {"ratio": 0.5}}, "over 1"),
        ({"query": "a", "briefing": {"time": "25:00"}}, "08:30"),
        ({"query": "a", "briefing": {"time": "8"}, "time_zone": "Mars"}, "no time zone"),
        ({"query": "a", "url": "mailto:a@b.test%0d%0aBcc:c@d.test"}, "not an e-mail address"),
        ({"query": "a", "url": "mailto:a@b.test?bcc=c@d.test"}, "not an e-mail address"),
        ({"query": "a", "url": "http://127.0.0.1/", "format": "EMAIL"}, "mailto"),
        ({"query": "a", "url": "file:///tmp/a"}, "http://"),
        ({"query": "a", "url": "http://me:pw@127.0.0.1/"}, "password"),
        ({"query": "a", "url": "http://127.0.0.1/", "secret": "whsec_?"}, "Base64"),
        ({"query": "a", "url": "http://127.0.0.1/", "format": "SLACK", "secret": "s"}, "no secret"),
    ],
)
def test_a_bad_alert_is_refused_by_name(pipeline, fields, cause):
    pipeline.add("taken")
    with pytest.raises(InvalidInput, match=cause):
        pipeline.add(**fields)
    assert pipeline.alerts.list_alerts(pb.ListAlertsRequest()).total == 1


@pytest.mark.parametrize("cursor", ["x", "0123456789ab.-1", "0123456789ab." + "9" * 30])
def test_a_malformed_cursor_is_refused(pipeline, cursor):
    with pytest.raises(InvalidInput, match="not a cursor"):
        pipeline.watch(cursor=cursor)
