"""Validates a destination, sends one message to it, and redacts its secrets."""

import re
import secrets
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Annotated
from urllib.parse import unquote, urlsplit

import orjson

from wenliu.core.urls import authority_of, has_userinfo, origin_of, resolve_url
from wenliu.errors import InvalidInput
from wenliu.runtime.settings import CommaSeparated, FromEnvironment, is_loopback
from wenliu.v1.alerts_pb2 import Alert, Destination
from wenliu.v1.search_pb2 import Hit
from wenliu.web.client import (
    FetchError,
    GuardedClient,
    HttpResponse,
    PermanentFetchError,
    retry_after,
)
from wenliu_services.alerts.formats import FORMATS, SECRET_PREFIX, Format, signing_key

TIMEOUT_SECONDS = 15
MAX_RETRY_AFTER_SECONDS = 3600
MAX_SETTING_LENGTH = 2048
_CONTENT_STATUSES = (400, 413, 422)
_LOCAL_NETWORKS = [ip_network(block) for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]


class EndpointSettings(FromEnvironment):
    # Hosts (with ports) that may resolve to private addresses.
    webhook_hosts: Annotated[frozenset[str], *CommaSeparated] = frozenset()


class DeliveryError(Exception):
    def __init__(
        self, reason: str, content_rejected: bool = False, retry_after_seconds: float = 0
    ) -> None:
        super().__init__(reason)
        # The endpoint works, and may take other messages.
        self.content_rejected = content_rejected
        self.retry_after_seconds = retry_after_seconds


def complete(destination: Destination) -> str:
    """Validate and complete the destination in place. Returns the secret if it was generated."""
    if max(len(destination.url), len(destination.secret)) > MAX_SETTING_LENGTH:
        raise InvalidInput(f"a URL or a secret may have {MAX_SETTING_LENGTH:,} characters")
    if not (url := resolve_url(destination.url)):
        raise InvalidInput("the destination must be an http:// or https:// URL")
    if has_userinfo(destination.url):
        raise InvalidInput("the URL may not hold a user name or password; use a secret")
    destination.url = url
    # A chat service would answer a plain webhook with an HTTP 200, and show nothing.
    own = [name for name, kind in FORMATS.items() if authority_of(url) in kind.hosts]
    destination.format = own[0] if own else destination.format or Destination.WEBHOOK
    if destination.format not in FORMATS:
        raise InvalidInput("there is no such format")
    if destination.secret and not FORMATS[destination.format].signs:
        raise InvalidInput("this service takes no secret: its URL is all that it needs")
    try:
        signing_key(destination.secret)
    except ValueError:
        raise InvalidInput(f"a secret that begins with {SECRET_PREFIX} goes on in Base64") from None
    if destination.secret or destination.format != Destination.WEBHOOK:
        return ""
    destination.secret = SECRET_PREFIX + b64encode(secrets.token_bytes(24)).decode()
    return destination.secret


def redact(destination: Destination) -> None:
    destination.url, destination.secret = origin_of(destination.url), ""


def is_trusted(url: str, hosts: frozenset[str]) -> bool:
    """Trust listed hosts and literal local addresses. Other names could resolve to anything."""
    host = urlsplit(url).hostname or ""
    if is_loopback(host) or {host, authority_of(url)} & hosts:
        return True
    with suppress(ValueError):
        return any(ip_address(host) in network for network in _LOCAL_NETWORKS)
    return False


async def send(
    client: GuardedClient, hosts: frozenset[str], alert: Alert, key: str, hits: Sequence[Hit]
) -> None:
    """Raises `DeliveryError`, with secrets redacted from its message."""
    destination = alert.destination
    kind = FORMATS[destination.format]
    url, headers, body = kind.request(alert, key, hits)
    try:
        reply = await client.request(
            url,
            [authority_of(url)] if is_trusted(url, hosts) else [],
            method="POST",
            headers={"Content-Type": "application/json", "Idempotency-Key": key, **headers},
            body=orjson.dumps(body),
            max_bytes=1 << 16,
            seconds=TIMEOUT_SECONDS,
        )
        _check_response(kind, reply)
    except PermanentFetchError as error:
        raise DeliveryError(f"{error} in WENLIU_WEBHOOK_HOSTS") from None
    except FetchError as error:
        raise DeliveryError(_redacted(str(error), url, destination.secret)) from None
    except DeliveryError as failure:
        failure.args = (_redacted(str(failure), url, destination.secret),)
        raise


def _check_response(kind: Format, reply: HttpResponse) -> None:
    text = reply.body.decode(errors="replace")
    if not 200 <= reply.status < 300:
        wait = min(retry_after(reply.headers.get("retry-after", "")), MAX_RETRY_AFTER_SECONDS)
        detail = "redirects are not followed" if reply.location else text
        raise DeliveryError(
            f"HTTP {reply.status} {detail}", reply.status in _CONTENT_STATUSES, wait
        )
    if not kind.error_fields:
        return
    code_field, reason_field = kind.error_fields
    try:
        answer = orjson.loads(text)
        code = int(answer[code_field])
    except (ValueError, TypeError, KeyError):
        raise DeliveryError(f"not the service's answer: {text}") from None
    if code:
        reason = f"error {code}: {answer.get(reason_field, '')}"
        raise DeliveryError(reason, code in kind.content_codes, kind.throttle_codes.get(code, 0))


def _redacted(reason: str, url: str, secret: str) -> str:
    """Endpoints and libraries quote the request in their errors."""
    target = url.removeprefix(origin_of(url))
    parts = [part for part in re.split(r"[/?&=]", target) if len(part) >= 6]
    hidden = {secret, secret.removeprefix(SECRET_PREFIX), target, *parts, *map(unquote, parts)}
    for part in sorted(hidden - {"", "/"}, key=len, reverse=True):
        reason = reason.replace(part, "…")
    return " ".join(reason.split())[:300]
