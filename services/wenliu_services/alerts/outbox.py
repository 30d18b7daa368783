"""Groups an alert's matches into messages, and records each delivery attempt."""

import random
import time
from collections.abc import Iterable
from typing import NamedTuple

import xxhash

from wenliu.core.times import format_time, now
from wenliu.errors import NotFound
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Alert, AlertMatch, PlannedMessage, StoredAlert
from wenliu.v1.search_pb2 import Hit
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.endpoints import DeliveryError
from wenliu_services.alerts.formats import FORMATS
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.queries import show_matches

MATCHES_PER_MESSAGE = 100
# Doubled after each failure.
FIRST_RETRY_SECONDS = 1.0
MAX_RETRY_SECONDS = 600.0
# After this many rejections of its content, a message is dead-lettered and the next is sent.
MAX_REJECTIONS = 5
# With this many dead letters the endpoint is assumed broken, and is retried with backoff.
MAX_DEAD_LETTERS = 100


class Message(NamedTuple):
    alert: Alert
    key: str
    hits: list[Hit]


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
        found = self._matches.oldest(alert_id, MATCHES_PER_MESSAGE, planned.after, planned.through)
        if hits := _hits(show_matches(self._context, alert, found).values()):
            return Message(alert, planned.key, hits)
        self._catalog.change(alert_id, lambda stored: _advance(stored, planned.key))
        return None

    def delivered(self, message: Message) -> None:
        def note(stored: StoredAlert) -> float:
            stored.alert.health.sent += 1
            stored.alert.health.last_sent_time = now()
            due = _advance(stored, message.key)
            # In the same write, if the next one is to follow at once.
            return self._plan(stored) if due <= time.time() else due

        self._catalog.change(message.alert.id, note)

    def failed(self, message: Message, failure: DeliveryError) -> None:
        def note(stored: StoredAlert) -> float:
            health = stored.alert.health
            health.failures += 1
            health.last_error, health.last_error_time = str(failure), now()
            give_up = failure.content_rejected and health.failures >= MAX_REJECTIONS
            if give_up and len(stored.refused) < MAX_DEAD_LETTERS:
                stored.refused.extend(m for m in stored.outgoing if m.key == message.key)
                return _advance(stored, message.key)
            pause = min(FIRST_RETRY_SECONDS * 2 ** min(health.failures - 1, 30), MAX_RETRY_SECONDS)
            # Jitter, so that alerts stopped by one outage do not retry together.
            due: float = time.time() + max(
                pause * random.uniform(1, 1.2), failure.retry_after_seconds
            )
            health.next_attempt_time = format_time(due)
            return due

        self._catalog.change(message.alert.id, note)

    def _plan(self, stored: StoredAlert) -> float:
        alert = stored.alert
        if stored.outgoing or not alert.destination.url:
            return time.time()
        # A webhook without a digest gets one match per message, so read only one.
        packs = alert.digest_seconds or FORMATS[alert.destination.format].pause_seconds
        limit = MATCHES_PER_MESSAGE if packs else 1
        found = self._matches.oldest(alert.id, limit + 1, stored.planned)
        if shown := show_matches(self._context, alert, found[:limit]):
            hits = _hits(shown.values())
            count = FORMATS[alert.destination.format].fitting(alert, hits)
            through = list(shown)[count - 1]
            stored.outgoing.append(
                PlannedMessage(
                    key=_key(alert, hits[:count]),
                    after=stored.planned,
                    through=through,
                    continued=through < found[-1].number,
                )
            )
            stored.planned = through
        elif found:
            stored.planned = found[:limit][-1].number
        return time.time()


def _hits(matches: Iterable[AlertMatch]) -> list[Hit]:
    return [match.hit for match in matches]


def _key(alert: Alert, hits: list[Hit]) -> str:
    """An idempotency key from the content, so that it is the same after a Redis rollback."""
    writes = "".join(f"\0{hit.id}\0{hit.document.ingested}" for hit in hits)
    return f"msg_{xxhash.xxh3_128_hexdigest((alert.id + writes).encode())}"


def _advance(stored: StoredAlert, key: str) -> float:
    more = False
    if stored.outgoing and stored.outgoing[0].key == key:
        more = stored.outgoing.pop(0).continued
    stored.alert.health.failures, stored.alert.health.next_attempt_time = 0, ""
    return time.time() + (0 if more or stored.outgoing else stored.alert.digest_seconds)
