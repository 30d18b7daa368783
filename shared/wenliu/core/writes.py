"""Where a write keeps its document's text.

Chinese text travels and is stored beside its document, in UTF-16. That is a quarter smaller than
UTF-8, quicker to decode, and protobuf passes it on unread.
"""

from wenliu.core.documents import NewDocument
from wenliu.core.text.utf16 import from_utf16, to_utf16
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document

# UTF-16 is used below this share of the UTF-8 size. Above it, compression does better.
_MAX_SIZE_RATIO = 0.85


def move_text_out(write: Write, size: int) -> None:
    """Move the text to `wide_text` if that saves space. `size` is the write's, in bytes."""
    document = write.document
    text = document.text
    if text.isascii() or 2 * len(text) >= _MAX_SIZE_RATIO * size:
        return
    document.text = ""
    utf16 = to_utf16(text)
    if document.ByteSize() + len(utf16) < _MAX_SIZE_RATIO * size:
        write.wide_text = utf16
    else:
        document.text = text


def text_of(write: Write) -> str:
    return from_utf16(utf16) if (utf16 := write.wide_text) else write.document.text


def whole_document(write: Write, new: NewDocument = Document) -> Document:
    document = new()
    document.CopyFrom(write.document)
    document.text = text_of(write)
    return document
