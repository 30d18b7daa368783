"""When a page was published, from its metadata, scripts and bylines."""

import re
from collections.abc import Iterable, Iterator
from datetime import tzinfo

from selectolax.lexbor import LexborHTMLParser, LexborNode

from wenliu.web.dates import find_time, is_update_label
from wenliu.web.layout import Line

_TIME_NAMES = (
    *("article:published_time", "datepublished", "og:published_time", "og:release_date"),
    *("pubdate", "publishdate", "publish_date", "publish-date", "publication_date", "og:time"),
    *("parsely-pub-date", "sailthru.date", "dc.date.issued", "dcterms.created", "dc.date", "date"),
)
_LINKED_DATA_TIME = re.compile(r'"(?:datePublished|pubDate)"\s*:\s*"([^"]{8,40})"')
# WeChat, and sites like it, fill in the byline from a script's variable.
_SCRIPT_TIME = re.compile(
    r"""\b(?:var|let|const|window\.) ?(?:ct|(?:ori)?create_?time|pub(?:lish)?_?(?:time|date))"""
    r"""\s*=\s*["']?(\d[\d :/T+-]{9,24})""",
    re.IGNORECASE,
)
_WECHAT_TIME = re.compile(r"""create_time: ?JsDecode\(["'](\d[\d :-]{9,24})""")
_LONGEST_LABEL = 20


def stated_times(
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
    if marked := document.css_first("[itemprop=datePublished], time[pubdate]"):
        yield marked.attrs.get("datetime") or ""
    # Later ones are those of comments and other articles.
    for element in document.css("article time[datetime], main time[datetime]")[:2]:
        is_update = _is_update(element)
        yield "updated " * is_update + (element.attrs.get("datetime") or "")
        if not is_update:
            break
    # A byline is a short line under the headline, or else just around the text.
    start = headline if headline is not None else max(main[0] - 6, 0) if main else 0
    around = [*lines[start + 1 : start + 13], *lines[max(start - 3, 0) : start + 1]]
    if main:
        around += lines[main[-1] : main[-1] + 3]
    label = ""
    for line in around:
        if line.size < 250 and not line.text.endswith(("。", "”")):
            yield label + line.text
        is_label = len(line.text) < _LONGEST_LABEL and not any(map(str.isdecimal, line.text))
        label = f"{line.text} " if is_label and is_update_label(line.text) else ""
    for script in document.css("script:not([src])"):
        code = script.text()
        yield from (_SCRIPT_TIME.findall(code) or _WECHAT_TIME.findall(code))[:3]


def _is_update(element: LexborNode) -> bool:
    marks = " ".join(element.attrs.get(name) or "" for name in ("class", "itemprop"))
    if "publish" in marks.lower():
        return False
    before = element.prev
    if before and not before.text().strip():
        before = before.prev
    return is_update_label(f"{before.text()[-30:] if before else ''} {marks} {element.text()}")


def best_time(texts: Iterable[str], zone: tzinfo) -> str:
    """The first date, and that of an update only if there is no other.

    If it has no time of day, a later text may give one for the same day.
    """
    day = update = None
    for text in texts:
        if not (found := find_time(text, zone)):
            continue
        if found.is_update:
            update = update or found.moment
        elif update and found.moment > update:
            continue
        elif found.has_clock and (
            day is None or day.date() in (found.moment.date(), found.moment.astimezone(zone).date())
        ):
            return found.moment.isoformat()
        else:
            day = day or found.moment
    # Blog themes mark a post's only time as "updated".
    if update and (not day or day.date() == update.date()):
        return update.isoformat()
    return day.isoformat() if day else ""
