"""Messages as JSON: the fields' own names, every default printed, every integer a number."""

import json
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Any

import orjson
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

Convert = Callable[[Any], Any]
JSON_TEXT_FIELD = "wenliu.v1.Document.metadata"


def to_json(message: Message) -> dict[str, Any]:
    """Plain values for `orjson.dumps`. A field that can be absent is null when it is."""
    return {
        name: None if optional and not message.HasField(name) else convert(getattr(message, name))
        for name, optional, convert in _plan(message.DESCRIPTOR)
    }


@cache
def _plan(descriptor: Descriptor) -> list[tuple[str, bool, Convert]]:
    return [(field.name, field.has_presence, _converter(field)) for field in descriptor.fields]


def _converter(field: FieldDescriptor) -> Convert:
    if field.message_type and field.message_type.GetOptions().map_entry:
        of_value = _converter(field.message_type.fields_by_name["value"])
        return lambda pairs: {str(name): of_value(value) for name, value in pairs.items()}
    convert = _single_converter(field)
    return (lambda values: [convert(value) for value in values]) if field.is_repeated else convert


def _single_converter(field: FieldDescriptor) -> Convert:
    if field.full_name == JSON_TEXT_FIELD:
        return lambda text: orjson.Fragment(text or "{}")
    if field.message_type:
        return to_json
    if enum := field.enum_type:
        return lambda number: enum.values_by_number[number].name
    if field.type == FieldDescriptor.TYPE_FLOAT:
        return lambda number: float(f"{number:.7g}")
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda content: b64encode(content).decode()
    return lambda value: value


def encode_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
