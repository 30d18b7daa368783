"""CSV, TSV and xlsx: rows under a header, which need not be the first row."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple, TypeVar
from xml.etree.ElementTree import ParseError

from wenliu.core.documents import MAX_TEXT_BYTES, parse_json
from wenliu.core.files import MAX_LINE_CHARS, bounded_lines, check_line
from wenliu.errors import InvalidInput
from wenliu_services.cli.readers.fields import Columns, Numbered, Record

Item = TypeVar("Item")
Row = tuple[int, Sequence[Any] | InvalidInput]

HEADER_WITHIN_ROWS = 50
HEADER_WITHIN_CHARS = 1 << 20
# Excel's own.
MAX_COLUMNS, MAX_SHEET_ROWS = 1 << 14, 1 << 20
# A workbook's strings, and each of its rows, are read whole. Text packs to about a tenth.
MAX_EXPANSION = 200
# Rows are parsed before their cells can be counted, so this bounds them: quoted text has some too.
_MAX_DELIMITERS = MAX_TEXT_BYTES // 2
_LONGEST_NAME = 1000
_DELIMITERS = ",\t;|"
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
# As a data frame writes whole numbers in a column with a gap.
_FLOAT_ID = re.compile(r"(\d+)\.0")


class _Header(NamedTuple):
    fit: tuple[int, int]  # the fields that it names, then its cells
    place: int
    cells: Sequence[Any]


def read_delimited(text: io.TextIOWrapper, columns: Columns) -> Iterator[Numbered]:
    csv.field_size_limit(MAX_LINE_CHARS)
    lines = bounded_lines(text)
    head = _head(lines, len)

    def header(delimiter: str) -> _Header:
        beginnings = (line[:HEADER_WITHIN_CHARS] for line in head)
        return _find_header(list(_rows(beginnings, delimiter, text.encoding)), columns)

    delimiter = max(_DELIMITERS, key=lambda delimiter: header(delimiter).fit)
    # Spaces after the delimiter belong to the text, unless the header has them too.
    later_names = header(delimiter).cells[1:]
    spaced = bool(later_names) and all(name.startswith(" ") for name in later_names)
    rows = _rows(chain(head, lines), delimiter, text.encoding, spaced)
    return _records(rows, columns)


def read_workbook(file: IO[bytes], columns: Columns) -> Iterator[Numbered]:
    import openpyxl

    try:
        for part in zipfile.ZipFile(file).infolist():
            if part.file_size > max(MAX_EXPANSION * part.compress_size, MAX_TEXT_BYTES):
                raise InvalidInput(
                    f"a part of a workbook may unpack to {MAX_EXPANSION} times its size, and "
                    f"{part.filename[:100]} takes {part.file_size:,} bytes; save it as CSV"
                )
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for sheet in book.worksheets:
            for number, record in _records(_sheet_rows(sheet), columns):
                named = isinstance(record, InvalidInput) and len(book.worksheets) > 1
                yield number, InvalidInput(f"sheet {sheet.title}: {record}") if named else record
    except (zipfile.BadZipFile, KeyError, OSError, ParseError) as error:
        raise InvalidInput(f"not an xlsx workbook: {error}") from error


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    # Some programs write a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_SHEET_ROWS:
            raise InvalidInput(f"a sheet may have {MAX_SHEET_ROWS:,} rows")
        if cells:
            yield number, cells


def _rows(
    lines: Iterable[str], delimiter: str, encoding: str, spaced: bool = False
) -> Iterator[Row]:
    """A row past a limit is the last, since there is no telling where its quotes end."""
    characters = delimiters = 0

    def counted() -> Iterator[str]:
        nonlocal characters, delimiters
        for line in lines:
            characters += len(line)
            delimiters += line.count(delimiter)
            if characters >= MAX_LINE_CHARS or delimiters > _MAX_DELIMITERS:
                raise OverflowError
            yield line

    reader = csv.reader(counted(), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    while True:
        number, characters, delimiters = reader.line_num + 1, 0, 0
        try:
            if len(cells := next(reader)) > MAX_COLUMNS:
                raise OverflowError
            check_line("".join(cells), encoding)
            yield number, cells
        except StopIteration:
            return
        except OverflowError:
            limits = f"{MAX_LINE_CHARS:,} characters and {MAX_COLUMNS:,} cells"
            yield (
                number,
                InvalidInput(f"a row may hold {limits}; is a quote missing? No more was read"),
            )
            return
        except csv.Error as error:
            yield (
                number,
                InvalidInput(f"bad quoting in lines {number} to {reader.line_num}: {error}"),
            )
        except InvalidInput as error:
            yield number, error


def _head(items: Iterator[Item], size: Callable[[Item], int]) -> list[Item]:
    """The lines or rows among which the header must be."""
    head, total = [], 0
    for item in islice(items, HEADER_WITHIN_ROWS):
        head.append(item)
        if (total := total + size(item)) > HEADER_WITHIN_CHARS:
            break
    return head


def _size(row: Row) -> int:
    return 0 if isinstance(row[1], InvalidInput) else sum(map(len, _names(row[1])))


def _names(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip().strip("\ufeff") for cell in cells]


def _find_header(rows: list[Row], columns: Columns) -> _Header:
    best = _Header((0, 0), 0, [])
    for place, (_, cells) in enumerate(rows):
        if not isinstance(cells, InvalidInput):
            fields = columns.fields_among(n for n in _names(cells) if len(n) <= _LONGEST_NAME)
            if fields & {"title", "text"} and len(fields) > best.fit[0]:
                best = _Header((len(fields), len(cells)), place, cells)
    return best


def _is_empty(cells: Sequence[Any] | InvalidInput) -> bool:
    return not isinstance(cells, InvalidInput) and not "".join(_names(cells)).strip("\x1a")


def _records(rows: Iterable[Row], columns: Columns) -> Iterator[Numbered]:
    filled = (row for row in rows if not _is_empty(row[1]))
    if not (head := _head(filled, _size)):
        return
    (fields, _), place, _ = _find_header(head, columns)
    number, cells = head[place]
    if isinstance(cells, InvalidInput):
        yield number, cells
        return
    header = _names(cells)
    repeated = [name for name, count in Counter(header).items() if name and count > 1]
    if not fields or repeated:
        cause = (
            f"two columns are named {repeated[0]!r}"
            if fields
            else (
                f"no column is `title` or `text` among {', '.join(header)[:200]!r}; "
                "name one with --map COLUMN=text"
            )
        )
        yield number, InvalidInput(cause)
        return
    for number, cells in chain(head[place + 1 :], filled):
        try:
            if isinstance(cells, InvalidInput):
                raise cells
            if _names(cells) != header:
                yield number, _record(header, cells, columns)
        except InvalidInput as error:
            yield number, error


def _record(header: list[str], cells: Sequence[Any], columns: Columns) -> Record:
    if not _is_empty(cells[len(header) :]):
        raise InvalidInput(f"{len(cells)} cells under {len(header)} columns; is a quote missing?")
    named = zip((name or f"column_{n}" for n, name in enumerate(header, 1)), cells, strict=False)
    record = columns.renamed({name: cell for name, cell in named if cell not in (None, "")})
    for field in record.keys() & {"id", "url", "source", "published"}:
        if isinstance(record[field], str):
            record[field] = record[field].strip()
    if _ROUNDED.fullmatch(str(record.get("id"))):
        raise InvalidInput(f"a spreadsheet has rounded the id to {record['id']}; save ids as text")
    if whole := _FLOAT_ID.fullmatch(str(record.get("id"))):
        record["id"] = whole[1]
    if isinstance(links := record.get("links"), str):
        record["links"] = parse_json(links) if links.startswith("[") else links.split()
    return record
