"""The titles and bodies of stored records, read with no message or string for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.core.text.utf16 import Unfolded, decode_utf16
from wenliu.native.jit import I32, U32, as_int64, kernel
from wenliu.native.memory import from_bytes
from wenliu.native.protobuf import read_entry, read_utf8
from wenliu.v1.document_pb2 import Document

_TITLE, _TEXT = Document.TITLE_FIELD_NUMBER, Document.TEXT_FIELD_NUMBER


class RecordTexts(NamedTuple):
    documents: bytes  # serialized, one after another
    sizes: I32  # in bytes, two a record: of its document, and of its text in UTF-16
    texts: Unfolded  # two a record: its title and its body


def record_texts(parts: Sequence[bytes | memoryview]) -> RecordTexts:
    """Two parts a record: a serialized document, and UTF-16 that follows any text in that."""
    documents, sizes = b"".join(parts[::2]), np.array([*map(len, parts)], np.int32)
    return RecordTexts(documents, sizes, Unfolded(*_read(documents, b"".join(parts[1::2]), sizes)))


@kernel
def _read(documents: bytes, utf16: bytes, sizes: I32) -> tuple[U32, I32]:
    wire, wide = from_bytes(documents, np.uint8), from_bytes(utf16, np.uint8)
    chars, lengths = np.empty(len(wire) + len(wide) // 2, np.uint32), np.empty_like(sizes)
    at = first = count = as_int64(0)
    for title in range(0, len(sizes), 2):
        end, own_title, own_text = at + sizes[title], wire[:0], wire[:0]
        while at < end:
            number, start, at = read_entry(wire, at)
            if number == _TITLE:
                own_title = wire[start:at]
            elif number == _TEXT:
                own_text = wire[start:at]
        lengths[title] = read_utf8(own_title, chars[count:])
        count += lengths[title]
        size = read_utf8(own_text, chars[count:])
        units = wide[first : first + sizes[title + 1] // 2 * 2].view(np.uint16)
        lengths[title + 1] = size = size + decode_utf16(units, chars[count + size :])
        first, count = first + sizes[title + 1], count + size
    return chars[:count], lengths
