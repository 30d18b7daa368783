"""A briefing as one HTML file. Styles are inline and the chart is a table, as e-mail needs."""

from math import ceil
from xml.etree.ElementTree import Element, SubElement, tostring

from wenliu_services.insights.briefing.chart import Bar, Chart
from wenliu_services.insights.briefing.page import Item, Link, Page, Table

COLOURS = {"positive": "#3f9a6e", "neutral": "#aab4c0", "negative": "#d1453b"}
BAR_PIXELS = 110
# In each period.
MAX_LABELS, MAX_FIGURES = 7, 10
_FONTS = "system-ui,'Segoe UI','PingFang SC','Microsoft YaHei','Noto Sans CJK SC',sans-serif"
_QUIET = "color:#5b6675;font-size:13px;"
# The second size fits a phone, and a mail client that cannot read it keeps the first.
_SMALL = "font-size:11px;font-size:min(11px,2vw);"
_RULE = "1px solid #dfe3e8"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def as_html(page: Page) -> str:
    root = Element("html", lang=page.language)
    head = SubElement(root, "head")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy"}, content=_POLICY)
    SubElement(head, "title").text = page.title
    body = _add(root, "body", f"margin:0;background:#fff;color:#1c2430;font:15px/1.55 {_FONTS}")
    main = _add(body, "div", "max-width:720px;margin:auto;padding:24px 16px;overflow-wrap:anywhere")
    _add(main, "h1", "margin:0;font-size:24px", page.title)
    _add(main, "p", f"{_QUIET}margin:2px 0 16px", page.period)
    _add(main, "p", "margin:0;padding:12px 16px;background:#f2f5f8;font-size:16px", page.summary)
    for name, blocks in page.sections.items():
        _add(main, "h2", f"margin:26px 0 10px;font-size:17px;border-bottom:{_RULE}", name)
        for block in blocks:
            if isinstance(block, Chart):
                _add_chart(main, block)
            elif isinstance(block, Table):
                _add_table(main, block)
            else:
                _add_items(main, block)
    _add(main, "p", f"{_QUIET}margin-top:26px", page.note)
    return f"<!doctype html>\n{tostring(root, 'unicode', method='html')}\n"


def _add(parent: Element, tag: str, style: str, text: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes, style=style)
    element.text, element.tail = text, "" if tag in ("a", "span") else "\n"
    return element


def _add_chart(parent: Element, chart: Chart) -> None:
    most = max(bar.tally.documents for bars in chart.periods.values() for bar in bars)
    table = _add(parent, "table", "width:100%;table-layout:fixed;border-collapse:collapse")
    columns, labels, names = (SubElement(table, "tr") for _ in range(3))
    for (name, bars), edge in zip(chart.periods.items(), ("0", _RULE), strict=True):
        step, peak = ceil(len(bars) / MAX_LABELS), max(bars, key=lambda bar: bar.tally.documents)
        for at, bar in enumerate(bars):
            style = f"padding:0 1px;vertical-align:bottom;border-bottom:{_RULE};"
            style += "" if at else f"border-left:{edge}"
            cell = _add(columns, "td", style, title=f"{bar.label}: {bar.tally.documents:,}")
            numbered = len(bars) <= MAX_FIGURES or bar is peak
            _add_bar(cell, bar, most, numbered)
            if not at % step:
                span = min(step, len(bars) - at)
                style = f"{_QUIET}{_SMALL}padding:0;white-space:nowrap;overflow:hidden;"
                style += "text-align:center" if step == 1 else ""
                _add(labels, "td", style, bar.label if span == step else "", colspan=str(span))
        _add(names, "td", f"{_QUIET}text-align:center", name, colspan=str(len(bars)))
    legend = _add(parent, "p", f"{_QUIET}margin:2px 0 10px;text-align:right")
    for sentiment, name in chart.legend.items():
        _add(legend, "span", f"margin-left:12px;color:{COLOURS[sentiment]}", "■").tail = f" {name}"


def _add_bar(cell: Element, bar: Bar, most: int, numbered: bool) -> None:
    tally = bar.tally
    if numbered and tally.documents:
        style = f"{_SMALL}text-align:center;white-space:nowrap"
        _add(cell, "div", style, f"{tally.documents:,}")
    # Documents with no sentiment are drawn as neutral.
    counts = tally.positive, tally.documents - tally.positive - tally.negative, tally.negative
    for colour, count in zip(COLOURS.values(), counts, strict=True):
        if count:
            _add(cell, "div", f"height:{ceil(BAR_PIXELS * count / most)}px;background:{colour}")


def _add_table(parent: Element, table: Table) -> None:
    element = _add(parent, "table", "width:100%;border-collapse:collapse;font-size:14px")
    for number, cells in enumerate(table.rows):
        row = SubElement(element, "tr")
        for at, cell in enumerate(cells):
            style = "padding:3px 0;" + ("text-align:right;width:22%;" if at else "text-align:left;")
            if number:
                _add(row, "td", f"{style}border-top:{_RULE}", cell)
            else:
                _add(row, "th", f"{style}{_QUIET}font-weight:400", cell)


def _add_items(parent: Element, items: list[Item]) -> None:
    listed = _add(parent, "ol", "margin:0;padding-left:22px")
    for lead, sentence, more in items:
        item = _add(listed, "li", "margin-bottom:14px")
        _add_title(item, lead, "font-weight:600")
        _add(item, "div", _QUIET, lead.details)
        if sentence:
            _add(
                item,
                "blockquote",
                "margin:4px 0;padding-left:10px;border-left:3px solid #dfe3e8",
                sentence,
            )
        for link in more:
            line = _add(item, "div", "font-size:13px")
            _add_title(line, link, "")
            _add(line, "span", _QUIET, f" · {link.details}")


def _add_title(parent: Element, link: Link, style: str) -> None:
    if link.url:
        style = f"color:#1a56a8;text-decoration:none;{style}"
        _add(parent, "a", style, link.title, href=link.url, rel="noreferrer")
    else:
        _add(parent, "span", style, link.title)
