"""Decides whether a page is the article that was expected, from what is known of that."""

import re
from difflib import SequenceMatcher

from wenliu.v1.frontier_pb2 import StoredArticle, StoredUrl
from wenliu.web.links import is_headline
from wenliu.web.pages import Page
from wenliu.web.wall_phrases import CAPTCHA, MAINTENANCE, PAYWALL
from wenliu.web.walls import MAX_WALL_SIZE, Wall, has_paywall
from wenliu_services.frontier import policy

_NOT_LETTERS = re.compile(r"[\W_]+")
_WALL_URL = re.compile(
    r"(?<![a-z])(?:log_?[io]n|sign_?-?in|passport|sso|\w*captcha|verify|antispider|consent|paywall"
    r"|subscribe|maintenance|error|404)(?![a-z\d-])"
)
_EXCERPT = 30
_LATIN_RUN = 5
_MIN_SHARED_RUNS = 0.3
# In UTF-8 bytes: less than a sentence.
_NEXT_TO_NOTHING = 30
_NOTICE_SIZE = 200
# A paragraph or two.
SHORT_PAGE_SIZE = 900


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def is_alike(one: str, other: str, least: float = 0.6) -> bool:
    return one == other or SequenceMatcher(None, one, other, autojunk=False).ratio() >= least


def is_like_title(one: str, other: str) -> bool:
    one, other = letters(one), letters(other)
    return bool(one and other) and (one in other or is_alike(one, other))


def _title_of(item: StoredUrl) -> str:
    return item.title or item.link_text


def is_about(item: StoredUrl, page: Page) -> bool:
    """Whether a page tells the story that a feed or list names."""
    title = _title_of(item)
    excerpts = (letters(title), letters(item.summary)[:_EXCERPT])
    text = letters(page.text[:MAX_WALL_SIZE])
    if is_like_title(title, page.title) or any(one and one in text for one in excerpts):
        return True
    # A summary in other words still has many of the story's runs of letters.
    words = "".join(excerpts)
    size = _LATIN_RUN if words.isascii() else 2
    runs = [words[at : at + size] for at in range(len(words) - size + 1)]
    return sum(run in text for run in runs) > _MIN_SHARED_RUNS * len(runs)


def article_of(title: str, text: str, published: str) -> StoredArticle:
    """As much as is needed to recognise it at the next visit."""
    return StoredArticle(
        title=title[:300], size=len(text.encode()), ending=text[-_EXCERPT:], dated=bool(published)
    )


def is_outage(record: StoredUrl, wall: Wall | None) -> bool:
    """Whether a wall that no site links to on purpose stands at an ordinary address."""
    return bool(wall and wall.kind in (CAPTCHA, MAINTENANCE)) and not _is_wall_url(record.url)


def _is_wall_url(url: str) -> bool:
    return bool(_WALL_URL.search(url.partition("?")[0].lower()))


def find_obstacle(record: StoredUrl, page: Page, wall: Wall | None, in_list: bool) -> str:
    """Why the page must not be taken for the record's article. Empty if it may be."""
    if wall and wall.certain:
        return f"it shows {wall.kind}"
    if record.trail and (reason := _wrong_target(record, page)):
        return reason
    if not (page.title or page.text) and (record.document_id or record.title):
        return "it is empty"
    if record.article.size and record.article.ending not in page.text:
        return _unlike_stored(record.article, page, wall)
    is_named = record.title or (in_list and is_headline(record.link_text))
    if is_named and not record.article.size and not record.shared:
        return _unlike_item(record, page, wall)
    return ""


def _unlike_item(item: StoredUrl, page: Page, wall: Wall | None) -> str:
    if wall and wall.kind == PAYWALL and item.summary:
        return f"it shows {PAYWALL}"
    # A title alone is less to go by than a title and a summary.
    is_short = len(page.text.encode()) < (SHORT_PAGE_SIZE if item.summary else _NOTICE_SIZE)
    is_notice = (
        is_short and not page.selected and bool(item.summary or is_headline(_title_of(item)))
    )
    if page.published or not (wall or is_notice) or is_about(item, page):
        return ""
    return f"it shows {wall.kind}" if wall else _notice(page)


def _notice(page: Page) -> str:
    return f'it shows "{(page.title or page.text)[:60]}" in place of the article'


def _wrong_target(record: StoredUrl, page: Page) -> str:
    url = policy.fetch_url(record)
    if any(is_like_title(title, page.title) for title in (record.article.title, record.title)):
        return ""
    is_slight = not page.published and len(page.text.encode()) < MAX_WALL_SIZE
    if is_slight and _is_wall_url(url):
        return "it redirects to a wall"
    if record.role == StoredUrl.SEED:
        return ""
    if policy.is_home(url) and not policy.is_home(record.url):
        return "it redirects to the home page"
    is_own = record.document_id == record.url or record.role == StoredUrl.ITEM
    is_elsewhere = record.document_id not in (url, page.canonical)
    if record.temporary and record.article.size and is_own and is_elsewhere:
        return "it redirects for now to another page"
    return ""


def _unlike_stored(stored: StoredArticle, page: Page, wall: Wall | None) -> str:
    """For a page that no longer ends as the stored article does."""
    size, same_title = len(page.text.encode()), is_like_title(stored.title, page.title)
    if wall and not stored.has_wall_phrase and (size < stored.size or not same_title):
        return f"it shows {wall.kind}"
    is_cut = size < 0.7 * stored.size and has_paywall(line.text for line in page.lines)
    if is_cut or (wall and wall.kind == PAYWALL and not stored.has_wall_phrase):
        return f"it shows {PAYWALL}"
    if size < min(_NEXT_TO_NOTHING, stored.size / 4):
        return "its text is missing"
    is_slight = size < min(MAX_WALL_SIZE, stored.size / 2)
    if not (page.published or same_title) and (stored.dated or is_slight):
        return _notice(page)
    return ""
