"""Counts by quarter hour, gathered into the calendar's intervals, from hours to decades."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

from wenliu.core.intervals import INTERVAL_HOURS, bucket_starts
from wenliu.native.jit import I64, Records
from wenliu.v1 import search_pb2 as pb
from wenliu_services.search.requests import QUARTER_HOUR

AUTO_BUCKETS = 100
# An interval that would give more is lengthened.
MAX_BUCKETS = 5000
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
    fitting = (
        i for i, length in INTERVAL_HOURS.items() if i >= asked and hours / length + 2 <= most
    )
    by_year = asked <= pb.INTERVAL_YEAR and last.year - first.year + 3 <= MAX_BUCKETS
    interval = next(fitting, pb.INTERVAL_YEAR if by_year else pb.INTERVAL_DECADE)
    starts = list(bucket_starts(first.astimezone(zone), last, interval))
    edges = [(start - _EPOCH) // _QUARTER for start in starts]
    counts = np.bincount(np.searchsorted(edges, values, "right") - 1, quarters["count"], len(edges))
    buckets = zip(starts, counts.tolist(), strict=True)
    return interval, [pb.Bucket(start=start.isoformat(), count=int(n)) for start, n in buckets]


def bucket_edges(buckets: Iterable[pb.Bucket]) -> I64:
    """The start of each in milliseconds, rounded as `histogram` rounds it."""
    starts = (datetime.fromisoformat(bucket.start) for bucket in buckets)
    return np.array([(start - _EPOCH) // _QUARTER for start in starts], np.int64) * QUARTER_HOUR
