"""Checks a destination, sends it one message, and keeps its secrets out of all that is shown."""

import re
import secrets
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Annotated
from urllib.parse import unquote, urlsplit

import orjson

from wenliu.core.urls import authority_of, names_a_user, origin_of, resolve_url
from wenliu.errors import InvalidInput
from wenliu.runtime.settings import CommaSeparated, FromEnvironment, is_loopback
from wenliu.v1.alerts_pb2 import Alert, Destination
from wenliu.v1.search_pb2 import Hit
from wenliu.web.client import FetchError, GuardedClient, Refused, Reply, retry_after
from wenliu_services.alerts.formats import FORMATS, SECRET_PREFIX, Format, signing_key

ANSWER_SECONDS = 15
MAX_QUIET_SECONDS = 3600
MAX_SETTING_LENGTH = 2048
_CONTENT_STATUSES = (400, 413, 422)
_LOCAL_NETWORKS = [ip_network(block) for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]


class EndpointSettings(FromEnvironment):
    # Names, with their ports, that may lead to private addresses.
    webhook_hosts: Annotated[frozenset[str], *CommaSeparated] = frozenset()


class Undelivered(Exception):
    def __init__(self, reason: str, for_content: bool = False, quiet_seconds: float = 0) -> None:
        super().__init__(reason)
        # The endpoint works, and may take other messages.
        self.for_content = for_content
        self.quiet_seconds = quiet_seconds


def complete(destination: Destination) -> str:
    """Check it and fill it in, in place. Returns its secret if that was made here."""
    if max(len(destination.url), len(destination.secret)) > MAX_SETTING_LENGTH:
        raise InvalidInput(f"a URL or a secret may have {MAX_SETTING_LENGTH:,} characters")
    if not (url := resolve_url(destination.url)):
        raise InvalidInput("the destination must be an http:// or https:// URL")
    if names_a_user(destination.url):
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


def conceal(destination: Destination) -> None:
    destination.url, destination.secret = origin_of(destination.url), ""


def is_named(url: str, hosts: frozenset[str]) -> bool:
    """To write a local address out is to name it. A name can be pointed anywhere by its owner."""
    host = urlsplit(url).hostname or ""
    if is_loopback(host) or {host, authority_of(url)} & hosts:
        return True
    with suppress(ValueError):
        return any(ip_address(host) in network for network in _LOCAL_NETWORKS)
    return False


async def send(
    client: GuardedClient, hosts: frozenset[str], alert: Alert, key: str, hits: Sequence[Hit]
) -> None:
    """Raises `Undelivered`, whose text holds no secret."""
    destination = alert.destination
    kind = FORMATS[destination.format]
    url, headers, body = kind.request(alert, key, hits)
    try:
        reply = await client.request(
            url,
            [authority_of(url)] if is_named(url, hosts) else [],
            method="POST",
            headers={"Content-Type": "application/json", "Idempotency-Key": key, **headers},
            body=orjson.dumps(body),
            max_bytes=1 << 16,
            seconds=ANSWER_SECONDS,
        )
        _judge(kind, reply)
    except Refused as error:
        raise Undelivered(f"{error} in WENLIU_WEBHOOK_HOSTS") from None
    except FetchError as error:
        raise Undelivered(_scrubbed(str(error), url, destination.secret)) from None
    except Undelivered as failure:
        failure.args = (_scrubbed(str(failure), url, destination.secret),)
        raise


def _judge(kind: Format, reply: Reply) -> None:
    text = reply.body.decode(errors="replace")
    if not 200 <= reply.status < 300:
        quiet = min(retry_after(reply.headers.get("retry-after", "")), MAX_QUIET_SECONDS)
        detail = "redirects are not followed" if reply.location else text
        raise Undelivered(f"HTTP {reply.status} {detail}", reply.status in _CONTENT_STATUSES, quiet)
    if not kind.verdict_fields:
        return
    code_field, reason_field = kind.verdict_fields
    try:
        answer = orjson.loads(text)
        code = int(answer[code_field])
    except (ValueError, TypeError, KeyError):
        raise Undelivered(f"not the service's answer: {text}") from None
    if code:
        reason = f"error {code}: {answer.get(reason_field, '')}"
        raise Undelivered(reason, code in kind.content_codes, kind.quiet_codes.get(code, 0))


def _scrubbed(reason: str, url: str, secret: str) -> str:
    """Endpoints and libraries quote the request in their errors."""
    target = url.removeprefix(origin_of(url))
    parts = [part for part in re.split(r"[/?&=]", target) if len(part) >= 6]
    hidden = {secret, secret.removeprefix(SECRET_PREFIX), target, *parts, *map(unquote, parts)}
    for part in sorted(hidden - {"", "/"}, key=len, reverse=True):
        reason = reason.replace(part, "…")
    return " ".join(reason.split())[:300]
