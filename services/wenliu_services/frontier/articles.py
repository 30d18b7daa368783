"""Makes a document of a page or file, and of what a feed or list says of it."""

from datetime import tzinfo
from itertools import accumulate, takewhile
from urllib.parse import unquote

from wenliu.core.urls import authority_of, canonical_url
from wenliu.v1 import frontier_pb2 as pb
from wenliu.v1.document_pb2 import Document
from wenliu.v1.frontier_pb2 import SourceSettings, StoredUrl
from wenliu.web.attachments import Attachment
from wenliu.web.dates import zone_of_text
from wenliu.web.links import without_menus
from wenliu.web.pages import Page
from wenliu.web.walls import find_wall
from wenliu_services.frontier import obstacles, policy, redirects, repeats
from wenliu_services.frontier.results import FetchResult
from wenliu_services.frontier.times import better_time
from wenliu_services.frontier.traps import TextDigests

# Half of what admission allows for links and metadata.
_MAX_LINK_BYTES = 1 << 19
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def as_listed(settings: SourceSettings, item: StoredUrl) -> Document:
    """A document from a feed's item or a link's text alone."""
    return Document(
        id=item.document_id or item.url,
        url=item.link if item.shared else item.document_id or item.url,
        title=item.title or item.link_text,
        text=item.summary,
        published=item.published,
        source=settings.name or authority_of(item.document_id or item.url),
    )


def needs_stand_in(result: FetchResult) -> bool:
    """Whether a URL that was never read gets a document from what led to it."""
    record = result.record
    is_file = record.is_file or policy.is_attachment(record.url)
    has_words = record.title or record.summary or (is_file and record.link_text)
    is_unread = result.state in (pb.URL_FAILED, pb.URL_SKIPPED)
    is_unwanted = result.forbidden or result.out_of_scope
    return bool(has_words and is_unread and not is_unwanted and not record.HasField("article"))


def page_result(
    settings: SourceSettings, record: StoredUrl, page: Page, zone: tzinfo
) -> FetchResult:
    wall = find_wall(page)
    result = FetchResult(record, pb.URL_FETCHED, digests=TextDigests.of(page))
    is_seed = record.role == StoredUrl.SEED
    in_site = not settings.list_page and record.role in (StoredUrl.SEED, StoredUrl.LINK)
    links = [] if page.robots & {"nofollow", "none"} else page.links
    goes_deeper = links and record.depth < policy.max_depth_of(settings)
    if in_site and goes_deeper:
        result.links = links
        result.link_texts = {
            link.url: text
            for link in reversed(page.anchors)
            if (text := link.element.text().strip() or link.element.attrs.get("title"))
        }
    if reason := obstacles.find_obstacle(record, page, wall, settings.list_page):
        # A site's own login page, say, is no loss.
        is_loss = bool(record.document_id) or obstacles.is_outage(record, wall)
        result.blocked = is_seed or not in_site or is_loss
        result.state = pb.URL_FAILED if result.blocked else pb.URL_SKIPPED
        result.reason, result.digests = reason, None
        if record.trail:
            result.links = []
    elif is_seed and not (page.title or page.text or page.links):
        result.state = pb.URL_FAILED
        result.reason = "it has no text and no links; if a script builds it, render it"
    elif is_seed and settings.list_page:
        _take_list(settings, result, page, set(links), zone)
    elif _has_moved(record):
        return redirects.hand_over(record, _fetched(record))
    elif page.robots & {"noindex", "none"}:
        result.state, result.reason = pb.URL_SKIPPED, "it is marked noindex"
        result.forbidden = not record.temporary or _fetched(record) == record.document_id
    elif page.title or page.text or links:
        _take_page(settings, result, page, links)
        if goes_deeper and result.article and not (in_site or record.is_file):
            result.entries += _attachments(settings, record, page, result.documents[0].published)
        result.notice = repeats.notice_digest(record, page, wall)
        if wall and result.article:
            result.article.has_wall_phrase = True
            result.reason = f"it may show {wall.kind}"
    return result


def attachment_result(settings: SourceSettings, record: StoredUrl, file: Attachment) -> FetchResult:
    if _has_moved(record):
        return redirects.hand_over(record, _fetched(record))
    document = as_listed(settings, record)
    name = unquote(record.url.partition("?")[0].rpartition("/")[2])
    headline = record.link_text if settings.list_page else ""
    document.title = record.title or max(file.title, headline, key=len) or record.link_text or name
    document.text = file.text
    document.published = better_time(record, file.published)
    article = obstacles.article_of(document.title, file.text, file.published)
    return FetchResult(record, pb.URL_FETCHED, documents=[document], article=article)


