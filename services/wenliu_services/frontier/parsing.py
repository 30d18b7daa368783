"""Tells what an HTTP response is: a redirect, a failure, a listing, a file or a page."""

import re
import zlib
from dataclasses import replace
from datetime import tzinfo

from wenliu.errors import InvalidInput
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.attachments import read_attachment
from wenliu.web.client import HttpResponse
from wenliu.web.decoding import MAX_PAGE_BYTES, decode_page, page_encoding
from wenliu.web.pages import Page, extract_page
from wenliu_services.frontier import policy, redirects
from wenliu_services.frontier.articles import attachment_result
from wenliu_services.frontier.listings import Listing, read_listing
from wenliu_services.frontier.results import FetchResult, http_failure
from wenliu_services.frontier.robots import header_directives

MAX_SITEMAP_DEPTH = 5
# The sitemap protocol's limit, and that of a PDF or Word file.
MAX_BYTES = 50 << 20
# A page with more text than this is indexed, even if it has a meta refresh.
_REFRESH_TEXT = 200
_FILE_TYPE = re.compile(r"pdf|msword|ms-word|wordprocessing|download")
_LISTING_URL = re.compile(r"(?:\.(?:xml|rss|atom)(?:\.gz)?|/feed/?)(?:\?|$)")


def is_html(content_type: str) -> bool:
    # The second is what the client reports when the server names no type.
    return "html" in content_type or content_type in ("", "application/octet-stream")


def size_limit(record: StoredUrl, content_type: str) -> int:
    """0 for what is not worth reading."""
    if record.role in policy.LISTINGS:
        return MAX_BYTES
    if "html" in content_type:
        return MAX_PAGE_BYTES
    is_file = record.is_file or policy.is_attachment(record.url) or _FILE_TYPE.search(content_type)
    return MAX_BYTES if is_file or is_html(content_type) else 0


class ResponseParser:
    """Parses the responses of one source."""

    def __init__(self, settings: pb.SourceSettings, zone: tzinfo) -> None:
        self._settings = settings
        self._selectors = policy.selectors_of(settings)
        self._zone = zone

    def read(self, record: StoredUrl, reply: HttpResponse) -> FetchResult | Page:
        status = reply.status
        if status == 304 and (record.etag or record.last_modified):
            return FetchResult(record, pb.URL_FETCHED)
        if reply.location:
            permanent = status in redirects.PERMANENT
            return redirects.follow(self._settings, record, reply.location, permanent)
        # A signed link expires, and a temporary target is not the page itself.
        is_own = not record.temporary and record.link in ("", record.url)
        if status in (404, 410) and record.HasField("article") and is_own:
            return FetchResult(record, pb.URL_GONE, f"HTTP {status}")
        if not 200 <= status < 300:
            return http_failure(record, reply)
        try:
            return self._content(record, reply)
        except InvalidInput as error:
            return FetchResult(record, pb.URL_FAILED, str(error))

    def page(self, reply: HttpResponse) -> Page:
        _check_size(reply, MAX_PAGE_BYTES)
        encoding = page_encoding(reply.body, reply.headers.get("content-type", ""))
        html = decode_page(reply.body, encoding=encoding)
        page = extract_page(html, reply.url, self._selectors, self._zone, encoding)
        directives = header_directives(reply.headers.get("x-robots-tag", ""))
        return replace(page, robots=page.robots | directives)

    def _content(self, record: StoredUrl, reply: HttpResponse) -> FetchResult | Page:
        content_type = reply.headers.get("content-type", "").lower()
        record.is_file |= bool(_FILE_TYPE.search(content_type)) or reply.body.startswith(b"%PDF")
        _check_size(reply, size_limit(record, content_type.partition(";")[0]) or MAX_BYTES)
        is_listing = record.role in policy.LISTINGS
        attachment = read_attachment(reply.body, self._zone)
        if is_listing and not attachment:
            text = decode_page(_unzipped(reply.body), content_type)
            if listing := read_listing(text, reply.url, self._zone):
                return self._listing(record, listing)
        if is_listing and self._expects_listing(record):
            raise InvalidInput("it should be a feed or sitemap, but something else came")
        if attachment:
            if {"noindex", "none"} & header_directives(reply.headers.get("x-robots-tag", "")):
                return FetchResult(record, pb.URL_SKIPPED, "it is marked noindex", forbidden=True)
            return attachment_result(self._settings, record, attachment)
        is_binary = b"\0" in reply.body[:1024] and "16" not in page_encoding(
            reply.body, content_type
        )
        if is_binary or not is_html(content_type.partition(";")[0]):
            if record.is_file or policy.is_attachment(record.url):
                raise InvalidInput("it is not a PDF or Word file that can be read")
            state = pb.URL_FAILED if is_listing or record.document_id else pb.URL_SKIPPED
            reason = f"it is not a page, feed or sitemap: {content_type[:80]}"
            return FetchResult(record, state, reason)
        page = self.page(reply)
        if page.refresh and page.refresh != reply.url and len(page.text) < _REFRESH_TEXT:
            return redirects.follow(self._settings, record, page.refresh, permanent=False)
        return page

    def _expects_listing(self, record: StoredUrl) -> bool:
        if record.role == StoredUrl.SITEMAP:
            return True
        is_named_so = not record.document_id and _LISTING_URL.search(record.url, len("https://"))
        return not self._settings.list_page and bool(record.is_listing or is_named_so)

    def _listing(self, record: StoredUrl, listing: Listing) -> FetchResult:
        result = FetchResult(record, pb.URL_FETCHED)
        record.is_listing = True
        if listing.is_cut_off:
            result.state, result.reason = pb.URL_FAILED, "its XML is cut off"
        entries = [
            entry
            for entry in listing.entries * (record.depth < MAX_SITEMAP_DEPTH)
            if not entry.url or policy.may_fetch(self._settings, entry.url, entry.role, record.site)
        ]
        for entry in entries:
            entry.depth = entry.fruitful_depth = record.depth + 1
            entry.site, entry.backlog = record.site, record.backlog
        if listing.is_feed:
            result.items = entries
        else:
            result.entries = entries
        return result


def _check_size(reply: HttpResponse, limit: int) -> None:
    if reply.truncated or len(reply.body) > limit:
        raise InvalidInput(f"it is larger than the limit of {limit >> 20} MB")


def _unzipped(content: bytes) -> bytes:
    """By its bytes, not its name: the client may have inflated a `.gz` file already."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = zlib.decompressobj(wbits=31).decompress(content, MAX_BYTES + 1)
    except zlib.error as error:
        raise InvalidInput(f"its gzip data is damaged: {error}") from None
    if len(content) > MAX_BYTES:
        raise InvalidInput(f"it is larger than the limit of {MAX_BYTES >> 20} MB")
    return content
