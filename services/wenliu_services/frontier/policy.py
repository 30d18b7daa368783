"""Crawl policy: URL filters, priority and revisit intervals."""

import re
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from wenliu.core.urls import authority_of
from wenliu.v1.frontier_pb2 import SourceSettings, StoredUrl
from wenliu.web.pages import Selectors

DEFAULT_DELAY_SECONDS = 1.0
DEFAULT_MAX_DEPTH = 1000
MAX_URL_LENGTH = 2048
LISTINGS = (StoredUrl.SEED, StoredUrl.SITEMAP)

_DAY_SECONDS = 86_400
# An unchanged page's revisit interval doubles up to a limit. Listings have a lower limit, since new
# pages appear there first.
_MAX_PAGE_INTERVAL = 30 * _DAY_SECONDS
_MAX_LISTING_INTERVAL_FACTOR = 4

_IGNORED_EXTENSIONS = re.compile(
    r"[^?]*/[^?]*\.(?:jpe?g|png|gif|webp|svg|ico|bmp|tiff?|mp[34]|avi|mov|flv|wmv|webm|wav|ogg|css"
    r"|woff2?|ttf|zip|rar|7z|gz|bz2|xz|tar|exe|dmg|apk|iso|xlsx?|pptx?)(?:\?|$)",
    re.IGNORECASE,
)
_ATTACHMENT = re.compile(r"[^?]*/[^?]*\.(?:pdf|docx?)(?:\?|$)", re.IGNORECASE)
_HOME = re.compile(r"https?://[^/]+/(?:(?:index|default)\.\w+)?")


def fetch_url(record: StoredUrl) -> str:
    """Where the record's next request goes."""
    return record.trail[-1] if record.trail else (record.link or record.url).partition("#")[0]


def is_attachment(url: str) -> bool:
    return bool(_ATTACHMENT.match(url, len("https://")))


def is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(url))


def headers_for(settings: SourceSettings, url: str) -> dict[str, str]:
    """The source's headers go only to hosts that it names, and never from HTTPS down to HTTP."""
    is_named = site_of(url) == site_of(settings.url) or authority_of(url) in settings.hosts
    is_downgrade = settings.url.startswith("https:") and url.startswith("http:")
    return dict(settings.headers) if is_named and not is_downgrade else {}


def delay_of(settings: SourceSettings) -> float:
    return settings.delay_seconds if settings.HasField("delay_seconds") else DEFAULT_DELAY_SECONDS


def max_depth_of(settings: SourceSettings) -> int:
    return settings.max_depth if settings.HasField("max_depth") else DEFAULT_MAX_DEPTH


def selectors_of(settings: SourceSettings) -> Selectors:
    return Selectors(*(getattr(settings.selectors, name) for name in Selectors._fields))


def trusted_hosts_of(settings: SourceSettings) -> set[str]:
    """The hosts that the operator configured, which may have private addresses."""
    return {authority_of(settings.url), *settings.hosts}


def site_of(url: str) -> str:
    return authority_of(url).removeprefix("www.")


def may_fetch(settings: SourceSettings, url: str, role: int, moved_to: str) -> bool:
    """`moved_to` is the site to which the source's URL redirected, if any."""
    if len(url) > MAX_URL_LENGTH:
        return False
    if role == StoredUrl.SEED:
        return True
    if not (settings.any_site or role == StoredUrl.ITEM or authority_of(url) in settings.hosts):
        sites = (f".{site_of(settings.url)}", f".{moved_to or site_of(settings.url)}")
        if not f".{authority_of(url)}".endswith(sites):
            return False
    if is_excluded(settings, url):
        return False
    if role == StoredUrl.SITEMAP:
        return True
    if role != StoredUrl.ITEM and _IGNORED_EXTENSIONS.match(url, len("https://")):
        return False
    return not settings.include or any(_matches_glob(url, pattern) for pattern in settings.include)


def is_excluded(settings: SourceSettings, url: str) -> bool:
    return any(_matches_glob(url, pattern) for pattern in settings.exclude)


def is_in_scope(settings: SourceSettings, record: StoredUrl) -> bool:
    """By the current settings, which may have changed since the URL was queued."""
    if record.role == StoredUrl.SEED:
        return record.url == settings.url
    if record.role == StoredUrl.LINK and record.depth > max_depth_of(settings):
        return False
    return may_fetch(settings, record.link or record.url, record.role, record.site)


def _matches_glob(url: str, pattern: str) -> bool:
    return fnmatchcase(url, re.sub(r"[?[]", r"[\g<0>]", pattern))


def priority(record: StoredUrl, weight: float) -> float:
    """Lower goes first. Rank and freshness order the URLs of one depth."""
    freshness = 0.0
    if stated := record.updated or record.published:
        age = datetime.now(UTC) - datetime.fromisoformat(stated)
        freshness = 1 / (1 + max(age.total_seconds(), 0) / _DAY_SECONDS)
    return record.depth + 0.49 / weight + 0.49 * (1 - freshness)


def longest_listing_interval(settings: SourceSettings) -> float:
    return _MAX_LISTING_INTERVAL_FACTOR * settings.every_seconds


def next_revisit_interval(settings: SourceSettings, record: StoredUrl, changed: bool) -> float:
    """Adaptive revisit interval, in seconds: shorter after a change, longer otherwise."""
    every = settings.every_seconds
    longest = longest_listing_interval(settings) if record.role in LISTINGS else _MAX_PAGE_INTERVAL
    interval = record.revisit_seconds / 4 if changed else record.revisit_seconds * 2
    return max(every, min(interval, longest))
