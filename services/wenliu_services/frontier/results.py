"""What came of one request for a URL."""

from dataclasses import dataclass, field

from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu.v1.frontier_pb2 import StoredUrl
from wenliu.web.client import FetchError, HttpResponse, PermanentFetchError, retry_after
from wenliu_services.frontier.traps import TextDigests

_HOST_ERROR_STATUSES = (429, 502, 503, 504)


@dataclass
class FetchResult:
    record: StoredUrl
    # URL_QUEUED while a redirect is being followed.
    state: pb.UrlState
    reason: str = ""
    # Whether to retry, whether to back off from the whole host, and the Retry-After seconds.
    retry: bool = False
    host_error: bool = False
    wait_seconds: float = 0.0
    # Any earlier document from it is deleted: the page is marked noindex, or is part of another.
    forbidden: bool = False
    # Not fetched, because of the source's scope or page limit.
    out_of_scope: bool = False
    # A wall stood in for the article.
    blocked: bool = False
    # Set if the page is short and undated, to compare with others.
    notice: bytes = b""
    # Its stored document has turned out to be a wall.
    stored_wall: bool = False
    # Its document is now under another id.
    moved: bool = False
    # ETag and Last-Modified, if the content was read.
    validators: tuple[str, str] | None = None
    documents: list[Document] = field(default_factory=list)
    # Set if the document was read from the page, and not made from what a listing says of it.
    article: pb.StoredArticle | None = None
    digests: TextDigests | None = None
    # The URLs of an article's later pages, which are in its document.
    parts: list[str] = field(default_factory=list)
    # A feed's items, before they are matched with those that it had.
    items: list[StoredUrl] | None = None
    # Entries of a listing, or the end of a redirect.
    entries: list[StoredUrl] = field(default_factory=list)
    # A page's links, which become records only if they are new, and what it says of some.
    links: list[str] = field(default_factory=list)
    labels: dict[str, StoredUrl] = field(default_factory=dict)
    link_texts: dict[str, str] = field(default_factory=dict)


def http_failure(record: StoredUrl, reply: HttpResponse, what: str = "HTTP") -> FetchResult:
    return FetchResult(
        record,
        pb.URL_FAILED,
        f"{what} {reply.status}",
        retry=reply.status >= 500 or reply.status in (408, 429),
        host_error=reply.status in _HOST_ERROR_STATUSES,
        wait_seconds=retry_after(reply.headers.get("retry-after", "")),
    )


def fetch_failure(record: StoredUrl, error: FetchError) -> FetchResult:
    transient = not isinstance(error, PermanentFetchError)
    return FetchResult(
        record, pb.URL_FAILED, str(error)[:400], retry=transient, host_error=transient
    )
