"""Parses an HTTP response into documents and outlinks."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import accumulate

from wenliu.core.urls import authority_of, canonical_url
from wenliu.errors import InvalidInput
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.client import HttpResponse, retry_after
from wenliu.web.decoding import MAX_PAGE_BYTES, decode_page
from wenliu.web.pages import Page, extract_page
from wenliu_services.frontier import policy
from wenliu_services.frontier.keys import fingerprint
from wenliu_services.frontier.listings import read_listing
from wenliu_services.frontier.robots import header_directives
from wenliu_services.frontier.traps import TextDigests, is_growing_path

MAX_REDIRECTS = 10
MAX_SITEMAP_DEPTH = 5
# The protocol's own limit.
MAX_SITEMAP_BYTES = 50 << 20
# Half of what admission allows for links and metadata.
_MAX_LINK_BYTES = 1 << 19
# A page with more text than this is indexed, even if it has a meta refresh.
_REFRESH_TEXT = 200
_HOST_ERROR_STATUSES = (429, 502, 503, 504)
# Fields that a redirect's target inherits.
_INHERITED = (
    *("role", "depth", "site", "fruitful_depth", "parent_shape"),
    *("updated", "published", "title", "summary"),
)


@dataclass
class FetchResult:
    record: StoredUrl
    state: pb.UrlState
    reason: str = ""
    # Whether to retry, whether to back off from the whole host, and the Retry-After seconds.
    retry: bool = False
    host_error: bool = False
    wait_seconds: float = 0.0
    # The page is marked noindex, so any earlier document from it is deleted.
    forbidden: bool = False
    # Not fetched, because of the source's scope or page limit.
    out_of_scope: bool = False
    # ETag and Last-Modified, if the content was read.
    validators: tuple[str, str] | None = None
    documents: list[Document] = field(default_factory=list)
    digests: TextDigests | None = None
    # Entries of a listing, or the end of a redirect.
    entries: list[StoredUrl] = field(default_factory=list)
    # A page's links, which become records only if they are new.
    links: list[str] = field(default_factory=list)


def is_html(content_type: str) -> bool:
    # The second is what the client reports when the server names no type.
    return "html" in content_type or content_type in ("", "application/octet-stream")


class ResponseParser:
    """Parses the responses of one source."""

    def __init__(self, settings: pb.SourceSettings, zone: tzinfo) -> None:
        self._settings = settings
        self._selectors = policy.selectors_of(settings)
        self._zone = zone

    def read(self, record: StoredUrl, reply: HttpResponse) -> FetchResult:
        status = reply.status
        if status == 304 and (record.etag or record.last_modified):
            return FetchResult(record, pb.URL_FETCHED)
        if reply.location:
            return self._redirect(record, canonical_url(reply.location) or reply.location)
        if status in (404, 410) and record.document_id:
            return FetchResult(record, pb.URL_GONE, f"HTTP {status}")
        if not 200 <= status < 300:
            return http_failure(record, reply)
        try:
            if reply.truncated:
                raise InvalidInput(f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
            result = self._content(record, reply)
        except InvalidInput as error:
            return FetchResult(record, pb.URL_FAILED, str(error))
        if result.state == pb.URL_FETCHED:
            result.validators = (_header(reply, "etag"), _header(reply, "last-modified"))
        return result

    def as_listed(self, item: StoredUrl, document_id: str) -> Document:
        """A document from a feed or sitemap entry, used alone if the page cannot be read."""
        return Document(
            id=document_id,
            url=item.url,
            title=item.title,
            text=item.summary,
            published=item.published,
            source=self._settings.name or authority_of(document_id),
        )

    def _content(self, record: StoredUrl, reply: HttpResponse) -> FetchResult:
        content_type = reply.headers.get("content-type", "").lower()
        is_listing = record.role in policy.LISTINGS
        text = decode_page(_unzipped(reply.body) if is_listing else reply.body, content_type)
        if is_listing and (entries := read_listing(text, record.url, self._zone)) is not None:
            return self._listing(record, entries)
        if not is_html(content_type.partition(";")[0]) or "\0" in text[:1024]:
            state = pb.URL_FAILED if is_listing else pb.URL_SKIPPED
            return FetchResult(
                record, state, f"it is not a page, feed or sitemap: {content_type[:80]}"
            )
        page = extract_page(text, record.url, self._selectors, self._zone)
        if page.refresh and page.refresh != record.url and len(page.text) < _REFRESH_TEXT:
            return self._redirect(record, page.refresh)
        if record.role == StoredUrl.SEED and not (page.title or page.text or page.links):
            raise InvalidInput("it has no text and no links; if a script builds it, render it")
        directives = page.robots | header_directives(reply.headers.get("x-robots-tag", ""))
        return self._page(record, page, directives)

    def _page(self, record: StoredUrl, page: Page, directives: frozenset[str]) -> FetchResult:
        result = FetchResult(record, pb.URL_FETCHED, digests=TextDigests.of(page))
        links = [] if directives & {"nofollow", "none"} else page.links
        is_list = self._settings.list_page and record.role == StoredUrl.SEED
        document_id = _id_of(record.url, page.canonical)
        followed = record.role == StoredUrl.SEED or (
            record.role == StoredUrl.LINK and not self._settings.list_page
        )
        if followed and record.depth < policy.max_depth_of(self._settings):
            result.links = links
        if directives & {"noindex", "none"} and not is_list:
            result.state, result.reason = pb.URL_SKIPPED, "it is marked noindex"
            result.forbidden = True
        elif not is_list and (page.title or page.text or links):
            document = self.as_listed(record, document_id)
            document.url = document_id
            # A feed may say more than a page that a script builds or a paywall hides.
            if len(page.text) >= len(record.summary):
                document.title, document.text = page.title or record.title, page.text
            if page.published and (not record.published or "T00:00:00" in record.published):
                document.published = page.published
            document.links.extend(_within_limit(links))
            result.documents.append(document)
            if document_id != record.url:
                # Queue the canonical URL too; its content replaces this document.
                result.entries = self._redirect(record, document_id).entries
                if result.entries and record.role == StoredUrl.SEED:
                    result.entries[0].role = StoredUrl.LINK
        return result

    def is_in_scope(self, record: StoredUrl) -> bool:
        """Checks the current settings, which may have changed since the URL was queued."""
        if record.role == StoredUrl.LINK and record.depth > policy.max_depth_of(self._settings):
            return False
        return policy.may_fetch(self._settings, record.url, record.role, record.site)

    def may_follow(self, result: FetchResult, url: str) -> bool:
        allowed = policy.may_fetch(self._settings, url, StoredUrl.LINK, result.record.site)
        return allowed and not is_growing_path(url)

    def _listing(self, record: StoredUrl, entries: Iterable[StoredUrl]) -> FetchResult:
        result = FetchResult(record, pb.URL_FETCHED)
        if record.depth >= MAX_SITEMAP_DEPTH:
            return result
        for entry in entries:
            if not entry.url:
                if entry.title or entry.summary:
                    name = fingerprint(f"{entry.published} {entry.title or entry.summary}").hex()
                    result.documents.append(self.as_listed(entry, f"{record.url}#{name[:16]}"))
            elif policy.may_fetch(self._settings, entry.url, entry.role, record.site):
                entry.depth = entry.fruitful_depth = record.depth + 1
                entry.site = record.site
                result.entries.append(entry)
        del result.documents[self._settings.max_pages or len(result.documents) :]
        return result

    def _redirect(self, record: StoredUrl, url: str) -> FetchResult:
        """The target is queued like any URL, so that its own host's rules and delay hold."""
        if url == record.url or record.redirects >= MAX_REDIRECTS:
            return FetchResult(
                record, pb.URL_FAILED, f"it redirects more than {MAX_REDIRECTS} times"
            )
        if not policy.may_fetch(self._settings, url, record.role, record.site):
            return FetchResult(
                record, pb.URL_SKIPPED, f"it redirects out of bounds, to {url[:200]}"
            )
        target = StoredUrl(url=url, redirects=record.redirects + 1)
        for name in _INHERITED:
            setattr(target, name, getattr(record, name))
        if record.role == StoredUrl.SEED:
            target.site = policy.site_of(url)
        return FetchResult(record, pb.URL_REDIRECTED, f"to {url}", entries=[target])


