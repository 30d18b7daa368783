"""A stream of records becomes Ingest calls: cut into batches, sent in order, retried, awaited."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple

from google.protobuf.message import Message

from wenliu.client.connection import Connection, Response
from wenliu.core.documents import checked_size, document_from
from wenliu.errors import Failure, Full, InvalidInput, Overloaded, Place, Unavailable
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
PATIENCE_SECONDS = 60


class Outcome(NamedTuple, Generic[Place]):
    ids: list[str]
    failures: list[Failure[Place]]


class _Parcel(NamedTuple, Generic[Place]):
    request: IngestRequest
    places: list[Place]
    failures: list[Failure[Place]]


def new_batch_id() -> str:
    return os.urandom(16).hex()


def persist(connection: Connection, request: Message, response: type[Response]) -> Response:
    """Make a call that is safe to repeat, through pushback and restarts."""
    deadline, pause = None, 0.02
    while True:
        try:
            return connection.call(request, response)
        except (Overloaded, Unavailable) as error:
            deadline = deadline or time.monotonic() + PATIENCE_SECONDS
            # A server that has never answered is more likely absent than restarting.
            if isinstance(error, Full) or not connection.answered or time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, 0.5)


def send(
    connection: Connection, records: Iterable[tuple[Place, object] | None], wait: bool
) -> Iterator[Outcome[Place]]:
    """Each request's outcome, in order. A None among the records says: do not wait for more."""
    pending: deque[tuple[_Parcel[Place], IngestResponse]] = deque()
    for parcel, paused in _parcels(records):
        # With nothing else under way, one call does for two.
        parcel.request.wait = wait and paused and not pending
        pending.append((parcel, persist(connection, parcel.request, IngestResponse)))
        while len(pending) > (WINDOW if wait and not paused else 0):
            yield _outcome(connection, *pending.popleft(), wait)


def _parcels(
    records: Iterable[tuple[Place, object] | None],
) -> Iterator[tuple[_Parcel[Place], bool]]:
    parcel, size = _Parcel[Place](IngestRequest(batch_id=new_batch_id()), [], []), 0
    for item in records:
        if item is not None:
            size += _add(parcel, *item)
        count = len(parcel.places) + len(parcel.failures)
        if item is None or size >= REQUEST_BYTES or count >= REQUEST_DOCUMENTS:
            yield parcel, item is None
            parcel, size = _Parcel[Place](IngestRequest(batch_id=new_batch_id()), [], []), 0
    yield parcel, True


def _add(parcel: _Parcel[Place], place: Place, record: object) -> int:
    try:
        if isinstance(record, InvalidInput):
            raise record
        document = document_from(record)
        size = checked_size(document)
    except InvalidInput as error:
        parcel.failures.append(Failure(place, str(error)))
        return 0
    # Not `append`, which writes the document out and reads it back.
    parcel.request.documents.add().CopyFrom(document)
    parcel.places.append(place)
    return size


def _outcome(
    connection: Connection, parcel: _Parcel[Place], answer: IngestResponse, wait: bool
) -> Outcome[Place]:
    ids = list(answer.ids)
    reasons = {rejection.index: rejection.reason for rejection in answer.rejected}
    letters = answer.dead_letters
    if wait and not parcel.request.wait:
        request = AwaitReceiptRequest(receipt=answer.receipt)
        letters = persist(connection, request, AwaitReceiptResponse).dead_letters
    for letter in letters:
        reasons[ids.index(letter.id)] = (
            f"kept as a dead letter by the {letter.stage}: {letter.reason}"
        )
    failures = [Failure(parcel.places[index], reason) for index, reason in reasons.items()]
    taken = [id_ for index, id_ in enumerate(ids) if index not in reasons]
    return Outcome(taken, parcel.failures + failures)
