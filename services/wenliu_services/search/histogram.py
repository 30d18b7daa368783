"""Counts by quarter hour, gathered into the calendar's intervals, from hours to decades."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

import numpy as np

from wenliu.core.intervals import INTERVAL_HOURS, bucket_starts
from wenliu.native.deadlines import needs_thread
from wenliu.native.jit import I64, Records
from wenliu.v1 import search_pb2 as pb
from wenliu_services.search.requests import QUARTER_HOUR

AUTO_BUCKETS = 100
# An interval that would give more is lengthened.
MAX_BUCKETS = 5000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_QUARTER = timedelta(milliseconds=QUARTER_HOUR)
# In quarters. Far enough inside the years 1 to 9999 that any bucket around them has a date.
_EARLIEST = (datetime(2, 1, 9, tzinfo=UTC) - _EPOCH) // _QUARTER
_LATEST = (datetime(9998, 1, 1, tzinfo=UTC) - _EPOCH) // _QUARTER


def add_histogram(
    response: pb.SearchResponse, quarters: Records, asked: pb.Interval, zone: tzinfo
) -> None:
    if not len(quarters):
        response.interval = pb.INTERVAL_DAY if asked == pb.INTERVAL_AUTO else asked
        return
    values = np.minimum(np.maximum(quarters["value"], _EARLIEST), _LATEST)
    first, last = values.item(0), values.item(-1)
    response.interval = interval = _interval(first, last, asked)
    # Rounded outward, so that searches share a calendar.
    size = 4 * INTERVAL_HOURS.get(interval, 24 * 365)
    if last - first > 4 * AUTO_BUCKETS * size:
        needs_thread()
    step = 64 * size
    span = max(first - first % step, _EARLIEST), min(last + -last % step, _LATEST)
    edges, starts = _calendar(*span, interval, zone)
    places = edges.searchsorted(values, "right") - 1
    counts = np.bincount(places, quarters["count"]).astype(np.int64).tolist()
    add = response.histogram.add
    for place in range(places.item(0), len(counts)):
        add(start=starts[place], count=counts[place])


def _interval(first: int, last: int, asked: pb.Interval) -> pb.Interval:
    most = AUTO_BUCKETS if asked == pb.INTERVAL_AUTO else MAX_BUCKETS
    for interval, hours in INTERVAL_HOURS.items():
        if interval >= asked and (last - first) / (4 * hours) + 2 <= most:
            return interval
    years = _time(last).year - _time(first).year
    by_year = asked <= pb.INTERVAL_YEAR and years + 3 <= MAX_BUCKETS
    return pb.INTERVAL_YEAR if by_year else pb.INTERVAL_DECADE


@lru_cache(32)
def _calendar(first: int, last: int, interval: pb.Interval, zone: tzinfo) -> tuple[I64, list[str]]:
    """The start of each bucket between these quarters, as a quarter and as text."""
    starts = list(bucket_starts(_time(first).astimezone(zone), _time(last), interval))
    return np.array([*map(_quarter, starts)]), [start.isoformat() for start in starts]


def _time(quarter: int) -> datetime:
    return _EPOCH + quarter * _QUARTER


def _quarter(time: datetime) -> int:
    return (time - _EPOCH) // _QUARTER


def bucket_edges(buckets: Iterable[pb.Bucket]) -> I64:
    """The start of each in milliseconds, rounded as `add_histogram` rounds it."""
    starts = (datetime.fromisoformat(bucket.start) for bucket in buckets)
    return np.array([*map(_quarter, starts)], np.int64) * QUARTER_HOUR
