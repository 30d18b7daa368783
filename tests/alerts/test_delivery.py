import hmac
import socket
import threading
import time
from base64 import b64decode, b64encode
from contextlib import nullcontext
from itertools import pairwise
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.endpoint import Endpoint
from tests.support.waiting import eventually
from wenliu.errors import InvalidInput
from wenliu.v1 import alerts_pb2 as pb
from wenliu_services.alerts import dispatcher, endpoints, outbox, scheduler
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.formats import FORMATS, format_of
from wenliu_services.alerts.keys import KEYS
from wenliu_services.alerts.service import build

TOKEN = "t0ken-in-the-url"


def signature(key, message):
    return b64encode(hmac.digest(key, message, "sha256")).decode()


def test_a_webhook_gets_each_match_once_signed_and_in_order(sending, endpoint):
    secret = sending.add("ferry", endpoint.url + "/hook").secret
    for id in "abc":
        sending.ingest(id, "the night ferry", group=id)
    sending.ingest("reprint", "the night ferry", group="a")
    eventually(lambda: sending.get("ferry").health.sent == 3)
    assert [[hit["id"] for hit in r.json["hits"]] for r in endpoint.received] == [
        [*i] for i in "abc"
    ]
    for _, headers, body, _ in endpoint.received:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        key = b64decode(secret.removeprefix("whsec_"))
        assert headers["webhook-signature"] == "v1," + signature(key, signed)
        assert headers["idempotency-key"] == headers["webhook-id"]
    assert len({request.json["id"] for request in endpoint.received}) == 3
    assert sending.get("ferry").waiting == 0
    assert not sending.context.store.exists(KEYS.due)


def test_a_failure_is_shown_and_retried_with_back_off_under_one_key(sending, endpoint):
    endpoint.answer = lambda request: (503, "later")
    sending.add("ferry", endpoint.url)
    sending.ingest("a", "ferry")
    eventually(lambda: sending.get("ferry").health.failures >= 5)
    alert = sending.get("ferry")
    assert (alert.health.last_error, alert.waiting) == ("HTTP 503 later", 1)
    endpoint.answer = lambda request: (204, "")
    eventually(lambda: sending.get("ferry").health.sent == 1)
    assert len({(r.headers["webhook-id"], r.body) for r in endpoint.received}) == 1
    for failures, (one, other) in enumerate(pairwise(endpoint.received)):
        assert other.time - one.time >= 0.02 * 2**failures
    assert sending.get("ferry").health.failures == 0


def test_a_hanging_endpoint_delays_no_other(sending, endpoint, monkeypatch):
    monkeypatch.setattr(endpoints, "TIMEOUT_SECONDS", 600)
    with Endpoint() as dead:
        dead.answer = dead.hang
        for number in range(30):
            sending.add("ferry", dead.url, name=f"dead {number}")
        sending.ingest("a", "ferry")
        eventually(lambda: len(dead.received) == 8)
        sending.add("ferry", endpoint.url)
        sending.ingest("b", "ferry")
        eventually(lambda: endpoint.ids() == ["b"])
        assert len(dead.received) == 8


def test_retry_after_quiets_the_endpoint_but_not_a_new_url(sending, endpoint):
    endpoint.answer = lambda request: (429, "", {"Retry-After": "900"})
    sending.add("ferry", endpoint.url + "/busy")
    sending.ingest("a", "ferry")
    eventually(lambda: sending.get("ferry").health.failures)
    endpoint.answer = lambda request: (200, "")
    sending.update("ferry", retry=True)
    sending.add("ferry", endpoint.url + "/other", name="other")
    sending.ingest("b", "ferry")
    eventually(lambda: sending.get("other").health.sent)
    sending.update("ferry", destination={"url": endpoint.url + "/new"})
    eventually(lambda: sending.get("ferry").health.sent == 2)
    assert [request.path for request in endpoint.received] == ["/busy", "/other", "/new", "/new"]


