"""A stream of records becomes Ingest calls: cut into batches, sent in order, retried, awaited."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, Protocol

from google.protobuf.message import Message

from wenliu.client.connection import Response
from wenliu.core.documents import checked_size, document_from
from wenliu.errors import Failure, Full, InvalidInput, Overloaded, Place, Unavailable, WenliuError
from wenliu.v1.ingest_pb2 import (
    AwaitReceiptRequest,
    AwaitReceiptResponse,
    IngestRequest,
    IngestResponse,
)

# About a batch for each of two partitions.
REQUEST_BYTES = 2500 << 10
REQUEST_DOCUMENTS = 4000
# Requests that may be durable but not yet searchable: enough to keep every stage busy.
WINDOW = 5
# Long enough for a process to be restarted.
RETRY_TIMEOUT_SECONDS = 60


class Caller(Protocol):
    """A client's connection, or a server's way to its peers."""

    # Whether the other side has ever answered.
    answered: bool

    def call(self, request: Message, response: type[Response]) -> Response: ...


class Outcome(NamedTuple, Generic[Place]):
    ids: list[str]
    failures: list[Failure[Place]]


class _Chunk(NamedTuple, Generic[Place]):
    request: IngestRequest
    places: list[Place]
    failures: list[Failure[Place]]


def new_batch_id() -> str:
    return os.urandom(16).hex()


def call_with_retries(connection: Caller, request: Message, response: type[Response]) -> Response:
    """Retry an idempotent call with exponential backoff, on overload or unavailability."""
    deadline, pause = None, 0.02
    while True:
        try:
            return connection.call(request, response)
        except (Overloaded, Unavailable) as error:
            deadline = deadline or time.monotonic() + RETRY_TIMEOUT_SECONDS
            # A server that has never answered is more likely absent than restarting.
            if isinstance(error, Full) or not connection.answered or time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, 0.5)


def send(
    connection: Caller, records: Iterable[tuple[Place, object] | None], wait: bool
) -> Iterator[Outcome[Place]]:
    """Each request's outcome, in order. A None among the records flushes the current chunk."""
    pending: deque[tuple[_Chunk[Place], IngestResponse]] = deque()
    try:
        for chunk, paused in _chunks(records):
            # With no other request in flight, wait in the same call to save an AwaitReceipt.
            chunk.request.wait = wait and paused and not pending
            pending.append((chunk, call_with_retries(connection, chunk.request, IngestResponse)))
            while len(pending) > (WINDOW if wait and not paused else 0):
                yield _outcome(connection, *pending[0], wait)
                pending.popleft()
    except WenliuError:
        # These are durable, and the caller must be able to say so.
        yield from (_outcome(connection, *acknowledged, False) for acknowledged in pending)
        raise


def _chunks(
    records: Iterable[tuple[Place, object] | None],
) -> Iterator[tuple[_Chunk[Place], bool]]:
    chunk, size = _Chunk[Place](IngestRequest(batch_id=new_batch_id()), [], []), 0
    for item in records:
        if item is not None:
            size += _add(chunk, *item)
        count = len(chunk.places) + len(chunk.failures)
        if item is None or size >= REQUEST_BYTES or count >= REQUEST_DOCUMENTS:
            yield chunk, item is None
            chunk, size = _Chunk[Place](IngestRequest(batch_id=new_batch_id()), [], []), 0
    yield chunk, True


def _add(chunk: _Chunk[Place], place: Place, record: object) -> int:
    documents = chunk.request.documents
    try:
        if isinstance(record, InvalidInput):
            raise record
        size = checked_size(document_from(record, documents.add))
    except InvalidInput as error:
        chunk.failures.append(Failure(place, str(error)))
        if len(documents) == len(chunk.places):
            return 0
        # The request keeps its memory until it is sent.
        del documents[-1]
        return REQUEST_BYTES
    chunk.places.append(place)
    return size


def _outcome(
    connection: Caller, chunk: _Chunk[Place], answer: IngestResponse, wait: bool
) -> Outcome[Place]:
    ids = list(answer.ids)
    reasons = {rejection.index: rejection.reason for rejection in answer.rejected}
    letters = answer.dead_letters
    if wait and not chunk.request.wait:
        request = AwaitReceiptRequest(receipt=answer.receipt)
        letters = call_with_retries(connection, request, AwaitReceiptResponse).dead_letters
    for letter in letters:
        reasons[ids.index(letter.id)] = (
            f"kept as a dead letter by the {letter.stage}: {letter.reason}"
        )
    failures = [Failure(chunk.places[index], reason) for index, reason in reasons.items()]
    taken = [id_ for index, id_ in enumerate(ids) if index not in reasons]
    return Outcome(taken, chunk.failures + failures)
