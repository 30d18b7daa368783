"""From a serialized message straight to JSON, by a table that is built from its descriptor.

The result is that of `client.json_format.to_json`, without a Python object for each field.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import orjson
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from wenliu.client.json_format import JSON_TEXT_FIELD, to_json
from wenliu.native.intrinsics import mask_at_least, trailing_zeros
from wenliu.native.jit import F64, I64, U8, as_int64, kernel, noalloc, noalloc_inline
from wenliu.native.memory import from_bytes, to_bytes
from wenliu.native.protobuf import read_entry, read_varint
from wenliu.native.simd import load, store

# The first three are length-delimited.
_MESSAGE, _STRING, _JSON_TEXT, _FLOAT, _DOUBLE, _UNSIGNED, _SIGNED, _NAMED = range(8)
_KINDS = {
    FieldDescriptor.TYPE_MESSAGE: _MESSAGE,
    FieldDescriptor.TYPE_STRING: _STRING,
    FieldDescriptor.TYPE_FLOAT: _FLOAT,
    FieldDescriptor.TYPE_DOUBLE: _DOUBLE,
    FieldDescriptor.TYPE_UINT32: _UNSIGNED,
    FieldDescriptor.TYPE_UINT64: _UNSIGNED,
    FieldDescriptor.TYPE_INT32: _SIGNED,
    FieldDescriptor.TYPE_INT64: _SIGNED,
    FieldDescriptor.TYPE_ENUM: _NAMED,
    FieldDescriptor.TYPE_BOOL: _NAMED,
}
_DEFAULTS = {_STRING: '""', _JSON_TEXT: "{}", _FLOAT: "0.0", _DOUBLE: "0.0"}
# A row of the table is a field, or the name of an enum's value. A message's fields, or an enum's
# names, are the rows from FIRST until LAST. BEFORE, AFTER and ABSENT are numbers of texts.
_NUMBER, _KIND, _FIRST, _LAST, _BEFORE, _AFTER, _ABSENT = range(7)
# orjson formats the doubles, so the kernel writes a template. This is the first text.
_FORMAT = "%b"
_QUOTE, _BACKSLASH, _PERCENT, _COMMA, _MINUS, _POINT, _ZERO = b'"\\%,-.0'
# By byte: 0, or what follows the backslash that escapes it.
_ESCAPES = np.array([orjson.dumps(chr(byte))[2] * (byte < 32) for byte in range(256)], np.uint8)
_ESCAPES[[_QUOTE, _BACKSLASH, _PERCENT]] = _QUOTE, _BACKSLASH, _PERCENT
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
# More than the texts and the number that one step writes.
_STEP_BYTES = 512
# Texts are copied in blocks of this size, and scanned in larger ones.
_BLOCK, _SCANNED = 32, 64


class _Table(NamedTuple):
    rows: I64  # the first is a field that holds the whole message
    texts: U8
    bounds: I64


def to_json_line(kind: type[Message], serialized: bytes) -> bytes:
    """`serialized` must be valid, and must not repeat a singular field."""
    if not (table := _table(kind.DESCRIPTOR)):
        return orjson.dumps(to_json(kind.FromString(serialized)), option=orjson.OPT_APPEND_NEWLINE)
    template, doubles = _transcode(serialized, *table)
    return template % tuple(orjson.dumps(doubles.tolist())[1:-1].split(b",")[: len(doubles)])


@cache
def _table(descriptor: Descriptor) -> _Table | None:
    """None if it holds bytes or another rare type, or can hold itself."""
    rows: list[list[int]] = [[]]
    texts = {_FORMAT: 0}

    def row(number: int, kind: int, span: tuple[int, int], *own: str) -> list[int]:
        return [number, kind, *span, *(texts.setdefault(text, len(texts)) for text in own)]

    def reserve(count: int) -> tuple[int, int]:
        rows.extend([[]] * count)
        return len(rows) - count, len(rows)

    def add_message(message: Any, outer: tuple[Descriptor, ...]) -> tuple[int, int]:
        if message in outer:
            raise KeyError(message.name)
        first, last = reserve(len(message.fields) or 1)
        rows[first] = row(0, _STRING, (0, 0), "", "", "{}")
        for at, field in enumerate(message.fields):
            kind = _JSON_TEXT if field.full_name == JSON_TEXT_FIELD else _KINDS[field.type]
            span, default = (0, 0), _DEFAULTS.get(kind, "0")
            if kind == _MESSAGE:
                span = add_message(field.message_type, (*outer, message))
            elif kind == _NAMED:
                names = _names(field)
                span, default = reserve(len(names)), names[0]
                rows[span[0] :] = (row(n, kind, (0, 0), own, "", "") for n, own in names.items())
            before, after = _punctuation(field, at)
            value = "" if field.is_repeated else "null" if field.has_presence else default
            rows[first + at] = row(field.number, kind, span, before, after, before + value + after)
        return first, last

    try:
        rows[0] = row(0, _MESSAGE, add_message(descriptor, ()), "", "\n", "")
    except KeyError:
        return None
    joined = np.frombuffer(bytearray("".join(texts) + " " * _BLOCK, "ascii"), np.uint8)
    return _Table(np.array(rows), joined, np.cumsum([0, *map(len, texts)]))


def _names(field: Any) -> dict[int, str]:
    if enum := field.enum_type:
        return {value.number: f'"{value.name}"' for value in enum.values}
    return {0: "false", 1: "true"}


def _punctuation(field: Any, at: int) -> tuple[str, str]:
    """What stands before and after the value of a message's field number `at`."""
    if field.containing_type.GetOptions().map_entry:
        quote = '"' * (field.type != FieldDescriptor.TYPE_STRING)
        return (":", "") if at else (quote, quote)
    is_map = field.message_type and field.message_type.GetOptions().map_entry
    opening, closing = "{}" if is_map else "[]" if field.is_repeated else ("", "")
    is_last = at == len(field.containing_type.fields) - 1
    return f'{"," if at else "{"}"{field.name}":{opening}', closing + "}" * is_last


