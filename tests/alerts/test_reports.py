"""Surges and briefings, with the real search service and a scheduler that is told the time."""

import time
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from tests.support.mailbox import Mailbox
from tests.support.waiting import eventually
from wenliu.core.times import format_time
from wenliu.errors import Unavailable
from wenliu.v1 import alerts_pb2 as pb
from wenliu.v1.briefing_pb2 import GetBriefingResponse
from wenliu.v1.search_pb2 import SearchRequest, SearchResponse
from wenliu_services.alerts import scheduler
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.formats import FORMATS
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.outbox import Outbox
from wenliu_services.alerts.surges import HOURS, find_rise
from wenliu_services.search.service import build as build_search

HOUR, DAY = 3600, 86_400


@pytest.fixture(autouse=True)
def by_hand(monkeypatch):
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 3600)
    for kind in list(FORMATS.values())[1:]:
        monkeypatch.setattr(kind, "pause_seconds", 0.001)


@pytest.fixture
def mailbox(tmp_path, monkeypatch):
    with Mailbox(tmp_path) as mailbox:
        for name, value in mailbox.settings.items():
            monkeypatch.setenv(name, value)
        yield mailbox


def tick(context, now):
    """As a replica that has just started."""
    catalog, matches = Catalog(context.store), Matches(context.store)
    scheduler.Scheduler(context, catalog, matches, Outbox(context, catalog, matches)).tick(now)


