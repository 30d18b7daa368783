"""The payload, rate limit and error codes of each kind of endpoint."""

import hmac
import time
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import ClassVar, NamedTuple
from urllib.parse import urlencode

import orjson

from wenliu.client.json_format import to_json
from wenliu.core.urls import authority_of
from wenliu.v1.alerts_pb2 import Alert, Destination
from wenliu.v1.search_pb2 import Hit
from wenliu_services.alerts.messages import Message, Report, clipped, one_line, web_address

SECRET_PREFIX = "whsec_"
# With these, one match fits into the smallest message of any service.
_NAME_BYTES, _TITLE_BYTES, _SOURCE_BYTES, _SNIPPET_BYTES, _URL_BYTES = 150, 300, 100, 400, 1000


class Request(NamedTuple):
    url: str
    headers: dict[str, str]
    body: object


class Format:
    hosts: ClassVar[tuple[str, ...]] = ()
    signs = True
    # From the end of one message to the start of the next, for all alerts that share a URL.
    pause_seconds = 0.0
    # The field of an answer that is 0 for success, and the field that says why not.
    error_fields: ClassVar[tuple[str, str] | None] = None
    # Rate-limit codes, with the seconds to wait.
    throttle_codes: ClassVar[dict[int, float]] = {}

    def throttle_seconds(self, code: int, reason: str) -> float:
        return self.throttle_codes.get(code, 0)

    def parts(self, report: Report) -> list[Report]:
        """As many as it takes for each to fit into a message."""
        return [report]

    def fitting(self, alert: Alert, hits: Sequence[Hit]) -> int:
        """How many of the waiting hits go into the next message."""
        raise NotImplementedError

    def request(self, message: Message) -> Request:
        raise NotImplementedError


def signing_key(secret: str) -> bytes:
    if secret.startswith(SECRET_PREFIX):
        return b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)
    return secret.encode()


def _signature(key: bytes, message: bytes) -> str:
    return b64encode(hmac.digest(key, message, "sha256")).decode()


class Webhook(Format):
    """Signed as Standard Webhooks 1.0 says."""

    def fitting(self, alert: Alert, hits: Sequence[Hit]) -> int:
        return len(hits) if alert.digest_seconds else 1

    def request(self, message: Message) -> Request:
        alert, key, hits, report, _ = message
        event: dict[str, object] = {
            "type": f"alert.{report.kind if report else 'matched' if hits else 'test'}",
            "id": key,
            "alert": {"id": alert.id, "name": alert.name, "query": alert.query},
            "hits": [to_json(hit) for hit in hits],
        }
        if report:
            event |= {"title": report.title, "text": report.text, **report.details}
        body, stamp = orjson.dumps(event), str(int(time.time()))
        signed = _signature(
            signing_key(alert.destination.secret), f"{key}.{stamp}.".encode() + body
        )
        headers = {
            "webhook-id": key,
            "webhook-timestamp": stamp,
            "webhook-signature": f"v1,{signed}",
        }
        return Request(alert.destination.url, headers, orjson.Fragment(body))


class Chat(Format):
    """Plain text, in which nothing that a document says can mention a person or make markup."""

    # Past this many waiting matches they share messages, so that a slow service can catch up.
    SINGLY_UP_TO = 3
    max_bytes: int
    max_lines = 150
    escapes = str.maketrans({"<": "＜", ">": "＞", "@": "＠"})

    def fitting(self, alert: Alert, hits: Sequence[Hit]) -> int:
        if not alert.digest_seconds and len(hits) <= self.SINGLY_UP_TO:
            return 1
        count = 1
        while count < len(hits) and self._fits(alert, hits[: count + 1]):
            count += 1
        return count

    def parts(self, report: Report) -> list[Report]:
        room = self.max_bytes - _TITLE_BYTES - _NAME_BYTES
        texts = [""]
        for line in map(str.strip, report.text.split("\n")):
            is_link = len(line) <= _URL_BYTES and web_address(line) == line
            safe = self.link(line) if is_link else self._plain(line, room)
            if len((texts[-1] + safe).encode()) > room or texts[-1].count("\n") >= self.max_lines:
                texts.append("")
            texts[-1] += safe + "\n"
        title = self._plain(report.title, _TITLE_BYTES)
        return [
            report._replace(
                title=title + f" ({n}/{len(texts)})" * (len(texts) > 1), text=text.strip()
            )
            for n, text in enumerate(texts, 1)
        ]

    def text(self, message: Message) -> str:
        """A heading, an empty line and the rest. A report must be one of `parts`."""
        if report := message.report:
            return f"Wenliu · {report.title}\n\n{report.text}"
        # Documents may have grown since the message was planned.
        return clipped(self._whole_text(message.alert, message.hits), self.max_bytes)

    def link(self, url: str) -> str:
        return url

    def _fits(self, alert: Alert, hits: Sequence[Hit]) -> bool:
        return len(self._whole_text(alert, hits).encode()) <= self.max_bytes

    def _whole_text(self, alert: Alert, hits: Sequence[Hit]) -> str:
        count = f" ({len(hits)})" if len(hits) > 1 else ""
        heading = f"Wenliu · {self._plain(alert.name, _NAME_BYTES)}{count}"
        entries = [self._entry(hit, with_snippet=len(hits) == 1) for hit in hits]
        return "\n\n".join([heading, *(entries or ["测试消息 Test message"])])

    def _entry(self, hit: Hit, with_snippet: bool) -> str:
        url = self.link(web_address(hit.document.url))
        title = self._plain(hit.title, _TITLE_BYTES)
        lines = (
            title,
            self._plain(hit.snippet, _SNIPPET_BYTES) if with_snippet or not title else "",
            self._plain(hit.document.source, _SOURCE_BYTES),
            url if 0 < len(url) <= _URL_BYTES else f"id: {self._plain(hit.id, _TITLE_BYTES)}",
        )
        return "\n".join(filter(None, lines))

    def _plain(self, text: str, max_bytes: int) -> str:
        return clipped(one_line(text[:max_bytes]).translate(self.escapes), max_bytes)


