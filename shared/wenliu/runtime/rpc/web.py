"""A process's HTTP server, and the checks that every request to it passes."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import orjson
import uvloop
from aiohttp import web
from aiohttp.typedefs import Handler

from wenliu.client.connection import MAX_REQUEST_BYTES
from wenliu.client.credentials import Credentials
from wenliu.errors import Forbidden, InvalidInput, WenliuError
from wenliu.runtime.rpc.dispatch import MAX_CALLS
from wenliu.runtime.rpc.server import only_wenliu_errors
from wenliu.runtime.settings import Settings, is_loopback

_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
_JSON_HEADERS = {"Content-Type": "application/json; charset=utf-8"}
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "7200",
}
_is_loopback = lru_cache(64)(is_loopback)


def json_response(value: object, status: int = 200) -> web.Response:
    """Bytes are taken to be JSON already."""
    if not isinstance(value, bytes):
        value = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    return web.Response(body=value, status=status, headers=_JSON_HEADERS)


def error_json(error: WenliuError) -> dict[str, object]:
    return {"error": {"status": error.status, "message": str(error)}}


class WebServer:
    def __init__(
        self,
        address: tuple[str, int],
        routes: Sequence[web.AbstractRouteDef],
        credentials: Credentials,
        settings: Settings,
    ) -> None:
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        try:
            self._socket = socket.create_server(address, family=family)
        except OSError as error:
            raise InvalidInput("cannot listen on {}:{}: {}".format(*address, error)) from None
        self.port: int = self._socket.getsockname()[1]
        self._routes = routes
        self._credentials = credentials
        self._allowed_hosts = settings.allowed_hosts
        self._allowed_origins = {origin.lower().rstrip("/") for origin in settings.allowed_origins}
        self._tls = _tls(credentials)

    def run(self, stopping: threading.Event) -> None:
        uvloop.run(self._serve(stopping))

    async def _serve(self, stopping: threading.Event) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MAX_CALLS))
        app = web.Application(middlewares=[self._checked], client_max_size=MAX_REQUEST_BYTES)
        app.add_routes(self._routes)
        app.on_response_prepare.append(self._add_headers)
        runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.5, handler_cancellation=True
        )
        await runner.setup()
        await web.SockSite(runner, self._socket, ssl_context=self._tls).start()
        await asyncio.to_thread(stopping.wait)
        await runner.cleanup()

    @web.middleware
    async def _checked(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            with only_wenliu_errors():
                self._check_site(request)
                if request.method == "OPTIONS" and is_cross_origin(request):
                    return web.Response(status=204, headers=_PREFLIGHT_HEADERS)
                try:
                    return await handler(request)
                except web.HTTPError as refusal:
                    error = InvalidInput(f"{request.method} {request.path}: {refusal.text}")
                    return json_response(error_json(error), refusal.status)
        except WenliuError as error:
            return json_response(error_json(error), error.http_status)

    def _check_site(self, request: web.Request) -> None:
        """Check the Host and Origin headers, against DNS rebinding and CSRF."""
        host = request.host.lower()
        name = host[1 : host.find("]")] if host.startswith("[") else host.partition(":")[0]
        # A site can point its own name at loopback, but it cannot learn the token.
        if not (self._credentials.token or _is_loopback(name) or name in self._allowed_hosts):
            raise Forbidden(f"the host {name!r} is not in WENLIU_ALLOWED_HOSTS")
        if is_cross_origin(request) and not self._allowed_origin(request):
            raise Forbidden(
                f"requests from {request.headers['Origin']!r} are not allowed; "
                "see WENLIU_ALLOWED_ORIGINS"
            )

    def _allowed_origin(self, request: web.Request) -> str | None:
        """Only for the API, whose handler lets other origins do no more than read documents."""
        origin = request.headers.get("Origin", "")
        allowed = origin.lower() in self._allowed_origins and request.path.startswith("/v1/")
        return origin if allowed else None

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)
        if self._allowed_origins and (origin := self._allowed_origin(request)):
            response.headers.update({"Access-Control-Allow-Origin": origin, "Vary": "Origin"})


def is_cross_origin(request: web.Request) -> bool:
    origin = request.headers.get("Origin")
    return origin is not None and origin.lower().partition("://")[2] != request.host.lower()


def _tls(credentials: Credentials) -> ssl.SSLContext | None:
    if not credentials.tls_cert:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(credentials.tls_cert, credentials.tls_key)
        if credentials.tls_mutual:
            context.load_verify_locations(credentials.tls_ca)
            context.verify_mode = ssl.CERT_REQUIRED
    except OSError as error:
        # OpenSSL does not say which file it was.
        files = filter(None, (credentials.tls_cert, credentials.tls_key, credentials.tls_ca))
        raise InvalidInput(f"cannot set up TLS from {', '.join(files)}: {error}") from None
    return context
