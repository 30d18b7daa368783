"""A process's gRPC server: its methods by descriptor, with health and reflection."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

import grpc
import uvloop
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from wenliu.client.connection import ANSWERED, MAX_REQUEST_BYTES
from wenliu.client.credentials import Credentials, check_collection, pem
from wenliu.client.methods import PACKAGE, Method
from wenliu.errors import InvalidInput, Unavailable, WenliuError
from wenliu.runtime.rpc.dispatch import MAX_CALLS, Allowed, Dispatcher, dispatch_stream
from wenliu.runtime.rpc.peers import Peers
from wenliu.storage.outages import OUTAGES

Result = TypeVar("Result")

# gRPC's client wakes each waiting thread ten times a second, only so that it can see signals. The
# gateway has such a thread for each watcher. There is no public setting for it.
import_module("grpc._common").MAXIMUM_WAIT_TIMEOUT = 60  # type: ignore[attr-defined]

_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    # By default a second server would share the port, silently.
    ("grpc.so_reuseport", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
]


@contextmanager
def only_wenliu_errors() -> Iterator[None]:
    """Convert any exception into a `WenliuError`, which has a status and a message."""
    try:
        yield
    except WenliuError:
        raise
    except DecodeError as error:
        raise InvalidInput(str(error)) from error
    except OUTAGES as error:
        raise Unavailable(f"Redis is not available (see `wenliu status`): {error}") from error
    except Exception as error:
        logging.getLogger("wenliu").exception("a call failed")
        raise WenliuError(f"internal error: {error!r}") from error


class Server:
    def __init__(self, methods: Sequence[Method], peers: Peers, ready: Callable[[], bool]) -> None:
        self._peers, self._dispatcher = peers, Dispatcher(peers)
        self._loop = uvloop.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        # Health and reflection run in this pool.
        pool = ThreadPoolExecutor(MAX_CALLS)
        self._server = self._on_loop(partial(grpc.aio.server, pool, options=_OPTIONS))
        handlers: dict[str, dict[str, Any]] = {}
        for method in methods:
            _, service, name = method.path.split("/")
            handlers.setdefault(service, {})[name] = self._handler(method)
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*pair) for pair in handlers.items()]
        )
        listed = sorted({f"{PACKAGE}.{method.service}" for method in methods if method.public})
        health_pb2_grpc.add_HealthServicer_to_server(_Health(listed, ready), self._server)
        reflection.enable_server_reflection([*listed, health.SERVICE_NAME], self._server)

    def listen(self, address: str, credentials: Credentials) -> int:
        """Returns the port."""
        try:
            if address.startswith("unix:") or not credentials.tls_cert:
                return self._server.add_insecure_port(address)
            identity: Any = [(pem(credentials.tls_key), pem(credentials.tls_cert))]
            authority = pem(credentials.tls_ca) if credentials.tls_mutual else None
            tls = grpc.ssl_server_credentials(identity, authority, credentials.tls_mutual)
            return self._server.add_secure_port(address, tls)
        except RuntimeError:
            raise InvalidInput(f"cannot listen on {address}; is it in use?") from None

    def start(self) -> None:
        asyncio.run_coroutine_threadsafe(self._server.start(), self._loop).result()

    def stop(self) -> None:
        asyncio.run_coroutine_threadsafe(self._server.stop(grace=1), self._loop).result()

    def _on_loop(self, make: Callable[[], Result]) -> Result:
        async def made() -> Result:
            return make()

        return asyncio.run_coroutine_threadsafe(made(), self._loop).result()

    def _handler(self, method: Method) -> "grpc.RpcMethodHandler[Any, Any]":
        if method.streams:
            return grpc.unary_stream_rpc_method_handler(partial(self._stream, method))
        return grpc.unary_unary_rpc_method_handler(partial(self._call, method))

    async def _call(self, method: Method, payload: bytes, call: Any) -> bytes | None:
        try:
            with only_wenliu_errors():
                allowed = self._authorize(method, call)
                return await self._dispatcher.call(method, _answer, payload, allowed)
        except WenliuError as error:
            await _abort(call, error)
            return None

    async def _stream(self, method: Method, payload: bytes, call: Any) -> AsyncIterator[bytes]:
        def parts(allowed: Allowed) -> Iterator[bytes]:
            with only_wenliu_errors():
                check_collection(request := method.request.FromString(payload), allowed)
                for answer in self._peers.stream(request, method.response):
                    yield answer.SerializeToString()

        try:
            async for part in dispatch_stream(method, parts(self._authorize(method, call))):
                yield part
        except WenliuError as error:
            await _abort(call, error)

    def _authorize(self, method: Method, call: Any) -> Allowed:
        authorization = str(dict(call.invocation_metadata()).get("authorization", ""))
        return self._peers.credentials.authorize(authorization, method)


def _answer(peers: Peers, method: Method, payload: bytes, allowed: Allowed) -> bytes:
    check_collection(request := method.request.FromString(payload), allowed)
    return peers.call_serialized(request, method)


async def _abort(call: Any, error: WenliuError) -> None:
    # gRPC drops an answer whose headers pass 8 KB, and a Han character takes 9 bytes there.
    await call.abort(grpc.StatusCode[error.status], str(error)[:800], (ANSWERED,))


class _Health(health.HealthServicer):  # type: ignore[misc]
    def __init__(self, services: list[str], ready: Callable[[], bool]) -> None:
        super().__init__()
        self._services = ["", *services]
        self._ready = ready
        self._update(True)

    def Check(self, request: Message, context: grpc.ServicerContext) -> Any:
        self._update(self._ready())
        return super().Check(request, context)

    def _update(self, ready: bool) -> None:
        answer = health_pb2.HealthCheckResponse
        for service in self._services:
            self.set(service, answer.SERVING if ready else answer.NOT_SERVING)
