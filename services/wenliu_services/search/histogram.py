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
# A calendar of more buckets is not made on the event loop.
_BRIEF_CALENDAR = 500
_YEAR_HOURS = 24 * 365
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
    step = 64 * _quarters_in(interval)
    span = max(first - first % step, _EARLIEST), min(last + -last % step, _LATEST)
    edges, empty = _calendar(*span, interval, zone)
    places = edges.searchsorted(values, "right") - 1
    counts = np.bincount(places - places[0], quarters["count"]).astype(np.int64)
    # One stray date makes most buckets empty, and merging those beats adding each.
    response.MergeFromString(b"".join(empty[places.item(0) : places.item(-1) + 1]))
    buckets, (filled,) = response.histogram, counts.nonzero()
    for place, count in zip(filled.tolist(), counts[filled].tolist(), strict=True):
        buckets[place].count = count


def _quarters_in(interval: pb.Interval) -> int:
    """Roughly, and at most a year's."""
    return 4 * INTERVAL_HOURS.get(interval, _YEAR_HOURS)


def _interval(first: int, last: int, asked: pb.Interval) -> pb.Interval:
    most = AUTO_BUCKETS if asked == pb.INTERVAL_AUTO else MAX_BUCKETS
    for interval in INTERVAL_HOURS:
        if interval >= asked and (last - first) / _quarters_in(interval) + 2 <= most:
            return interval
    years = _time(last).year - _time(first).year
    by_year = asked <= pb.INTERVAL_YEAR and years + 3 <= MAX_BUCKETS
    return pb.INTERVAL_YEAR if by_year else pb.INTERVAL_DECADE


@lru_cache(32)
def _calendar(
    first: int, last: int, interval: pb.Interval, zone: tzinfo
) -> tuple[I64, list[bytes]]:
    """Each bucket between these quarters: its start, and a serialized response with it alone."""
    if last - first > _BRIEF_CALENDAR * _quarters_in(interval):
        needs_thread()
    starts = list(bucket_starts(_time(first).astimezone(zone), _time(last), interval))
    empty = (pb.SearchResponse(histogram=[pb.Bucket(start=one.isoformat())]) for one in starts)
    return np.array([*map(_quarter, starts)]), [one.SerializeToString() for one in empty]


def _time(quarter: int) -> datetime:
    return _EPOCH + quarter * _QUARTER


def _quarter(time: datetime) -> int:
    return (time - _EPOCH) // _QUARTER


def bucket_edges(buckets: Iterable[pb.Bucket]) -> I64:
    """The start of each in milliseconds, rounded as `add_histogram` rounds it."""
    starts = (datetime.fromisoformat(bucket.start) for bucket in buckets)
    return np.array([*map(_quarter, starts)], np.int64) * QUARTER_HOUR
