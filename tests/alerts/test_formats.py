"""What chat services would be sent. No request is made."""

import json

import orjson
import pytest

from wenliu.v1.alerts_pb2 import Alert, Destination
from wenliu.v1.search_pb2 import Hit
from wenliu_services.alerts.endpoints import complete
from wenliu_services.alerts.formats import FORMATS
from wenliu_services.alerts.messages import Message, Report

CHATS = ["FEISHU", "DINGTALK", "WECOM", "SLACK"]
FITS = {
    "FEISHU": lambda body: len(orjson.dumps(body)) <= 20_000,
    "DINGTALK": lambda body: len(orjson.dumps(body)) <= 20_000,
    "WECOM": lambda body: len(body["text"]["content"].encode()) <= 2048,
    "SLACK": lambda body: len(body["text"]) <= 4000,
}


def messages(format, hits, **fields):
    kind, alert = FORMATS[Destination.Format.Value(format)], Alert(**fields)
    while hits:
        count = kind.fitting(alert, hits)
        yield kind.request(Message(alert, "key", hits[:count])).body
        hits = hits[count:]


@pytest.mark.parametrize("format", CHATS)
@pytest.mark.parametrize("filler", ["", "渡轮" * 5000, '"\\' * 5000, "&<" * 5000, "𠮷" * 5000])
def test_a_digest_is_cut_into_messages_that_fit_and_loses_nothing(format, filler):
    document = {"source": filler, "url": "http://news.test/" + "a" * min(len(filler), 980)}
    hits = [Hit(title=f"#{n}# {filler}", snippet=filler, document=document) for n in range(100)]
    bodies = list(messages(format, hits, name=filler, digest_seconds=60))
    assert all(map(FITS[format], bodies))
    assert [json.dumps(bodies).count(f"#{n}#") for n in range(100)] == [1] * 100


@pytest.mark.parametrize("format", CHATS)
def test_matches_go_singly_until_they_queue_up(format):
    hits = [Hit(id=f"{n}", title="渡轮") for n in range(20)]
    assert len(list(messages(format, hits[:3]))) == 3
    assert len(list(messages(format, hits))) == 1


@pytest.mark.parametrize("format", CHATS)
def test_a_document_cannot_mention_anyone_or_make_a_link(format):
    text = '<!channel> <@all> @所有人 <at user_id="all"></at> <a href="x">y</a>\n\u202e\x1b'
    document = {"source": text, "url": "javascript:alert(1)"}
    (body,) = messages(
        format, [Hit(id=text, title=text, snippet=text, document=document)], name=text
    )
    sent = json.dumps(body, ensure_ascii=False)
    assert "channel" in sent
    assert not any(mark in sent for mark in ("<", ">", "@", "javascript", "\u202e", "\\u001b"))
    assert body.get("mrkdwn") is (False if format == "SLACK" else None)


@pytest.mark.parametrize("format", CHATS)
@pytest.mark.parametrize("filler", ["", "渡轮" * 100, '"\\' * 100, "<@all>&" * 30])
def test_a_long_report_goes_in_parts_that_fit_and_mention_nobody(format, filler):
    kind = FORMATS[Destination.Format.Value(format)]
    report = Report("briefing", filler, "\n".join(f"#{n}# {filler}" for n in range(300)), {})
    parts = kind.parts(report)
    bodies = [kind.request(Message(Alert(), "key", report=part)).body for part in parts]
    assert all(map(FITS[format], bodies))
    sent = json.dumps(bodies)
    assert all(sent.count(f"#{n}#") == 1 for n in range(300))
    assert not {"<", "@"} & set(sent)


@pytest.mark.parametrize(
    ("host", "format"),
    [
        ("open.feishu.cn", "FEISHU"),
        ("oapi.dingtalk.com", "DINGTALK"),
        ("oapi.dingtalk.io", "DINGTALK"),
        ("qyapi.weixin.qq.com", "WECOM"),
        ("hooks.slack.com", "SLACK"),
        ("hooks.test", "WEBHOOK"),
    ],
)
def test_the_host_tells_the_format(host, format):
    destination = Destination(url=f"https://{host}/token")
    made_secret = complete(destination)
    assert Destination.Format.Name(destination.format) == format
    assert bool(made_secret) == (format == "WEBHOOK")
