"""Validates a destination, sends one message to it, and redacts its secrets."""

import re
import secrets
from base64 import b64encode
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import Annotated
from urllib.parse import unquote, urlsplit

import orjson

from wenliu.core.urls import authority_of, has_userinfo, origin_of, resolve_url
from wenliu.errors import InvalidInput
from wenliu.runtime.settings import CommaSeparated, is_loopback
from wenliu.v1.alerts_pb2 import Destination
from wenliu.web.client import (
    FetchError,
    GuardedClient,
    HttpResponse,
    PermanentFetchError,
    retry_after,
)
from wenliu_services.alerts import mail
from wenliu_services.alerts.formats import (
    FORMATS,
    SECRET_PREFIX,
    Format,
    format_of,
    implied_format,
    signing_key,
)
from wenliu_services.alerts.messages import TIMEOUT_SECONDS, DeliveryError, Message

MAX_RETRY_AFTER_SECONDS = 3600
MAX_SETTING_LENGTH = 2048
# Other 4xx statuses may be meant for one message, as a firewall's 403 is.
_OUTAGE_STATUSES = (401, 404, 405, 407, 408, 410, 429)
_LOCAL_NETWORKS = [ip_network(block) for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]


class EndpointSettings(mail.MailSettings):
    # Hosts (with ports) that may resolve to private addresses.
    webhook_hosts: Annotated[frozenset[str], *CommaSeparated] = frozenset()


def complete(destination: Destination) -> str:
    """Validate and complete the destination in place. Returns the secret if it was generated."""
    if max(len(destination.url), len(destination.secret)) > MAX_SETTING_LENGTH:
        raise InvalidInput(f"a URL or a secret may have {MAX_SETTING_LENGTH:,} characters")
    destination.url = _checked_url(destination.url)
    implied = implied_format(destination.url)
    if destination.format == Destination.EMAIL and not implied:
        raise InvalidInput("e-mail goes to mailto: and addresses, not to a URL")
    destination.format = implied or destination.format or Destination.WEBHOOK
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


def _checked_url(given: str) -> str:
    if given.lower().startswith(mail.SCHEME):
        return mail.checked_url(given)
    if not (url := resolve_url(given)):
        raise InvalidInput("the destination must be an http://, https:// or mailto: URL")
    if has_userinfo(given):
        raise InvalidInput("the URL may not hold a user name or password; use a secret")
    return url


def revised(old: Destination, change: Destination) -> Destination:
    """`change`, with what it leaves out and still applies taken from `old`."""
    implied = implied_format(old.url) if old.url else None
    if change.url:
        chosen = None if implied else old.format
        return Destination(url=change.url, format=change.format or chosen, secret=change.secret)
    if not old.url:
        raise InvalidInput("a format or a secret goes with a URL, and this alert has none")
    if implied and change.format not in (Destination.FORMAT_UNSPECIFIED, implied):
        raise InvalidInput(f"this address takes only {Destination.Format.Name(implied).lower()}")
    format = change.format or old.format
    # A chat service does not know a secret that Wenliu made.
    is_usable = format == old.format or (
        format in FORMATS and FORMATS[format].signs and not old.secret.startswith(SECRET_PREFIX)
    )
    return Destination(url=old.url, format=format, secret=change.secret or old.secret * is_usable)


def redact(destination: Destination) -> None:
    destination.format = implied_format(destination.url) or destination.format
    if destination.format != Destination.EMAIL:
        destination.url, destination.secret = origin_of(destination.url), ""


def is_trusted(url: str, hosts: frozenset[str]) -> bool:
    """Trust listed hosts and literal local addresses. Other names could resolve to anything."""
    host = urlsplit(url).hostname or ""
    if is_loopback(host) or {host, authority_of(url)} & hosts:
        return True
    with suppress(ValueError):
        return any(ip_address(host) in network for network in _LOCAL_NETWORKS)
    return False


async def send(client: GuardedClient, settings: EndpointSettings, message: Message) -> str:
    """Returns a warning or nothing, or raises `DeliveryError`. Neither holds a secret."""
    destination = message.alert.destination
    if destination.format == Destination.EMAIL:
        try:
            return _redacted(await mail.send_mail(settings, message), "", settings.smtp_password)
        except DeliveryError as failure:
            failure.args = (_redacted(str(failure), "", settings.smtp_password),)
            raise
    kind = format_of(destination)
    url, headers, body = kind.request(message)
    try:
        reply = await client.request(
            url,
            [authority_of(url)] if is_trusted(url, settings.webhook_hosts) else [],
            method="POST",
            headers={"Content-Type": "application/json", "Idempotency-Key": message.key, **headers},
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
    return ""


def _check_response(kind: Format, reply: HttpResponse) -> None:
    text = reply.body.decode(errors="replace")
    code, reason = _service_answer(kind, text)
    wait = max(
        retry_after(reply.headers.get("retry-after", "")), kind.throttle_seconds(code or 0, reason)
    )
    wait = min(wait, MAX_RETRY_AFTER_SECONDS)
    if not 200 <= reply.status < 300:
        detail = "redirects are not followed" if reply.location else text
        refused = 400 <= reply.status < 500 and reply.status not in _OUTAGE_STATUSES
        raise DeliveryError(f"HTTP {reply.status} {detail}", refused and not wait, wait)
    if code:
        # No service lists all its codes. If this one means an outage, the message returns after it.
        raise DeliveryError(f"error {code}: {reason}", not wait, wait)
    if code is None and kind.error_fields:
        raise DeliveryError(f"not the service's answer: {text}")


def _service_answer(kind: Format, text: str) -> tuple[int | None, str]:
    """A chat service's own code and reason, which may come with any status."""
    if kind.error_fields:
        code_field, reason_field = kind.error_fields
        with suppress(ValueError, TypeError, KeyError):
            answer = orjson.loads(text)
            return int(answer[code_field]), str(answer.get(reason_field, ""))
    return None, ""


def _redacted(reason: str, url: str, secret: str) -> str:
    """Endpoints and libraries quote the request in their errors."""
    target = url and url.removeprefix(origin_of(url))
    parts = [part for part in re.split(r"[/?&=]", target) if len(part) >= 6]
    hidden = {secret, secret.removeprefix(SECRET_PREFIX), target, *parts, *map(unquote, parts)}
    for part in sorted(hidden - {"", "/"}, key=len, reverse=True):
        reason = reason.replace(part, "…")
    return " ".join(reason.split())[:300]
