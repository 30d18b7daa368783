"""Queues what no match sets off: surges, briefings, and probes of an endpoint that refused.

Every replica runs it. Each decision is made again inside the alert's update, so only one counts.
"""

import logging
import time
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from datetime import time as time_of_day

import numpy as np

from wenliu.core.times import format_time
from wenliu.errors import NotFound, WenliuError
from wenliu.runtime.service import Context
from wenliu.v1.alerts_pb2 import Alert, StoredAlert, Surge
from wenliu.v1.search_pb2 import INTERVAL_HOUR
from wenliu_services.alerts.catalog import Catalog
from wenliu_services.alerts.matches import Matches
from wenliu_services.alerts.outbox import Outbox, queue_report
from wenliu_services.alerts.reports import search, zone_of
from wenliu_services.alerts.surges import HOURS, QUIET_HOURS, Counts, find_rise

TICK_SECONDS = 5.0
# A query is counted on each tick for a minute after a match, and then this often for a day:
# copies raise its count too.
RECOUNT_SECONDS = 300.0
_HOUR, _DAY = 3600, 86_400


def next_briefing(clock: str, zone: tzinfo, after: float) -> float:
    today = datetime.fromtimestamp(after, zone).date()
    times = (
        datetime.combine(today + timedelta(days), time_of_day.fromisoformat(clock), zone)
        for days in range(3)
    )
    return next(moment.timestamp() for moment in times if moment.timestamp() > after)


class Scheduler:
    def __init__(
        self, context: Context, catalog: Catalog, matches: Matches, outbox: Outbox
    ) -> None:
        self._context = context
        self._catalog = catalog
        self._matches = matches
        self._outbox = outbox
        self._counted: dict[str, float] = {}
        # Of this tick, by collection and time zone.
        self._totals: dict[tuple[str, str], Counts] = {}

    def run(self) -> None:
        while not self._context.stopping.wait(TICK_SECONDS):
            self.tick(time.time())

    def tick(self, now: float) -> None:
        if not (records := self._catalog.scheduled()):
            return
        self._totals = {}
        self._counted = {id_: at for id_, at in self._counted.items() if at > now - RECOUNT_SECONDS}
        counts = self._matches.count({stored.alert.id: 0 for stored in records})
        for stored, (_, _, last_number) in zip(records, counts, strict=True):
            if self._context.stopping.is_set():
                return
            alert, idle = stored.alert, now - last_number / 1e6
            with suppress(NotFound):
                self._outbox.probe(stored, now)
                if alert.HasField("briefing") and _seconds(alert.next_briefing_time) <= now:
                    self._catalog.change(alert.id, lambda stored: self._brief(stored, now))
                if alert.HasField("surge") and idle < (60 if alert.id in self._counted else _DAY):
                    self._counted[alert.id] = now
                    self._look_for_surge(alert, now)

    def _brief(self, stored: StoredAlert, now: float) -> float:
        alert = stored.alert
        if alert.HasField("briefing") and (due := _seconds(alert.next_briefing_time)) <= now:
            # After days without a server, only the latest is sent.
            zone = zone_of(self._context, alert)
            while (following := next_briefing(alert.briefing.time, zone, due)) <= now:
                due = following
            alert.next_briefing_time = format_time(following)
            queue_report(stored, briefing_time=format_time(due))
        return time.time()

    def _look_for_surge(self, alert: Alert, now: float) -> None:
        offset = datetime.fromtimestamp(now, zone_of(self._context, alert)).utcoffset()
        hour = now - (now + (offset or timedelta()).total_seconds()) % _HOUR
        if _seconds(alert.last_surge.last_seen_time) >= hour:
            return
        try:
            totals = self._collection_counts(alert, hour, now)
            counts = self._hourly_counts(alert, hour, now)
        except WenliuError as error:
            logging.getLogger("wenliu").warning("could not count for %r: %s", alert.name, error)
            return
        rule = alert.surge
        if not (
            rise := find_rise(counts[HOURS - len(totals) :], totals, rule.ratio, rule.min_documents)
        ):
            return
        surge = Surge(
            after=format_time(hour - (rise.hours - 1) * _HOUR),
            before=format_time(now),
            documents=rise.documents,
            usual=round(rise.usual, 2),
        )

        def note(stored: StoredAlert) -> float:
            last = stored.alert.last_surge
            if _seconds(last.last_seen_time) < hour - QUIET_HOURS * _HOUR:
                last.CopyFrom(surge)
                queue_report(stored, surge=surge)
            last.last_seen_time = format_time(hour)
            return time.time()

        self._catalog.change(alert.id, note)

    def _collection_counts(self, alert: Alert, hour: float, now: float) -> Counts:
        """From its first document on: the time before that says nothing of a query's rate."""
        if (key := (alert.collection, alert.time_zone)) not in self._totals:
            everything = Alert(collection=alert.collection, time_zone=alert.time_zone)
            self._totals[key] = np.trim_zeros(self._hourly_counts(everything, hour, now), "f")
        return self._totals[key]

    def _hourly_counts(self, alert: Alert, hour: float, now: float) -> Counts:
        start = hour - (HOURS - 1) * _HOUR
        period = f"after:{format_time(start)} before:{format_time(now)}"
        found = search(self._context, alert, period, limit=0, histogram=INTERVAL_HOUR)
        counts = np.zeros(HOURS)
        for bucket in found.histogram:
            counts[max(0, int((_seconds(bucket.start) - start) // _HOUR))] += bucket.count
        return counts


def _seconds(written: str) -> float:
    return datetime.fromisoformat(written).timestamp() if written else 0