@kernel
def _transcode(serialized: bytes, rows: I64, texts: U8, bounds: I64) -> tuple[bytes, F64]:
    """A template for `%`, and its doubles. `serialized` must come from the table's message."""
    wire = from_bytes(serialized, np.uint8)
    doubles, state = np.empty(len(wire) // 4, np.float64), np.zeros((len(rows), 4), np.int64)
    capacity = 8 * len(wire) + 16 * _STEP_BYTES
    while True:
        out = np.empty(capacity, np.uint8)
        size, count = _write(wire, _Table(rows, texts, bounds), state, out, doubles)
        if size >= 0:
            return to_bytes(out[:size]), doubles[:count]
        capacity *= 4


# The columns of a field's state: its next entry and the end of its last one, in the message that is
# being written; the row of the field that holds that message; and how many values it has written.
_NEXT, _END, _PARENT, _WRITTEN = range(4)


@noalloc
def _write(wire: U8, table: _Table, state: I64, out: U8, doubles: F64) -> tuple[int, int]:
    """A depth-first walk. Returns the bytes and doubles written, or -1 if `out` is too short."""
    rows, size, count = table.rows, as_int64(0), as_int64(0)
    row = _enter(wire, as_int64(0), len(wire), rows, as_int64(0), state)
    while row:
        if size + _STEP_BYTES > len(out):
            return -1, 0
        at, kind, written = state[row, _NEXT], rows[row, _KIND], state[row, _WRITTEN]
        if at >= state[row, _END]:
            size = _put(table, rows[row, _AFTER if written else _ABSENT], out, size)
            parent = state[row, _PARENT]
            row = parent if row + 1 == rows[parent, _LAST] else row + 1
            continue
        number, start, end = read_entry(wire, at)
        state[row, _NEXT] = end
        if number != rows[row, _NUMBER]:
            continue
        state[row, _WRITTEN], out[size] = 1, _COMMA
        size = size + 1 if written else _put(table, rows[row, _BEFORE], out, size)
        if kind == _MESSAGE:
            row = _enter(wire, start, end, rows, row, state)
        elif size + 6 * (end - start) + _STEP_BYTES > len(out):
            return -1, 0
        elif kind < _FLOAT:
            size = _put_text(wire, start, end, kind == _STRING, out, size)
        else:
            # Repeated numbers are packed into one entry.
            while start < end and size + _STEP_BYTES <= len(out):
                if kind <= _DOUBLE:
                    doubles[count], start = _read_float(wire, start, kind)
                    if kind == _FLOAT and np.isfinite(doubles[count]):
                        size = _put_single(doubles[count], out, size)
                    else:
                        size, count = _put(table, as_int64(0), out, size), count + 1
                else:
                    value, start = read_varint(wire, start)
                    size = _put_integer(value, table, row, out, size)
                out[size] = _COMMA
                size += start < end
    return _put(table, rows[0, _AFTER], out, size), count


@noalloc_inline
def _enter(wire: U8, at: int, end: int, rows: I64, parent: int, state: I64) -> int:
    """Note where each field of a message is, in whatever order they come. Returns the first."""
    first, last = rows[parent, _FIRST], rows[parent, _LAST]
    for row in range(first, last):
        state[row, _NEXT] = state[row, _END] = state[row, _WRITTEN] = 0
        state[row, _PARENT] = parent
    row = first
    while at < end:
        number, _, after = read_entry(wire, at)
        for _ in range(last - first):
            if rows[row, _NUMBER] == number:
                state[row, _NEXT] = state[row, _NEXT] if state[row, _END] else at
                state[row, _END] = after
                break
            row = row + 1 if row + 1 < last else first
        at = after
    return as_int64(first)


@noalloc_inline
def _read_float(wire: U8, at: int, kind: int) -> tuple[float, int]:
    """The number, and where it ends."""
    bits, size = 0, 4 if kind == _FLOAT else 8
    for byte in range(size):
        bits |= as_int64(wire[at + byte]) << 8 * byte
    single, double = np.uint32(bits).view(np.float32), np.int64(bits).view(np.float64)
    return np.float64(single) if kind == _FLOAT else double, at + size


@noalloc
def _put_single(value: float, out: U8, size: int) -> int:
    """With seven digits and a point, and if it is very large or small, an exponent."""
    out[size] = _MINUS
    size, value = size + (value < 0), abs(value)
    power = as_int64(np.floor(np.log10(value))) if value else 0
    digits = np.rint(value * 10.0 ** (6 - power) if power < 6 else value / 10.0 ** (power - 6))
    exponent = 0 if -5 < power < 7 else power
    scale = 10 ** (6 - power + exponent)
    whole, fraction = divmod(as_int64(digits), scale)
    point = _put_digits(np.uint64(whole), out, size)
    # The point replaces a leading 1, which keeps the zeros after it.
    size = _put_digits(np.uint64(10 * (scale + fraction)), out, point)
    out[point] = _POINT
    while size > point + 2 and out[size - 1] == _ZERO:
        size -= 1
    if not exponent:
        return size
    out[size], out[size + 1] = ord("e"), _MINUS
    return _put_digits(np.uint64(abs(exponent)), out, size + 1 + (exponent < 0))


@noalloc_inline
def _put(table: _Table, text: int, out: U8, size: int) -> int:
    start, end = table.bounds[np.uint64(text)], table.bounds[np.uint64(text + 1)]
    store(out, size, load(table.texts, start, _BLOCK, np.uint8))
    for at in range(start + _BLOCK, end):
        out[size + at - start] = table.texts[at]
    return as_int64(size + end - start)


@noalloc_inline
def _put_text(wire: U8, at: int, end: int, quoted: bool, out: U8, size: int) -> int:
    out[np.uint64(size)] = _QUOTE
    size += quoted
    while at < end:
        if at + _SCANNED <= len(wire):
            store(out, size, load(wire, at, _SCANNED, np.uint8))
            special = _escaped_bytes(wire, at)
            plain = min(trailing_zeros(special) if special else _SCANNED, end - at)
            at, size = at + plain, size + plain
            if at == end or not special:
                continue
        byte, at = wire[at], at + 1
        escape = _ESCAPES[byte]
        if escape and (quoted or byte == _PERCENT):
            out[size], out[size + 1] = _PERCENT if byte == _PERCENT else _BACKSLASH, escape
            out[size + 2] = out[size + 3] = _ZERO
            out[size + 4], out[size + 5] = _HEX[byte >> 4], _HEX[byte & 15]
            size += 6 if escape == ord("u") else 2
        else:
            out[size], size = byte, size + 1
    out[np.uint64(size)] = _QUOTE
    return size + quoted


@noalloc_inline
def _escaped_bytes(wire: U8, at: int) -> np.uint64:
    """A bit for each of the next 64 bytes, set if it has an escape."""
    bits: np.uint64 = ~mask_at_least(wire, at, np.uint8(32))
    for byte in _QUOTE, _BACKSLASH, _PERCENT:
        from_it = mask_at_least(wire, at, np.uint8(byte))
        bits |= from_it & ~mask_at_least(wire, at, np.uint8(byte + 1))
    return bits


@noalloc_inline
def _put_integer(value: int, table: _Table, row: int, out: U8, size: int) -> int:
    for name in range(table.rows[row, _FIRST], table.rows[row, _LAST]):
        if table.rows[name, _NUMBER] == value:
            return _put(table, table.rows[name, _BEFORE], out, size)
    is_negative, out[size] = value < 0 and table.rows[row, _KIND] != _UNSIGNED, _MINUS
    return _put_digits(np.uint64(-value if is_negative else value), out, size + is_negative)


@noalloc_inline
def _put_digits(value: np.uint64, out: U8, size: int) -> int:
    left, end = value, size + 1
    while left >= 10:
        left, end = left // np.uint64(10), end + 1
    for at in range(end - 1, size - 1, -1):
        out[at], value = np.uint64(_ZERO) + value % np.uint64(10), value // np.uint64(10)
    return end
