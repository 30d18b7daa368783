"""Every public RPC as POST /v1/NAME, in JSON. A stream answers in JSON Lines."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

import orjson
from aiohttp import web
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from wenliu.client.credentials import check_collection
from wenliu.client.json_format import encode_json
from wenliu.client.methods import Method, all_methods
from wenliu.core.documents import document_from, parse_json
from wenliu.errors import Forbidden, InvalidInput, WenliuError
from wenliu.runtime.rpc.dispatch import Allowed, Dispatcher, dispatch_stream
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.server import only_wenliu_errors
from wenliu.runtime.rpc.transcoding import to_json_line
from wenliu.runtime.rpc.web import error_json, is_cross_origin, json_response
from wenliu.v1.ingest_pb2 import IngestRequest, IngestResponse, UpdateRequest
from wenliu.v1.search_pb2 import SearchResponse

Request = TypeVar("Request", bound=Message)
_PLAIN_TYPES = {
    FieldDescriptor.TYPE_STRING: str,
    FieldDescriptor.TYPE_ENUM: str,
    FieldDescriptor.TYPE_BOOL: bool,
    FieldDescriptor.TYPE_UINT32: int,
}


def api_routes(peers: Peers) -> list[web.RouteDef]:
    to_json_line(SearchResponse, b"")  # loads the kernel
    dispatcher = Dispatcher(peers)
    return [
        web.post(f"/v1/{method.snake_name}", partial(_answer, peers, dispatcher, method))
        for method in all_methods()
        if method.public
    ]


async def _answer(
    peers: Peers, dispatcher: Dispatcher, method: Method, request: web.Request
) -> web.StreamResponse:
    allowed = peers.credentials.authorize(request.headers.get("Authorization", ""), method)
    if is_cross_origin(request) and not method.reads_documents:
        raise Forbidden("a page of another origin may only read documents")
    body = await _read_body(request)
    if method.streams:
        check_collection(message := _message(_fields(body), method.request), allowed)
        lines = _lines(peers.stream(message, method.response))
        return await _stream(request, dispatch_stream(method, lines))
    return json_response(await dispatcher.call(method, _call, body, allowed))


async def _read_body(request: web.Request) -> bytes:
    """`request.read()` would unpack a compressed body 64 MB at a time, several times over."""
    chunks, size = [], 0
    async for chunk in request.content.iter_any():
        chunks.append(chunk)
        if (size := size + len(chunk)) > request.client_max_size:
            raise web.HTTPRequestEntityTooLarge(request.client_max_size, size)
    return b"".join(chunks)


def _call(peers: Peers, method: Method, body: bytes, allowed: Allowed) -> bytes:
    if method.request is IngestRequest:
        return _line(_ingest(peers, _fields(body)))
    fields = _fields(body)
    if method.request is UpdateRequest:
        fields["fields"] = encode_json(fields.get("fields"))
    check_collection(request := _message(fields, method.request), allowed)
    return to_json_line(method.response, peers.call_serialized(request, method))


def _ingest(peers: Peers, fields: dict[str, Any]) -> IngestResponse:
    """Documents come as they do in a file: other fields are kept, and a bad one stops no other."""
    if not isinstance(records := fields.pop("documents", None), list):
        raise InvalidInput('send {"documents": [...]}')
    request, reasons = _message(fields, IngestRequest), {}
    for index, record in enumerate(records):
        try:
            document_from(record, request.documents.add)
        except InvalidInput as error:
            # An empty one keeps the indexes aligned, and is rejected by admission.
            request.documents.add()
            reasons[index] = str(error)
    response = peers.call(request, IngestResponse)
    for rejection in response.rejected:
        rejection.reason = reasons.get(rejection.index, rejection.reason)
    return response


def _line(answer: Message) -> bytes:
    return to_json_line(type(answer), answer.SerializeToString())


def _lines(answers: Iterator[Message]) -> Iterator[bytes]:
    with only_wenliu_errors():
        yield from map(_line, answers)


async def _stream(request: web.Request, lines: AsyncIterator[bytes]) -> web.StreamResponse:
    # Until the first answer, a failure can still be the status of the response.
    line = await anext(lines, b"")
    response = web.StreamResponse(headers={"Content-Type": "application/jsonl; charset=utf-8"})
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            while line:
                await response.write(line)
                line = await anext(lines, b"")
        except WenliuError as error:
            await response.write(orjson.dumps(error_json(error)) + b"\n")
    return response


def _fields(body: bytes) -> dict[str, Any]:
    try:
        fields = parse_json(body.decode("utf-8-sig") or "{}")
    except UnicodeError:
        raise InvalidInput("the body is not UTF-8") from None
    if not isinstance(fields, dict):
        raise InvalidInput("the body must be a JSON object")
    return fields


def _message(fields: dict[str, Any], kind: type[Request]) -> Request:
    # The constructor is many times faster, but laxer about types, and its errors name no field.
    plain = _plain_fields(kind.DESCRIPTOR)
    if all(plain.get(name) is type(value) for name, value in fields.items()):
        with suppress(TypeError, ValueError, SystemError):
            return kind(**fields)
    try:
        return json_format.ParseDict(fields, kind())
    except json_format.ParseError as error:
        raise InvalidInput(" ".join(str(error).split())) from None
    except SystemError:
        # protobuf's lookup of a field or an enum's value fails so when it cannot encode the name.
        raise InvalidInput("a name holds half of a surrogate pair") from None


@cache
def _plain_fields(descriptor: Descriptor) -> dict[str, type]:
    """The type of each field that JSON gives as the constructor takes it."""
    return {
        field.name: list if field.is_repeated else _PLAIN_TYPES[field.type]
        for field in descriptor.fields
        if field.type in ([field.TYPE_STRING] if field.is_repeated else _PLAIN_TYPES)
        if not field.containing_oneof or len(field.containing_oneof.fields) == 1
    }
