"""The calendar's intervals, from hours to decades."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from wenliu.v1 import search_pb2 as pb

INTERVAL_HOURS = {
    pb.INTERVAL_HOUR: 1,
    pb.INTERVAL_DAY: 24,
    pb.INTERVAL_WEEK: 7 * 24,
    pb.INTERVAL_MONTH: 30 * 24,
}


def bucket_starts(first: datetime, last: datetime, interval: pb.Interval) -> Iterator[datetime]:
    """Of the buckets that hold `first`, `last` and all between, in the zone of `first`."""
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
            start += timedelta(hours=INTERVAL_HOURS[interval])
        else:
            months = start.month - 1 + (1 if interval == pb.INTERVAL_MONTH else 12)
            start = start.replace(year=start.year + months // 12, month=months % 12 + 1)
