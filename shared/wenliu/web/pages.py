"""What a web page says: its title, main text, time and links."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from wenliu.core.urls import canonical_url
from wenliu.errors import InvalidInput
from wenliu.web.article import main_lines
from wenliu.web.dates import zone_of_text
from wenliu.web.headline import find_headline
from wenliu.web.layout import Layout, Line, lay_out
from wenliu.web.links import Link, find_links, link_url
from wenliu.web.published import best_time, stated_times

ROBOT_NAME = "wenliu"
MAX_DEPTH = 5000
MAX_ATTRIBUTES = 10_000

_REFRESH = re.compile(r"""\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
# Such as `max-image-preview: none`, whose value is no directive.
_WITH_VALUE = re.compile(r"max-[\w-]+\s*:\s*[\w-]+")
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z\d]*)")
_LONG_TAG = re.compile(r"<[a-zA-Z][^<>]{20000,}+")
_QUOTED = re.compile(r""" "[^"]*" | '[^']*' """, re.VERBOSE)
_NEVER_NESTED = frozenset(
    "a p li dd dt tr td th option br hr img input meta link source wbr col area path".split()  # noqa: SIM905
)


class Selectors(NamedTuple):
    """CSS selectors that overrule what would be found. One that matches nothing is passed over."""

    title: str = ""
    text: str = ""
    published: str = ""
    # The links, or elements around the links, that a crawl follows. This one is never passed over.
    links: str = ""
    # Taken out before anything else is read.
    remove: str = ""

    def check(self) -> None:
        document = _parse("")
        for name, selector in self._asdict().items():
            try:
                if selector:
                    document.css_first(selector)
            except SelectolaxError:
                raise InvalidInput(f"the {name} selector {selector!r} is not valid CSS") from None


@dataclass(frozen=True)
class Page:
    title: str
    text: str
    # RFC 3339, or empty.
    published: str
    # Canonical URLs, each once, without those marked nofollow.
    links: list[str]
    # The targets of rel=canonical and of a meta refresh.
    canonical: str | None
    refresh: str | None
    # The directives of its robots meta tags, in lower case.
    robots: frozenset[str]
    # Each link with its element, in order, and then others that may lead to its next page.
    anchors: list[Link]
    # Whether the text selector matched.
    selected: bool
    # All that it shows, also outside the main text.
    lines: list[Line]
    document: LexborHTMLParser


def extract_page(
    html: str,
    url: str | None = None,
    selectors: Selectors | None = None,
    zone: tzinfo = UTC,
    encoding: str = "utf-8",
) -> Page:
    """`zone` is for a time that names none, on a page that is not in Chinese.

    `encoding` is the one that the page came in.
    """
    selectors = selectors or Selectors()
    document = _parse(html)
    if selectors.remove:
        for element in _outermost(document, selectors.remove):
            element.decompose()
    meta, robots = _read_meta(document)
    base = canonical_url(_attribute(document, "base[href]", "href"), url) or url

    body = document.body
    layout = lay_out(body) if body else Layout()
    declared = [title.text() for title in document.css("title:not(svg *)")[:1]]
    declared.append(meta.get("og:title", ""))
    title, headline = find_headline(layout.lines, declared)
    main = main_lines(layout, headline) if layout.lines else []
    title = next(iter(_selected(document, selectors.title)), title)
    selected = _selected(document, selectors.text)
    text = "\n".join(selected or (layout.lines[at].text for at in main))

    times = stated_times(document, meta, layout.lines, headline, main)
    chosen = _selected(document, selectors.published)
    if selectors.published:
        chosen[:0] = [_attribute(document, selectors.published, a) for a in ("datetime", "content")]
    zone = zone_of_text(title + text, zone)
    refresh = _REFRESH.match(meta.get("refresh", ""))
    canonical = _attribute(document, "head link[rel~=canonical i]", "href")
    parts = _outermost(document, selectors.links) if selectors.links else [document]
    elements = (one for part in parts for one in part.css("a[href], area[href], frame[src]"))
    anchors = list(find_links(elements, base, encoding))
    # An article's pager counts even outside the links to follow.
    pager = "link[rel~=next i], a[href]" if selectors.links else "link[rel~=next i]"
    return Page(
        title=title,
        text=text,
        published=best_time(iter(chosen), zone) or best_time(times, zone),
        links=list(dict.fromkeys(link.url for link in anchors)),
        canonical=link_url(canonical, base, encoding) if canonical else None,
        refresh=link_url(refresh[1], base, encoding) if refresh else None,
        robots=robots,
        selected=bool(selected),
        lines=layout.lines,
        document=document,
        anchors=anchors + list(find_links(document.css(pager), base, encoding)),
    )


def robots_directives(content: str) -> list[str]:
    return _WITH_VALUE.sub("", content.lower()).replace(",", " ").split()


def fragment_text(html: str) -> str:
    """All the text of a piece of HTML, such as a feed's summary."""
    return "\n".join(_selected(_parse(html), "body"))


def _parse(html: str) -> LexborHTMLParser:
    # The parser's time grows with the square of the depth, and of a tag's attributes.
    if html.count("<") > 4 * MAX_DEPTH and _is_too_deep(html):
        raise InvalidInput(f"the page's elements are nested more than {MAX_DEPTH:,} deep")
    if any(len(_QUOTED.sub(" ", tag).split()) > MAX_ATTRIBUTES for tag in _LONG_TAG.findall(html)):
        raise InvalidInput(f"an element of the page has more than {MAX_ATTRIBUTES:,} attributes")
    return LexborHTMLParser(html, scripting=True)


def _is_too_deep(html: str) -> bool:
    unclosed: Counter[str] = Counter()
    depth = 0
    for closes, tag in map(re.Match.groups, _TAG.finditer(html.lower())):
        if tag not in _NEVER_NESTED and (unclosed[tag] or not closes):
            step = -1 if closes else 1
            unclosed[tag] += step
            depth += step
            if depth > MAX_DEPTH:
                return True
    return False


def _attribute(document: LexborHTMLParser, selector: str, name: str) -> str:
    element = document.css_first(selector)
    return (element.attrs.get(name) or "") if element else ""


def _outermost(document: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """The elements that match, and are not inside another that does."""
    found = document.css(selector) if selector else []
    matched = {element.mem_id for element in found}
    outermost = []
    for element in found:
        outer = element.parent
        while outer and outer.mem_id not in matched:
            outer = outer.parent
        if outer is None:
            outermost.append(element)
    return outermost


def _selected(document: LexborHTMLParser, selector: str) -> list[str]:
    layouts = map(lay_out, _outermost(document, selector))
    return ["\n".join(line.text for line in layout.lines) for layout in layouts if layout.lines]


def _read_meta(document: LexborHTMLParser) -> tuple[dict[str, str], frozenset[str]]:
    meta: dict[str, str] = {}
    robots: set[str] = set()
    for element in document.css("meta[content]"):
        attributes = element.attributes
        content = attributes["content"] or ""
        for kind in attributes.keys() & ("name", "property", "itemprop", "http-equiv"):
            name = (attributes[kind] or "").strip().lower()
            meta.setdefault(name, content)
            if name in ("robots", ROBOT_NAME):
                robots.update(robots_directives(content))
    return meta, frozenset(robots)
