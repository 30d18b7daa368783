"""Calls to worker processes, for a server whose own interpreter is saturated.

A call is pickled, and goes over a socket in a private folder: gRPC would cost as much as a search.
An answer is its length and its bytes. A worker may decline any call, and the server then makes it.
"""

import asyncio
import pickle
import socket
import struct
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

# Up to so many waiting calls, a hand-over would cost more than it saves.
SHORT_QUEUE = 4
# Of one event loop at one worker. A worker that hangs therefore gets no more.
MAX_OUTSTANDING = 24
PATIENCE_SECONDS = 0.25

_LENGTH = struct.Struct("<i")
_DECLINED = -1

# Its result is None if the worker declines, dies or is slow.
Pending = asyncio.Future[bytes | None]


class Worker(NamedTuple):
    path: Path  # of its socket
    # Names the server's state, if the worker has a copy of it. If not, asking gets it one.
    version: Callable[[], bytes | None]


class Handler(Protocol):
    """In the worker. Each connection calls it from a thread of its own."""

    def answer(self, version: bytes, *call: Any) -> bytes | None: ...

    def on_disconnect(self) -> None: ...


class Channel(asyncio.Protocol):
    """One event loop's pipelined calls to one worker."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.outstanding = deque[tuple[Pending, asyncio.TimerHandle]]()
        self._transport: Any = None
        self._connecting: asyncio.Future[Any] | None = None
        self._received = bytearray()

    def send(self, call: tuple[object, ...]) -> Pending | None:
        """None if the worker cannot take it now."""
        if len(self.outstanding) >= MAX_OUTSTANDING or not (version := self._worker.version()):
            return None
        if not self._transport:
            self._connecting = self._connecting or asyncio.ensure_future(self._connect())
            return None
        loop = asyncio.get_running_loop()
        self._transport.write(pickle.dumps((version, *call)))
        answer: Pending = loop.create_future()
        self.outstanding.append((answer, loop.call_later(PATIENCE_SECONDS, _settle, answer, None)))
        return answer

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport, self._received = transport, bytearray()

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= _LENGTH.size:
            (length,) = _LENGTH.unpack_from(received)
            if len(received) < (end := _LENGTH.size + max(length, 0)):
                return
            self._settle_first(None if length == _DECLINED else bytes(received[_LENGTH.size : end]))
            del received[:end]

    def connection_lost(self, _: Exception | None) -> None:
        self._transport = None
        while self.outstanding:
            self._settle_first(None)

    def _settle_first(self, content: bytes | None) -> None:
        answer, timeout = self.outstanding.popleft()
        timeout.cancel()
        _settle(answer, content)

    async def _connect(self) -> None:
        with suppress(OSError):
            await asyncio.get_running_loop().create_unix_connection(
                lambda: self, str(self._worker.path)
            )
        self._connecting = None


def _settle(answer: Pending, content: bytes | None) -> None:
    if not answer.done():
        answer.set_result(content)


class Balancer:
    """Chooses which of one event loop's calls go to a worker."""

    def __init__(self, workers: list[Worker]) -> None:
        self._channels = [*map(Channel, workers)]
        # In this iteration of the loop, which is all that it knows of its queue.
        self._kept = 0

    def offload(self, *call: object) -> Pending | None:
        """None if the loop is to make the call itself."""
        if not (channels := self._channels):
            return None
        queues = [len(channel.outstanding) for channel in channels]
        is_long = self._kept + sum(queues) >= SHORT_QUEUE
        if is_long and (pending := channels[queues.index(min(queues))].send(call)):
            return pending
        if not self._kept:
            asyncio.get_running_loop().call_soon(setattr, self, "_kept", 0)
        self._kept += 1
        return None


def call_worker(connection: socket.socket, version: bytes, *call: object) -> bool:
    """For a call with an empty answer. False if the worker declines or dies."""
    connection.sendall(pickle.dumps((version, *call)))
    return connection.recv(_LENGTH.size) == _LENGTH.pack(0)


def serve_calls(path: Path, start: Callable[[], Handler]) -> NoReturn:
    """The handler is made for the first connection, so an unused worker takes no memory."""
    path.unlink(missing_ok=True)
    listener, handler = socket.create_server(str(path), family=socket.AF_UNIX), None
    while True:
        connection, _ = listener.accept()
        handler = handler or start()
        threading.Thread(target=_answer_calls, args=[connection, handler], daemon=True).start()


def _answer_calls(connection: socket.socket, handler: Handler) -> None:
    ended = suppress(EOFError, OSError, pickle.UnpicklingError)
    with connection, connection.makefile("rb") as calls, ended:
        while True:
            content = handler.answer(*pickle.load(calls))
            length = _DECLINED if content is None else len(content)
            connection.sendall(_LENGTH.pack(length) + (content or b""))
    handler.on_disconnect()
