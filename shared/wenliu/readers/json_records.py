"""JSON Lines, a JSON array, or objects spread over several lines."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from wenliu.core.documents import JSON_DECODER, MAX_JSON_MARKS, count_marks, parse_json
from wenliu.core.files import MAX_LINE_CHARS, bounded_lines, check_line
from wenliu.errors import InvalidInput
from wenliu.readers.fields import Numbered, Record

_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_CHUNK_CHARS = 1 << 18


def read_json(text: io.TextIOWrapper) -> Iterator[Numbered]:
    number, first = 1, text.readline(_CHUNK_CHARS)
    while first.isspace():
        number, first = number + 1, text.readline(_CHUNK_CHARS)
    if _spans_lines(first):
        return _read_values(text, first, number)
    lines = bounded_lines(text)
    if len(first) == _CHUNK_CHARS and not first.endswith("\n"):
        first += next(lines, "")
    return _read_lines(chain([first], lines), number, text.encoding)


def _spans_lines(first_line: str) -> bool:
    start = first_line.strip()
    return start.startswith("[") or (start.startswith("{") and start.endswith((",", "[", "{")))


def _read_lines(lines: Iterator[str], first_number: int, encoding: str) -> Iterator[Numbered]:
    for number, line in enumerate(lines, first_number):
        try:
            check_line(line, encoding)
            # Files that were joined end to end have byte-order marks inside.
            if line := line.strip().strip("\ufeff\x1a"):
                yield number, _as_record(parse_json(line))
        except InvalidInput as error:
            yield number, error


def _read_values(text: io.TextIOWrapper, buffer: str, line: int) -> Iterator[Numbered]:
    at, complete, closed = 0, False, not buffer.lstrip().startswith("[")
    while True:
        start = _BETWEEN_VALUES.match(buffer, at).end()  # type: ignore[union-attr]
        closed |= "]" in buffer[at:start]
        line, at = line + buffer.count("\n", at, start), start
        with suppress(json.JSONDecodeError, RecursionError):
            value, end = JSON_DECODER.raw_decode(buffer, at)
            yield line, _checked(value, buffer[at:end], text.encoding)
            line, at = line + buffer.count("\n", at, end), end
            continue
        room = MAX_JSON_MARKS - count_marks(buffer[at:])
        if complete or len(buffer) - at > MAX_LINE_CHARS or room < 0:
            break
        more = text.read(max(_CHUNK_CHARS, min(len(buffer) - at, room)))
        buffer, at, complete = buffer[at:] + more, 0, not more
    try:
        if at < len(buffer):
            parse_json(buffer[at:])
        if not closed:
            raise InvalidInput("the array is never closed")
    except InvalidInput as error:
        yield line, InvalidInput(f"{error}; nothing after this could be read")


def _checked(value: object, source: str, encoding: str) -> Record | InvalidInput:
    try:
        check_line(source, encoding)
    except InvalidInput as error:
        return error
    return _as_record(value)


def _as_record(value: object) -> Record | InvalidInput:
    return value if isinstance(value, dict) else InvalidInput("not a JSON object")
