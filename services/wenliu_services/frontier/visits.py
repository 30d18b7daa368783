"""What an answer means: the documents that it gives, and the URLs that it leads to."""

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
from wenliu.web.client import Reply, retry_after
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
# A page with more text than this is read, even if it sends its reader on.
_REFRESH_TEXT = 200
_HOST_TROUBLE = (429, 502, 503, 504)
# What the target of a redirect takes over.
_INHERITED = (
    *("role", "depth", "site", "fruitful_depth", "parent_shape"),
    *("updated", "published", "title", "summary"),
)


@dataclass
class Visit:
    record: StoredUrl
    state: pb.UrlState
    reason: str = ""
    # Whether to try again, and whether the whole host needs a rest, of at least so long.
    retry: bool = False
    host_trouble: bool = False
    rest: float = 0.0
    # Whether the page's document, if it gave one before, must go.
    forbidden: bool = False
    # Whether the source's own settings left it out.
    unvisited: bool = False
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


class Reader:
    """Reads the answers of one source."""

    def __init__(self, settings: pb.SourceSettings, zone: tzinfo) -> None:
        self._settings = settings
        self._selectors = policy.selectors_of(settings)
        self._zone = zone

    def read(self, record: StoredUrl, reply: Reply) -> Visit:
        status = reply.status
        if status == 304 and (record.etag or record.last_modified):
            return Visit(record, pb.URL_FETCHED)
        if reply.location:
            return self._redirect(record, canonical_url(reply.location) or reply.location)
        if status in (404, 410) and record.document_id:
            return Visit(record, pb.URL_GONE, f"HTTP {status}")
        if not 200 <= status < 300:
            return refusal(record, reply)
        try:
            if reply.truncated:
                raise InvalidInput(f"it is larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
            visit = self._content(record, reply)
        except InvalidInput as error:
            return Visit(record, pb.URL_FAILED, str(error))
        if visit.state == pb.URL_FETCHED:
            visit.validators = (_header(reply, "etag"), _header(reply, "last-modified"))
        return visit

    def as_listed(self, item: StoredUrl, document_id: str) -> Document:
        """What a feed or sitemap says of it, which is all there is if no page can be read."""
        return Document(
            id=document_id,
            url=item.url,
            title=item.title,
            text=item.summary,
            published=item.published,
            source=self._settings.name or authority_of(document_id),
        )

    def _content(self, record: StoredUrl, reply: Reply) -> Visit:
        content_type = reply.headers.get("content-type", "").lower()
        is_listing = record.role in policy.LISTINGS
        text = decode_page(_unzipped(reply.body) if is_listing else reply.body, content_type)
        if is_listing and (entries := read_listing(text, record.url, self._zone)) is not None:
            return self._listing(record, entries)
        if not is_html(content_type.partition(";")[0]) or "\0" in text[:1024]:
            state = pb.URL_FAILED if is_listing else pb.URL_SKIPPED
            return Visit(record, state, f"it is not a page, feed or sitemap: {content_type[:80]}")
        page = extract_page(text, record.url, self._selectors, self._zone)
        if page.refresh and page.refresh != record.url and len(page.text) < _REFRESH_TEXT:
            return self._redirect(record, page.refresh)
        if record.role == StoredUrl.SEED and not (page.title or page.text or page.links):
            raise InvalidInput("it has no text and no links; if a script builds it, render it")
        directives = page.robots | header_directives(reply.headers.get("x-robots-tag", ""))
        return self._page(record, page, directives)

    def _page(self, record: StoredUrl, page: Page, directives: frozenset[str]) -> Visit:
        visit = Visit(record, pb.URL_FETCHED, digests=TextDigests.of(page))
        links = [] if directives & {"nofollow", "none"} else page.links
        is_list = self._settings.list_page and record.role == StoredUrl.SEED
        document_id = _id_of(record.url, page.canonical)
        followed = record.role == StoredUrl.SEED or (
            record.role == StoredUrl.LINK and not self._settings.list_page
        )
        if followed and record.depth < policy.max_depth_of(self._settings):
            visit.links = links
        if directives & {"noindex", "none"} and not is_list:
            visit.state, visit.reason = pb.URL_SKIPPED, "it is marked noindex"
            visit.forbidden = True
        elif not is_list and (page.title or page.text or links):
            document = self.as_listed(record, document_id)
            document.url = document_id
            # A feed may say more than a page that a script builds or a paywall hides.
            if len(page.text) >= len(record.summary):
                document.title, document.text = page.title or record.title, page.text
            if page.published and (not record.published or "T00:00:00" in record.published):
                document.published = page.published
            document.links.extend(_within_limit(links))
            visit.documents.append(document)
            if document_id != record.url:
                # If the canonical URL answers too, what it says overrules this.
                visit.entries = self._redirect(record, document_id).entries
                if visit.entries and record.role == StoredUrl.SEED:
                    visit.entries[0].role = StoredUrl.LINK
        return visit

    def is_in_bounds(self, record: StoredUrl) -> bool:
        """By the settings of now, which may not be those under which it was queued."""
        if record.role == StoredUrl.LINK and record.depth > policy.max_depth_of(self._settings):
            return False
        return policy.may_visit(self._settings, record.url, record.role, record.site)

    def may_follow(self, visit: Visit, url: str) -> bool:
        allowed = policy.may_visit(self._settings, url, StoredUrl.LINK, visit.record.site)
        return allowed and not is_growing_path(url)

    def _listing(self, record: StoredUrl, entries: Iterable[StoredUrl]) -> Visit:
        visit = Visit(record, pb.URL_FETCHED)
        for entry in entries if record.depth < MAX_SITEMAP_DEPTH else ():
            if not entry.url:
                if entry.title or entry.summary:
                    name = fingerprint(f"{entry.published} {entry.title or entry.summary}").hex()
                    visit.documents.append(self.as_listed(entry, f"{record.url}#{name[:16]}"))
            elif policy.may_visit(self._settings, entry.url, entry.role, record.site):
                entry.depth = entry.fruitful_depth = record.depth + 1
                entry.site = record.site
                visit.entries.append(entry)
        del visit.documents[self._settings.max_pages or len(visit.documents) :]
        return visit

    def _redirect(self, record: StoredUrl, url: str) -> Visit:
        """The target is queued like any URL, so that its own host's rules and delay hold."""
        if url == record.url or record.redirects >= MAX_REDIRECTS:
            return Visit(record, pb.URL_FAILED, f"it redirects more than {MAX_REDIRECTS} times")
        if not policy.may_visit(self._settings, url, record.role, record.site):
            return Visit(record, pb.URL_SKIPPED, f"it redirects out of bounds, to {url[:200]}")
        target = StoredUrl(url=url, redirects=record.redirects + 1)
        for name in _INHERITED:
            setattr(target, name, getattr(record, name))
        if record.role == StoredUrl.SEED:
            target.site = policy.site_of(url)
        return Visit(record, pb.URL_REDIRECTED, f"to {url}", entries=[target])


def refusal(record: StoredUrl, reply: Reply, what: str = "HTTP") -> Visit:
    return Visit(
        record,
        pb.URL_FAILED,
        f"{what} {reply.status}",
        retry=reply.status >= 500 or reply.status in (408, 429),
        host_trouble=reply.status in _HOST_TROUBLE,
        rest=retry_after(reply.headers.get("retry-after", "")),
    )


def _id_of(url: str, canonical: str | None) -> str:
    """A page may speak only for its own site. Some sites name their home page on every page."""
    if not canonical or policy.site_of(canonical) != policy.site_of(url):
        return url
    path, own = canonical.split("/", 3)[3], url.split("/", 3)[3]
    names_home = not path and own and not own.startswith("index.")
    return url if names_home or len(canonical) > policy.MAX_URL_LENGTH else canonical


def _header(reply: Reply, name: str) -> str:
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
