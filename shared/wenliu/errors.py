"""Failures that users see. Each crosses gRPC as its status, and comes out as the same class."""

from typing import Generic, NamedTuple, TypeVar

# How the caller knows a record: its number, or its file and line.
Place = TypeVar("Place")


class WenliuError(Exception):
    """Its message names the cause, and is all that the command line prints."""

    status = "INTERNAL"
    http_status = 500


class InvalidInput(WenliuError):
    """Malformed, or past a limit: sending it again will not help."""

    status = "INVALID_ARGUMENT"
    http_status = 400


class Failure(NamedTuple, Generic[Place]):
    place: Place
    reason: str


class IngestError(InvalidInput):
    """Some documents did not go in; all the others did. A failure's `place` counts from 0."""

    def __init__(self, failures: list[Failure[int]], ids: list[str]) -> None:
        first = failures[0]
        super().__init__(
            f"{len(failures)} did not go in, and {len(ids)} did; "
            f"document {first.place}: {first.reason}"
        )
        self.failures = failures
        self.ids = ids


class Unauthenticated(WenliuError):
    status = "UNAUTHENTICATED"
    http_status = 401


class Forbidden(WenliuError):
    status = "PERMISSION_DENIED"
    http_status = 403


class NotFound(WenliuError):
    status = "NOT_FOUND"
    http_status = 404


class Overloaded(WenliuError):
    """Admission pushes back: nothing was taken."""

    status = "RESOURCE_EXHAUSTED"
    http_status = 429


class Full(Overloaded):
    """Redis is near its memory limit, and waiting will not free any."""

    status = "FAILED_PRECONDITION"
    http_status = 507


class Unavailable(WenliuError):
    """An outage, which says nothing about the input."""

    status = "UNAVAILABLE"
    http_status = 503


BY_STATUS = {
    kind.status: kind
    for kind in (InvalidInput, Unauthenticated, Forbidden, NotFound, Overloaded, Full, Unavailable)
}
