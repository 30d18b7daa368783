"""Every public RPC as POST /v1/NAME, in JSON. A stream answers in JSON Lines."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import orjson
from aiohttp import web
from google.protobuf import json_format
from google.protobuf.message import Message

from wenliu.client.credentials import check_collection
from wenliu.client.json_format import encode_json
from wenliu.client.methods import Method, all_methods
from wenliu.core.documents import document_from, parse_json
from wenliu.errors import Forbidden, InvalidInput, WenliuError
from wenliu.native.deadlines import Caller, NeedsThread
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.server import only_wenliu_errors
from wenliu.runtime.rpc.transcoding import to_json_line
from wenliu.runtime.rpc.web import error_json, is_cross_origin, json_response
from wenliu.v1.document_pb2 import Document
from wenliu.v1.ingest_pb2 import IngestRequest, IngestResponse, UpdateRequest
from wenliu.v1.search_pb2 import SearchRequest, SearchResponse

# The longest request that may be answered on the event loop.
SHORT_BODY = 4096

Result = TypeVar("Result")


def api_routes(peers: Peers) -> list[web.RouteDef]:
    to_json_line(SearchResponse())  # loads the kernel
    return [
        web.post(f"/v1/{method.snake_name}", partial(_answer, peers, method))
        for method in all_methods()
        if method.public
    ]


async def _answer(peers: Peers, method: Method, request: web.Request) -> web.StreamResponse:
    allowed = peers.credentials.authorize(request.headers.get("Authorization", ""), method)
    if is_cross_origin(request) and not method.reads_documents:
        raise Forbidden("a page of another origin may only read documents")
    body = await _read_body(request)
    if method.streams:
        check_collection(message := _message(_fields(body), method.request), allowed)
        return await _stream(request, peers.stream(message, method.response))
    if method.request is SearchRequest and len(body) <= SHORT_BODY:
        # Handing a search to a thread and back costs more than most searches do.
        with suppress(NeedsThread):
            return Caller(on_event_loop=True).run(_call, peers, method, body, allowed)
    return await _in_thread(Caller(), partial(_call, peers, method, body, allowed))


async def _in_thread(caller: Caller, work: Callable[[], Result]) -> Result:
    try:
        return await asyncio.to_thread(caller.run, work)
    except asyncio.CancelledError:
        caller.leave()
        raise


async def _read_body(request: web.Request) -> bytes:
    """`request.read()` would unpack a compressed body 64 MB at a time, several times over."""
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        if len(body) > request.client_max_size:
            raise web.HTTPRequestEntityTooLarge(request.client_max_size, len(body))
    return bytes(body)


def _call(
    peers: Peers, method: Method, body: bytes, allowed: frozenset[str] | None
) -> web.Response:
    if method.request is IngestRequest:
        return json_response(to_json_line(_ingest(peers, _fields(body))))
    fields = _fields(body)
    if method.request is UpdateRequest:
        fields["fields"] = encode_json(fields.get("fields"))
    check_collection(request := _message(fields, method.request), allowed)
    return json_response(to_json_line(peers.call(request, method.response)))


def _ingest(peers: Peers, fields: dict[str, Any]) -> IngestResponse:
    """Documents come as they do in a file: other fields are kept, and a bad one stops no other."""
    if not isinstance(records := fields.pop("documents", None), list):
        raise InvalidInput('send {"documents": [...]}')
    documents, reasons = [], {}
    for index, record in enumerate(records):
        try:
            documents.append(document_from(record))
        except InvalidInput as error:
            # An empty placeholder keeps the indexes aligned, and is rejected by admission.
            documents.append(Document())
            reasons[index] = str(error)
    request = _message(fields, IngestRequest)
    request.MergeFrom(IngestRequest(documents=documents))
    response = peers.call(request, IngestResponse)
    for rejection in response.rejected:
        rejection.reason = reasons.get(rejection.index, rejection.reason)
    return response


async def _stream(request: web.Request, answers: Iterator[Message]) -> web.StreamResponse:
    def next_line() -> bytes:
        with only_wenliu_errors():
            answer = next(answers, None)
        return b"" if answer is None else to_json_line(answer)

    # Until the first answer, a failure can still be the status of the response.
    line = await _in_thread(caller := Caller(), next_line)
    response = web.StreamResponse(headers={"Content-Type": "application/jsonl; charset=utf-8"})
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            while line:
                await response.write(line)
                line = await _in_thread(caller, next_line)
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


def _message(fields: dict[str, Any], kind: type[Message]) -> Message:
    try:
        return json_format.ParseDict(fields, kind())
    except json_format.ParseError as error:
        raise InvalidInput(" ".join(str(error).split())) from None
