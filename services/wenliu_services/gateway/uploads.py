"""A file that is dropped on the console, read as `wenliu ingest` reads it."""

import asyncio
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from aiohttp import web

from wenliu.client.bulk import send
from wenliu.client.connection import Response
from wenliu.client.methods import method_of
from wenliu.core.files import reading
from wenliu.errors import InvalidInput
from wenliu.readers.fields import Columns, Numbered
from wenliu.readers.records import records_of
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.web import json_response
from wenliu.storage.collections import checked_name
from wenliu.v1.ingest_pb2 import IngestRequest

# Of failures and of notices, in the answer.
MAX_LISTED = 10


@dataclass
class _IntoCollection:
    peers: Peers
    collection: str
    answered: bool = True

    def call(self, request: Any, response: type[Response]) -> Response:
        if isinstance(request, IngestRequest):
            request.collection = self.collection
        return self.peers.call(request, response)


async def upload(peers: Peers, request: web.Request) -> web.Response:
    authorization = request.headers.get("Authorization", "")
    peers.credentials.authorize(authorization, method_of(IngestRequest.DESCRIPTOR))
    target = _IntoCollection(peers, checked_name(request.query.get("collection", "")))
    # The name gives the format, and the id of a file that is one document. It is never opened.
    path = Path("/", Path(request.query.get("name", "").replace("\0", "")[-200:]).name)
    with TemporaryFile() as spool:
        async for chunk in request.content.iter_any():
            if spool.tell() + len(chunk) > request.client_max_size:
                raise web.HTTPRequestEntityTooLarge(request.client_max_size, spool.tell())
            spool.write(chunk)
        spool.seek(0)
        stored = io.FileIO(spool.fileno(), closefd=False)
        return json_response(await asyncio.to_thread(_ingest, target, path, stored))


def _ingest(target: _IntoCollection, path: Path, stored: io.FileIO) -> dict[str, object]:
    columns, ingested, failed = Columns(), 0, 0
    failures: list[dict[str, object]] = []
    for outcome in send(target, _records(path, stored, columns), wait=True):
        ingested, failed = ingested + len(outcome.ids), failed + len(outcome.failures)
        listed = sorted(outcome.failures)[: MAX_LISTED - len(failures)]
        failures += [{"line": line, "reason": reason} for line, reason in listed]
    notices = list(dict.fromkeys(message for _, message in columns.notices))[:MAX_LISTED]
    return {"ingested": ingested, "failed": failed, "failures": failures, "notices": notices}


def _records(path: Path, stored: io.FileIO, columns: Columns) -> Iterator[Numbered]:
    line = 0
    try:
        with reading(path, stored) as file:
            for line, record in records_of(file, columns):
                yield line, record
    except (InvalidInput, OSError) as error:
        yield line + 1, InvalidInput(str(error))
