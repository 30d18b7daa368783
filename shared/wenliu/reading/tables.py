"""CSV, TSV and xlsx: rows under a header, which need not be the first row."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from wenliu.documents import parse_json
from wenliu.errors import InvalidInput
from wenliu.files import MAX_LINE_CHARS, bounded_lines, check_line
from wenliu.reading.fields import Columns, Numbered, Record

Row = tuple[int, Sequence[Any] | InvalidInput]

HEADER_WITHIN_ROWS = 50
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
    head = list(islice(lines, HEADER_WITHIN_ROWS))

    def header(delimiter: str) -> _Header:
        return _find_header(list(_rows(head, delimiter, text.encoding)), columns)

    delimiter = max(_DELIMITERS, key=lambda delimiter: header(delimiter).fit)
    # Spaces after the delimiter belong to the text, unless the header has them too.
    later_names = header(delimiter).cells[1:]
    spaced = bool(later_names) and all(name.startswith(" ") for name in later_names)
    rows = _rows(chain(head, lines), delimiter, text.encoding, spaced)
    return _records(rows, columns)


def read_workbook(file: IO[bytes], columns: Columns) -> Iterator[Numbered]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        raise InvalidInput(f"not an xlsx workbook: {error}") from error
    for sheet in book.worksheets:
        # Some programs write a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        for number, record in _records(enumerate(sheet.iter_rows(values_only=True), 1), columns):
            named = isinstance(record, InvalidInput) and len(book.worksheets) > 1
            yield number, InvalidInput(f"sheet {sheet.title}: {record}") if named else record


def _rows(
    lines: Iterable[str], delimiter: str, encoding: str, spaced: bool = False
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
            check_line("".join(cells), encoding)
            yield number, cells
        except StopIteration:
            return
        except csv.Error as error:
            yield (
                number,
                InvalidInput(f"bad quoting in lines {number} to {reader.line_num}: {error}"),
            )
        except InvalidInput as error:
            yield number, error


def _names(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip().strip("\ufeff") for cell in cells]


def _find_header(rows: list[Row], columns: Columns) -> _Header:
    best = _Header((0, 0), 0, [])
    for place, (_, cells) in enumerate(rows):
        if not isinstance(cells, InvalidInput):
            fields = columns.fields_among(_names(cells))
            if fields & {"title", "text"} and len(fields) > best.fit[0]:
                best = _Header((len(fields), len(cells)), place, cells)
    return best


def _is_empty(cells: Sequence[Any] | InvalidInput) -> bool:
    return not isinstance(cells, InvalidInput) and not "".join(_names(cells)).strip("\x1a")


def _records(rows: Iterable[Row], columns: Columns) -> Iterator[Numbered]:
    filled = (row for row in rows if not _is_empty(row[1]))
    if not (head := list(islice(filled, HEADER_WITHIN_ROWS))):
        return
    (fields, _), place, _ = _find_header(head, columns)
    number, cells = head[place]
    if isinstance(cells, InvalidInput):
        yield number, cells
        return
    header = _names(cells)
    repeated = [name for name in header if name and header.count(name) > 1]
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
