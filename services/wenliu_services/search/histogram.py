"""Counts by quarter hour, gathered into the calendar's intervals, from hours to decades."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

from wenliu.native.jit import I64, Records
from wenliu.v1 import search_pb2 as pb
from wenliu_services.search.requests import QUARTER_HOUR

AUTO_BUCKETS = 100
# An interval that would give more is lengthened.
MAX_BUCKETS = 5000
_HOURS = {
    pb.INTERVAL_HOUR: 1,
    pb.INTERVAL_DAY: 24,
    pb.INTERVAL_WEEK: 7 * 24,
    pb.INTERVAL_MONTH: 30 * 24,
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Far enough inside the years 1 to 9999 that any bucket around them has a date.
_EARLIEST, _LATEST = datetime(2, 1, 9, tzinfo=UTC), datetime(9998, 1, 1, tzinfo=UTC)
_QUARTER = timedelta(milliseconds=QUARTER_HOUR)


def histogram(
    quarters: Records, asked: pb.Interval, zone: tzinfo
) -> tuple[pb.Interval, list[pb.Bucket]]:
    if not len(quarters):
        return (pb.INTERVAL_DAY if asked == pb.INTERVAL_AUTO else asked), []
    values = quarters["value"].clip(
        (_EARLIEST - _EPOCH) // _QUARTER, (_LATEST - _EPOCH) // _QUARTER
    )
    first, last = (_EPOCH + int(value) * _QUARTER for value in values[[0, -1]])
    hours = (last - first) / timedelta(hours=1)
    most = AUTO_BUCKETS if asked == pb.INTERVAL_AUTO else MAX_BUCKETS
    fitting = (i for i, length in _HOURS.items() if i >= asked and hours / length + 2 <= most)
    by_year = asked <= pb.INTERVAL_YEAR and last.year - first.year + 3 <= MAX_BUCKETS
    interval = next(fitting, pb.INTERVAL_YEAR if by_year else pb.INTERVAL_DECADE)
    starts = list(_starts(first.astimezone(zone), last, interval))
    edges = [(start - _EPOCH) // _QUARTER for start in starts]
    counts = np.bincount(np.searchsorted(edges, values, "right") - 1, quarters["count"], len(edges))
    buckets = zip(starts, counts.tolist(), strict=True)
    return interval, [pb.Bucket(start=start.isoformat(), count=int(n)) for start, n in buckets]


def bucket_edges(buckets: Iterable[pb.Bucket]) -> I64:
    """The start of each in milliseconds, rounded as `histogram` rounds it."""
    starts = (datetime.fromisoformat(bucket.start) for bucket in buckets)
    return np.array([(start - _EPOCH) // _QUARTER for start in starts], np.int64) * QUARTER_HOUR


def _starts(first: datetime, last: datetime, interval: pb.Interval) -> Iterator[datetime]:
    start = first.replace(minute=0, second=0)
    if interval > pb.INTERVAL_HOUR:
        start = start.replace(hour=0)
    if interval == pb.INTERVAL_WEEK:
        start -= timedelta(days=start.weekday())
    if interval >= pb.INTERVAL_MONTH:
        start = start.replace(day=1, month=1 if interval >= pb.INTERVAL_YEAR else start.month)
    if interval == pb.INTERVAL_DECADE:
        decades = range(start.year // 10 * 10, last.year + 1, 10)
        # The calendar has no year 0.
        yield from (start.replace(year=max(year, 1)) for year in decades)
        return
    while start <= last:
        yield start
        if interval == pb.INTERVAL_HOUR:
            # By way of UTC, as clocks that change skip an hour or repeat it.
            start = (start.astimezone(UTC) + timedelta(hours=1)).astimezone(first.tzinfo)
        elif interval <= pb.INTERVAL_WEEK:
            start += timedelta(hours=_HOURS[interval])
        else:
            months = start.month - 1 + (1 if interval == pb.INTERVAL_MONTH else 12)
            start = start.replace(year=start.year + months // 12, month=months % 12 + 1)
