"""Parsing and formatting of dates and times."""

import re
from datetime import UTC, datetime, tzinfo
from email.utils import parsedate_to_datetime
from time import time as unix_time

from wenliu.errors import InvalidInput

# Year first, as in 2024/3/5 8:30 and 2024年3月5日 8时30分: the one order that cannot be misread.
_YEAR_FIRST = re.compile(
    r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)\s*[日号]?"
    r"(?:\s*(?<!\d)(\d\d?)[:：时点](\d\d?)(?:[:：分](?:(\d\d?)秒?)?)?)?"
)
# RFC 2822, as in feeds and mail. Other zone names are ambiguous: CST is both Chicago and China.
_MONTH_NAMED = re.compile(
    r"((?:\w{3}, )?(?:\d\d? [A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?),? \d{4})"
    r"( \d\d:\d\d(?::\d\d)?(?: (?:GMT|UTC|[-+]\d{4}))?)?"
)
_UNIX_TIME = re.compile(r"(\d{10})(\d{3})?")


def parse_time(text: str, zone: tzinfo) -> datetime:
    """A time that names no zone is in `zone`."""
    text = text.strip()
    try:
        if unix := _UNIX_TIME.fullmatch(text):
            time = datetime.fromtimestamp(int(unix[1]), UTC)
        elif parts := _YEAR_FIRST.fullmatch(text):
            year, month, day, hour, minute, second = (int(part or 0) for part in parts.groups())
            time = datetime(year, month, day, hour, minute, second)
        elif named := _MONTH_NAMED.fullmatch(text):
            time = parsedate_to_datetime(named[1] + (named[2] or " 00:00").replace("-0000", "GMT"))
        else:
            time = datetime.fromisoformat(text.upper())
        time = time if time.tzinfo else time.replace(tzinfo=zone)
        time.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"cannot read {text[:40]!r} as a time; write the year first, as in 2024-03-05 or "
            "2024-03-05T08:30:00+08:00"
        ) from None
    return time


def format_time(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return format_time(unix_time())
