"""Finding times in the text of pages and feeds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from wenliu.core.time_formats import CHINA, date_of, time_formats, time_of
from wenliu.core.times import parse_time
from wenliu.errors import InvalidInput

_SEARCHED = 1000
# Quick tests, which most lines fail. Every format has a whole year or one of these short ones.
_WHOLE_YEAR = re.compile(r"(?<!\d)(?:(?:19|20)\d\d(?:\d{4})?|\d{10,19})(?!\d)")
_SHORT_YEAR = re.compile(r"\d(?:\d ?[年/-] ?\d|(?:st|nd|rd|th)?(?:[ /-]?[A-Za-z]{3}|, ['’]?\d\d))")
_TWO_NUMBERS = re.compile(r"\d\D+\d|\d{6}")
# Of the labels before a time, the last one counts.
_LABEL = re.compile(
    "(updat|modified|edited|revised|更新|修改)|publish|posted|发布|发表|發[布佈]", re.I
)


class StatedTime(NamedTuple):
    moment: datetime
    has_clock: bool
    is_update: bool = False


def find_time(text: str, zone: tzinfo) -> StatedTime | None:
    """The first full date in `text`, preferring one that is not labelled as an update.

    `zone` is that of a time that names none. With CHINA, CST is China Standard Time.
    """
    text = " ".join(text[:_SEARCHED].split())
    if not (_TWO_NUMBERS.search(text) and (_WHOLE_YEAR.search(text) or _SHORT_YEAR.search(text))):
        return None
    # A later date is that of an event, or a mistake.
    latest = datetime.now(UTC) + timedelta(days=2)
    found = [time for time in _times_in(text, zone) if time[0].year >= 1900 and time[0] < latest]
    return min(found, key=lambda time: time.is_update, default=None)


def has_time_label(text: str) -> bool:
    return bool(_LABEL.match(text))


def is_update_label(text: str) -> bool:
    labels = _LABEL.findall(text)
    return bool(labels and labels[-1])


def _times_in(text: str, zone: tzinfo) -> Iterator[StatedTime]:
    matches = [match for pattern in time_formats() for match in pattern.finditer(text)]
    end = 0
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if match.start() >= end:
            is_update = is_update_label(text[end : match.start()][-30:])
            with suppress(ValueError):
                try:
                    yield StatedTime(time_of(match, zone), bool(match["hour"]), is_update)
                except KeyError:
                    # In an unknown zone only the day is certain, so any other stated time wins.
                    yield StatedTime(date_of(match, zone), False, is_update)
                end = match.end()
    # The other formats are slow to try, and each has a whole year or a Unix time.
    if not matches and _WHOLE_YEAR.search(text):
        with suppress(InvalidInput):
            moment = parse_time(text, zone)
            yield StatedTime(moment, bool(moment.hour or moment.minute))


_HAN = re.compile("[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")


def zone_of_text(text: str, default: tzinfo) -> tzinfo:
    """The zone of times that name none: China's if the text is Chinese."""
    sample = text[:400]
    han = len(_HAN.findall(sample))
    return (
        CHINA if han > max(len(sample) / 8, 4 * len(_KANA_OR_HANGUL.findall(sample))) else default
    )
