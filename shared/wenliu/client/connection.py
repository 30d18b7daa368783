"""A gRPC channel that can call any method, and raises `wenliu.errors`."""

import os
from collections.abc import Iterator
from typing import Any, Self, TypeVar, cast

import grpc
from google.protobuf.message import Message

from wenliu.client.credentials import Credentials, pem
from wenliu.client.methods import Method, method_of
from wenliu.errors import BY_STATUS, InvalidInput, Unavailable, WenliuError

Response = TypeVar("Response", bound=Message)

MAX_REQUEST_BYTES = 64 << 20
# Trailing metadata that distinguishes a server's error from a connection failure.
ANSWERED = ("wenliu-answered", "1")

_OPTIONS: list[tuple[str, object]] = [
    ("grpc.max_receive_message_length", -1),
    # By default a server that was down for long is not tried again for two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.use_local_subchannel_pool", 1),
    # So that a call to a machine that has vanished ends.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Unreachable(Unavailable):
    """No server answered."""


class Connection:
    def __init__(self, address: str, credentials: Credentials, collection: str = "") -> None:
        self.address = address
        self.collection = collection
        self.answered = False
        self._channel = _open(address, credentials)
        token = credentials.token
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._callables: dict[type[Message], Any] = {}

    def call(
        self, request: Message, response: type[Response], timeout: float | None = None
    ) -> Response:
        try:
            answer: Response = self._send(request, response, timeout)
        except grpc.RpcError as error:
            raise self._translate(error) from None
        self.answered = True
        return answer

    def stream(self, request: Message, response: type[Response]) -> Iterator[Response]:
        answers = self._send(request, response, None)
        try:
            yield from answers
        except grpc.RpcError as error:
            raise self._translate(error) from None
        finally:
            answers.cancel()

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, request: Message, response: type[Response], timeout: float | None) -> Any:
        if (kind := type(request)) not in self._callables:
            method = method_of(kind.DESCRIPTOR)
            make = self._channel.unary_stream if method.streams else self._channel.unary_unary
            self._callables[kind] = make(method.path, None, response.FromString)
        payload = request.SerializeToString()
        if self.collection and getattr(request, "collection", None) == "":
            # Serialized messages merge when joined, which leaves the caller's request as it is.
            payload += cast(Any, kind)(collection=self.collection).SerializeToString()
        if len(payload) > MAX_REQUEST_BYTES:
            raise InvalidInput(f"a request may hold at most {MAX_REQUEST_BYTES >> 20} MB")
        return self._invoke(self._callables[kind], payload, timeout, method_of(kind.DESCRIPTOR))

    def _invoke(self, stub: Any, payload: bytes, timeout: float | None, method: Method) -> Any:
        return stub(payload, timeout=timeout, metadata=self._metadata)

    def _translate(self, error: grpc.RpcError) -> WenliuError:
        if ANSWERED in cast(Any, error.trailing_metadata() or ()):
            self.answered = True
            return BY_STATUS.get(error.code().name, WenliuError)(error.details())
        cause = (error.details() or "").rpartition("last error: ")[2]
        return Unreachable(f"no answer from Wenliu at {self.address}; is it running? ({cause})")


def _open(address: str, credentials: Credentials) -> grpc.Channel:
    # gRPC would follow https_proxy, which is meant for the web, even to this machine.
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int("grpc_proxy" in os.environ))]
    secure = credentials.tls or credentials.tls_ca or credentials.tls_cert
    if address.startswith("unix:") or not secure:
        return grpc.insecure_channel(address, options)
    files = (credentials.tls_ca, credentials.tls_key, credentials.tls_cert)
    name = [("grpc.ssl_target_name_override", credentials.tls_name)] if credentials.tls_name else []
    return grpc.secure_channel(
        address, grpc.ssl_channel_credentials(*map(pem, files)), [*options, *name]
    )
