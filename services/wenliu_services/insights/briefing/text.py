"""A briefing as plain text and as Markdown."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from rich.cells import cell_len

from wenliu_services.insights.briefing.chart import Chart
from wenliu_services.insights.briefing.page import Block, Item, Link, Page, Table

_LEVELS = "▁▂▃▄▅▆▇█"
# Inline markup, and what would begin a list.
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$#]|^[-+=]")
_NUMBERING = re.compile(r"^\d+(?=[.)](?: |$))")


def as_text(page: Page) -> str:
    parts = [f"{page.title}\n{page.period}", page.summary]
    for name, blocks in page.sections.items():
        parts.append(f"{name}\n{'-' * cell_len(name)}")
        parts += (part for block in blocks for part in _text_block(block))
    return "\n\n".join([*parts, page.note]) + "\n"


def _text_block(block: Block) -> Iterator[str]:
    if isinstance(block, Chart):
        yield _aligned(_sparklines(block), left=2)
    elif isinstance(block, Table):
        yield _aligned(block.rows, left=1)
    else:
        for number, (lead, sentence, more) in enumerate(block, 1):
            lines = [
                f"{number}. {lead.title}",
                sentence and f"“{sentence}”",
                lead.details,
                lead.url,
            ]
            for link in more:
                lines += f"- {link.title} ({link.details})", link.url and f"  {link.url}"
            yield "\n   ".join(filter(None, lines))


def _aligned(rows: list[list[str]], left: int) -> str:
    """The first `left` columns are aligned left, and the others right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(at: int, cell: str) -> str:
        space = " " * (widths[at] - cell_len(cell))
        return cell + space if at < left else space + cell

    return "\n".join("   ".join(map(padded, range(len(row)), row)).rstrip() for row in rows)


def _sparklines(chart: Chart) -> list[list[str]]:
    most = max(bar.tally.documents for bars in chart.periods.values() for bar in bars)

    def level(count: int) -> str:
        return _LEVELS[(count * len(_LEVELS) - 1) // most] if count else "·"

    return [
        [name, "".join(level(bar.tally.documents) for bar in bars)]
        for name, bars in chart.periods.items()
    ]


def as_markdown(page: Page) -> str:
    parts = [f"# {_escaped(page.title)}", _escaped(page.period), f"**{_escaped(page.summary)}**"]
    for name, blocks in page.sections.items():
        parts += f"## {name}", *map(_markdown_block, blocks)
    return "\n\n".join([*parts, f"*{page.note}*"]) + "\n"


def _markdown_block(block: Block) -> str:
    if isinstance(block, Chart):
        return f"```\n{_aligned(_sparklines(block), left=2)}\n```"
    if isinstance(block, Table):
        head, *rows = ([*map(_escaped, row)] for row in block.rows)
        rule = ["---", *["--:"] * (len(head) - 1)]
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows))
    return "\n\n".join(_markdown_item(number, item) for number, item in enumerate(block, 1))


def _markdown_item(number: int, item: Item) -> str:
    lines = [f"{number}. {_markdown_link(item.lead)}"]
    if item.sentence:
        lines.append(f"> {_escaped(item.sentence)}")
    return "\n   ".join([*lines, *(f"- {_markdown_link(link)}" for link in item.more)])


def _markdown_link(link: Link) -> str:
    title, url = _escaped(link.title), quote(link.url, "%/:?#=&+,;@!$*~")
    return f"{f'[{title}]({url})' if url else title} ({_escaped(link.details)})"


def _escaped(text: str) -> str:
    return _NUMBERING.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", text))
