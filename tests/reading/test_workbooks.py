import io
import zipfile
from datetime import datetime

import openpyxl
import pytest

from wenliu.readers.fields import Columns
from wenliu.readers.workbooks import read_workbook

RECORD = {"id": 7, "text": "open", "published": datetime(2024, 3, 5)}


def read(*changes, corner="A1"):
    book = openpyxl.Workbook()
    for column, (name, value) in enumerate(RECORD.items()):
        book.active[corner].offset(0, column).value = name
        book.active[corner].offset(1, column).value = value
    book.active[corner].offset(1, 2).number_format = "mm-dd-yy"
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed := io.BytesIO(), "w") as new:
        parts = {name: old.read(name).decode() for name in old.namelist()}
        for before, after in changes:
            assert any(before in part for part in parts.values())
            parts = {name: part.replace(before, after) for name, part in parts.items()}
        for name, part in parts.items():
            new.writestr(name, part)
    return list(read_workbook(changed.getvalue(), Columns()))


@pytest.mark.parametrize("style", [27, 31, 36, 50, 58])
def test_chinese_excels_date_formats(style):
    assert read(('numFmtId="14"', f'numFmtId="{style}"')) == [(2, RECORD)]


def test_an_empty_fill():
    assert read(("</fills>", "<fill/></fills>")) == [(2, RECORD)]


def test_strict_ooxml():
    usual, strict = "http://schemas.openxmlformats.org", "http://purl.oclc.org/ooxml"
    assert read(
        (f"{usual}/spreadsheetml/2006/", f"{strict}/spreadsheetml/"),
        (f"{usual}/officeDocument/2006/", f"{strict}/officeDocument/"),
        ('t="n"><v>45356<', 't="d"><v>2024-03-05T00:00:00<'),
    ) == [(2, RECORD)]


def test_an_escaped_carriage_return():
    assert read(("open", "op_x000D_\nen"))[0][1]["text"] == "op\r\nen"


def test_a_long_integer_is_exact():
    assert read(("<v>7<", "<v>5031234567890123457<"))[0][1]["id"] == 5031234567890123457


def test_rows_keep_their_numbers():
    assert read(corner="C5") == [(6, RECORD)]
