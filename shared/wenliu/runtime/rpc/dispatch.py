"""Where a call from HTTP or gRPC runs: on the event loop, in a worker process or in a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from wenliu.client.methods import Method, method_of
from wenliu.native.deadlines import Caller, NeedsThread
from wenliu.runtime.rpc.peers import Peers
from wenliu.runtime.rpc.workers import Balancer
from wenliu.v1.search_pb2 import SearchRequest

Result = TypeVar("Result")
# The collections that the caller's token is limited to, if it is.
Allowed = frozenset[str] | None
# From a request's bytes to its answer's. It must be picklable.
Answer = Callable[[Peers, Method, bytes, Allowed], bytes]

# A call that waits or streams holds a thread. They are started only as needed.
MAX_CALLS = 2048
# The longest request that may be answered on the event loop.
SHORT_REQUEST_BYTES = 4096

_threads = ThreadPoolExecutor(MAX_CALLS)


class Dispatcher:
    """For one event loop."""

    def __init__(self, peers: Peers) -> None:
        self._peers, self._balancer = peers, Balancer(peers.workers)

    async def call(self, method: Method, answer: Answer, payload: bytes, allowed: Allowed) -> bytes:
        arguments = self._peers, method, payload, allowed
        if method.request is SearchRequest and len(payload) <= SHORT_REQUEST_BYTES:
            if not (pending := self._balancer.offload(answer, payload, allowed)):
                # Handing a search to a thread and back costs more than most searches do.
                with suppress(NeedsThread):
                    return Caller(on_event_loop=True).run(answer, *arguments)
            elif (content := await pending) is not None:
                return content
        return await _in_thread(method, Caller(), partial(answer, *arguments))


def answer_in_worker(peers: Peers, answer: Answer, payload: bytes, allowed: Allowed) -> bytes:
    """Other calls wait behind it, so it has the limits of the event loop."""
    search = method_of(SearchRequest.DESCRIPTOR)
    return Caller(on_event_loop=True).run(answer, peers, search, payload, allowed)


async def dispatch_stream(method: Method, parts: Iterator[bytes]) -> AsyncIterator[bytes]:
    caller = Caller()
    while (part := await _in_thread(method, caller, lambda: next(parts, None))) is not None:
        yield part


async def _in_thread(method: Method, caller: Caller, work: Callable[[], Result]) -> Result:
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads, caller.run, work)
    except asyncio.CancelledError:
        # A write that has begun is finished.
        if method.read_only:
            caller.leave()
        raise
