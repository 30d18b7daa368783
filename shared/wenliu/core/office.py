"""The containers of Office files: which program's a file is, and whether it is safe to unpack."""

import io
import zipfile

from wenliu.core.documents import MAX_TEXT_BYTES
from wenliu.errors import InvalidInput

ZIP_MAGIC = b"PK\x03\x04"
# The compound file of Office 97 to 2003. Later versions wrap an encrypted file in one.
COMPOUND_MAGIC = b"\xd0\xcf\x11\xe0"
# Text packs to about a tenth.
MAX_EXPANSION = 200


def is_word(content: bytes) -> bool:
    """By the name of its main part, which a zip file holds uncompressed."""
    return content.startswith(ZIP_MAGIC) and b"word/document" in content


def has_stream(content: bytes, name: str) -> bool:
    return content.startswith(COMPOUND_MAGIC) and f"{name}\0".encode("utf-16-le") in content


def unpacked_size(content: bytes) -> int:
    """Of a zip file's XML parts, if they are within the limit."""
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InvalidInput(f"it is damaged or cut short: {error}") from error
    parts = [part for part in parts if part.filename.endswith(".xml")]
    for part in parts:
        if part.file_size > max(MAX_EXPANSION * part.compress_size, MAX_TEXT_BYTES):
            raise InvalidInput(
                f"a part of an Office file may unpack to {MAX_EXPANSION} times its size, and "
                f"{part.filename[:100]} takes {part.file_size:,} bytes; save it as CSV or text"
            )
    return sum(part.file_size for part in parts)
