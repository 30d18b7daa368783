"""Service discovery and calls between services, in this process or in a registered replica."""

import random
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol

from google.protobuf.message import Message
from grpc import FutureCancelledError

from wenliu.client.connection import Connection, Response, Unreachable
from wenliu.client.credentials import Credentials
from wenliu.client.methods import Method, method_of
from wenliu.errors import Unavailable
from wenliu.native.deadlines import current_caller, needs_thread
from wenliu.runtime.rpc.workers import Worker
from wenliu.storage.collections import Collections, checked_name
from wenliu.storage.connection import Store, key, script
from wenliu.storage.outages import OUTAGES

# A hash from a process's address to the protobuf services that it hosts. There are no heartbeats,
# which would keep an idle disk busy: a caller deregisters an unreachable address, and a live
# process that finds itself missing registers again.
REGISTRY = key("meta", "directory")
REGISTRY_REFRESH_SECONDS = 1.0


class Replica(Protocol):
    is_local: bool

    def call(
        self, request: Message, response: type[Response], timeout: float | None = None
    ) -> Response: ...

    def stream(self, request: Message, response: type[Response]) -> Iterator[Response]: ...


class Local:
    is_local = True

    def __init__(self, collections: Collections) -> None:
        self._collections = collections
        self.servicers: dict[str, object] = {}

    def call(
        self, request: Message, response: type[Response], timeout: float | None = None
    ) -> Response:
        answer: Response | bytes = self.answer(request)
        return response.FromString(answer) if isinstance(answer, bytes) else answer

    def stream(self, request: Message, response: type[Response]) -> Iterator[Response]:
        yield from self.answer(request)

    def answer(self, request: Message) -> Any:
        """What the servicer returns: a message, the same serialized, or a stream of messages."""
        method = method_of(request.DESCRIPTOR)
        if getattr(request, "collection", ""):
            self._check_collection(method, request)
        return getattr(self.servicers[method.service], method.snake_name)(request)

    def _check_collection(self, method: Method, request: Any) -> None:
        """A mistyped name is an error, except in a call that may be a collection's first."""
        request.collection = checked_name(request.collection)
        if method.snake_name.startswith(("add_", "configure_")):
            self._collections.create(request.collection)
        elif method.snake_name not in ("ingest", "watch", "restore", "preview_source"):
            self._collections.require(request.collection)


class Remote(Connection):
    is_local = False

    def __init__(self, address: str, peers: "Peers") -> None:
        super().__init__(address, peers.credentials)
        self._peers = peers

    def call(
        self, request: Message, response: type[Response], timeout: float | None = None
    ) -> Response:
        try:
            return super().call(request, response, timeout)
        except Unreachable:
            self._peers.deregister(self.address)
            raise

    def _invoke(self, stub: Any, payload: bytes, timeout: float | None, method: Method) -> Any:
        """A read is cancelled when its own caller leaves, which stops it on the other side."""
        needs_thread()
        if not (method.read_only and (caller := current_caller())):
            return super()._invoke(stub, payload, timeout, method)
        pending = super()._invoke(stub if method.streams else stub.future, payload, timeout, method)
        caller.on_leave(pending.cancel)
        try:
            return pending if method.streams else pending.result()
        except FutureCancelledError:
            raise caller.reason() from None


class Peers:
    def __init__(self, store: Store, credentials: Credentials, collections: Collections) -> None:
        self.local = Local(collections)
        self.credentials = credentials
        # Those that can answer this process's searches.
        self.workers: list[Worker] = []
        self._store = store
        self._register = script(store, "redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])")
        self._address = ""
        self._remotes: dict[str, tuple[Remote, list[str]]] = {}
        self._next_read = 0.0

    def call(self, request: Message, response: type[Response]) -> Response:
        *others, last = self._choose(method_of(request.DESCRIPTOR).service)
        for replica in others:
            with suppress(Unreachable):
                return replica.call(request, response)
        return last.call(request, response)

    def call_serialized(self, request: Message, method: Method) -> bytes:
        """As `call`, for an answer that is to be sent on."""
        is_local = method.service in self.local.servicers
        answer = self.local.answer(request) if is_local else self.call(request, method.response)
        return answer if isinstance(answer, bytes) else answer.SerializeToString()

    def stream(self, request: Message, response: type[Response]) -> Iterator[Response]:
        return self._choose(method_of(request.DESCRIPTOR).service)[0].stream(request, response)

    def replicas(self, service: str, fresh: bool = False) -> list[Replica]:
        """The replicas of a protobuf service, this process first. Some may be dead."""
        if fresh or time.monotonic() >= self._next_read:
            self._read_registry()
        local: list[Replica] = [self.local] if service in self.local.servicers else []
        return local + [remote for remote, hosted in self._remotes.values() if service in hosted]

    def register(self, address: str) -> None:
        self._address = address
        hosted = " ".join(self.local.servicers)
        if self._store.hget(REGISTRY, address) != hosted.encode():
            self._register([REGISTRY], [address, hosted])

    def deregister(self, address: str) -> None:
        with suppress(*OUTAGES):
            self._store.hdel(REGISTRY, address)
        self._next_read = 0.0

    def _choose(self, service: str) -> list[Replica]:
        if service in self.local.servicers:
            return [self.local]
        if not (replicas := self.replicas(service) or self.replicas(service, fresh=True)):
            raise Unavailable(f"no running service answers {service} calls")
        return random.sample(replicas, len(replicas))

    def _read_registry(self) -> None:
        self._next_read = time.monotonic() + REGISTRY_REFRESH_SECONDS
        # Keep the cached registry while Redis is down, so that searches still work.
        with suppress(*OUTAGES):
            listed = {a.decode(): s.decode() for a, s in self._store.hgetall(REGISTRY).items()}
            known = self._remotes
            self._remotes = {
                address: (
                    known[address][0] if address in known else Remote(address, self),
                    s.split(),
                )
                for address, s in listed.items()
                if address != self._address
            }
