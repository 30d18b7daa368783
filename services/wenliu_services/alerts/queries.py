"""The alerts' queries, compiled: all of them for matching, and one for showing its matches."""

import threading
from collections.abc import Sequence
from datetime import tzinfo
from functools import lru_cache
from typing import NamedTuple

from wenliu.index.stored import read_stored
from wenliu.query.compiler import Query, compile_query
from wenliu.query.highlights import describe
from wenliu.query.standing import QuerySet
from wenliu.service import Context
from wenliu.v1.alerts_pb2 import Alert, AlertMatch
from wenliu.v1.search_pb2 import MATCH_ANY
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.matches import Found, time_of

_compile = lru_cache(256)(compile_query)


def query_of(alert: Alert, zone: tzinfo) -> Query:
    return _compile(alert.query, zone, alert.match == MATCH_ANY, alert.filter)


class Standing(NamedTuple):
    alert_id: str
    query: Query
    since: tuple[int, ...]


class StandingQueries:
    def __init__(self, catalog: Catalog, zone: tzinfo) -> None:
        self._catalog = catalog
        self._zone = zone
        self._lock = threading.Lock()
        self._revision: bytes | None = None
        self._current: tuple[list[Standing], QuerySet] = [], QuerySet([])

    def current(self) -> tuple[list[Standing], QuerySet]:
        """Asks Redis each time, so that no replica misses a query that has just been saved."""
        if self._catalog.revision() != self._revision:
            with self._lock:
                if (revision := self._catalog.revision()) != self._revision:
                    self._current, self._revision = self._load(), revision
        return self._current

    def _load(self) -> tuple[list[Standing], QuerySet]:
        ids = set(self._catalog.ids())
        kept = [one for one in self._current[0] if one.alert_id in ids]
        for stored in self._catalog.read(list(ids.difference(one.alert_id for one in kept))):
            alert = stored.alert
            kept.append(Standing(alert.id, query_of(alert, self._zone), tuple(stored.since)))
        return kept, QuerySet([one.query for one in kept])


def cursor_at(alert_id: str, number: int) -> str:
    return f"{alert_id}.{number}"


def show_matches(context: Context, alert: Alert, found: Sequence[Found]) -> dict[int, AlertMatch]:
    """By number, in order. Those whose documents are gone are left out."""
    numbers = {one.document_id: one.number for one in found}
    documents = [w.document for w in read_stored(context.store, context.partitions, numbers)]
    hits = describe(query_of(alert, context.settings.timezone), documents) if documents else []
    shown = {}
    for hit, document in zip(hits, documents, strict=True):
        document.ClearField("text")
        document.ClearField("links")
        hit.document.CopyFrom(document)
        number = numbers[hit.id]
        shown[number] = AlertMatch(
            hit=hit, time=time_of(number), cursor=cursor_at(alert.id, number)
        )
    return shown
