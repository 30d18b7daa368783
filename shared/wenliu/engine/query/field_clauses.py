"""From a clause on an own field, such as `price:10..20`, to the ranges of keys that it matches."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from math import inf, nextafter
from typing import NamedTuple

from wenliu.engine.index import field_values as values
from wenliu.engine.index.field_values import DATE, INSTANT, MAX_MINOR, MIN_MINOR, NUMBER
from wenliu.engine.index.labels import FACETS
from wenliu.engine.query.field_syntax import is_long_form, own_name
from wenliu.errors import InvalidInput

_COMPARISON = re.compile(r"([<>＜＞][=＝]?|[≤≥])(.*)").fullmatch
_OPERATORS = str.maketrans({"＜": "<", "＞": ">", "＝": "=", "≤": "<=", "≥": ">="})
_YEAR = re.compile(r"[1-9][0-9]{3}").fullmatch
_ALL_ZEROS = (1 << values.ZERO_BITS) - 1

# A position on the number line, and a minor part.
_Point = tuple[float, int]
_LOWEST, _HIGHEST = (-inf, MIN_MINOR), (inf, MAX_MINOR)
# By type: the first and last points of what a number or a date stands for.
_Extent = dict[int, tuple[_Point, _Point]]


class KeyRange(NamedTuple):
    """The keys of one section between two of major and minor part, both included."""

    section: int
    first: tuple[int, int]
    last: tuple[int, int]


@dataclass(slots=True, frozen=True)
class FieldClause:
    """It matches the documents with a value in any of the ranges."""

    ranges: list[KeyRange]
    written: str
    # The own field that must exist for the query to be valid. The long form needs none.
    required: str
    # The field, if the clause asks for one whole text value. Otherwise 0.
    text_field: int = 0


@lru_cache(1024)
def own_clause(written: str, text: str, quoted: bool, zone: tzinfo) -> FieldClause:
    """`written:text`, or `has:text`."""
    whole = f'{written}:"{text}"' if quoted else f"{written}:{text}"
    if written.lower() != "has":
        ranges = _key_ranges(values.field_of(own_name(written)), text, quoted, zone)
    elif not quoted and (kind := label_kind(text)):
        return FieldClause(_any_value(values.label_field(kind)), whole, "")
    else:
        written, ranges = text, _any_value(values.field_of(own_name(text)))
    is_text = len(ranges) == 1 and ranges[0].section & values.TYPE_MASK == values.TEXT
    text_field = ranges[0].section - values.TEXT if is_text else 0
    return FieldClause(
        ranges, whole, "" if is_long_form(written) else own_name(written), text_field
    )


def label_kind(written: str) -> int | None:
    """Of the label that is counted under this name."""
    name = written.lower()
    return FACETS.get("language" if name == "lang" else name)


def _any_value(field: int) -> list[KeyRange]:
    ends = (-(1 << 63), MIN_MINOR), ((1 << 63) - 1, MAX_MINOR)
    return [KeyRange(field + kind, *ends) for kind in range(values.OBJECT + 1)]


def _key_ranges(field: int, text: str, quoted: bool, zone: tzinfo) -> list[KeyRange]:
    """In quotes, the text is one value. Otherwise it may be a range, and a date is its period."""
    if not quoted:
        if text == "*":
            return _any_value(field)
        if text.endswith("*") and text.strip("*"):
            raise InvalidInput(
                "a field's value is matched whole, so put it in quotes if it ends with *; to find "
                "words in a field, name it in `wenliu collections set --search`"
            )
        if extent := _range(text, zone):
            return _as_ranges(field, extent)
    kind, major, minor = values.value_keys([text])[0].tolist()
    ranges = [KeyRange(field + kind, (major, minor), (major, minor))]
    if not quoted and (date := _date(text)):
        # 2024-03 is not in the day 2024-03-01, though it starts there.
        period = _period(*date, zone).items()
        ranges += _as_ranges(field, {t: ((first[0], date[1]), last) for t, (first, last) in period})
    return ranges


def _range(text: str, zone: tzinfo) -> _Extent | None:
    if comparison := _COMPARISON(text):
        operator, extent = comparison[1].translate(_OPERATORS), _bound(comparison[2], zone)
        if operator[0] == ">":
            return {
                kind: (first if "=" in operator else _beside(last, 1), _HIGHEST)
                for kind, (first, last) in extent.items()
            }
        return {
            kind: (_LOWEST, last if "=" in operator else _beside(first, -1))
            for kind, (first, last) in extent.items()
        }
    low, dots, high = text.partition("..")
    if not dots or not any(values.read_number(end) or _date(end) for end in (low, high)):
        return None
    unbounded = dict.fromkeys((NUMBER, DATE, INSTANT), (_LOWEST, _HIGHEST))
    lows, highs = (_bound(end, zone) if end else unbounded for end in (low, high))
    extent = {kind: (lows[kind][0], highs[kind][1]) for kind in lows if kind in highs}
    if all(first > last for first, last in extent.values()):
        raise InvalidInput("this range ends before it starts")
    return extent


def _bound(text: str, zone: tzinfo) -> _Extent:
    """A year also bounds dates, and a date also bounds years that are written as numbers."""
    date = _date(text)
    extent = _period(*date, zone) if date else {}
    if number := values.read_number(text):
        minor = number.minor & ~_ALL_ZEROS
        extent[NUMBER] = (number.position, minor), (number.position, minor | _ALL_ZEROS)
    elif date:
        extent[NUMBER] = extent[DATE]
    else:
        raise InvalidInput(
            f"a range needs numbers or dates, as in >10, 10..20 or >=2024-03, not {text[:40]!r}; "
            "put a value in quotes to match it as it is"
        )
    return extent


def _date(text: str) -> tuple[datetime, int] | None:
    return values.read_date(f"{text}年" if _YEAR(text) else text)


def _period(start: datetime, precision: int, zone: tzinfo) -> _Extent:
    def point(time: datetime, kind: int) -> _Point:
        if kind == INSTANT:
            time = (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
        elif time.tzinfo:
            time = time.astimezone(zone)
        return values.position_of(time), MIN_MINOR

    extent = {}
    for kind in DATE, INSTANT:
        first = last = _HIGHEST
        try:
            first = point(start, kind)
            if precision == values.SECOND:
                last = first[0], MAX_MINOR
            else:
                last = _beside(point(_following(start, precision), kind), -1)
        except (OverflowError, ValueError):
            pass  # it reaches past the year 9999
        extent[kind] = first, last
    return extent


def _following(start: datetime, precision: int) -> datetime:
    if precision == values.DAY:
        return start + timedelta(1)
    months = start.month - 1 + (1 if precision == values.MONTH else 12)
    return start.replace(year=start.year + months // 12, month=months % 12 + 1)


def _beside(point: _Point, step: int) -> _Point:
    position, minor = point
    if MIN_MINOR <= minor + step <= MAX_MINOR:
        return position, minor + step
    return nextafter(position, step * inf), MIN_MINOR if step > 0 else MAX_MINOR


def _as_ranges(field: int, extent: _Extent) -> list[KeyRange]:
    ranges = []
    for kind, (first, last) in extent.items():
        low, high = values.to_major(first[0]), values.to_major(last[0])
        ranges.append(KeyRange(field + kind, (low, first[1]), (high, last[1])))
    return ranges
