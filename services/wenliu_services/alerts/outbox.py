"""Groups an alert's matches into messages, and records each delivery attempt."""

import random
import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import xxhash

from wenliu.core.times import format_time, now
from wenliu.errors import NotFound, WenliuError
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Alert, AlertMatch, PlannedMessage, StoredAlert
from wenliu.v1.search_pb2 import Hit
from wenliu_services.alerts.catalog import MAX_RETURNS, Catalog, sends_matches
from wenliu_services.alerts.formats import format_of
from wenliu_services.alerts.keys import KEYS
from wenliu_services.alerts.matches import Found, Matches
from wenliu_services.alerts.messages import DeliveryError, Message
from wenliu_services.alerts.queries import show_matches
from wenliu_services.alerts.reports import write_report

MATCHES_PER_MESSAGE = 100
# Doubled after each failure.
FIRST_RETRY_SECONDS = 1.0
MAX_RETRY_SECONDS = 600.0
# A refusal on this attempt or a later one sets a message aside, and the next is sent.
MAX_REJECTIONS = 5
# With this many set aside that may yet return, the endpoint is retried as in an outage.
MAX_SET_ASIDE = 100
# Of the others, and of reports that wait, only the newest are kept.
MAX_KEPT = 1000
MAX_WAITING_REPORTS = 31


def queue_report(stored: StoredAlert, **report: Any) -> None:
    if not stored.alert.destination.url:
        return
    planned = PlannedMessage(**report)
    planned.key = _key(stored.alert, planned.surge.after or planned.briefing_time)
    stored.outgoing.append(planned)
    reports = [message for message in stored.outgoing if message.WhichOneof("report")]
    for message in reports[:-MAX_WAITING_REPORTS]:
        stored.outgoing.remove(message)


