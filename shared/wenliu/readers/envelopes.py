"""Records inside the objects that APIs, Elasticsearch and MongoDB wrap around them."""

from collections.abc import Iterator
from typing import Any

from wenliu.errors import InvalidInput
from wenliu.readers.fields import Columns, Numbered, Record

_MAX_DEPTH = 5
_MONGO_TYPES = ("$oid", "$date", "$numberLong")


def unwrapped(values: Iterator[Numbered], columns: Columns) -> Iterator[Numbered]:
    """Each object, or the records inside it if it is no document itself."""
    action: Record = {}
    for number, value in values:
        if isinstance(value, InvalidInput) or (
            type(value.get("text", value.get("title"))) is str and not action and "_id" not in value
        ):
            yield number, value
        elif _is_bulk_action(value):
            [action] = value.values()
            continue
        else:
            hit = action | {"_source": value} if action else value
            for record in _records_in(hit, columns) or [value]:
                is_object = isinstance(record, dict)
                yield number, record if is_object else InvalidInput("not a JSON object")
        action = {}


def _is_bulk_action(value: Record) -> bool:
    """The line before each document in Elasticsearch's bulk format."""
    action = value.get("index", value.get("create")) if len(value) == 1 else None
    return isinstance(action, dict) and all(name.startswith("_") for name in action)


def _records_in(value: Any, columns: Columns, depth: int = 0) -> list[Any]:
    if depth > _MAX_DEPTH or not isinstance(value, dict | list):
        return []
    if isinstance(value, list):
        found = [_records_in(item, columns, depth + 1) for item in value]
        # An item that is no document is kept, to be reported.
        pairs = zip(value, found, strict=True)
        return [one for item, inner in pairs for one in inner or [item]] if any(found) else []
    if columns.is_document(value):
        return [_without_mongo_types(value) if isinstance(value.get("_id"), dict) else value]
    if isinstance(source := value.get("_source"), dict):
        return [source | {"_id": value["_id"]} if "_id" in value else source]
    # Lists first: an object beside a list of posts is their author or their page.
    for kind in (list, dict):
        inner = (one for one in value.values() if isinstance(one, kind))
        if records := [r for one in inner for r in _records_in(one, columns, depth + 1)]:
            return records
    return []


def _without_mongo_types(record: Record) -> Record:
    def plain(value: Any) -> Any:
        while isinstance(value, dict) and len(value) == 1 and next(iter(value)) in _MONGO_TYPES:
            [value] = value.values()
        return value

    return {name: plain(value) for name, value in record.items()}
