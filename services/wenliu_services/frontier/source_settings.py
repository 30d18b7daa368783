"""Checks a source's settings, changes some of them, and hides its secrets."""

import re
from collections.abc import Iterable

from google.protobuf.field_mask_pb2 import FieldMask

from wenliu.core.urls import authority_of, canonical_url, has_userinfo
from wenliu.errors import InvalidInput
from wenliu.v1.frontier_pb2 import PageSelectors, SourceSettings
from wenliu_services.frontier import policy

MAX_DELAY_SECONDS = 86_400
MAX_EVERY_SECONDS = 366 * 86_400
MAX_HEADER_BYTES = 16 << 10
# Shown in place of a header's value. Sent back, it means the stored value.
HIDDEN = "***"

ALL_FIELDS = list(SourceSettings.DESCRIPTOR.fields_by_name)
_SETTING_NAMES = ALL_FIELDS + [
    f"selectors.{one}" for one in PageSelectors.DESCRIPTOR.fields_by_name
]
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OWN_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding")


def parse_user_url(given: str) -> str | None:
    """As people type it, perhaps with no scheme."""
    given = given.strip()
    return canonical_url(given if "://" in given else f"https://{given}")


def checked_url(given: str) -> str:
    url = parse_user_url(given)
    if not url or len(url) > policy.MAX_URL_LENGTH or given.startswith(("/", ".")):
        raise InvalidInput(f"{given[:200]!r} is not an HTTP or HTTPS address")
    if has_userinfo(given):
        raise InvalidInput("a source's URL cannot hold a user name or password; use a header")
    return url


def given_fields(settings: SourceSettings) -> list[str]:
    names = [field.name for field, _ in settings.ListFields() if field.name != "selectors"]
    return names + [f"selectors.{field.name}" for field, _ in settings.selectors.ListFields()]


def changed(stored: SourceSettings, given: SourceSettings, fields: Iterable[str]) -> SourceSettings:
    """`stored` with these fields as in `given`, checked. Its URL and collection stay."""
    settings = SourceSettings()
    settings.CopyFrom(stored)
    for name in set(fields) - {"url", "collection"}:
        if name not in _SETTING_NAMES:
            raise InvalidInput(f"a source has no setting {name[:100]!r}")
        outer, _, inner = name.partition(".")
        if inner:
            setattr(settings.selectors, inner, getattr(given.selectors, inner))
        else:
            settings.ClearField(outer)
            if outer in (field.name for field, _ in given.ListFields()):
                FieldMask(paths=[name]).MergeMessage(given, settings)
    for name, value in list(settings.headers.items()):
        if value == HIDDEN:
            if name not in stored.headers:
                raise InvalidInput(f"the header {name[:100]} needs its real value")
            settings.headers[name] = stored.headers[name]
    _check(settings)
    return settings


def without_secrets(settings: SourceSettings) -> SourceSettings:
    shown = SourceSettings()
    shown.CopyFrom(settings)
    shown.headers.update(dict.fromkeys(settings.headers, HIDDEN))
    return shown


def _check(settings: SourceSettings) -> None:
    for at, host in enumerate(settings.hosts):
        if not (host_url := parse_user_url(host)):
            raise InvalidInput(f"{host[:200]!r} is not a host")
        settings.hosts[at] = authority_of(host_url).removesuffix(":80")
    if not 0 <= settings.delay_seconds <= MAX_DELAY_SECONDS:
        raise InvalidInput(f"the delay must be from 0 to {MAX_DELAY_SECONDS:,} seconds")
    if not 0 <= settings.every_seconds <= MAX_EVERY_SECONDS:
        raise InvalidInput("the time between visits must be from 0 seconds to a year")
    for pattern in (*settings.include, *settings.exclude):
        if not pattern.startswith(("*", "http")):
            raise InvalidInput(f"a pattern is for whole URLs: try '*{pattern}*' for {pattern!r}")
    for name, value in settings.headers.items():
        if not _HEADER_NAME.fullmatch(name) or name.lower() in _OWN_HEADERS:
            raise InvalidInput(f"a source cannot send a header named {name[:40]!r}")
        if not value.isprintable():
            raise InvalidInput(f"the value of the header {name} must be one line of text")
    if sum(len(f"{n}{v}".encode()) for n, v in settings.headers.items()) > MAX_HEADER_BYTES:
        raise InvalidInput(f"a source's headers may take at most {MAX_HEADER_BYTES >> 10} KB")
    policy.selectors_of(settings).check()
