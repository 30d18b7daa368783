"""Times as pages and feeds write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

CHINA = timezone(timedelta(hours=8))

_SEARCHED = 1000
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_ZONE_HOURS = {
    **dict.fromkeys(["Z", "UT", "UTC", "GMT"], 0),
    **{"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
    **{"BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
}
_CLOCK = (
    r"(?:(?:[\s,|·/T-]|at|[(（]?(?:星期|周|週).[)）]?){0,6}(?P<half>上午|下午|晚上|凌晨)?\s?"
    r"(?P<hour>\d\d?)[:：时時点](?P<minute>\d\d)(?:[:：分](?P<second>\d\d)(?:\.\d+)?)?"
    r"\s?(?:(?P<meridiem>[ap])\.?m\b\.?)?\s?"
    rf"(?:(?:GMT|UTC)?(?P<sign>[+-])(?P<hours>0?\d|1[0-4]):?(?P<minutes>[034][05])?(?![\d:])"
    rf"|(?P<zone>{'|'.join(_ZONE_HOURS)})\b)?)?"
)
_FORMS = [
    re.compile(date + _CLOCK, re.IGNORECASE)
    for date in (
        rf"(?<!\d){_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?: ?[日号])?",
        rf"(?<!\d){_DAY}[ -]{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]


def find_time(text: str, zone: tzinfo) -> tuple[datetime, bool] | None:
    """The first full date in `text`, and whether it has a time of day.

    `zone` is that of a time that names none. With CHINA, CST is China Standard Time.
    """
    text = " ".join(text[:_SEARCHED].split())
    for match in sorted(filter(None, (form.search(text) for form in _FORMS)), key=re.Match.start):
        month = match["month"].lower()
        hour = int(match["hour"] or 0)
        if match["meridiem"]:
            hour = hour % 12 + 12 * (match["meridiem"].lower() == "p")
        elif match["half"] in ("下午", "晚上") and hour < 12:
            hour += 12
        try:
            moment = datetime(
                int(match["year"]),
                int(month) if month.isdecimal() else _MONTHS.index(month) + 1,
                int(match["day"]),
                hour,
                int(match["minute"] or 0),
                int(match["second"] or 0),
                tzinfo=_zone_of(match, zone),
            )
        except ValueError:
            continue
        # A later date is that of an event, or a mistake.
        if moment < datetime.now(UTC) + timedelta(days=2):
            return moment, bool(match["hour"])
    return None


def _zone_of(match: re.Match[str], default: tzinfo) -> tzinfo:
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(-offset if match["sign"] == "-" else offset)
    name = (match["zone"] or "").upper()
    if not name or (name == "CST" and default == CHINA):
        return default
    return timezone(timedelta(hours=_ZONE_HOURS[name]))


_HAN = re.compile("[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")


def zone_of_text(text: str, default: tzinfo) -> tzinfo:
    """The zone of times that name none: China's if the text is Chinese."""
    sample = text[:400]
    han = len(_HAN.findall(sample))
    return (
        CHINA if han > max(len(sample) / 8, 4 * len(_KANA_OR_HANGUL.findall(sample))) else default
    )
