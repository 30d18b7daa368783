"""The web console: static files that call the HTTP API, and the few calls that only they need."""

from functools import partial
from pathlib import Path

from aiohttp import web

from wenliu.client.methods import method_of
from wenliu.errors import Forbidden
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.web import json_response
from wenliu.v1.ingest_pb2 import IngestRequest
from wenliu.v1.search_pb2 import SearchRequest
from wenliu_services.gateway.spreadsheets import export_workbook
from wenliu_services.gateway.uploads import upload

STATIC = Path(__file__).with_name("static")

_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
# Nothing from another host, nothing inline, no string parsed as HTML, and no frame around it.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


def console_routes(peers: Peers) -> list[web.RouteDef]:
    # The files need no token, as they hold no data.
    files = [
        web.get("/" if file.suffix == ".html" else f"/static/{file.name}", partial(_serve, file))
        for file in STATIC.iterdir()
        if file.suffix in _TYPES
    ]
    return [
        *files,
        web.post("/console/access", partial(_access, peers)),
        web.post("/console/upload", partial(upload, peers)),
        web.post("/console/workbook", partial(export_workbook, peers)),
    ]


async def _access(peers: Peers, request: web.Request) -> web.Response:
    """What the token may do, so that the console offers nothing that would be refused."""
    authorize = partial(peers.credentials.authorize, request.headers.get("Authorization", ""))
    collections = authorize(method_of(SearchRequest.DESCRIPTOR))
    try:
        authorize(method_of(IngestRequest.DESCRIPTOR))
        may_write = True
    except Forbidden:
        may_write = False
    return json_response({"may_write": may_write, "collections": sorted(collections or ())})


async def _serve(file: Path, _: web.Request) -> web.FileResponse:
    headers = {
        "Content-Type": f"{_TYPES[file.suffix]}; charset=utf-8",
        "Content-Security-Policy": _POLICY,
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cache-Control": "no-cache",
    }
    return web.FileResponse(file, headers=headers)
