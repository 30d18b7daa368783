"""Periods: the moments that a request's ends mean, and which days are the latest."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta, tzinfo
from time import time as unix_time

from wenliu.engine.query.relative_times import resolve_time
from wenliu.engine.query.syntax import TimeRange, parse
from wenliu_services.insights.archive import Archive
from wenliu_services.insights.scope import Scope, in_zone, quoted

DAY = timedelta(days=1)
# The latest day is judged from so many of the newest documents.
NEWEST_DOCUMENTS = 200
# Strays are at most this share of them, and come after a silence of over this long.
STRAY_SHARE, SILENCE = 0.1, 7 * DAY
# A day has barely begun if it has under this share of the documents of a day before it.
THIN_SHARE = 0.1
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment_of(written: str, zone: tzinfo) -> datetime:
    """As `after:` reads it. A relative time is cut to the second."""
    clause = parse(f"after:{quoted(written)}", zone)
    assert isinstance(clause, TimeRange)
    now = 1000 * int(unix_time())
    start = resolve_time(clause.relative, now, zone) if clause.relative else clause.start
    earliest = (datetime.min.replace(tzinfo=UTC) - _EPOCH) // timedelta(milliseconds=1)
    return in_zone(_EPOCH + timedelta(milliseconds=max(start, earliest)), zone)


def earlier(time: datetime, span: timedelta) -> datetime:
    """It stops in the year 2, since the calendar has no year 0."""
    return time - min(span, time.date() - date(2, 1, 1))


def midnight(time: datetime) -> datetime:
    return time.replace(hour=0, minute=0, second=0, microsecond=0)


def latest_days(archive: Archive, scope: Scope, documents: int, days: int = 1) -> Scope:
    """Narrow the scope to the latest whole days with at least this many documents and days."""
    if not (times := archive.times(scope, documents)):
        return scope
    start = min(times[-1], earlier(times[0], (days - 1) * DAY))
    return scope._replace(after=start.date().isoformat())


def without_strays(archive: Archive, scope: Scope, thin_days: bool = False) -> Scope:
    """End the scope before a few documents that are much later than the rest.

    An undated document among old ones is such a stray. With `thin_days`, so are the first few
    documents of a new day.
    """
    times = archive.times(scope, NEWEST_DOCUMENTS)
    days, first = Counter(time.date() for time in times), 0
    busiest = max(days.values(), default=0)
    for at in range(1, int(STRAY_SHARE * len(times)) + 1):
        silent = times[at - 1] - times[at] > max(SILENCE, times[at] - times[-1])
        is_thin = times[at - 1].date() != times[at].date() and at < THIN_SHARE * busiest
        if silent or (thin_days and is_thin):
            first = at
    return scope._replace(before=(times[first].date() + DAY).isoformat()) if first else scope


def past_of(scope: Scope) -> Scope:
    return scope._replace(after="", before=scope.after)
