"""Times in a query that depend on when it is asked: 24h, 7d, today."""

import re
from datetime import datetime, time, timedelta, tzinfo

_AGO = re.compile(r"(\d{1,6})([smhdw])")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_DAYS_AGO = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}


def is_relative(written: str) -> bool:
    return written.lower() in ("now", *_DAYS_AGO) or bool(_AGO.fullmatch(written))


def resolve_time(written: str, now: int, zone: tzinfo) -> int:
    """The moment that a relative time means at `now`. Both are Unix milliseconds."""
    if ago := _AGO.fullmatch(written):
        return now - 1000 * int(ago[1]) * _UNIT_SECONDS[ago[2]]
    if written.lower() == "now":
        return now
    day = datetime.fromtimestamp(now / 1000, zone).date() - timedelta(_DAYS_AGO[written.lower()])
    return round(datetime.combine(day, time(), zone).timestamp() * 1000)