def office_hours(ends_on_weekday, hour):
    """Ten an hour from 9 to 17 on weekdays, and one every eight hours otherwise."""
    hours = np.arange(-HOURS + 1, 1) + 24 * ends_on_weekday + hour
    is_open = (hours // 24 % 7 < 5) & (hours % 24 >= 9) & (hours % 24 < 17)
    return np.where(is_open, 10.0, hours % 8 == 0)


@pytest.mark.parametrize(
    ("weekday", "hour", "count", "is_surge"),
    [(0, 9, 14, False), (2, 12, 20, False), (2, 12, 90, True), (2, 3, 14, True), (6, 12, 14, True)],
)
def test_a_count_is_judged_by_its_hour_and_weekday(weekday, hour, count, is_surge):
    counts = office_hours(weekday, hour)
    others = 20 * counts
    counts[-1] = count
    for everything in (counts, counts + others):
        assert bool(find_rise(counts, everything, 3, 5)) == is_surge


def test_more_of_everything_is_no_surge_for_a_small_part():
    counts = office_hours(2, 12)
    others = 100 * counts
    counts[-1] *= 11
    assert find_rise(counts, counts + others, 3, 5)
    others[-1] *= 11
    assert not find_rise(counts, counts + others, 3, 5)
    assert find_rise(counts, 2 * counts, 3, 5)


def test_a_new_collection_has_no_surges():
    counts = np.array([1.0] + [0] * 48 + [100])
    assert not find_rise(counts, counts, 3, 5)


def test_a_surge_is_sent_once_in_every_format_with_its_counts_and_stories(
    mailbox, sending, endpoint, context
):
    search = build_search(context)
    context.peers.local.servicers.update(search.servicers)
    sending.start(search)
    stored = []

    def publish(when, *stories):
        for story in stories:
            stored.append(id := f"{len(stored)}")
            fields = {"url": f"https://news.test/{story}", "published": format_time(when)}
            sending.admit(id, "ferry", title=f"The {story} <!all>", **fields)
        batches = sending.waiting()
        for document in (document for batch in batches for document in batch.documents):
            document.story = document.url.rpartition("/")[2]
        sending.handle(*batches)
        everything = SearchRequest(limit=0)
        eventually(lambda: context.peers.call(everything, SearchResponse).total == len(stored))

    now = time.time() - 5 * DAY
    for day in range(1, 11):
        publish(now - day * DAY - 8 * HOUR, "timetable", "fares")
    names = ["WEBHOOK", "FEISHU", "DINGTALK", "WECOM", "SLACK"]
    for name in names:
        sending.add("ferry", f"{endpoint.url}/{name}", name, name=name, surge={})
    sending.add("ferry", "mailto:ann@wenliu.test", name="渡轮", surge={})
    publish(now - 60, "fares")
    tick(context, now)
    assert not sending.get("WEBHOOK").HasField("last_surge")

    publish(now - 30, *["fire"] * 8, *["strike"] * 3)
    tick(context, now)
    eventually(lambda: len(endpoint.received) == 5 and mailbox.received)
    sent = {request.path[1:]: request for request in endpoint.received}
    event = sent["WEBHOOK"].json
    assert (event["type"], event["surge"]["documents"]) == ("alert.surge", 12)
    leading = [(one["documents"], one["hit"]["document"]["story"]) for one in event["stories"]]
    assert leading == [(8, "fire"), (3, "strike"), (1, "fares")]
    for name in names[1:]:
        text = sent[name].body.decode()
        assert all(words in text for words in ("Surge", "12 documents", "(8)", "news.test/fire"))
        assert "<" not in text
    assert mailbox.received[0]["Subject"] == "Wenliu · 声量激增：渡轮"
    assert "共 12 篇" in mailbox.received[0].get_content()

    # A restored alert has the fields of the same names.
    last = sending.get("WEBHOOK").last_surge
    sending.add("ferry", endpoint.url + "/restored", name="restored", surge={}, last_surge=last)
    publish(now + 3 * HOUR, *["fire"] * 20)
    tick(context, now + 3 * HOUR + 60)
    for name in ("WEBHOOK", "restored"):
        surge = sending.get(name).last_surge
        assert (surge.before, surge.last_seen_time > last.last_seen_time) == (last.before, True)

    publish(now + 4 * DAY, *["sinking"] * 60)
    tick(context, now + 4 * DAY + 60)
    eventually(lambda: sending.get("WEBHOOK").health.sent == 2)
    surges = [r.json["surge"]["documents"] for r in endpoint.received if r.path == "/WEBHOOK"]
    assert surges == [12, 60]


class Briefings:
    def __init__(self):
        self.asked, self.is_down = [], False

    def get_briefing(self, request):
        if self.is_down:
            raise Unavailable("the index is loading")
        self.asked.append(request)
        lines = "\n".join(f"line {n} of the day's news" for n in range(150))
        content = "<h1>Ferries</h1>" if request.format == request.HTML else lines
        return GetBriefingResponse(title="Ferries", content=content)


def test_a_briefing_goes_once_a_day_at_its_hour(mailbox, sending, endpoint, context):
    briefings = context.peers.local.servicers["Briefings"] = Briefings()
    daily = {"briefing": {"time": "8:30"}, "time_zone": "Asia/Shanghai", "filter": "lang:en"}
    alert = sending.add("ferry", endpoint.url + "/hook", name="hook", **daily).alert
    sending.add("ferry", endpoint.url + "/chat", "WECOM", name="chat", **daily)
    sending.add("ferry", "mailto:ann@wenliu.test", name="mail", **daily)
    assert alert.next_briefing_time.endswith("T00:30:00.000Z")
    due = datetime.fromisoformat(alert.next_briefing_time).timestamp()
    sending.ingest("a", "ferry", language="en")
    tick(context, due - 1)
    assert sending.get("hook").waiting == 0

    briefings.is_down = True
    for now in (due, due + 60):
        tick(context, now)
    eventually(lambda: "the index is loading" in sending.get("hook").health.last_error)
    briefings.is_down = False
    eventually(lambda: not any(sending.get(name).waiting for name in ("hook", "chat", "mail")))
    (event,) = (request.json for request in endpoint.received if request.path == "/hook")
    assert (event["type"], event["html"]) == ("alert.briefing", "<h1>Ferries</h1>")
    parts = [r.json["text"]["content"] for r in endpoint.received if r.path == "/chat"]
    assert [part.partition("\n")[0] for part in parts] == [
        f"Wenliu · Ferries ({n}/3)" for n in "123"
    ]
    assert "".join(parts).count("of the day's news") == 150
    (mail,) = mailbox.received
    assert mail.get_body(["html"]).get_content().strip() == "<h1>Ferries</h1>"
    asked = briefings.asked[0]
    assert (asked.query, asked.timezone) == ("(ferry) (lang:en)", "Asia/Shanghai")
    period = [datetime.fromisoformat(end).timestamp() for end in (asked.after, asked.before)]
    assert period == [due - DAY, due]

    tick(context, due + 3 * DAY + 60)
    eventually(lambda: sending.get("hook").health.sent == 2)
    assert sending.get("hook").waiting == 0
    last = [request.json for request in endpoint.received if request.path == "/hook"][-1]
    assert datetime.fromisoformat(last["before"]).timestamp() == due + 3 * DAY


def test_matches_go_again_from_when_the_reports_are_switched_off(sending, endpoint):
    sending.add("ferry", endpoint.url, surge={}, briefing={"time": "08:00"})
    sending.ingest("kept", "ferry")
    assert sending.update("ferry", surge={"ratio": 5}).alert.surge == pb.SurgeRule(
        ratio=5, min_documents=5
    )
    sending.update("ferry", remove_surge=True, remove_briefing=True)
    sending.ingest("sent", "ferry")
    eventually(lambda: sending.get("ferry").health.sent)
    assert (endpoint.ids(), sending.matched("ferry")) == (["sent"], ["kept", "sent"])


def test_a_briefing_keeps_its_hour_when_the_clocks_change():
    zone = ZoneInfo("America/New_York")
    saturday = datetime(2025, 3, 8, 8, tzinfo=zone).timestamp()
    assert scheduler.next_briefing("08:00", zone, saturday) == saturday + 23 * HOUR
