"""The ways in which Chinese and English texts write a date, a time of day and a zone."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

CHINA = timezone(timedelta(hours=8))

_ZONES_AT: dict[float, str] = {
    **{0: "Z UT UTC GMT WET", 1: "BST CET WEST WAT", 2: "CEST EET SAST CAT", 3: "EEST MSK EAT TRT"},
    **{4: "GST", 5: "PKT", 5.5: "IST", 5.75: "NPT", 7: "ICT WIB", 9: "JST KST", 9.5: "ACST"},
    **{8: "HKT SGT MYT PHT AWST BJT", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT"},
    **{-2.5: "NDT", -3: "ADT BRT ART", -3.5: "NST", -4: "EDT", -5: "EST CDT", -6: "CST MDT"},
    **{-7: "MST PDT", -8: "PST AKDT", -9: "AKST", -10: "HST"},
}
_ZONE_HOURS = {name: hours for hours, names in _ZONES_AT.items() for name in names.split()}
# These follow daylight saving time.
_REGIONS = {
    **{"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver"},
    **{"PT": "America/Los_Angeles", "AET": "Australia/Sydney"},
}
_REGIONS |= dict(
    zip(("EASTERN", "CENTRAL", "MOUNTAIN", "PACIFIC"), _REGIONS.values(), strict=False)
)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_HAN_MONTHS = [*"一二三四五六七八九十", "十一", "十二"]
_MONTH = (
    rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?(?![a-z])\.?"
)
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_SHORT_YEAR = r"(?P<year>\d\d)(?![\d:])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?|[(（]?(?:星期|周|週).[)）]?)"
_BETWEEN = rf"(?:[\s,，|·•/@–—-]|at|on|{_WEEKDAY}|T){{0,8}}"
_MERIDIEM = r"[ap]\.?m(?![a-z])\.?"
_CLOCK = (
    r"(?P<half>上午|早上|中午|下午|傍晚|晚上|凌晨)?\s?(?<![\d:])(?P<hour>\d\d?)"
    rf"(?:(?:[:：时時点點]|\.(?=\d\d\s?(?:{_MERIDIEM}|UTC|(?-i:[A-Z]{{1,4}}T))))(?P<minute>\d\d?)"
    r"(?:[:：分](?:(?P<second>\d\d?)(?:\.\d+)?秒?)?)?"
    rf"|[时時点點]|(?=\s?{_MERIDIEM}))(?:\s?(?P<meridiem>{_MERIDIEM}))?"
    r"(?:\s?\(?(?:(?:GMT|UTC)?\s?(?P<sign>[+−-])(?P<hours>0?\d|1[0-4]):?(?P<minutes>[034][05])?"
    rf"(?![\d:]|\s?{_MERIDIEM})|(?P<zone>{'|'.join([*_ZONE_HOURS, *_REGIONS])}|北京时间"
    r"|(?-i:[A-Z]{2,4}T))(?![a-z])(?: time)?)\)?)?"
)
_DAY_FIRST = rf"(?<![\d:]){_DAY}(?: of)?[ /-]?{_MONTH},?[ /-]?"
_MONTH_FIRST = rf"{_MONTH} ?{_DAY}"
_MONTH_AND_DAY = r" ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?: ?[日号號])?"
_DATES = (
    rf"(?<!\d){_YEAR} ?[-/.年]{_MONTH_AND_DAY}",
    _DAY_FIRST + _YEAR,
    f"{_MONTH_FIRST}(?:, ?| ){_YEAR}",
)
_OPTIONAL_CLOCK = f"(?:{_BETWEEN}{_CLOCK})?"


@cache
def time_formats() -> list[re.Pattern[str]]:
    """For text with single spaces. They compile on first use, which keeps commands quick."""
    formats = [
        *(date + _OPTIONAL_CLOCK for date in _DATES),
        *(_CLOCK + _BETWEEN + date for date in _DATES),
        # A feed's time, written on a server with a Chinese locale.
        rf"(?<![\d:]){_DAY} (?P<month>\d\d?|{'|'.join(_HAN_MONTHS)})月 {_YEAR}{_OPTIONAL_CLOCK}",
        f"{_MONTH_FIRST},? {_CLOCK} {_YEAR}",  # as Weibo, Twitter and Java write it
        rf"(?<!\d){_SHORT_YEAR}年{_MONTH_AND_DAY}{_OPTIONAL_CLOCK}",
        rf"(?<![\d/.-]){_SHORT_YEAR}(?P<year_first>[-/]){_MONTH_AND_DAY} {_CLOCK}",
        rf"{_DAY_FIRST}['’]?{_SHORT_YEAR}(?:{_BETWEEN}{_CLOCK}|$)",
        rf"{_MONTH_FIRST}, ['’]?{_SHORT_YEAR}(?:{_BETWEEN}{_CLOCK}|$)",
    ]
    return [re.compile(f"(?:{_WEEKDAY},? )?{one}", re.IGNORECASE) for one in formats]


def date_of(match: re.Match[str], zone: tzinfo) -> datetime:
    """The start of the day. Raises ValueError if there is no such day."""
    year, month = int(match["year"]), match["month"].lower()
    if year < 100:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    number = int(month) if month.isdecimal() else (_MONTHS + _HAN_MONTHS).index(month) % 12 + 1
    day = datetime(year, number, int(match["day"]), tzinfo=zone)
    if "year_first" in match.re.groupindex and day.utcoffset() != CHINA.utcoffset(None):
        raise ValueError("24-05-06 has the year first only in China")
    return day


def time_of(match: re.Match[str], zone: tzinfo) -> datetime:
    """Raises ValueError if there is no such time, and KeyError if its zone is unknown."""
    day, hour = date_of(match, zone), int(match["hour"] or 0)
    if match["meridiem"]:
        hour = hour % 12 + 12 * (match["meridiem"][0] in "pP")
    elif match["half"] in ("下午", "傍晚", "晚上") or (match["half"] == "中午" and hour < 3):
        hour = hour % 12 + 12
    elif match["half"] in ("上午", "凌晨"):
        hour %= 12
    time = day.replace(
        hour=hour, minute=int(match["minute"] or 0), second=int(match["second"] or 0)
    )
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return time.replace(tzinfo=timezone(offset if match["sign"] == "+" else -offset))
    name = (match["zone"] or "").upper()
    if name == "北京时间" or (name == "CST" and zone == CHINA):
        return time.replace(tzinfo=CHINA)
    # IST is India's, unless the local zone is Ireland's or Israel's.
    if not name or (name == time.tzname() and name != "CST"):
        return time
    if name in _REGIONS:
        return time.replace(tzinfo=ZoneInfo(_REGIONS[name]))
    return time.replace(tzinfo=timezone(timedelta(hours=_ZONE_HOURS[name])))
