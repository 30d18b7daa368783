"""The HTTP API's OpenAPI description, made from the protos and their comments."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from aiohttp import web
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from wenliu.client.methods import Method, all_methods
from wenliu.core.documents import TEXT_FIELDS
from wenliu.runtime.rpc.web import json_response

Schema = dict[str, Any]

_SCALARS: dict[int, Schema] = {
    FieldDescriptor.CPPTYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.CPPTYPE_STRING: {"type": "string"},
    FieldDescriptor.CPPTYPE_FLOAT: {"type": "number", "format": "float"},
    FieldDescriptor.CPPTYPE_DOUBLE: {"type": "number", "format": "double"},
    FieldDescriptor.CPPTYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.CPPTYPE_INT64: {"type": "integer", "format": "int64"},
    FieldDescriptor.CPPTYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
    FieldDescriptor.CPPTYPE_UINT64: {"type": "integer", "format": "int64", "minimum": 0},
}
_TEXT = {"type": "string"}
# Where JSON has an object in place of protobuf's text or message.
_OBJECTS: dict[str, Schema] = {
    "wenliu.v1.Document.metadata": {"type": "object"},
    "wenliu.v1.UpdateRequest.fields": {"type": "object"},
    "wenliu.v1.IngestRequest.documents": {
        "type": "object",
        "description": "Any other field is kept under `metadata`.",
        "properties": dict.fromkeys(sorted(TEXT_FIELDS), _TEXT)
        | {"links": {"type": "array", "items": _TEXT}},
    },
}
_CAUSE = {"type": "object", "properties": {"status": _TEXT, "message": _TEXT}}
_ERROR = {"type": "object", "properties": {"error": _CAUSE}, "required": ["error"]}
# For each kind of list in a descriptor, by its field number there: its name, and its items' lists.
_MESSAGE_LISTS: dict[int, Any] = {2: ("field", {})}
_MESSAGE_LISTS[3] = ("nested_type", _MESSAGE_LISTS)
_FILE_LISTS = {4: ("message_type", _MESSAGE_LISTS), 6: ("service", {2: ("method", {})})}


def openapi_routes() -> list[web.RouteDef]:
    async def serve(_: web.Request) -> web.Response:
        return json_response(describe())

    return [web.get("/openapi.json", serve)]


@cache
def describe() -> Schema:
    schemas: Schema = {"Error": _ERROR}
    paths = {
        f"/v1/{method.snake_name}": {"post": _operation(method, schemas)}
        for method in all_methods()
        if method.public
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Wenliu", "version": version("wenliu")},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(method: Method, schemas: Schema) -> Schema:
    def content(schema: Schema, media: str = "application/json") -> Schema:
        return {"content": {media: {"schema": schema}}}

    answer = _message(method.response.DESCRIPTOR, schemas)
    success = {"description": "The answer."} | content(answer)
    if method.streams:
        success = {"description": "An answer a line."} | content(answer, "application/jsonl")
    failure = {"description": "The cause."} | content({"$ref": "#/components/schemas/Error"})
    return {
        "operationId": method.snake_name,
        "tags": [method.service],
        "requestBody": content(_message(method.request.DESCRIPTOR, schemas)),
        "responses": {"200": success, "default": failure},
    } | _described(method.path[1:].replace("/", "."))


def _message(message: Any, schemas: Schema) -> Schema:
    name = message.full_name.removeprefix(f"{message.file.package}.")
    if name not in schemas:
        # Listed before its fields, which may lead back to it.
        schemas[name] = schema = {"type": "object", "additionalProperties": False}
        properties = {field.name: _field(field, schemas) for field in message.fields}
        schema |= {"properties": properties} | _described(message.full_name)
    return {"$ref": f"#/components/schemas/{name}"}


def _field(field: FieldDescriptor, schemas: Schema) -> Schema:
    schema: Schema
    if field.message_type and field.message_type.GetOptions().map_entry:
        value = _value(field.message_type.fields_by_name["value"], schemas)
        schema = {"type": "object", "additionalProperties": value}
    elif field.is_repeated:
        schema = {"type": "array", "items": _value(field, schemas)}
    elif field.has_presence:
        schema = {"anyOf": [_value(field, schemas), {"type": "null"}]}
    else:
        schema = _value(field, schemas)
    return schema | _described(field.full_name)


def _value(field: FieldDescriptor, schemas: Schema) -> Schema:
    if field.full_name in _OBJECTS:
        return _OBJECTS[field.full_name]
    if field.message_type:
        return _message(field.message_type, schemas)
    if field.enum_type:
        return {"type": "string", "enum": [value.name for value in field.enum_type.values]}
    if field.type == FieldDescriptor.TYPE_BYTES:
        return {"type": "string", "contentEncoding": "base64"}
    return _SCALARS[field.cpp_type]


def _described(full_name: str) -> Schema:
    return {"description": comment} if (comment := _comments().get(full_name)) else {}


@cache
def _comments() -> dict[str, str]:
    """By full name. Python's generated descriptors have none, so `make protos` writes these too."""
    content = (files("wenliu.v1") / "descriptors.binpb").read_bytes()
    return dict(pair for file in FileDescriptorSet.FromString(content).file for pair in _of(file))


def _of(file: Any) -> Iterator[tuple[str, str]]:
    for location in file.source_code_info.location:
        item, lists, name = file, _FILE_LISTS, file.package
        for number, index in zip(location.path[::2], location.path[1::2], strict=False):
            if number not in lists:
                break
            attribute, lists = lists[number]
            item = getattr(item, attribute)[index]
            name += f".{item.name}"
        else:
            if location.leading_comments:
                yield name, " ".join(location.leading_comments.split())
