"""The records of a user's file of documents, whatever its format."""

import os
from collections.abc import Iterator
from pathlib import Path

from wenliu.core.documents import MAX_TEXT_BYTES
from wenliu.core.files import COMPRESSED_SUFFIXES, STANDARD_INPUT, UserFile, check_line, open_file
from wenliu.core.office import COMPOUND_MAGIC, ZIP_MAGIC
from wenliu.errors import InvalidInput
from wenliu.readers.envelopes import unwrapped
from wenliu.readers.fields import Columns, Numbered, Record
from wenliu.readers.json_records import read_json
from wenliu.readers.tables import read_delimited
from wenliu.readers.workbooks import read_workbook

FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson", ".jl"], "json"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], "xlsx"),
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys([".txt", ".md"], "text"),
    **dict.fromkeys([".html", ".htm"], "html"),
    ".warc": "warc",
}
FORMATS = tuple(dict.fromkeys(FORMAT_OF_SUFFIX.values()))
MAX_PIPED_BYTES = 100 << 20

# What a file begins with, where that settles its format whatever its name.
_MAGIC_BYTES = {b'{"': "json", b"[{": "json", b"WARC/": "warc", b"%PDF-": "pdf"}
_PADDING = b"\0\t\r\n \xef\xbb\xbf\xff\xfe"


def format_by_name(path: Path) -> str | None:
    bare = path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path
    return FORMAT_OF_SUFFIX.get(bare.suffix.lower())


def read_records(path: Path, encoding: str | None = None) -> Iterator[Numbered]:
    """Each record with its line, or why that line holds none."""
    with open_file(path) as file:
        yield from records_of(file, Columns(), encoding)


def records_of(
    file: UserFile, columns: Columns, encoding: str | None = None, kind: str | None = None
) -> Iterator[Numbered]:
    match kind or _format_of(file):
        case "json":
            for number, record in unwrapped(read_json(file.text(encoding)), columns):
                try:
                    yield number, columns.renamed(record) if isinstance(record, dict) else record
                except InvalidInput as error:
                    yield number, error
        case "csv":
            yield from read_delimited(file.text(encoding), columns)
        case "xlsx" | "docx" | "pdf" as named:
            from wenliu.web.attachments import read_attachment

            if attachment := read_attachment(content := _whole(file)):
                said = {name: value for name, value in attachment._asdict().items() if value}
                yield 1, _named_after(file.path) | said
            elif named == "xlsx":
                yield from read_workbook(content, columns)
            else:
                raise InvalidInput(f"not a {named} file, whatever its name")
        case "text":
            yield 1, _named_after(file.path) | _text_record(file, encoding)
        case "html":
            from wenliu.readers.pages import page_record

            page = page_record(file.bytes, None, f"charset={encoding}" if encoding else "")
            yield 1, page if page["url"] else _named_after(file.path) | page
        case "warc":
            from wenliu.readers.pages import read_warc

            yield from read_warc(file.bytes)
        case other:
            raise InvalidInput(f"no format {other!r}; there are: {', '.join(FORMATS)}")


def _format_of(file: UserFile) -> str:
    head = file.bytes.peek()[:200]
    if head.startswith((ZIP_MAGIC, COMPOUND_MAGIC)):
        return "xlsx"  # or a Word file, which only the whole of it shows
    bare = head.translate(None, _PADDING)
    if opened := [kind for opening, kind in _MAGIC_BYTES.items() if bare.startswith(opening)]:
        return opened[0]
    # Many sites export HTML or TSV under the name .xls.
    named = None if file.path.suffix.lower() == ".xls" else format_by_name(file.path)
    return named or ("html" if bare.startswith(b"<") else "csv")


def _whole(file: UserFile) -> bytes:
    limit = max(MAX_PIPED_BYTES, os.fstat(file.stored.fileno()).st_size)
    if len(content := file.bytes.read(limit + 1)) > limit:
        raise InvalidInput("piped or compressed, such a file may take 100 MB; name the plain file")
    return content


def _named_after(path: Path) -> Record:
    """So that a file that is sent again replaces its document."""
    return {} if path == STANDARD_INPUT else {"id": f"file://{path.resolve()}", "title": path.stem}


def _text_record(file: UserFile, encoding: str | None) -> Record:
    reader = file.text(encoding)
    text = reader.read(MAX_TEXT_BYTES + 1)
    if len(text) > MAX_TEXT_BYTES:
        raise InvalidInput("a text file is one document, and the limit is 4 MB")
    check_line(text, reader.encoding)
    return {"text": text}
