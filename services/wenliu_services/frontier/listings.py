"""Feeds and sitemaps, as the URLs that they list."""

import html
import io
import re
from datetime import tzinfo
from typing import Any, NamedTuple

import feedparser

from wenliu.core.urls import canonical_url
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.dates import find_time, zone_of_text
from wenliu.web.pages import fragment_text

_MAX_SUMMARY = 20_000
# How far from the start the root element may open, and from the end close.
_SEARCHED = 20_000
_MAX_FRAGMENT = 500

_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>[]*+(?:\[.*?\])?>)*+<(?:\w+:)?(\w+)", re.S
)
_ENTRY_END = re.compile(r"</(?:\w+:)?(?:item|entry|url|sitemap)\s*>")
# Not an XML parser, which would lose a whole sitemap to one bare ampersand.
_SITEMAP_ENTRY = re.compile(r"<(?:\w+:)?(url|sitemap)[\s>]")
_SITEMAP_FIELD = re.compile(
    r"<(?!image:|video:)(?:\w+:)?(loc|lastmod|publication_date)>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))"
)
# Only entities that end in a semicolon: `&copy=1` is a parameter.
_ENTITY = re.compile(r"&#?\w+;")


class Listing(NamedTuple):
    # A feed's item may have no URL.
    entries: list[StoredUrl]
    is_feed: bool = False
    # Then `entries` are those that came whole.
    is_cut_off: bool = False


def read_listing(text: str, url: str, zone: tzinfo) -> Listing | None:
    """None if it is neither a feed nor a sitemap."""
    root = _ROOT.match(text[:_SEARCHED])
    kind = root[1].lower() if root else ""
    if kind in ("rss", "feed", "rdf", "urlset", "sitemapindex"):
        end = rf"</(?:\w+:)?{kind}\s*>|<(?:\w+:)?{kind}\b[^<>]*/>"
        if is_cut_off := not re.search(end, text[-_SEARCHED:], re.IGNORECASE):
            text = text[: max((tag.end() for tag in _ENTRY_END.finditer(text)), default=0)]
        is_feed = kind in ("rss", "feed", "rdf")
        read = _read_feed if is_feed else _read_sitemap
        return Listing(read(text, url, zone), is_feed, is_cut_off)
    if text.lstrip().startswith(("http://", "https://")):
        urls = filter(None, map(canonical_url, text.splitlines()))
        return Listing([StoredUrl(url=listed, role=StoredUrl.LISTED) for listed in urls])
    return None


def _read_sitemap(text: str, url: str, zone: tzinfo) -> list[StoredUrl]:
    entries = []
    pieces = _SITEMAP_ENTRY.split(text)
    for kind, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        found = _SITEMAP_FIELD.findall(piece if "loc>" in piece else f"<loc>{piece}")
        fields = {
            name: literal.strip() or _ENTITY.sub(lambda entity: html.unescape(entity[0]), escaped)
            for name, literal, escaped in reversed(found)
        }
        if fields.get("loc", "").startswith(("http", "/")) and (
            listed := canonical_url(fields["loc"], url)
        ):
            entries.append(
                StoredUrl(
                    url=listed,
                    role=StoredUrl.LISTED if kind == "url" else StoredUrl.SITEMAP,
                    updated=_time(fields.get("lastmod"), zone),
                    published=_time(fields.get("publication_date"), zone),
                )
            )
    return entries


def _read_feed(text: str, url: str, zone: tzinfo) -> list[StoredUrl]:
    # As a stream: feedparser would take text for a URL or a file name, and open it.
    feed = feedparser.parse(
        io.BytesIO(text.lstrip().encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    zone = zone_of_text("".join(item.get("title", "") for item in feed.entries), zone)
    return [_read_item(dict(item), url, zone) for item in feed.entries]


def _read_item(item: dict[str, Any], url: str, zone: tzinfo) -> StoredUrl:
    # A GUID stands in for a missing link, and is often no URL at all.
    link = item.get("feedburner_origlink") or item.get("link") or ""
    base = None if item.get("guidislink") and link == item.get("id") else url
    body = (item.get("content") or [item.get("summary_detail")])[0]
    # From the dates as written: feedparser takes CST for Chicago, and misreads Chinese dates.
    updated = _time(item.get("updated"), zone)
    page = canonical_url(link, base) if link else None
    fragment = link.strip().partition("#")[2][:_MAX_FRAGMENT]
    return StoredUrl(
        url=page,
        link=f"{page}#{fragment}" if page and fragment else page,
        guid=item.get("id", "")[:_MAX_FRAGMENT],
        role=StoredUrl.ITEM,
        title=" ".join(_plain(item.get("title_detail")).split()),
        summary=_plain(body)[:_MAX_SUMMARY],
        published=_time(item.get("published"), zone) or updated,
        updated=updated,
    )


def _plain(detail: dict[str, str] | None) -> str:
    if not detail:
        return ""
    return fragment_text(detail["value"]) if "html" in detail["type"] else detail["value"].strip()


def _time(text: str | None, zone: tzinfo) -> str:
    found = find_time(text, zone) if text else None
    return found[0].isoformat() if found else ""
