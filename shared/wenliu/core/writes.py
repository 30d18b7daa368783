"""Where a write keeps its document's text.

Chinese text travels and is stored beside its document, in UTF-16. That is a quarter smaller than
UTF-8, quicker to decode, and protobuf passes it on unread.
"""

from wenliu.core.text.utf16 import from_utf16, to_utf16
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

# With a smaller gain than this, a stored document is better compressed.
_WORTHWHILE = 0.85


def move_text_out(write: Write, size: int) -> int:
    """If that makes the write smaller. Takes and returns its size in bytes."""
    document = write.document
    text = document.text
    if text.isascii() or 2 * len(text) >= _WORTHWHILE * size:
        return size
    document.text = ""
    wide = to_utf16(text)
    if (smaller := document.ByteSize() + len(wide)) >= _WORTHWHILE * size:
        document.text = text
        return size
    write.wide_text = wide
    return smaller


def text_of(write: Write) -> str:
    return from_utf16(wide) if (wide := write.wide_text) else write.document.text


def whole_document(write: Write) -> Document:
    document = Document()
    document.CopyFrom(write.document)
    document.text = text_of(write)
    return document
