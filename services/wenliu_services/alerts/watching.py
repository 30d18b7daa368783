"""Follows one alert's matches, or one query's for as long as somebody watches it."""

import re
import threading
import time
from collections.abc import Iterator

from wenliu.errors import InvalidInput, NotFound, Unavailable
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Alert, StoredAlert, WatchRequest, WatchResponse
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.field_names import check_field_names
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.notifier import Notifier
from wenliu_services.alerts.queries import SavedQueries, cursor_at, query_of, show_matches

KEEP_SECONDS = 3600
MAX_KEEP_SECONDS = 7 * 86400
# A response costs far more than the wait for it, so this sets what an idle watcher costs.
HEARTBEAT_SECONDS = 30
MAX_HEARTBEAT_SECONDS = 60
MATCHES_PER_RESPONSE = 100
_CURSOR = re.compile(r"([0-9a-f]{12})\.(\d{1,15}|[0-8]\d{15})", re.ASCII)
_GONE = "the alert was removed, or nobody watched this query for too long: the cursor has expired"


def read_cursor(cursor: str) -> tuple[str, int]:
    if not (parts := _CURSOR.fullmatch(cursor)):
        raise InvalidInput(f"{cursor[:60]!r} is not a cursor")
    return parts[1], int(parts[2])


def starting_now(context: Context, alert: Alert) -> StoredAlert:
    """Refuses a malformed query."""
    query_of(alert, context.settings.timezone)
    return StoredAlert(alert=alert, since=context.intake.log.ends())


class Watcher:
    def __init__(
        self,
        context: Context,
        catalog: Catalog,
        queries: SavedQueries,
        matches: Matches,
        notifier: Notifier,
    ) -> None:
        self._context = context
        self._catalog = catalog
        self._queries = queries
        self._matches = matches
        self._notifier = notifier

    def follow(self, request: WatchRequest) -> Iterator[WatchResponse]:
        if not 0 <= request.keep_seconds <= MAX_KEEP_SECONDS:
            raise InvalidInput("a query can be kept for at most a week; save it as an alert")
        if (
            not 1
            <= (heartbeat := request.heartbeat_seconds or HEARTBEAT_SECONDS)
            <= MAX_HEARTBEAT_SECONDS
        ):
            raise InvalidInput(f"a heartbeat comes every 1 to {MAX_HEARTBEAT_SECONDS} seconds")
        keep = request.keep_seconds or KEEP_SECONDS
        # Each renewal of a watched query is a write to disk.
        renew_seconds = max(20, keep / 10)
        keep += renew_seconds + heartbeat
        alert, reached = self._start(request, keep)
        news, renewal = threading.Event(), 0.0
        with self._notifier.listening(alert.id, news.set):
            yield WatchResponse(cursor=cursor_at(alert.id, reached))
            while not self._context.stopping.is_set():
                if not alert.name and time.monotonic() >= renewal:
                    self._catalog.extend(alert.id, time.time() + keep)
                    renewal = time.monotonic() + renew_seconds
                news.clear()
                found = self._matches.oldest(alert.id, MATCHES_PER_RESPONSE, reached)
                # After the read: had it been removed before, its matches might have gaps.
                if not (stored := self._catalog.get(alert.id)):
                    raise NotFound(_GONE)
                if found:
                    reached = found[-1].number
                    shown = show_matches(self._context, stored.alert, found).values()
                    yield WatchResponse(matches=shown, cursor=cursor_at(alert.id, reached))
                elif not news.wait(heartbeat):
                    yield WatchResponse(cursor=cursor_at(alert.id, reached))
        raise Unavailable("the server is stopping; resume from the last cursor")

    def _start(self, request: WatchRequest, keep: float) -> tuple[Alert, int]:
        if request.alert and (request.query or request.filter):
            raise InvalidInput("watch either a query or an alert")
        if request.cursor:
            return self._resume(request)
        if request.alert:
            return self._catalog.find(
                request.collection, request.alert
            ).alert, self._matches.last_number()
        alert = Alert(
            query=request.query,
            match=request.match,
            filter=request.filter,
            time_zone=request.time_zone,
            collection=request.collection,
        )
        check_field_names(self._context, alert)
        stored = starting_now(self._context, alert)
        self._catalog.add(stored, expiry=time.time() + keep)
        # Compile the query now, so that the first match is not delayed.
        self._queries.current()
        return stored.alert, 0

    def _resume(self, request: WatchRequest) -> tuple[Alert, int]:
        alert_id, reached = read_cursor(request.cursor)
        stored = self._catalog.get(alert_id)
        if not stored or stored.alert.collection != request.collection:
            raise NotFound(_GONE)
        alert = stored.alert
        names = ("", alert_id, alert.name)
        if request.query not in ("", alert.query) or request.alert not in names:
            raise InvalidInput(f"this cursor belongs to another query: {alert.query[:200]!r}")
        return alert, reached
