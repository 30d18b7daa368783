"""CSV and TSV, and any rows under a header, which need not be the first row."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from wenliu.core.documents import MAX_TEXT_BYTES, parse_json
from wenliu.core.files import MAX_LINE_CHARS, bounded_lines, check_line
from wenliu.errors import InvalidInput
from wenliu.readers.fields import Columns, Numbered, Record

Item = TypeVar("Item")
Row = tuple[int, Sequence[Any] | InvalidInput]

HEADER_WITHIN_ROWS = 50
HEADER_WITHIN_CHARS = 1 << 20
# Excel's own.
MAX_COLUMNS = 1 << 14
# Rows are parsed before their cells can be counted, so this bounds them: quoted text has some too.
_MAX_DELIMITERS = MAX_TEXT_BYTES // 2
_PAST_LIMITS = (
    f"a row may hold {MAX_LINE_CHARS:,} characters and {MAX_COLUMNS:,} cells; "
    "is a quote missing? No more was read"
)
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
    lines = chain(head, lines)
    if delimiter == "\t":
        return table_records(_tsv_rows(lines, len(later_names) + 1, text.encoding, spaced), columns)
    return table_records(_rows(lines, delimiter, text.encoding, spaced), columns)


def _tsv_rows(lines: Iterator[str], width: int, encoding: str, spaced: bool) -> Iterator[Row]:
    """Spreadsheets quote its cells, and most programs do not, so a quote may be only text."""
    ahead: deque[str] = deque()

    def is_row(line: str) -> bool:
        return line.count("\t") + 1 == width

    def continued(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        size, is_whole = 0, is_row(taken[0])
        while size < MAX_TEXT_BYTES and (more := ahead.popleft() if ahead else next(lines, "")):
            taken.append(more)
            if is_whole and is_row(more):
                return
            size, is_whole = size + len(more), is_whole and not more.strip()
            yield more

    number = 1
    while line := ahead.popleft() if ahead else next(lines, ""):
        taken, cells = [line], line.rstrip("\r\n").split("\t", MAX_COLUMNS)
        has_quote = '"' in line and (line.startswith('"') or '\t"' in line)
        if has_quote and line.count("\t") < _MAX_DELIMITERS:
            try:
                quoted = next(csv.reader(continued(taken), delimiter="\t", strict=True))
            except csv.Error:
                quoted = []
            if quoted and (len(quoted) == width or len(cells) != width):
                cells = quoted
            else:
                ahead.extendleft(reversed(taken[1:]))
                del taken[1:]
        if len(cells) > MAX_COLUMNS or len(line) >= MAX_LINE_CHARS:
            yield number, InvalidInput(_PAST_LIMITS)
            return
        try:
            check_line("".join(taken), encoding)
            yield number, [cell.lstrip(" ") for cell in cells] if spaced else cells
        except InvalidInput as error:
            yield number, error
        number += len(taken)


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
            yield number, InvalidInput(_PAST_LIMITS)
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
    if isinstance(cells, InvalidInput) or (cells and str(cells[0] or "")[:1].isalnum()):
        return False
    return not "".join(_names(cells)).strip("\x1a")


def table_records(rows: Iterable[Row], columns: Columns) -> Iterator[Numbered]:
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
    names = [name or f"column_{n}" for n, name in enumerate(header, 1)]
    in_header = columns.fields_among(header, guessing=False)
    for number, cells in chain(head[place + 1 :], filled):
        try:
            if isinstance(cells, InvalidInput):
                raise cells
            if header[0] not in str(cells[0]) or _names(cells) != header:
                yield number, _record(names, cells, columns, in_header)
        except InvalidInput as error:
            yield number, error


def _record(
    header: list[str], cells: Sequence[Any], columns: Columns, in_header: set[str]
) -> Record:
    if len(cells) > len(header) and not _is_empty(cells[len(header) :]):
        raise InvalidInput(f"{len(cells)} cells under {len(header)} columns; is a quote missing?")
    named = zip(header, cells, strict=False)
    record = columns.renamed(
        {name: cell for name, cell in named if cell not in (None, "")}, in_header
    )
    for field in record.keys() & {"id", "url", "source", "published"}:
        if isinstance(record[field], str):
            record[field] = record[field].strip()
    if _ROUNDED.fullmatch(given_id := str(record.get("id"))):
        raise InvalidInput(f"a spreadsheet has rounded the id to {given_id}; save ids as text")
    if whole := _FLOAT_ID.fullmatch(given_id):
        record["id"] = whole[1]
    if isinstance(links := record.get("links"), str):
        record["links"] = parse_json(links) if links.startswith("[") else links.split()
    return record
