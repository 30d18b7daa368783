"""What the value of an own field is: a number, a date, a boolean or text. It is a stored format.

Every value is read from its text, so 10 in JSON and "10" in a CSV file are the same. Its key is
three integers: a section, which is a field and a type, then a major and a minor part. Keys are
equal for equal values, and in a section of numbers or dates they are in the values' order.
"""

import re
import struct
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
import xxhash

from wenliu.core.text.folding import as_text, fold, fold_text
from wenliu.core.text.hashing import span_hash
from wenliu.core.times import parse_time
from wenliu.errors import InvalidInput
from wenliu.native.jit import F64, I32, I64, U32, as_int64, kernel, noalloc

# A DATE names no time zone, and an INSTANT does. An OBJECT only marks a field that holds others.
NUMBER, DATE, INSTANT, BOOLEAN, TEXT, OBJECT = range(6)
TYPE_NAMES = "number", "date", "date", "boolean", "text", "object"
TYPE_BITS = 3
TYPE_MASK = (1 << TYPE_BITS) - 1
# A field is known by its first section. Those of labels come after all own fields.
FIRST_LABEL_FIELD = 1 << 60
SECTION, MAJOR, MINOR = range(3)
MIN_MINOR, MAX_MINOR = -(1 << 31), (1 << 31) - 1
# A date's minor part is its precision. That of a time is SECOND plus its microseconds.
YEAR, MONTH, DAY, SECOND = range(4)
# An integer's minor part is what rounding to a float loses, and in these low bits its leading
# zeros. So ids keep every digit, and 007 is not 7, though a range takes it as 7.
ZERO_BITS = 5
MAX_DIGITS = 22

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?").fullmatch
_NUMBER = re.compile(
    r"[-+]?(?:(?P<integer>\d+|[1-9]\d{0,2}(?:,\d{3})+)(?P<fraction>\.\d+)?|\.\d+)"
    r"(?P<exponent>e[-+]?\d+)?",
    re.ASCII,
).fullmatch
_YEAR_OR_MONTH = re.compile(r"([1-9]\d{3})(?:年|[-/年](\d\d?)月?)", re.ASCII).fullmatch
_DAY = re.compile(r"[1-9]\d{3}[-/.年]\d\d?[-/.月]\d\d?[日号]?", re.ASCII).match
_NO_ZONE = timezone(timedelta(0), "none")
_LONGEST_DATE_OR_NUMBER = 64
_PLUS, _MINUS, _POINT, _ZERO, _NINE = map(ord, "+-.09")
# A float holds an integer of this many digits, and its quotient by a power of ten rounds rightly.
_EXACT_DIGITS = 15
_DOUBLE, _INT64 = struct.Struct("d"), struct.Struct("q")


class Scalar(NamedTuple):
    """A number or a date. A date's `position` is its year with a fraction, so that a year that is
    written as a number sorts among dates."""

    type: int
    position: float
    minor: int


@lru_cache(4096)
def field_of(name: str) -> int:
    """The own field with this name."""
    return fields_of([name])[0]


def fields_of(names: Sequence[str]) -> list[int]:
    """Names are folded like text, and a space is an underscore."""
    folded = fold(names)
    text, bounds = as_text(folded.chars), folded.bounds.tolist()
    plain = ("_".join(text[bounds[at] : bounds[at + 1]].split()) for at in range(len(names)))
    hashes = (xxhash.xxh3_64_intdigest(name.encode(errors="replace")) for name in plain)
    return [hashed % FIRST_LABEL_FIELD & ~TYPE_MASK for hashed in hashes]


def label_field(kind: int) -> int:
    return FIRST_LABEL_FIELD + (kind << TYPE_BITS)


def value_keys(texts: Sequence[str]) -> I64:
    """A row of type, major and minor part for each text."""
    folded = fold(texts)
    keys, unsure = _read_simple(folded.chars, folded.bounds, _boolean_hashes())
    keys[:, MAJOR] = np.where(keys[:, SECTION] == NUMBER, _flip(keys[:, MAJOR]), keys[:, MAJOR])
    if len(unsure):
        text, bounds = as_text(folded.chars), folded.bounds
        spans = zip(
            unsure.tolist(), bounds[unsure].tolist(), bounds[unsure + 1].tolist(), strict=True
        )
        found = {
            at: scalar for at, start, end in spans if (scalar := _read_scalar(text[start:end]))
        }
        if found:
            keys[[*found]] = [(kind, to_major(at), minor) for kind, at, minor in found.values()]
    return keys


