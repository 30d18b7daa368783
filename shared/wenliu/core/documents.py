"""From a user's record, in JSON or Python, to a document."""

import json
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import orjson

from wenliu.errors import InvalidInput
from wenliu.v1.document_pb2 import Document

MAX_TEXT_BYTES = 4 << 20
MAX_OTHER_BYTES = 1 << 20
# Commas and opening brackets. This bounds memory: each can become a Python object 20 times as big.
MAX_JSON_MARKS = 6_000_000

TEXT_FIELDS = frozenset({"id", "url", "title", "text", "published", "source"})
SENT_FIELDS = TEXT_FIELDS | {"links", "metadata"}
COMPUTED_FIELDS = frozenset(Document.DESCRIPTOR.fields_by_name) - SENT_FIELDS

# Not orjson, which rounds integers past 64 bits. NaN is how data frames write a missing value.
JSON_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode
_PLAIN_TYPES = frozenset({str, int, bool, type(None)})

# For many documents, pass the `add` of a repeated field. protobuf calls `malloc_trim` after every
# 10,000 blocks that it frees, so with a message for each, the process keeps refaulting its heap.
NewDocument = Callable[..., Document]


def count_marks(text: str) -> int:
    return sum(map(text.count, ",[{"))


def parse_json(text: str) -> Any:
    if len(text) > MAX_JSON_MARKS and count_marks(text) > MAX_JSON_MARKS:
        raise InvalidInput(f"JSON may hold at most {MAX_JSON_MARKS:,} commas and opening brackets")
    try:
        # `decode` takes twice as long over a short line, to allow for spaces around it.
        if text.startswith("{") and (read := JSON_DECODER.raw_decode(text))[1] == len(text):
            return read[0]
        return JSON_DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"not JSON: {error.msg} at character {error.pos + 1}") from None
    except (RecursionError, ValueError) as error:
        raise InvalidInput(f"not JSON: {error}") from None


def document_from(record: object, new: NewDocument = Document) -> Document:
    """Fields that a document lacks are kept under `metadata`."""
    if isinstance(record, Document):
        # Not `append`, which writes the document out and reads it back.
        (document := new()).CopyFrom(record)
        return document
    if not isinstance(record, (dict, Mapping)):
        raise InvalidInput('a document is an object, such as {"title": "...", "text": "..."}')
    # Labels in Wenliu's own exports are recomputed. In other records `category` is user data.
    exported = "duplicate_group" in record and "spam_score" in record
    fields: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    for name, value in record.items():
        if name in TEXT_FIELDS:
            fields[name] = value if type(value) is str else _as_text(name, value)
        elif name == "links":
            links = value if isinstance(value, list | tuple) else [value] if value else []
            fields[name] = [_as_text(name, link) for link in links]
        elif name != "metadata" and not (exported and name in COMPUTED_FIELDS):
            metadata[name] = value
    if (given := record.get("metadata")) is not None:
        is_apart = isinstance(given, Mapping) and metadata.keys().isdisjoint(given)
        metadata.update(given if is_apart else {"metadata": given})
    try:
        return new(**fields, metadata=_as_json(metadata) if metadata else "")
    except UnicodeError:
        raise InvalidInput("it holds half of a surrogate pair, which is not a character") from None
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"its metadata cannot be JSON: {error}") from None


def checked_size(document: Document) -> int:
    """Its size in bytes, if it is within the limits."""
    if (size := document.ByteSize()) > MAX_OTHER_BYTES:
        text = len(document.title.encode()) + len(document.text.encode())
        if text > MAX_TEXT_BYTES:
            raise InvalidInput(f"title and text take {text:,} bytes; the limit is 4 MB")
        if size - text > MAX_OTHER_BYTES:
            raise InvalidInput(f"links and metadata take {size - text:,} bytes; the limit is 1 MB")
    return size


def _as_json(metadata: dict[str, Any]) -> str:
    # orjson is five times as quick, but writes some floats otherwise, which would change ids.
    if _PLAIN_TYPES.issuperset(map(type, metadata.values())):
        try:
            return orjson.dumps(metadata).decode()
        except TypeError:
            pass
    return _encode(metadata)


def _as_text(name: str, value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and name in ("id", "links") and abs(value) >= 2**53:
        raise InvalidInput(f"`{name}` is {value}, which has lost digits; write it as text")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value)
    raise InvalidInput(f"`{name}` must be text, not {type(value).__name__}")