def test_a_message_that_is_always_refused_is_set_aside_until_a_retry(sending, endpoint):
    endpoint.answer = lambda request: (400 if b"poison" in request.body else 200, "")
    sending.add("ferry", endpoint.url)
    sending.ingest("a", "poison ferry")
    sending.ingest("b", "ferry")
    for id in "cdef":
        eventually(lambda: not sending.context.store.exists(KEYS.due))
        sending.ingest(id, "ferry")
    eventually(lambda: sending.get("ferry").health.sent == 5)
    assert (endpoint.ids(), sending.get("ferry").health.refused) == ([*"aaaaabacadaef"], 1)
    endpoint.answer = lambda request: (200, "")
    sending.update("ferry", retry=True)
    eventually(lambda: sending.get("ferry").health.sent == 6)
    assert endpoint.received[-1].body == endpoint.received[0].body


@pytest.mark.parametrize("news", [True, False])
def test_what_an_outage_set_aside_goes_by_itself(pipeline, endpoint, monkeypatch, news):
    monkeypatch.setattr(outbox, "FIRST_RETRY_SECONDS", 0.001)
    monkeypatch.setattr(dispatcher, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.02)
    pipeline.start()
    endpoint.answer = lambda request: (400, "a bad deployment")
    pipeline.add("ferry", endpoint.url)
    for id in "ab":
        pipeline.ingest(id, "ferry")
    eventually(lambda: pipeline.get("ferry").health.refused == 2)
    endpoint.received.clear()
    endpoint.answer = lambda request: (200, "")
    if news:
        pipeline.ingest("c", "ferry")
    else:
        monkeypatch.setattr(outbox, "MAX_RETRY_SECONDS", 0)
    eventually(lambda: pipeline.get("ferry").health.sent == 2 + news)
    assert (endpoint.ids(), pipeline.get("ferry").health.refused) == (["c"] * news + [*"ab"], 0)


def test_a_refusal_under_an_unknown_code_holds_up_no_other_message(sending, endpoint, monkeypatch):
    monkeypatch.setattr(FORMATS[pb.Destination.DINGTALK], "pause_seconds", 0.001)
    endpoint.answer = lambda request: (200, f'{{"errcode": {777 * (b"poison" in request.body)}}}')
    sending.add("ferry", endpoint.url, "DINGTALK")
    sending.ingest("a", "poison ferry")
    sending.ingest("b", "ferry")
    eventually(lambda: sending.get("ferry").health.sent == 1)
    assert sending.get("ferry").health.refused == 1
    first, *again, other = (request.json["msgUuid"] for request in endpoint.received[:6])
    assert set(again) == {first} != {other}


@pytest.mark.parametrize(
    ("format", "status", "body", "seconds"),
    [
        ("FEISHU", 400, '{"code": 9499, "msg": "too many request"}', 10),
        ("FEISHU", 400, '{"code": 9499, "msg": "Bad Request"}', 0),
        ("DINGTALK", 200, '{"errcode": 660026, "errmsg": "sending too many messages"}', 600),
    ],
)
def test_throttling_is_waited_out_and_sets_nothing_aside(
    sending, endpoint, monkeypatch, format, status, body, seconds
):
    monkeypatch.setattr(outbox, "MAX_REJECTIONS", 1)
    endpoint.answer = lambda request: (status, body)
    alert, began = sending.add("ferry", endpoint.url, format).alert, time.time()
    sending.ingest("a", "ferry")
    eventually(lambda: sending.get("ferry").health.last_error)
    assert sending.get("ferry").health.refused == (not seconds)
    assert (sending.context.store.zscore(KEYS.due, alert.id) or began) >= began + seconds


def test_a_robot_that_was_saved_as_a_webhook_gets_its_own_format(pipeline, store):
    url = "https://oapi.dingtalk.io/robot/send?access_token=1"
    saved = pb.Destination(url=url, format="WEBHOOK", secret="whsec_AAAA")
    Catalog(store).add(pb.StoredAlert(alert={"name": "old", "destination": saved}))
    assert pipeline.get("old").destination.format == pb.Destination.DINGTALK
    assert format_of(saved) is FORMATS[pb.Destination.DINGTALK]


