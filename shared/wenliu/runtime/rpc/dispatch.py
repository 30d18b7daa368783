"""Where a call that has come through HTTP or gRPC runs: on the event loop, or in a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from wenliu.client.methods import Method
from wenliu.native.deadlines import Caller, NeedsThread
from wenliu.v1.search_pb2 import SearchRequest

Result = TypeVar("Result")

# A call that waits or streams holds a thread. They are started only as needed.
MAX_CALLS = 2048
# The longest request that may be answered on the event loop.
SHORT_REQUEST_BYTES = 4096

_threads = ThreadPoolExecutor(MAX_CALLS)


async def dispatch(method: Method, request_bytes: int, work: Callable[[], Result]) -> Result:
    if method.request is SearchRequest and request_bytes <= SHORT_REQUEST_BYTES:
        # Handing a search to a thread and back costs more than most searches do.
        with suppress(NeedsThread):
            return Caller(on_event_loop=True).run(work)
    return await _in_thread(method, Caller(), work)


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
