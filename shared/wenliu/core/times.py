"""Parsing and formatting of dates and times."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from time import time as unix_time
from zoneinfo import ZoneInfo

from wenliu.core.time_formats import CHINA, time_formats, time_of
from wenliu.errors import InvalidInput

_UNIX_TIME = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
# Java, JavaScript and Go name the zone again after its offset.
_REPEATED_ZONE = re.compile(r"(?<=[+-]\d{4}) (?:\(.*\)|[A-Z]{3,5})$|\[\w+/\w+\]$")
_LONGEST = 100


def parse_time(text: str, zone: tzinfo) -> datetime:
    """A time that names no zone is in `zone`."""
    text = " ".join(text.split())
    try:
        time = _parse(text, zone)
        time = time if time.tzinfo else time.replace(tzinfo=zone)
        time.astimezone(UTC)
    except (ValueError, ArithmeticError, KeyError):
        raise InvalidInput(
            f"cannot read {text[:40]!r} as a time; write the year first, as in 2024-03-05 or "
            "2024-03-05T08:30:00+08:00"
        ) from None
    return time


def _parse(text: str, zone: tzinfo) -> datetime:
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    with suppress(ValueError):
        # Python takes any character after the date, and would misread 20240305083000.
        if len(text) <= 8 or not text.isdecimal():
            return datetime.fromisoformat(text.upper())
    if len(text) > _LONGEST:
        raise ValueError(text)
    text = _REPEATED_ZONE.sub("", text)
    for pattern in time_formats():
        if match := pattern.fullmatch(text):
            if (match["zone"] or "").upper() == "CST":
                # Both Chicago and China, so only a local zone of that name settles it.
                if datetime(2000, 1, 1, tzinfo=zone).tzname() != "CST" and zone != CHINA:
                    raise ValueError(text)
                return time_of(match, zone).replace(tzinfo=zone)
            return time_of(match, zone)
    return _parse_unambiguous(text)


def _parse_unambiguous(text: str) -> datetime:
    """Any other format, such as 25/12/2024, if it is whole and has only one reading."""
    from dateutil.parser import parse

    def named_zone(name: str | None, offset: int | None) -> int | None:
        if name and offset != 0:
            raise ValueError(name)
        return offset

    one = parse(text, default=datetime(2000, 1, 1), tzinfos=named_zone)
    year_first = text.startswith(str(one.year))
    other = parse(text, default=datetime(2004, 3, 3), tzinfos=named_zone, dayfirst=not year_first)
    if one != other or str(one.year) not in text:
        raise ValueError(text)
    return one


def machine_zone() -> ZoneInfo:
    """UTC if the machine's zone has no name in the tz database."""
    import tzlocal

    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC")
    return ZoneInfo("UTC")


def format_time(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return format_time(unix_time())
