"""Stored documents as kernels read them: in columns, with no message or string for each."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from wenliu.core.text.utf16 import Unfolded, decode_utf16, from_utf16
from wenliu.native.jit import I32, I64, U8, U32, as_int64, kernel, noalloc
from wenliu.native.protobuf import read_entry, read_utf8
from wenliu.native.ragged import Ragged
from wenliu.v1.document_pb2 import Document

_TITLE, _TEXT = Document.TITLE_FIELD_NUMBER, Document.TEXT_FIELD_NUMBER


class StoredFields(NamedTuple):
    """A row of bytes for each document in both."""

    documents: Ragged  # serialized
    bodies: Ragged  # UTF-16 that follows any text in the document

    @classmethod
    def of(cls, parts: Sequence[tuple[bytes | memoryview, bytes | memoryview]]) -> Self:
        return cls(*(Ragged.of_bytes([own[part] for own in parts]) for part in (0, 1)))

    def document(self, number: int) -> Document:
        document = Document.FromString(self.documents.row(number).tobytes())
        if len(body := self.bodies.row(number)):
            document.text = from_utf16(body.data)
        return document

    def texts(self) -> Unfolded:
        """Two for each document: its title and its body."""
        return Unfolded(*_read_all(*self.documents, *self.bodies))


@kernel
def _read_all(documents: U8, bounds: I64, bodies: U8, body_bounds: I64) -> tuple[U32, I32]:
    chars = np.empty(len(documents) + len(bodies) // 2, np.uint32)
    lengths, count = np.empty(2 * (len(bounds) - 1), np.int32), as_int64(0)
    for row in range(len(bounds) - 1):
        document = documents[bounds[row] : bounds[row + 1]]
        body = bodies[body_bounds[row] : body_bounds[row + 1]]
        count += read_texts(document, body, chars[count:], lengths[2 * row :])
    return chars[:count], lengths


@noalloc
def read_texts(document: U8, body: U8, chars: U32, lengths: I32) -> int:
    """Decode its title and its body, and set their two lengths. Returns the sum of those."""
    title, text, at = document[:0], document[:0], as_int64(0)
    while at < len(document):
        number, start, at = read_entry(document, at)
        if number == _TITLE:
            title = document[start:at]
        elif number == _TEXT:
            text = document[start:at]
    lengths[0] = count = read_utf8(title, chars)
    count += read_utf8(text, chars[count:])
    count += decode_utf16(body[: len(body) // 2 * 2].view(np.uint16), chars[count:])
    lengths[1] = count - lengths[0]
    return count
