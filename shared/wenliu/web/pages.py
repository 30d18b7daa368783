"""What a web page says: its title, main text, time and links."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from wenliu.core.urls import canonical_url
from wenliu.errors import InvalidInput
from wenliu.web.article import main_lines
from wenliu.web.dates import find_time, zone_of_text
from wenliu.web.headline import find_headline
from wenliu.web.layout import Layout, Line, lay_out

ROBOT_NAME = "wenliu"
MAX_DEPTH = 5000
MAX_ATTRIBUTES = 10_000

_TIME_NAMES = (
    *("article:published_time", "datepublished", "og:published_time", "og:release_date"),
    *("pubdate", "publishdate", "publish_date", "publish-date", "publication_date", "og:time"),
    *("parsely-pub-date", "sailthru.date", "dc.date.issued", "dcterms.created", "dc.date", "date"),
)
_LINKED_DATA_TIME = re.compile(r'"(?:datePublished|pubDate)"\s*:\s*"([^"]{8,40})"')
_REFRESH = re.compile(r"""\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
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


def extract_page(
    html: str, url: str | None = None, selectors: Selectors | None = None, zone: tzinfo = UTC
) -> Page:
    """`zone` is for a time that names none, on a page that is not in Chinese."""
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
    text = "\n".join(_selected(document, selectors.text) or (layout.lines[at].text for at in main))

    times = _stated_times(document, meta, layout.lines, headline, main)
    chosen = _selected(document, selectors.published)
    if selectors.published:
        chosen[:0] = [_attribute(document, selectors.published, a) for a in ("datetime", "content")]
    zone = zone_of_text(title + text, zone)
    refresh = _REFRESH.match(meta.get("refresh", ""))
    canonical = _attribute(document, "head link[rel~=canonical i]", "href")
    return Page(
        title=title,
        text=text,
        published=_best_time(iter(chosen), zone) or _best_time(times, zone),
        links=_links(document, base, selectors.links),
        canonical=canonical_url(canonical, base) if canonical else None,
        refresh=canonical_url(refresh[1], base) if refresh else None,
        robots=robots,
    )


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
                robots.update(content.lower().replace(",", " ").split())
    return meta, frozenset(robots)


def _links(document: LexborHTMLParser, base: str | None, within: str) -> list[str]:
    parts = _outermost(document, within) if within else [document]
    anchors = (anchor for part in parts for anchor in part.css("a[href], area[href], frame[src]"))
    found = {
        (attributes.get("href") or attributes.get("src") or "").partition("#")[0]: None
        for attributes in (anchor.attributes for anchor in anchors)
        if "nofollow" not in (attributes.get("rel") or "").lower()
    }
    return list({url: None for link in found if link and (url := canonical_url(link, base))})


def _stated_times(
    document: LexborHTMLParser,
    meta: dict[str, str],
    lines: list[Line],
    headline: int | None,
    main: list[int],
) -> Iterator[str]:
    """Texts that may say when the page was published, the most trusted first."""
    yield from (meta[name] for name in _TIME_NAMES if name in meta)
    for script in document.css("script[type='application/ld+json']"):
        yield from _LINKED_DATA_TIME.findall(script.text())[:1]
    yield _attribute(document, "[itemprop=datePublished], time[pubdate]", "datetime")
    # A byline is a short line under the headline, or else just around the text.
    start = headline if headline is not None else max(main[0] - 6, 0) if main else 0
    around = [*lines[start + 1 : start + 13], *lines[max(start - 3, 0) : start + 1]]
    yield _attribute(document, "article time[datetime], main time[datetime]", "datetime")
    if main:
        around += lines[main[-1] : main[-1] + 3]
    for line in around:
        if line.size < 250 and not line.text.endswith(("。", "”")):
            yield line.text


def _best_time(texts: Iterator[str], zone: tzinfo) -> str:
    """The first date. If it has no time of day, a later text may give one for the same day."""
    day = None
    for text in texts:
        if found := find_time(text, zone):
            moment, has_clock = found
            if has_clock and (day is None or day.date() == moment.date()):
                return moment.isoformat()
            day = day or moment
    return day.isoformat() if day else ""
