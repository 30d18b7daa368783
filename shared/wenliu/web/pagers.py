"""Articles that go on over several pages."""

import re
from collections.abc import Iterable

from wenliu.core.urls import origin_of
from wenliu.web.links import Link

_NEXT = re.compile(r"[下后後]一?[页頁]|next(?: page)?|continued?|[>›»→]", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:第|page )?\s*(\d{1,3})\s*[页頁]?", re.IGNORECASE)
_PAGE_PARAMETER = re.compile(
    r"(?<=[?&])(?:p|pn|pg|cp|_?page_?(?:no|num|number|index)?|paged)=\d{1,3}(?:&|$)", re.IGNORECASE
)
_PAGE_SUFFIX = re.compile(r"(?:[_/,-](?:page|p)?[/_-]?\d{1,3})(?=/?$|\.[a-z]+$)", re.IGNORECASE)
_FIRST = re.compile(r"(?:[=_,-]|page/?)[01](?:/?$|&|\.[a-z]+$)")
_INDEX_NUMBER = re.compile(r"[_-]\d+|/page/\d+")
_MIN_INDEX_HEADLINES = 5
# The pages of an index are numbered in the same ways.
_INDEX = re.compile(
    r"^(?:(?:index|default)(?:\.\w+)?|news|blog)?$|(?:^|/)(?:category"
    r"|tags?|list\w*|search)(?:[/.]|$)"
)
_PAGE_IN_TITLE = re.compile(
    r"[(（\[【]\s*[\d一二三四五六七八九十/]+\s*[)）\]】]"
    r"|第\s*\w{1,3}\s*[页頁]|page \d+(?: of \d+)?|\W|_",
    re.IGNORECASE,
)
_PAGER_LINE = re.compile(
    r"(?:[\d\W]|[上下首尾末]一?[页頁]|[第共页頁]|pages?|of|next|prev(?:ious)?)++", re.IGNORECASE
)


def next_page(links: Iterable[Link], url: str, first: str, number: int) -> str | None:
    """The link from `url`, which is page `number` of the article at `first`, to the page after."""
    stems = {_plain(first), _unnumbered(first)} if _FIRST.search(first) else {_plain(first)}
    path, _, query = first.split("/", 3)[3].partition("?")
    is_index = _INDEX.search(_INDEX_NUMBER.sub("", f"/{path}").strip("/"))
    if is_index and not _PAGE_PARAMETER.sub("", f"?{query}")[1:]:
        return None
    # A quick test, which most links fail.
    prefix = _unnumbered(first).partition("?")[0].rpartition("/")[0]
    prefix = max(prefix, origin_of(first), key=len)
    for link in links:
        if link.url.startswith(prefix) and link.url not in (url, first):
            own = _unnumbered(link.url)
            if own in stems and own != _plain(link.url) and _leads_on(link, number, first):
                return link.url
    return None


def is_article(text: str, links: Iterable[Link]) -> bool:
    """Rather than an index, which has many linked headlines, and may have teasers under them."""
    parents = (link.element.parent for link in links)
    headlines = sum(1 for parent in parents if parent and parent.tag in ("h1", "h2", "h3"))
    return headlines < _MIN_INDEX_HEADLINES and any(mark in text for mark in ".。")


def is_same_title(first: str, later: str) -> bool:
    """Apart from a page number."""
    return _PAGE_IN_TITLE.sub("", later) in ("", _PAGE_IN_TITLE.sub("", first))


def joined(text: str, later: str) -> str:
    """Without the pager, or lines that each page repeats."""
    lines = text.split("\n")
    seen = set(lines)
    new = [line for line in later.split("\n") if line not in seen]
    for part in (lines, new):
        while part and _PAGER_LINE.fullmatch(part[-1]):
            part.pop()
    return "\n".join(lines + new)


def _leads_on(link: Link, number: int, first: str) -> bool:
    text = link.text.strip("[]【】 ")
    if numbered := _NUMBERED.fullmatch(text):
        return int(numbered[1]) == number + 1
    if _NEXT.fullmatch(text.strip(" >›»→") or text[:1]):
        return True
    # Blogs mark the next post so too, whose URL may differ only in its number.
    is_next = "next" in (link.element.attrs.get("rel") or "").lower().split()
    return is_next and _unnumbered(link.url) == _plain(first)


def _plain(url: str) -> str:
    return url.rstrip("?&/")


def _unnumbered(url: str) -> str:
    if (shorter := _PAGE_PARAMETER.sub("", url)) != url:
        return _plain(shorter)
    address, mark, query = url.partition("?")
    return _plain(_PAGE_SUFFIX.sub("", address) + mark + query)