@pytest.mark.parametrize("stage_has_heard", [True, False])
def test_a_reprint_goes_in_place_of_a_match_that_is_deleted_while_it_waits(
    sending, endpoint, stage_has_heard
):
    sending.add("ferry", endpoint.url)
    sending.update("ferry", paused=True)
    for id, group in [("first", "1"), ("other", "2"), ("reprint", "1"), ("third", "1")]:
        sending.ingest(id, "ferry", group=group)
    with nullcontext() if stage_has_heard else patch.object(sending.service.stage, "handle"):
        late = sending.delete("first")
    sending.update("ferry", paused=False)
    eventually(lambda: sending.get("ferry").health.sent == 2)
    sending.handle(*late)
    sending.delete("reprint")
    sending.ingest("last", "ferry")
    eventually(lambda: sending.get("ferry").health.sent == 3)
    assert endpoint.ids() == ["reprint", "other", "last"]
    assert sending.matched("ferry") == ["third", "other", "last"]


def test_a_slow_read_neither_loses_the_lease_nor_holds_up_other_alerts(
    sending, endpoint, store, monkeypatch
):
    released, show = threading.Event(), outbox.show_matches

    def slowly(context, alert, found):
        if alert.name == "slow":
            released.wait(60)
        return show(context, alert, found)

    monkeypatch.setattr(outbox, "show_matches", slowly)
    sending.add("barge", endpoint.url + "/slow", name="slow")
    sending.add("ferry", endpoint.url)
    sending.ingest("a", "barge")
    eventually(lambda: store.expire(KEYS.courier, 1))
    eventually(lambda: store.ttl(KEYS.courier) > 1)
    sending.ingest("b", "ferry")
    eventually(lambda: endpoint.ids() == ["b"])
    released.set()
    eventually(lambda: endpoint.ids() == ["b", "a"])


def test_a_format_changes_alone_and_outlasts_a_new_address(pipeline, endpoint):
    def sent():
        pipeline.alerts.test_alert(pb.TestAlertRequest(alert="ferry"))
        return endpoint.received[-1].path, endpoint.received[-1].json.get("msgtype")

    pipeline.add("ferry", endpoint.url + "/old")
    pipeline.update("ferry", destination={"format": "DINGTALK"})
    assert sent() == ("/old", "text")
    pipeline.update("ferry", destination={"url": endpoint.url + "/new"})
    assert sent() == ("/new", "text")
    assert pipeline.update("ferry", destination={"format": "WEBHOOK"}).secret
    assert sent() == ("/new", None)
    assert not pipeline.update("ferry", destination={"format": "WEBHOOK"}).secret
    assert not pipeline.update("ferry", destination={}).alert.HasField("destination")


@pytest.mark.parametrize("status", [400, 503])
def test_trying_now_leaves_an_alert_failing_until_a_message_goes(sending, endpoint, status):
    endpoint.answer = lambda request: (status, "")
    sending.add("ferry", endpoint.url)
    sending.ingest("a", "ferry")
    eventually(lambda: len(endpoint.received) >= 5)
    eventually(lambda: status == 503 or sending.get("ferry").health.refused)
    endpoint.answer = endpoint.hang
    health = sending.update("ferry", retry=True).alert.health
    assert health.failures or health.refused
    endpoint.released.set()
    eventually(lambda: sending.get("ferry").health.sent)
    assert (sending.get("ferry").health.failures, sending.get("ferry").health.refused) == (0, 0)


def test_a_digest_waits_for_its_period_and_holds_every_match(sending, endpoint, store):
    alert = sending.add("ferry", endpoint.url, digest_seconds=3600).alert
    for number in range(105):
        sending.ingest(f"{number}", "ferry")
    sending.delete("7")
    assert (sending.get("ferry").waiting, endpoint.received) == (104, [])
    store.zincrby(KEYS.due, -3600, alert.id)
    eventually(lambda: sending.get("ferry").health.sent == 2)
    assert endpoint.ids() == [f"{number}" for number in range(105) if number != 7]


def test_a_paused_alert_holds_its_messages(sending, endpoint):
    sending.add("ferry", endpoint.url)
    sending.update("ferry", paused=True)
    sending.ingest("skipped", "ferry")
    sending.update("ferry", skip=True)
    sending.ingest("held", "ferry")
    assert (sending.get("ferry").waiting, endpoint.received) == (1, [])
    sending.update("ferry", paused=False)
    eventually(lambda: sending.get("ferry").health.sent)
    assert endpoint.ids() == ["held"]


