"""Excel workbooks: the rows of each sheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import groupby
from operator import itemgetter
from typing import Any

from wenliu.core.isolation import run_isolated
from wenliu.core.office import ZIP_MAGIC, unpacked_size
from wenliu.errors import InvalidInput
from wenliu.readers.fields import Columns, Numbered
from wenliu.readers.tables import table_records

# A sheet is held whole, as a rectangle. Its reader may use this, and 4 times the workbook's XML.
BASE_MEMORY_MB, MAX_CPU_SECONDS = 400, 600
_LONG_INTEGER = re.compile(rb"<v>-?\d{16,}</v>")
_LONG_INTEGER_CELL = re.compile(rb'<c\b(?: t="n"|( r="\w+")|( s="\d+"))*>\s*<v>(-?\d{16,99})</v>')
_INTEGER_MARK = "\ue000integer:"


def read_workbook(content: bytes, columns: Columns) -> Iterator[Numbered]:
    size = unpacked_size(content) if content.startswith(ZIP_MAGIC) else 4 * len(content)
    rows = run_isolated(_rows, content, BASE_MEMORY_MB + (4 * size >> 20), MAX_CPU_SECONDS)
    for sheet, its_rows in groupby(rows, itemgetter(0)):
        for number, record in table_records((row[1:] for row in its_rows), columns):
            named = sheet and isinstance(record, InvalidInput)
            yield number, InvalidInput(f"sheet {sheet}: {record}") if named else record


def _rows(content: bytes) -> Iterator[tuple[str, int, list[Any]]]:
    """Each with its number, and its sheet's name if there are several."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    try:
        book = CalamineWorkbook.from_filelike(_with_long_integers_as_text(content))
        names = [one.name for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            for number, cells in enumerate(sheet.iter_rows() if sheet.start else (), 1):
                yield name if len(names) > 1 else "", number, list(map(_value, cells))
    except PasswordError:
        raise InvalidInput("it is locked with a password; save a copy without one") from None
    except CalamineError as error:
        if "overflow" in str(error) or "limit" in str(error):
            limits = "1,048,576 rows and 100,000,000 cells"
            raise InvalidInput(f"a sheet may span {limits}; is there a stray cell?") from error
        raise InvalidInput(f"not an xlsx workbook: {error}") from error


def _with_long_integers_as_text(content: bytes) -> io.BytesIO:
    """Calamine reads every number as a float, which would round ids such as Weibo's."""
    if not content.startswith(ZIP_MAGIC):
        return io.BytesIO(content)
    old = zipfile.ZipFile(io.BytesIO(content))
    parts = [name for name in old.namelist() if name.endswith((".xml", ".rels"))]
    if not any(_LONG_INTEGER.search(old.read(name)) for name in parts if "worksheets/" in name):
        return io.BytesIO(content)
    as_text = rb'<c\1\2 t="str"><v>%b\3</v>' % _INTEGER_MARK.encode()
    with zipfile.ZipFile(
        changed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as new:
        for name in parts:
            new.writestr(name, _LONG_INTEGER_CELL.sub(as_text, old.read(name)))
    changed.seek(0)
    return changed


def _value(cell: Any) -> Any:
    if type(cell) is str and cell.startswith(_INTEGER_MARK):
        return int(cell.removeprefix(_INTEGER_MARK))
    if type(cell) is float and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return datetime.combine(cell, time()) if type(cell) is date else cell