class Feishu(Chat):
    """100 messages a minute, and 20 KB a request."""

    hosts = ("open.feishu.cn", "open.larksuite.com")
    pause_seconds = 0.6
    # JSON's escapes and the frame of each line need the rest.
    max_bytes = 5000
    error_fields = ("code", "msg")
    throttle_codes: ClassVar = {9499: 10, 11232: 10}

    def throttle_seconds(self, code: int, reason: str) -> float:
        # 9499 is also its code for a malformed request.
        return 0 if reason.lower() == "bad request" else super().throttle_seconds(code, reason)

    def request(self, message: Message) -> Request:
        # A post, because a text message would read [words](address) as a link.
        title, _, text = self.text(message).partition("\n\n")
        lines = [
            [{"tag": "a", "text": line, "href": line}]
            if line and web_address(line) == line
            else [{"tag": "text", "text": line}]
            for line in text.split("\n")
        ]
        post = {"zh_cn": {"title": title, "content": lines}}
        body = {"msg_type": "post", "content": {"post": post}}
        if secret := message.alert.destination.secret:
            stamp = str(int(time.time()))
            body |= {"timestamp": stamp, "sign": _signature(f"{stamp}\n{secret}".encode(), b"")}
        return Request(message.alert.destination.url, {}, body)

    def fitting(self, alert: Alert, hits: Sequence[Hit]) -> int:
        return super().fitting(alert, hits[:30])


class DingTalk(Chat):
    """20 messages a minute (more blocks the robot for ten minutes); 20,000 bytes a message."""

    hosts = ("oapi.dingtalk.com", "oapi.dingtalk.io")
    pause_seconds = 3.1
    max_bytes = 9000
    error_fields = ("errcode", "errmsg")
    throttle_codes: ClassVar = {130101: 600, 410100: 600, 660026: 600}

    def request(self, message: Message) -> Request:
        url = message.alert.destination.url
        if secret := message.alert.destination.secret:
            stamp = int(time.time() * 1000)
            sign = _signature(secret.encode(), f"{stamp}\n{secret}".encode())
            url += ("&" if "?" in url else "?") + urlencode({"timestamp": stamp, "sign": sign})
        text = {"content": self.text(message)}
        return Request(url, {}, {"msgtype": "text", "text": text, "msgUuid": message.key})


class WeCom(Chat):
    """20 messages a minute, and 2,048 bytes of text."""

    hosts = ("qyapi.weixin.qq.com",)
    signs = False
    pause_seconds = 3.1
    max_bytes = 2048
    error_fields = ("errcode", "errmsg")
    throttle_codes: ClassVar = {45009: 60}

    def request(self, message: Message) -> Request:
        body = {"msgtype": "text", "text": {"content": self.text(message)}}
        return Request(message.alert.destination.url, {}, body)


class Slack(Chat):
    """A message a second, and 4,000 characters."""

    hosts = ("hooks.slack.com",)
    signs = False
    pause_seconds = 1.0
    max_bytes = 4000
    escapes = Chat.escapes | str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

    def link(self, url: str) -> str:
        return url.replace("&", "&amp;")

    def request(self, message: Message) -> Request:
        off = dict.fromkeys(("mrkdwn", "unfurl_links", "unfurl_media"), False)
        return Request(message.alert.destination.url, {}, {"text": self.text(message), **off})


class Email(Chat):
    """The same text, in which nothing needs escaping. mail.py sends it."""

    signs = False
    pause_seconds = 1.0
    max_bytes = 200_000
    escapes = str.maketrans(dict[str, str]())

    def parts(self, report: Report) -> list[Report]:
        return [report._replace(title=self._plain(report.title, _TITLE_BYTES))]


EMAIL = Email()
FORMATS: dict[Destination.Format, Format] = {
    Destination.WEBHOOK: Webhook(),
    Destination.FEISHU: Feishu(),
    Destination.DINGTALK: DingTalk(),
    Destination.WECOM: WeCom(),
    Destination.SLACK: Slack(),
    Destination.EMAIL: EMAIL,
}


def implied_format(url: str) -> Destination.Format | None:
    """A chat service would answer a plain webhook with an HTTP 200, and show nothing."""
    if url.startswith("mailto:"):
        return Destination.EMAIL
    return next((name for name, kind in FORMATS.items() if authority_of(url) in kind.hosts), None)


def format_of(destination: Destination) -> Format:
    """By the URL first: the destination may have been saved before its host was known."""
    return FORMATS[implied_format(destination.url) or destination.format]
