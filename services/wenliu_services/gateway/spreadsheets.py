"""A search's documents as an Excel workbook, in which every cell has its type."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from functools import lru_cache
from tempfile import TemporaryFile
from typing import IO, Any

from aiohttp import web

from wenliu.client.credentials import check_collection
from wenliu.client.methods import method_of
from wenliu.core.documents import parse_json
from wenliu.engine.index.field_values import field_of
from wenliu.engine.query.relative_times import parse_zone
from wenliu.errors import InvalidInput
from wenliu.runtime.rpc.peers import Peers
from wenliu.v1 import search_pb2 as pb
from wenliu.v1.document_pb2 import Document

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Excel's limits: rows under a header, UTF-16 units in a cell, and digits that a number keeps.
MAX_ROWS, MAX_UNITS, MAX_DIGITS = (1 << 20) - 1, 32_767, 15
# With their widths. Own fields stand before the last.
COLUMNS = {
    **{"id": 22, "title": 50, "url": 30, "source": 16, "published": 18, "language": 9},
    **{"category": 12, "sentiment": 10, "spam": 7, "duplicate_group": 16, "story": 16},
    **{"keywords": 30, "entities": 30, "places": 20, "text": 80},
}
_field_of = lru_cache(4096)(field_of)
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")


async def export_workbook(peers: Peers, request: web.Request) -> web.StreamResponse:
    """The body is a form with the text fields of an ExportRequest, and its `match`."""
    authorization = request.headers.get("Authorization", "")
    allowed = peers.credentials.authorize(authorization, method_of(pb.ExportRequest.DESCRIPTOR))
    form = await request.post()
    names = ("query", "filter", "time_zone", "collection", "match")
    fields: dict[str, Any] = {name: form[name] for name in names if form.get(name)}
    try:
        export = pb.ExportRequest(**fields)
    except (TypeError, ValueError) as error:
        raise InvalidInput(str(error)) from None
    check_collection(export, allowed)
    with TemporaryFile() as file:
        await asyncio.to_thread(_write, peers, export, file)
        response = web.StreamResponse(headers={"Content-Type": XLSX})
        response.content_length = file.tell()
        file.seek(0)
        with suppress(ConnectionError):
            await response.prepare(request)
            while chunk := file.read(1 << 20):
                await response.write(chunk)
        return response


def _write(peers: Peers, export: pb.ExportRequest, file: IO[bytes]) -> None:
    # It takes half a second to load.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def cell(value: Any) -> object:
        if isinstance(value, datetime):
            typed = WriteOnlyCell(sheet, value)
            typed.number_format = "yyyy-mm-dd hh:mm"
        elif isinstance(value, str) and value.startswith(("=", "#")):
            # It would be taken for a formula or an error.
            typed = WriteOnlyCell(sheet, _fitted(value))
            typed.data_type = "s"
        else:
            return (_fitted(value) or None) if isinstance(value, str) else value
        return typed

    zone = parse_zone(export.time_zone, UTC)
    listed = peers.call(pb.ListFieldsRequest(collection=export.collection), pb.ListFieldsResponse)
    own = [field for field in listed.fields if set(field.types) != {"object"}]
    *first, last = COLUMNS
    heads = [*first, *(f"metadata.{f.name}" if f.name in COLUMNS else f.name for f in own), last]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Wenliu")
    sheet.freeze_panes = "A2"
    for column, head in enumerate(heads, 1):
        sheet.column_dimensions[get_column_letter(column)].width = COLUMNS.get(head, 18)
    try:
        sheet.append([*map(cell, heads)])
        pages = peers.stream(export, pb.ExportResponse)
        for row, document in enumerate((one for page in pages for one in page.documents), 1):
            if row > MAX_ROWS:
                raise InvalidInput(f"a sheet holds {MAX_ROWS:,} rows; use `wenliu export`")
            sheet.append([*map(cell, _row(document, own, zone))])
    finally:
        # Only saving removes the temporary file that holds the rows.
        book.save(file)


def _row(document: Document, own: list[pb.FieldSummary], zone: tzinfo) -> list[object]:
    values = {name: getattr(document, name) for name in COLUMNS} | {
        "published": _as_date(document.published or document.ingested, zone),
        "keywords": "; ".join(document.keywords),
        "entities": "; ".join(entity.text for entity in document.entities),
        "places": "; ".join(document.places),
    }
    found: dict[int, list[object]] = {}
    for name, value in _leaves(parse_json(document.metadata or "{}"), ""):
        found.setdefault(_field_of(name), []).append(value)
    *first, last = values.values()
    return [
        *first,
        *(_own_value(found.get(_field_of(f.name), []), f.type, zone) for f in own),
        last,
    ]


def _leaves(value: object, name: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, name)
    elif value is not None:
        yield name, value


def _own_value(values: list[object], kind: str, zone: tzinfo) -> object:
    if len(values) == 1 and isinstance(values[0], bool | float):
        return values[0]
    text = "; ".join(map(str, values))
    # Excel shows a whole number of twelve digits or more as 1.2E+11, and those are mostly ids.
    if kind == "number" and (number := _NUMBER.fullmatch(text)):
        return float(text) if len(number[1]) < 12 and len(text) <= MAX_DIGITS else text
    return _as_date(text, zone) if _ISO_DATE.fullmatch(text) else text


def _as_date(text: str, zone: tzinfo) -> date | str:
    """By the reader's clock. Excel has no zones, and no dates before 1900."""
    try:
        time = datetime.fromisoformat(text)
        time = time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return text
    if time.year < 1900:
        return text
    return time if ":" in text else time.date()


def _fitted(text: str) -> str:
    text = _NOT_IN_XML.sub(" ", text[: MAX_UNITS + 1])
    if len(units := text.encode("utf-16-le")) <= 2 * MAX_UNITS:
        return text
    return units[: 2 * MAX_UNITS - 2].decode("utf-16-le", "ignore") + "…"