def _take_list(
    settings: SourceSettings, result: FetchResult, page: Page, links: set[str], zone: tzinfo
) -> None:
    record = result.record
    anchors = [link for link in page.anchors if link.url in links and link.url != _fetched(record)]
    zone = zone_of_text(page.title + "".join(link.text for link in anchors[:50]), zone)
    for link in anchors if settings.selectors.links else without_menus(anchors):
        if policy.may_fetch(settings, link.url, StoredUrl.LINK, record.site):
            label = result.labels.setdefault(link.url, StoredUrl())
            label.link_text = max(label.link_text, link.text, key=len)
            label.published = label.published or link.time_beside(zone)
    result.links = list(result.labels)
    if not result.links:
        result.state = pb.URL_FAILED
        result.reason = "the list has no links to articles; check its selector, or render it"


def _take_page(settings: SourceSettings, result: FetchResult, page: Page, links: list[str]) -> None:
    record = result.record
    document = as_listed(settings, record)
    result.documents.append(document)
    named = _id_of(_fetched(record), page.canonical)
    if record.role == StoredUrl.ITEM:
        if record.shared and not _is_own_page(record, page):
            section = _section(page, record.title)
            if obstacles.letters(record.summary)[:30] in obstacles.letters(section):
                document.text = max(record.summary, section, key=len)
            return
        is_about = not record.title or obstacles.is_about(record, page)
        if not (record.document_id or record.shared or (record.trail and not is_about)):
            document.id = document.url = named
        _fill_item(document, record, page, is_about)
    else:
        is_same = record.temporary and obstacles.is_like_title(record.article.title, page.title)
        document.id = document.url = record.document_id if is_same else named
        document.title, document.text = page.title, page.text
        result.moved = bool(record.trail) and not record.temporary and named != record.document_id
        if named not in (record.url, _fetched(record)) and not record.temporary:
            # Queue the canonical URL too; its content replaces this document.
            [entry] = redirects.hand_over(record, named).entries
            entry.role = StoredUrl.LINK if record.role == StoredUrl.SEED else record.role
            result.entries = [entry] * policy.may_fetch(settings, named, entry.role, record.site)
    document.source = settings.name or authority_of(document.id)
    document.published = better_time(record, page.published)
    totals = accumulate(map(len, links))
    document.links.extend(
        link for link, total in zip(links, totals, strict=True) if total < _MAX_LINK_BYTES
    )
    result.article = obstacles.article_of(page.title, page.text, page.published)


def _attachments(
    settings: SourceSettings, record: StoredUrl, page: Page, published: str
) -> list[StoredUrl]:
    """The files of an article whose other links are not followed."""
    site = policy.site_of(_fetched(record))
    files = [
        link
        for link in page.anchors
        if policy.is_attachment(link.url) or link.text.lower().endswith((".pdf", ".doc", ".docx"))
    ]
    return [
        StoredUrl(
            url=link.url,
            role=StoredUrl.LISTED,
            depth=record.depth + 1,
            site=site,
            link_text=link.text,
            published=published,
            backlog=record.backlog or bool(record.document_id and not record.format),
            is_file=True,
        )
        for link in without_menus(files)
        if policy.may_fetch(settings, link.url, StoredUrl.LISTED, site)
    ]


def _is_own_page(item: StoredUrl, page: Page) -> bool:
    """Of the items that share a page, it belongs to one that has its very title and words."""
    letters = obstacles.letters
    return letters(item.title) == letters(page.title) and (
        letters(item.summary)[:30] in letters(page.text)
    )


def _section(page: Page, heading: str) -> str:
    """What stands under a heading, up to the next one of its level or above."""
    wanted = obstacles.letters(heading)
    for at, line in enumerate(page.lines):
        if line.box.tag in _HEADINGS and obstacles.letters(line.text) == wanted:
            ends = _HEADINGS[: _HEADINGS.index(line.box.tag) + 1]
            below = takewhile(lambda one: one.box.tag not in ends, page.lines[at + 1 :])  # noqa: B023
            return "\n".join(one.text for one in below if one.text in page.text)
    return ""


def _fill_item(document: Document, item: StoredUrl, page: Page, is_about: bool) -> None:
    # A feed may say more than a page that a script builds.
    if len(page.text) < len(item.summary):
        return
    has_title = obstacles.letters(item.title) in obstacles.letters(page.title)
    if has_title or (not item.trail and (is_about or page.published)):
        document.title, document.text = page.title or item.title, page.text
    elif item.summary not in page.text:
        # It may be another page altogether, so the feed's words are kept too.
        document.text = f"{item.summary}\n{page.text}"
    else:
        document.text = page.text


def _fetched(record: StoredUrl) -> str:
    url = policy.fetch_url(record)
    return (canonical_url(url) or url) if record.trail else url


def _has_moved(record: StoredUrl) -> bool:
    return redirects.can_hand_over(record) and _fetched(record) != record.url


def _id_of(url: str, canonical: str | None) -> str:
    """Use a canonical URL only on the same site, and ignore one that names the home page."""
    if not canonical or policy.site_of(canonical) != policy.site_of(url):
        return url
    names_home = not canonical.split("/", 3)[3] and not policy.is_home(url)
    return url if names_home or len(canonical) > policy.MAX_URL_LENGTH else canonical
