"""Where a write keeps its document's text.

Chinese text travels and is stored beside its document, in UTF-16. That is a quarter smaller than
UTF-8, quicker to decode, and protobuf passes it on unread.
"""

from wenliu.core.text.utf16 import from_utf16, to_utf16
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

# UTF-16 is used below this share of the UTF-8 size. Above it, compression does better.
_MAX_SIZE_RATIO = 0.85


def move_text_out(write: Write, size: int) -> int:
    """Move the text to `wide_text` if that saves space. Takes and returns the size in bytes."""
    document = write.document
    text = document.text
    if text.isascii() or 2 * len(text) >= _MAX_SIZE_RATIO * size:
        return size
    document.text = ""
    utf16 = to_utf16(text)
    if (smaller := document.ByteSize() + len(utf16)) >= _MAX_SIZE_RATIO * size:
        document.text = text
        return size
    write.wide_text = utf16
    return smaller


def text_of(write: Write) -> str:
    return from_utf16(utf16) if (utf16 := write.wide_text) else write.document.text


def whole_document(write: Write) -> Document:
    document = Document()
    document.CopyFrom(write.document)
    document.text = text_of(write)
    return document
