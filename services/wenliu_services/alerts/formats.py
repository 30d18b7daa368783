"""The payload, rate limit and error codes of each kind of endpoint."""

import hmac
import time
import unicodedata
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import ClassVar, NamedTuple
from urllib.parse import quote, urlencode

import orjson

from wenliu.client.json_format import to_json
from wenliu.core.urls import resolve_url
from wenliu.v1.alerts_pb2 import Alert, Destination
from wenliu.v1.search_pb2 import Hit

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
    # The field of an HTTP 200 that is 0 for success, and the field that says why not.
    error_fields: ClassVar[tuple[str, str] | None] = None
    # Codes that reject this message's content, and rate-limit codes with the seconds to wait.
    content_codes: ClassVar[tuple[int, ...]] = ()
    throttle_codes: ClassVar[dict[int, float]] = {}

    def fitting(self, alert: Alert, hits: Sequence[Hit]) -> int:
        """How many of the waiting hits go into the next message."""
        raise NotImplementedError

    def request(self, alert: Alert, key: str, hits: Sequence[Hit]) -> Request:
        """With no hits, builds a test message."""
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

    def request(self, alert: Alert, key: str, hits: Sequence[Hit]) -> Request:
        event = {
            "type": "alert.matched" if hits else "alert.test",
            "id": key,
            "alert": {"id": alert.id, "name": alert.name, "query": alert.query},
            "hits": [to_json(hit) for hit in hits],
        }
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
    escapes = str.maketrans({"<": "＜", ">": "＞", "@": "＠"})

    def fitting(self, alert: Alert, hits: Sequence[Hit]) -> int:
        if not alert.digest_seconds and len(hits) <= self.SINGLY_UP_TO:
            return 1
        count = 1
        while count < len(hits) and self._fits(alert, hits[: count + 1]):
            count += 1
        return count

    def text(self, alert: Alert, hits: Sequence[Hit]) -> str:
        # Documents may have grown since the message was planned.
        return _clipped(self._whole_text(alert, hits), self.max_bytes)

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
        url = self.link(_web_address(hit.document.url))
        title = self._plain(hit.title, _TITLE_BYTES)
        lines = (
            title,
            self._plain(hit.snippet, _SNIPPET_BYTES) if with_snippet or not title else "",
            self._plain(hit.document.source, _SOURCE_BYTES),
            url if 0 < len(url) <= _URL_BYTES else f"id: {self._plain(hit.id, _TITLE_BYTES)}",
        )
        return "\n".join(filter(None, lines))

    def _plain(self, text: str, max_bytes: int) -> str:
        line = " ".join(text[:max_bytes].split())
        visible = "".join(char for char in line if unicodedata.category(char) not in ("Cc", "Cf"))
        return _clipped(visible.translate(self.escapes), max_bytes)


def _web_address(url: str) -> str:
    """Escaped, with the fragment by which some sites name a page. Empty if not on the web."""
    resolved, fragment = resolve_url(url), quote(url.partition("#")[2], safe="/!?=&%")
    return resolved + f"#{fragment}" * bool(fragment) if resolved else ""


def _clipped(text: str, max_bytes: int) -> str:
    if len(content := text.encode()) <= max_bytes:
        return text
    return content[: max_bytes - len("…".encode())].decode(errors="ignore") + "…"


class Feishu(Chat):
    """100 messages a minute, and 20 KB a request."""

    hosts = ("open.feishu.cn", "open.larksuite.com")
    pause_seconds = 0.6
    # JSON's escapes and the frame of each line need the rest.
    max_bytes = 5000
    error_fields = ("code", "msg")
    content_codes = (9499,)
    throttle_codes: ClassVar = {11232: 10}

    def request(self, alert: Alert, key: str, hits: Sequence[Hit]) -> Request:
        # A post, because a text message would read [words](address) as a link.
        title, _, text = self.text(alert, hits).partition("\n\n")
        lines = [
            [{"tag": "a", "text": line, "href": line}]
            if line and _web_address(line) == line
            else [{"tag": "text", "text": line}]
            for line in text.split("\n")
        ]
        post = {"zh_cn": {"title": title, "content": lines}}
        body = {"msg_type": "post", "content": {"post": post}}
        if secret := alert.destination.secret:
            stamp = str(int(time.time()))
            body |= {"timestamp": stamp, "sign": _signature(f"{stamp}\n{secret}".encode(), b"")}
        return Request(alert.destination.url, {}, body)

    def fitting(self, alert: Alert, hits: Sequence[Hit]) -> int:
        return super().fitting(alert, hits[:30])


class DingTalk(Chat):
    """20 messages a minute (more blocks the robot for ten minutes); 20,000 bytes a message."""

    hosts = ("oapi.dingtalk.com",)
    pause_seconds = 3.1
    max_bytes = 9000
    error_fields = ("errcode", "errmsg")
    content_codes = (430101, 430102, 430103, 430104, 460101)
    throttle_codes: ClassVar = {130101: 600, 410100: 600}

    def request(self, alert: Alert, key: str, hits: Sequence[Hit]) -> Request:
        url = alert.destination.url
        if secret := alert.destination.secret:
            stamp = int(time.time() * 1000)
            sign = _signature(secret.encode(), f"{stamp}\n{secret}".encode())
            url += ("&" if "?" in url else "?") + urlencode({"timestamp": stamp, "sign": sign})
        return Request(url, {}, {"msgtype": "text", "text": {"content": self.text(alert, hits)}})


class WeCom(Chat):
    """20 messages a minute, and 2,048 bytes of text."""

    hosts = ("qyapi.weixin.qq.com",)
    signs = False
    pause_seconds = 3.1
    max_bytes = 2048
    error_fields = ("errcode", "errmsg")
    content_codes = (40058, 45002)
    throttle_codes: ClassVar = {45009: 60}

    def request(self, alert: Alert, key: str, hits: Sequence[Hit]) -> Request:
        body = {"msgtype": "text", "text": {"content": self.text(alert, hits)}}
        return Request(alert.destination.url, {}, body)


class Slack(Chat):
    """A message a second, and 4,000 characters."""

    hosts = ("hooks.slack.com",)
    signs = False
    pause_seconds = 1.0
    max_bytes = 4000
    escapes = Chat.escapes | str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

    def link(self, url: str) -> str:
        return url.replace("&", "&amp;")

    def request(self, alert: Alert, key: str, hits: Sequence[Hit]) -> Request:
        off = dict.fromkeys(("mrkdwn", "unfurl_links", "unfurl_media"), False)
        return Request(alert.destination.url, {}, {"text": self.text(alert, hits), **off})


FORMATS: dict[Destination.Format, Format] = {
    Destination.WEBHOOK: Webhook(),
    Destination.FEISHU: Feishu(),
    Destination.DINGTALK: DingTalk(),
    Destination.WECOM: WeCom(),
    Destination.SLACK: Slack(),
}
