"""The title, text and date of a PDF or Word file."""

import io
from collections.abc import Iterator
from datetime import UTC, tzinfo
from typing import NamedTuple

from wenliu.core.documents import MAX_TEXT_BYTES
from wenliu.core.isolation import run_isolated
from wenliu.core.office import has_stream, is_word, unpacked_size
from wenliu.errors import InvalidInput
from wenliu.web.dates import find_time, zone_of_text
from wenliu.web.pdf import is_pdf, read_pdf

MAX_ATTACHMENT_BYTES = 50 << 20
MAX_MEMORY_MB, MAX_CPU_SECONDS = 1024, 60
_LONGEST_TITLE = 150
# A line that holds a date and little else, such as 发布日期：2024年5月6日.
_LONGEST_DATELINE = 24


class Attachment(NamedTuple):
    # The title, and the time in RFC 3339, may be empty.
    title: str
    text: str
    published: str


def read_attachment(content: bytes, zone: tzinfo = UTC) -> Attachment | None:
    """None if it is neither a PDF nor a Word file. It blocks until a child process has read it."""
    if has_stream(content, "EncryptedPackage"):
        raise InvalidInput("it is locked with a password; save a copy without one")
    if has_stream(content, "WordDocument"):
        raise InvalidInput("this is a Word 97-2003 file; save it as docx or PDF")
    if not (parse := read_pdf if is_pdf(content) else _read_word if is_word(content) else None):
        return None
    if len(content) > MAX_ATTACHMENT_BYTES:
        raise InvalidInput("a PDF or Word file may take at most 50 MB")
    [(title, text)] = run_isolated(parse, content, MAX_MEMORY_MB, MAX_CPU_SECONDS)
    is_title = len(title) <= _LONGEST_TITLE and not title.endswith("。")
    return Attachment(title if is_title else "", text, _dateline(text, zone))


def _read_word(content: bytes) -> Iterator[tuple[str, str]]:
    import mammoth

    from wenliu.web.pages import fragment_text

    unpacked_size(content)
    # By way of HTML, since mammoth's plain text has no footnotes or line breaks.
    html = mammoth.convert_to_html(
        io.BytesIO(content), convert_image=lambda _: [], include_embedded_style_map=False
    ).value
    text = fragment_text(html.replace(">↑</a>", "></a>"))
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise InvalidInput("a Word file is one document, and the limit of its text is 4 MB")
    if not text.strip():
        raise InvalidInput("this Word file has no text; if it holds scans, run OCR on them first")
    yield text.partition("\n")[0], text


def _dateline(text: str, zone: tzinfo) -> str:
    """A date under the title or the signature. The file's own dates are often its template's."""
    lines = text.split("\n")
    for line in (*lines[1:5], *reversed(lines[-5:])):
        if len(line) <= _LONGEST_DATELINE and (found := find_time(line, zone_of_text(text, zone))):
            # Not the date of a meeting or a deadline.
            label = line.partition("：")[0] if "：" in line else ""
            if line.endswith((*"0123456789", "日")) and label in (
                "",
                "日期",
                "发布日期",
                "发布时间",
            ):
                return found[0].isoformat()
    return ""
