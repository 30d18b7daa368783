"""A process's gRPC server: its methods by descriptor, with health and reflection."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from wenliu.client.connection import ANSWERED, MAX_REQUEST_BYTES
from wenliu.client.credentials import Credentials, check_collection, pem
from wenliu.client.methods import PACKAGE, Method
from wenliu.errors import InvalidInput, Unavailable, WenliuError
from wenliu.native.deadlines import Caller
from wenliu.runtime.rpc.peers import Peers
from wenliu.storage.outages import OUTAGES

# A call that waits or streams holds a thread. They are started only as needed.
MAX_CALLS = 2048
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
        self._peers = peers
        self._server = grpc.server(ThreadPoolExecutor(MAX_CALLS), options=_OPTIONS)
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
        self._server.start()

    def stop(self) -> None:
        self._server.stop(grace=1).wait()

    def _handler(self, method: Method) -> "grpc.RpcMethodHandler[Any, Any]":
        serialize = method.response.SerializeToString
        if method.streams:
            return grpc.unary_stream_rpc_method_handler(
                partial(self._stream, method), None, serialize
            )
        return grpc.unary_unary_rpc_method_handler(partial(self._call, method), None, serialize)

    def _call(self, method: Method, payload: bytes, call: grpc.ServicerContext) -> Message:
        with self._answering(call):
            request = self._authorized(method, payload, call)
            return _caller_of(call).run(self._peers.call, request, method.response)

    def _stream(
        self, method: Method, payload: bytes, call: grpc.ServicerContext
    ) -> Iterator[Message]:
        with self._answering(call):
            answers = self._peers.stream(self._authorized(method, payload, call), method.response)
            yield from iter(partial(_caller_of(call).run, next, answers, None), None)

    def _authorized(self, method: Method, payload: bytes, call: grpc.ServicerContext) -> Message:
        authorization = str(dict(call.invocation_metadata()).get("authorization", ""))
        allowed = self._peers.credentials.authorize(authorization, method)
        check_collection(request := method.request.FromString(payload), allowed)
        return request

    @contextmanager
    def _answering(self, call: grpc.ServicerContext) -> Iterator[None]:
        try:
            with only_wenliu_errors():
                yield
        except WenliuError as error:
            call.set_trailing_metadata((ANSWERED,))
            # gRPC drops an answer whose headers pass 8 KB, and a Han character takes 9 bytes there.
            call.abort(grpc.StatusCode[error.status], str(error)[:800])


def _caller_of(call: grpc.ServicerContext) -> Caller:
    """It leaves when the call ends, is cancelled, or passes the client's deadline."""
    caller = Caller()
    if not call.add_callback(caller.leave):
        caller.leave()
    return caller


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