def test_two_replicas_keep_one_rate_for_alerts_that_share_a_robot(sending, endpoint):
    sending.start(build(sending.context))
    for name in "abc":
        sending.add("ferry", endpoint.url, "FEISHU", name=name)
    sending.ingest("a", "ferry")
    eventually(lambda: all(sending.get(name).health.sent for name in "abc"))
    assert len(endpoint.received) == 3
    assert all(b.time - a.time >= 0.6 for a, b in pairwise(endpoint.received))


@pytest.mark.parametrize(
    ("format", "body", "reason"),
    [
        ("FEISHU", '{"code": 19021, "msg": "sign match fail"}', "error 19021: sign match fail"),
        ("DINGTALK", '{"errcode": 310000, "errmsg": "keywords"}', "error 310000: keywords"),
        ("WECOM", '{"errcode": 93000, "errmsg": "invalid url"}', "error 93000: invalid url"),
        ("WECOM", "<p>Sign in</p>", "not the service's answer: <p>Sign in</p>"),
    ],
)
def test_a_failure_inside_an_http_200_is_a_failure(sending, endpoint, format, body, reason):
    endpoint.answer = lambda request: (200, body)
    sending.add("ferry", endpoint.url, format)
    sending.ingest("a", "ferry")
    eventually(lambda: sending.get("ferry").health.failures)
    alert = sending.get("ferry")
    assert (alert.health.last_error, alert.health.sent, alert.waiting) == (reason, 0, 1)


def test_feishu_and_dingtalk_are_signed_each_in_its_way(pipeline, endpoint):
    for format in ("FEISHU", "DINGTALK"):
        pipeline.add("a", f"{endpoint.url}/send?access_token=1", format, "SECRET", name=format)
        pipeline.alerts.test_alert(pb.TestAlertRequest(alert=format))
    feishu, dingtalk = (
        endpoint.received[0].json,
        parse_qs(urlsplit(endpoint.received[1].path).query),
    )
    assert feishu["sign"] == signature(f"{feishu['timestamp']}\nSECRET".encode(), b"")
    (stamp,) = dingtalk["timestamp"]
    assert dingtalk["sign"] == [signature(b"SECRET", f"{stamp}\nSECRET".encode())]
    assert (len(feishu["timestamp"]), len(stamp), dingtalk["access_token"]) == (10, 13, ["1"])


def test_secrets_are_in_no_answer_and_no_log(sending, endpoint, caplog):
    endpoint.answer = lambda request: (403, f"no {request.path}, nor {TOKEN}, nor hush-hush")
    added = sending.add("ferry", f"{endpoint.url}/hook?key={TOKEN}", secret="hush-hush")
    sending.ingest("a", "ferry")
    eventually(lambda: sending.get("ferry").health.failures)
    with pytest.raises(InvalidInput, match="HTTP 403") as failure:
        sending.alerts.test_alert(pb.TestAlertRequest(alert="ferry"))
    listed = sending.alerts.list_alerts(pb.ListAlertsRequest())
    shown = f"{added} {listed} {sending.update('ferry')} {failure.value} {caplog.text}"
    assert "could not send: HTTP 403" in shown
    assert TOKEN not in shown
    assert "hush" not in shown


def test_a_redirect_is_not_followed(pipeline, endpoint):
    endpoint.answer = lambda request: (307, "", {"Location": "/elsewhere"})
    pipeline.add("ferry", endpoint.url)
    with pytest.raises(InvalidInput, match="redirects are not followed"):
        pipeline.alerts.test_alert(pb.TestAlertRequest(alert="ferry"))
    assert len(endpoint.received) == 1


def test_a_name_reaches_a_private_address_only_if_it_is_listed(pipeline, endpoint, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    pipeline.add("ferry", f"http://hooks.test:{endpoint.port}/")
    request = pb.TestAlertRequest(alert="ferry")
    with pytest.raises(InvalidInput, match="WENLIU_WEBHOOK_HOSTS"):
        pipeline.alerts.test_alert(request)
    assert endpoint.received == []
    monkeypatch.setenv("WENLIU_WEBHOOK_HOSTS", "hooks.test")
    build(pipeline.context).servicers["Alerts"].test_alert(request)
    assert endpoint.received[0].json["type"] == "alert.test"
