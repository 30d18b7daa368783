"""Validates and normalizes a document before it enters the log."""

from datetime import tzinfo

import orjson
import xxhash

from wenliu.core.documents import COMPUTED_FIELDS, checked_size
from wenliu.core.ids import QUALIFIER
from wenliu.core.times import parse_time
from wenliu.core.urls import canonical_url
from wenliu.errors import InvalidInput
from wenliu.v1.document_pb2 import Document

MAX_ID_LENGTH = 4096


def prepare(document: Document, zone: tzinfo) -> int:
    """Check a document and complete it, in place. Returns its size in bytes."""
    for name in COMPUTED_FIELDS:
        document.ClearField(name)
    document.DiscardUnknownFields()
    size = checked_size(document)
    if not (document.title or document.text or document.links):
        others = ", ".join(list(_metadata(document))[:10])
        raise InvalidInput("it has no `title` or `text`" + (f", only: {others}" if others else ""))
    if document.metadata:
        _metadata(document)
    if document.published:
        time = parse_time(document.published, zone)
        document.published = time.isoformat().replace("+00:00", "Z")
    if not document.id:
        document.id = canonical_url(document.url) or _fingerprint(document)
    check_id(document.id)
    return size


def check_id(document_id: str) -> None:
    if not 0 < len(document_id) <= MAX_ID_LENGTH:
        raise InvalidInput(f"an id has 1 to {MAX_ID_LENGTH:,} characters, not {len(document_id):,}")
    if document_id.startswith(QUALIFIER):
        raise InvalidInput("an id cannot begin with a NUL character")


def _metadata(document: Document) -> dict[str, object]:
    try:
        if isinstance(fields := orjson.loads(document.metadata or "{}"), dict):
            return fields
    except orjson.JSONDecodeError:
        pass
    raise InvalidInput("`metadata` is not a JSON object")


def _fingerprint(document: Document) -> str:
    # Of every field: the same words from another source or day are another document.
    return xxhash.xxh3_128_hexdigest(document.SerializeToString(deterministic=True))
