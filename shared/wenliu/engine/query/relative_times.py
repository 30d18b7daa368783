"""Times in a query that depend on when it is asked: 24h, 7d, today; and its time zone."""

import re
from datetime import datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from wenliu.errors import InvalidInput

_AGO = re.compile(r"(\d{1,6})([smhdw])")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_DAYS_AGO = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}
_IN_QUERY = re.compile(rf"\b(?:{'|'.join([_AGO.pattern, 'now', *_DAYS_AGO])})\b", re.IGNORECASE)
# Whole quarter hours, as every real offset is.
_OFFSET = re.compile(r"(?:UTC)?([-+])(0?\d|1[0-4])(?::?(00|15|30|45))?")


def parse_zone(name: str, default: tzinfo) -> tzinfo:
    if not name:
        return default
    if offset := _OFFSET.fullmatch(name):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidInput(
            f"{name[:60]!r} is no time zone; write a name such as Asia/Shanghai, or +08:00"
        ) from None


def may_hold_relative(query: str) -> bool:
    return (":" in query or "：" in query) and bool(_IN_QUERY.search(query))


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