def to_major(number: float) -> int:
    """Integers in the order of the floats."""
    major: int = _flip(_INT64.unpack(_DOUBLE.pack(number + 0.0))[0])
    return major


def from_majors(majors: I64) -> F64:
    numbers: F64 = _flip(majors).view(np.float64)
    return numbers


def _flip(bits: Any) -> Any:
    return bits ^ (bits >> 63 & 0x7FFF_FFFF_FFFF_FFFF)


def read_number(text: str) -> Scalar | None:
    return _read_number(_folded(text))


def read_date(text: str) -> tuple[datetime, int] | None:
    """Its start, which is naive if it names no zone, and its precision."""
    return _read_date(_folded(text))


def position_of(time: datetime) -> float:
    """Of the time on the clock, whatever its zone."""
    return time.year + (time - datetime(time.year, 1, 1, tzinfo=time.tzinfo)) / timedelta(366)


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else fold_text(text)


def _read_scalar(text: str) -> Scalar | None:
    if len(text) > _LONGEST_DATE_OR_NUMBER:
        return None
    if not (date := _read_date(text)):
        return _read_number(text)
    time, precision = date
    if time.tzinfo:
        return Scalar(INSTANT, position_of(time.astimezone(UTC)), precision + time.microsecond)
    return Scalar(DATE, position_of(time), precision + time.microsecond)


def _read_number(text: str) -> Scalar | None:
    parts = _NUMBER(text)
    if not parts or not isfinite(number := float(text := text.replace(",", ""))):
        return None
    if not (digits := parts["integer"]) or parts["fraction"] or parts["exponent"]:
        return Scalar(NUMBER, number, 0)
    if len(text.lstrip("+-")) > MAX_DIGITS:
        return None
    zeros = len(digits) - max(len(digits.lstrip("0")), 1)
    return Scalar(NUMBER, number, (int(text) - int(number) << ZERO_BITS) + zeros)


def _read_date(text: str) -> tuple[datetime, int] | None:
    try:
        if day := _DAY(text):
            precision = DAY if day.end() == len(text) else SECOND
            try:
                time = datetime.fromisoformat(text.upper())
            except ValueError:
                time = parse_time(text, _NO_ZONE)
                time = time.replace(tzinfo=None) if time.tzinfo is _NO_ZONE else time
            if time.tzinfo:
                time.astimezone(UTC)
            return time, precision
        if parts := _YEAR_OR_MONTH(text):
            return datetime(int(parts[1]), int(parts[2] or 1), 1), MONTH if parts[2] else YEAR
    except (InvalidInput, ValueError, OverflowError):
        pass
    return None


@lru_cache(1)
def _boolean_hashes() -> I64:
    folded = fold(["true", "false"])
    return _read_simple(folded.chars, folded.bounds, np.zeros(2, np.int64))[0][:, MAJOR].copy()


@kernel
def _read_simple(chars: U32, bounds: I32, booleans: I64) -> tuple[I64, I64]:
    """The keys of texts, booleans and short decimals, and the rows that may be something else.

    A decimal's major part is still the bits of its float.
    """
    keys, unsure = np.zeros((len(bounds) - 1, 3), np.int64), np.empty(len(bounds), np.int64)
    count, floats = 0, keys.view(np.float64)
    for row in range(len(keys)):
        text = chars[bounds[row] : bounds[row + 1]]
        number = _short_decimal(text)
        if np.isnan(number):
            hashed = _hash(text)
            keys[row, SECTION] = BOOLEAN if hashed in (booleans[0], booleans[1]) else TEXT
            keys[row, MAJOR] = hashed
            if len(text) and _PLUS <= text[0] <= _NINE:
                unsure[count], count = row, count + 1
        else:
            keys[row, SECTION], floats[row, MAJOR] = NUMBER, number
    return keys, unsure[:count]


@noalloc
def _hash(text: U32) -> int:
    return as_int64(span_hash(text, 0, len(text)))


@noalloc
def _short_decimal(text: U32) -> float:
    """As `_read_number` gives it, for the common form: few digits, no leading zero. Else NaN."""
    first = 1 if len(text) and text[0] == _MINUS else 0
    digits, scale, point = 0.0, 1.0, 0
    if not 0 < len(text) - first <= _EXACT_DIGITS:
        return np.nan
    for at in range(first, len(text)):
        if text[at] == _POINT and not point and first < at < len(text) - 1:
            point = at
        elif _ZERO <= text[at] <= _NINE and (point or digits or at == first):
            digits, scale = 10 * digits + (text[at] - _ZERO), scale * (10 if point else 1)
        else:
            return np.nan
    return 0.0 - digits / scale if first else digits / scale
