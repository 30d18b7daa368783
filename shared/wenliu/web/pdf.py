"""A PDF's title, and its printed lines joined into paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from wenliu.core.documents import MAX_TEXT_BYTES
from wenliu.errors import InvalidInput

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff“”‘’…—"
_IS_WIDE = re.compile(f"[{_WIDE}]")
# PDFium reads the gaps of justified or letter-spaced Chinese as spaces.
_LETTER_SPACED = re.compile(f"(?<!\\S)[{_WIDE}](?: [{_WIDE}](?!\\S))+")
_PAGE_NUMBER = re.compile(
    r"[-—–\s]*(?:第|page)?\s*\d{1,3}\s*页?\s*(?:(?:/|of|[/，,]?\s*共)\s*\d+\s*页?)?[-—–\s]*", re.I
)
# What a browser prints at the foot of each page.
_PRINTED_ADDRESS = re.compile(r"(?:https?|file)://\S+ \d+/\d+")
_LIST_ITEM = re.compile(
    r"[•●■◆▪]|[一二三四五六七八九十]+、|[(（][一二三四五六七八九十\d]{1,2}[)）]|\d\d?[.、．](?!\d)"
    r"|第[一二三四五六七八九十百]+[章节条]\s"
)
# PDFium marks a hyphen that ends a line, and leaves the line break out.
_CONTROLS = re.compile("[\x00-\x08\ufffe]")
# Of a full line's width. A shorter one ends its paragraph.
_WRAPPED = 0.75
_TITLE_WITHIN_LINES = 12


def is_pdf(content: bytes) -> bool:
    return content[:1024].lstrip(b"\xef\xbb\xbf\0\t\r\n ").startswith(b"%PDF-")


def read_pdf(content: bytes) -> Iterator[tuple[str, str]]:
    """Yields the title and the text, once. It is for `run_isolated`: PDFium is not thread-safe."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error):
            raise InvalidInput("it is locked with a password; save a copy without one") from None
        raise
    title, pages, size = "", list[list[str]](), 0
    for page in document:
        characters = page.get_textpage()
        printed = characters.get_text_range()
        if (size := size + len(printed.encode())) > MAX_TEXT_BYTES:
            raise InvalidInput("a PDF is one document, and the limit of its text is 4 MB")
        if lines := [line for line in map(_tidy, printed.splitlines()) if line]:
            title = title if pages else _largest_lines(characters, printed)
            pages.append(lines)
        page.close()
    text = join_lines(_without_margins(pages), title)
    if not any(map(str.isalnum, text)):
        raise InvalidInput("this PDF has no text, as when it is scanned; run OCR on it first")
    declared = document.get_metadata_value("Title").strip()
    # A declared title is often the name of a file or a template, unless the page shows it too.
    yield declared if len(declared) > 5 and declared in text[:500] else title, text


def _tidy(line: str) -> str:
    line = " ".join(_CONTROLS.sub("", line).split())
    return _LETTER_SPACED.sub(lambda run: run[0].replace(" ", ""), line)


def _largest_lines(characters: Any, printed: str) -> str:
    """The first run of lines in the largest type near the top of a page."""
    sized = []
    for line in list(re.finditer(r"\S[^\r\n]+", printed))[:_TITLE_WITHIN_LINES]:
        # The letterhead of an official notice is larger than its title.
        if not line[0].rstrip().endswith("文件") and line.start() < characters.count_chars():
            _, bottom, _, top = characters.get_charbox(line.start(), loose=True)
            sized.append((top - bottom, _tidy(line[0])))
    large = 0.92 * max((height for height, _ in sized), default=0)
    first = next((at for at, (height, _) in enumerate(sized) if height >= large), 0)
    run = [line for _, line in takewhile(lambda one: one[0] >= large, sized[first:])]
    # If all is in one size, the first line is the title.
    run = run[:1] if len(run) > 3 or len(run) == len(sized) else run
    return "".join(
        line + _gap(line, after) for line, after in zip(run, [*run[1:], ""], strict=False)
    )


def _without_margins(pages: list[list[str]]) -> list[str]:
    """Page numbers and running heads would split the sentences that cross pages."""
    edges = Counter(line for lines in pages for line in {*lines[:2], *lines[-2:]})
    kept, seen = [], set()
    for lines in pages:
        for at, line in enumerate(lines):
            if at < 2 or at >= len(lines) - 2:
                is_number = at in (0, len(lines) - 1) and _PAGE_NUMBER.fullmatch(line)
                is_repeated = line in seen and edges[line] > max(2, len(pages) / 2)
                if is_number or is_repeated or _PRINTED_ADDRESS.fullmatch(line):
                    continue
                seen.add(line)
            kept.append(line)
    return kept


def join_lines(lines: list[str], title: str = "") -> str:
    """A paragraph a line. Chinese wraps inside words, so its lines join with no space."""
    widths = [len(line) + len(_IS_WIDE.findall(line)) for line in lines]
    usual = sorted(widths)[len(widths) * 3 // 4] if widths else 0
    pieces = []
    for at, (line, after) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        # By its neighbours, since columns and type sizes vary within a file.
        full = max(*widths[max(at - 1, 0) : at + 2], usual / 2)
        is_wrapped = widths[at] >= _WRAPPED * full and not line.endswith((*"。！？", "。”"))
        if widths[at] < _WRAPPED * usual and (title.startswith(after) or title.endswith(line)):
            is_wrapped = False
        pieces += [line, _gap(line, after) if is_wrapped and not _LIST_ITEM.match(after) else "\n"]
    return "".join(pieces).strip()


def _gap(line: str, after: str) -> str:
    return " " if after and not _IS_WIDE.search(line[-1:] + after[0]) else ""