def http_failure(record: StoredUrl, reply: HttpResponse, what: str = "HTTP") -> FetchResult:
    return FetchResult(
        record,
        pb.URL_FAILED,
        f"{what} {reply.status}",
        retry=reply.status >= 500 or reply.status in (408, 429),
        host_error=reply.status in _HOST_ERROR_STATUSES,
        wait_seconds=retry_after(reply.headers.get("retry-after", "")),
    )


def _id_of(url: str, canonical: str | None) -> str:
    """Use a canonical URL only on the same site, and ignore one that names the home page."""
    if not canonical or policy.site_of(canonical) != policy.site_of(url):
        return url
    path, own = canonical.split("/", 3)[3], url.split("/", 3)[3]
    names_home = not path and own and not own.startswith("index.")
    return url if names_home or len(canonical) > policy.MAX_URL_LENGTH else canonical


def _header(reply: HttpResponse, name: str) -> str:
    """A value that is safe to send back."""
    value = reply.headers.get(name, "")
    return value if value.isascii() and value.isprintable() and len(value) < 256 else ""


def _unzipped(content: bytes) -> bytes:
    """By its bytes, not its name: the client may have inflated a `.gz` file already."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = zlib.decompressobj(wbits=31).decompress(content, MAX_SITEMAP_BYTES + 1)
    except zlib.error as error:
        raise InvalidInput(f"its gzip data is damaged: {error}") from None
    if len(content) > MAX_SITEMAP_BYTES:
        raise InvalidInput(f"it is larger than the limit of {MAX_SITEMAP_BYTES >> 20} MB")
    return content


def _within_limit(links: list[str]) -> list[str]:
    totals = accumulate(map(len, links))
    return [link for link, total in zip(links, totals, strict=True) if total < _MAX_LINK_BYTES]
