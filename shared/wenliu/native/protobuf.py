"""Protobuf's wire format and UTF-8, for kernels. A writer takes a size and returns the new one."""

import numpy as np

from wenliu.native.jit import U8, U32, as_int64, noalloc, noalloc_inline

VARINT, FIXED64, DELIMITED, FIXED32 = 0, 1, 2, 5
# A length that is filled in afterwards is a varint padded to this size.
LENGTH_BYTES = 4
_REPLACEMENT = 0xFFFD


@noalloc_inline
def read_varint(wire: U8, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    value = shift = 0
    while wire[np.uint64(at)] >= 0x80:
        value, shift, at = value | as_int64(wire[np.uint64(at)] & 0x7F) << shift, shift + 7, at + 1
    return value | as_int64(wire[np.uint64(at)]) << shift, at + 1


@noalloc_inline
def read_entry(wire: U8, at: int) -> tuple[int, int, int]:
    """The field's number, and the start and end of its value."""
    tag, start = read_varint(wire, at)
    if tag & 1:
        return tag >> 3, start, start + (4 if tag & 4 else 8)
    size, after = read_varint(wire, start)
    return (tag >> 3, after, after + size) if tag & 2 else (tag >> 3, start, after)


@noalloc
def read_utf8(utf8: U8, chars: U32) -> int:
    """Decode into `chars`, which has room for one a byte. Returns how many there are."""
    count = np.uint64(0)
    for byte in utf8:
        if byte & 0xC0 == 0x80 and count:
            last = count - np.uint64(1)
            chars[last] = min(chars[last] << 6 | byte & 63, 0x10FFFF)
        else:
            chars[count] = byte & (0x7F if byte < 0xC0 else 0x1F if byte < 0xF0 else 7)
            count += np.uint64(1)
    return as_int64(count)


@noalloc_inline
def write_varint(out: U8, size: int, value: int) -> int:
    while value >= 0x80:
        out[np.uint64(size)], size, value = value | 0x80, size + 1, value >> 7
    out[np.uint64(size)] = value
    return size + 1


@noalloc_inline
def write_tag(out: U8, size: int, number: int, wire_type: int) -> int:
    return write_varint(out, size, number << 3 | wire_type)


@noalloc_inline
def write_fixed(out: U8, size: int, bits: int, width: int) -> int:
    for at in range(width):
        out[size + at] = bits >> 8 * at
    return size + width


@noalloc_inline
def write_length(out: U8, start: int, end: int) -> None:
    """Write `end - start` in the LENGTH_BYTES before `start`."""
    for at in range(LENGTH_BYTES):
        continuation_bit = at < LENGTH_BYTES - 1
        out[start - LENGTH_BYTES + at] = end - start >> 7 * at & 0x7F | continuation_bit << 7


@noalloc_inline
def write_bytes(out: U8, size: int, content: U8) -> int:
    for at in range(np.uint64(len(content))):
        out[np.uint64(size) + at] = content[at]
    return size + len(content)


@noalloc_inline
def write_utf8(out: U8, size: int, code: int) -> int:
    """One code point. Half of a surrogate pair becomes U+FFFD."""
    code = _REPLACEMENT if code >> 11 == 0xD800 >> 11 else code
    trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    out[np.uint64(size)] = (0xFF80 >> trailing if trailing else 0) & 0xFF | code >> 6 * trailing
    for at in range(trailing):
        out[np.uint64(size + trailing - at)] = 0x80 | code >> 6 * at & 0x3F
    return size + trailing + 1


@noalloc
def write_string(out: U8, size: int, number: int, chars: U32) -> int:
    """A field, in at most 4 bytes a character and 6 more."""
    start = size = write_tag(out, size, number, DELIMITED) + LENGTH_BYTES
    for code in chars:
        size = write_utf8(out, size, as_int64(code))
    write_length(out, start, size)
    return size