class Outbox:
    """Each method raises `NotFound` once the alert has been removed."""

    def __init__(self, context: Context, catalog: Catalog, matches: Matches) -> None:
        self._context = context
        self._catalog = catalog
        self._matches = matches

    def next_message(self, alert_id: str) -> Message | None:
        if not (stored := self._catalog.get(alert_id)):
            raise NotFound("the alert has been removed")
        if not stored.outgoing:
            stored = self._catalog.change(alert_id, self._plan)
        alert = stored.alert
        if not (stored.outgoing and alert.destination.url) or alert.paused:
            return None
        planned = stored.outgoing[0]
        if planned.WhichOneof("report"):
            return self._report_part(alert, planned)
        _, shown = self._read(alert, MATCHES_PER_MESSAGE, planned.after, planned.through)
        if shown:
            return Message(alert, planned.key, _hits(shown.values()))
        self._catalog.change(alert_id, lambda stored: _advance(stored, planned.key))
        return None

    def delivered(self, message: Message, warning: str = "") -> None:
        def note(stored: StoredAlert) -> float:
            health = stored.alert.health
            health.sent += 1
            health.last_sent_time, health.warning = now(), warning
            if message.has_more_parts and _is_next(stored, message.key):
                stored.outgoing[0].parts_sent += 1
                health.failures, health.next_attempt_time = 0, ""
                return time.time()
            due = _advance(stored, message.key)
            # The endpoint works, so what it refused may have met an outage.
            for refused in _returnable(stored):
                stored.outgoing.add().CopyFrom(refused)
                stored.refused.remove(refused)
                stored.outgoing[-1].returns += 1
                stored.outgoing[-1].was_refused, due = True, 0
            # In the same write, if the next one is to follow at once.
            return self._plan(stored) if due <= time.time() else due

        self._catalog.change(message.alert.id, note)

    def probe(self, stored: StoredAlert, at: float) -> None:
        """With nothing new to send, a refused message finds out whether the endpoint is back."""

        def requeue(stored: StoredAlert) -> float:
            if not stored.outgoing and (refused := _returnable(stored)):
                stored.outgoing.append(refused[0])
                stored.refused.remove(refused[0])
                stored.outgoing[0].was_refused = True
            return time.time()

        alert = stored.alert
        if _returnable(stored) and not stored.outgoing:
            failed = datetime.fromisoformat(alert.health.last_error_time).timestamp()
            is_idle = self._context.store.zscore(KEYS.due, alert.id) is None
            if is_idle and at - failed >= MAX_RETRY_SECONDS:
                self._catalog.change(alert.id, requeue)

    def failed(self, message: Message, failure: DeliveryError) -> None:
        def note(stored: StoredAlert) -> float:
            health = stored.alert.health
            health.failures += 1
            health.last_error, health.last_error_time = str(failure), now()
            if failure.refused and _is_next(stored, message.key):
                planned = stored.outgoing[0]
                has_room = len(_returnable(stored)) < MAX_SET_ASIDE
                if planned.was_refused or (health.failures >= MAX_REJECTIONS and has_room):
                    planned.was_refused = True
                    stored.refused.append(planned)
                    del stored.refused[:-MAX_KEPT]
                    return _advance(stored, message.key)
            pause = min(FIRST_RETRY_SECONDS * 2 ** min(health.failures - 1, 30), MAX_RETRY_SECONDS)
            # Jitter, so that alerts stopped by one outage do not retry together.
            due: float = time.time() + max(
                pause * random.uniform(1, 1.2), failure.retry_after_seconds
            )
            health.next_attempt_time = format_time(due)
            return due

        self._catalog.change(message.alert.id, note)

    def _report_part(self, alert: Alert, planned: PlannedMessage) -> Message | None:
        key = planned.key + f"_{planned.parts_sent}" * bool(planned.parts_sent)
        try:
            report = write_report(self._context, alert, planned)
        except WenliuError as error:
            failure = DeliveryError(f"the report could not be written: {error}")
            self.failed(Message(alert, key), failure)
            return None
        if parts := format_of(alert.destination).parts(report)[planned.parts_sent :]:
            return Message(alert, key, report=parts[0], has_more_parts=len(parts) > 1)
        self._catalog.change(alert.id, lambda stored: _advance(stored, key))
        return None

    def _read(
        self, alert: Alert, limit: int, *numbers: int
    ) -> tuple[list[Found], dict[int, AlertMatch]]:
        """Up to `limit` matches are shown. One more is found, if there are more."""
        while True:
            found = self._matches.oldest(alert.id, limit + 1, *numbers)
            shown = show_matches(self._context, alert, found[:limit])
            if not (deleted := [entry for entry in found[:limit] if entry.number not in shown]):
                return found, shown
            for entry in deleted:
                self._matches.withdraw(alert, entry)

    def _plan(self, stored: StoredAlert) -> float:
        alert = stored.alert
        if stored.outgoing or not sends_matches(alert):
            return time.time()
        # A webhook without a digest gets one match per message, so read only one.
        packs = alert.digest_seconds or format_of(alert.destination).pause_seconds
        limit = MATCHES_PER_MESSAGE if packs else 1
        found, shown = self._read(alert, limit, stored.planned)
        if shown:
            hits = _hits(shown.values())
            count = format_of(alert.destination).fitting(alert, hits)
            through = list(shown)[count - 1]
            writes = "".join(f"\0{hit.id}\0{hit.document.ingested}" for hit in hits[:count])
            stored.outgoing.append(
                PlannedMessage(
                    key=_key(alert, writes),
                    after=stored.planned,
                    through=through,
                    continued=through < found[-1].number,
                )
            )
            stored.planned = through
        return time.time()


def _hits(matches: Iterable[AlertMatch]) -> list[Hit]:
    return [match.hit for match in matches]


def _key(alert: Alert, content: str) -> str:
    """An idempotency key from the content, so that it is the same after a Redis rollback."""
    return f"msg_{xxhash.xxh3_128_hexdigest((alert.id + content).encode())}"


def _returnable(stored: StoredAlert) -> list[PlannedMessage]:
    return [message for message in stored.refused if message.returns < MAX_RETURNS]


def _is_next(stored: StoredAlert, key: str) -> bool:
    """A part's key begins with its message's."""
    return bool(stored.outgoing) and key.startswith(stored.outgoing[0].key)


def _advance(stored: StoredAlert, key: str) -> float:
    more = False
    if _is_next(stored, key):
        more = stored.outgoing.pop(0).continued
    stored.alert.health.failures, stored.alert.health.next_attempt_time = 0, ""
    return time.time() + (0 if more or stored.outgoing else stored.alert.digest_seconds)
