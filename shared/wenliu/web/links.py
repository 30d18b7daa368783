"""A page's links: their URLs and texts, and which of them belong to its menus."""

import re
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from wenliu.core.urls import canonical_url
from wenliu.web.dates import find_time

MAX_LINK_TEXT = 300
_ROWS = ("li", "tr")
_ROW_DEPTH = 3
_MAX_ROW_TEXT = 1000
_PLAIN_START = re.compile(r"(/|https?://)|[\w.-]+(?:[/?]|$)")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
# In UTF-8 bytes: about eight Han characters or four words. A headline is longer.
_MENU_TEXT_SIZE = 24
# Four Han characters or two words.
_SECTION_NAME_SIZE = 12
_MENU_DEPTH = 8
_MENU_NAMES = re.compile(
    r"(?<![a-z])(?:(?:top|main|sub|site)?(?:nav(?:bar|igation)?|menu)|foot(?:er)?|topbar|masthead"
    r"|(?:bread)?crumbs?|pag(?:er|ination)|contentinfo)(?![a-z])"
)
_MENU_TEXT = re.compile(
    r"(?:网站|網站|返回)?(?:首|主)[页頁]|(?:关于|關於|联系|聯[繫絡]|加入)(?:我[们們]|本站|方式)?"
    r"|[网網]站地[图圖]|(?:版权|免责|法律|隐私)(?:声明|政策)|广告服务|登[录入錄]|注册|更多|english"
    r"|[上下前后]一?[页頁]|[尾末][页頁]|home(?: ?page)?|(?:about|contact)(?: us)?|site ?map|rss"
    r"|privacy(?: policy)?|terms(?: of \w+| (?:and|&) conditions)?|(?:log|sign) ?(?:in|up)|register"
    r"|subscribe|careers|advertise|(?:next|prev(?:ious)?|older|newer)(?: page| posts)?"
)


def is_headline(text: str) -> bool:
    return len(text.encode()) > _MENU_TEXT_SIZE


class Link(NamedTuple):
    url: str
    element: LexborNode

    @property
    def text(self) -> str:
        shown = " ".join(self.element.text().split())
        # A list cuts long headlines short, and gives them whole in `title`.
        return max(shown, (self.element.attrs.get("title") or "").strip(), key=len)[:MAX_LINK_TEXT]

    @property
    def is_headline(self) -> bool:
        return is_headline(self.text)

    def time_beside(self, zone: tzinfo) -> str:
        """The time in its row of a list, in RFC 3339. A date in the headline is not that."""
        row = self.element.parent
        for _ in range(_ROW_DEPTH):
            if row is None or len(text := row.text(separator=" ")) > _MAX_ROW_TEXT:
                break
            if len({anchor.attrs.get("href") for anchor in row.css("a")}) > 1 + (row.tag in _ROWS):
                break
            if found := find_time(text.replace(self.element.text(separator=" "), " "), zone):
                return found[0].isoformat()
            row = None if row.tag in _ROWS else row.parent
        return ""


def link_url(href: str, base: str | None, encoding: str) -> str | None:
    """As in a browser, the query is in the page's encoding, and the path in UTF-8."""
    if not (href.isascii() or encoding.startswith("utf")):
        path, mark, query = href.partition("?")
        encoding = "gb18030" if encoding == "gbk" else encoding
        href = (
            path
            + mark
            + _NOT_ASCII.sub(
                lambda run: quote(run[0], encoding=encoding, errors="xmlcharrefreplace"), query
            )
        )
    return canonical_url(href, base)


_remembered_url = lru_cache(1 << 13)(link_url)


def find_links(elements: Iterable[LexborNode], base: str | None, encoding: str) -> Iterator[Link]:
    """Without those marked nofollow. A URL may come several times."""
    # Pages repeat their site's menus, so each link is resolved against no more than it depends on.
    root, folder = canonical_url("/", base), canonical_url(".", base)
    for element in elements:
        attributes = element.attributes
        href = (attributes.get("href") or attributes.get("src") or "").partition("#")[0]
        if not href or "nofollow" in (attributes.get("rel") or "").lower():
            continue
        if root and len(href) < MAX_LINK_TEXT and (start := _PLAIN_START.match(href)):
            url = _remembered_url(href, root if start[1] else folder, encoding)
        else:
            url = link_url(href, base, encoding)
        if url:
            yield Link(url, element)


def without_menus(links: list[Link]) -> list[Link]:
    """The links of a list page that lead to its articles."""
    kept = [link for link in links if not _is_in_menu(link)]
    has_headlines = sum(link.is_headline for link in kept) > 1
    return [link for link in kept if not _is_section(link, has_headlines)]


def _is_section(link: Link, has_headlines: bool) -> bool:
    """In a menu that no markup names: a run of short links, to paths with no article's number."""
    text, outer = link.text, link.element.parent
    # No Chinese headline is this short, but an English one may be.
    if len(text.encode()) > _SECTION_NAME_SIZE or (text.isascii() and not has_headlines):
        return False
    outer = outer.parent if outer and outer.tag in ("li", "span", "td") else outer
    if outer is None or re.search(r"\d|\.(?:pdf|docx?)$", link.url.split("/", 3)[3]):
        return False
    sizes = [len(anchor.text().strip().encode()) for anchor in outer.css("a")[:50]]
    return sum(size <= _SECTION_NAME_SIZE for size in sizes) >= max(3, len(sizes) / 2)


def _is_in_menu(link: Link) -> bool:
    text = link.text.lower().strip(" <>«»‹›[]|.…")
    if not link.url.split("/", 3)[3] or _MENU_TEXT.fullmatch(text):
        return True
    is_short = not link.is_headline
    outer, in_header = link.element.parent, False
    for _ in range(_MENU_DEPTH):
        if outer is None or outer.tag == "body":
            break
        if outer.tag in ("article", "main"):
            return False
        attributes = outer.attributes
        names = " ".join(attributes.get(name) or "" for name in ("class", "id", "role")).lower()
        if outer.tag == "footer" or (
            is_short and (outer.tag == "nav" or _MENU_NAMES.search(names))
        ):
            return True
        in_header |= outer.tag == "header" or "header" in names.split()
        outer = outer.parent
    return in_header and is_short
