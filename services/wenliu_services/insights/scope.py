"""The documents that a request is about, and how to write them as a query."""

from datetime import datetime, tzinfo
from typing import Any, NamedTuple, Self

from wenliu.engine.query.field_syntax import QUOTES
from wenliu.v1.document_pb2 import Document

# Far enough inside the years 1 to 9999 that a period around a time has dates in every zone.
FIRST_YEAR, LAST_YEAR = 3, 9997
# The query language has no escape for these inside quotes.
_QUOTES = dict.fromkeys(map(ord, QUOTES), " ")


class Scope(NamedTuple):
    """The matches of a query and a filter in a period. An empty end is open."""

    query: str = ""
    after: str = ""
    before: str = ""
    time_zone: str = ""
    filter: str = ""

    @classmethod
    def of(cls, request: Any, query: str | None = None) -> Self:
        query = request.query if query is None else query
        return cls(query, request.after, request.before, request.time_zone, request.filter)

    @property
    def search_filter(self) -> str:
        ends = {"after": self.after, "before": self.before}
        clauses = (f"{name}:{quoted(time)}" for name, time in ends.items() if time)
        return " ".join([_grouped(self.filter), *clauses]).strip()

    def as_query(self, clause: str = "") -> str:
        """One query for its documents that also match the clause."""
        return " ".join(filter(None, (clause, _grouped(self.query), self.search_filter)))

    def narrowed(self, clause: str) -> Self:
        return self._replace(filter=f"{_grouped(self.filter)} {clause}".strip())

    def everything(self) -> Self:
        """All documents of its period."""
        return self._replace(query="", filter="")


def quoted(text: str) -> str:
    return f'"{text.translate(_QUOTES).strip()}"'


def _grouped(query: str) -> str:
    return f"({query})" if query.strip() else ""


def time_of(document: Document, zone: tzinfo) -> datetime:
    return in_zone(datetime.fromisoformat(document.published or document.ingested), zone)


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    if not FIRST_YEAR <= time.year <= LAST_YEAR:
        return datetime(min(max(time.year, FIRST_YEAR), LAST_YEAR), 1, 1, tzinfo=zone)
    return time.astimezone(zone)
