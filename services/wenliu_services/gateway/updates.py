"""Partial updates, by optimistic concurrency control.

The patched document is written with the version just above the one that was read. So it loses to
any write that came between, and is then tried again on that one. A replay changes nothing, since
the log holds whole documents.
"""

import threading
from collections.abc import Mapping
from typing import Any

from wenliu.core.documents import SENT_FIELDS, document_from, parse_json
from wenliu.engine.index.stored import read_stored
from wenliu.errors import InvalidInput, NotFound, Overloaded
from wenliu.runtime.service import Context
from wenliu.runtime.stream.admission import prepare
from wenliu.v1.batch_pb2 import Write
from wenliu.v1.document_pb2 import Document
from wenliu.v1.ingest_pb2 import UpdateRequest
from wenliu_services.gateway.receipts import Receipts

MAX_ATTEMPTS = 50
_LOCKS = 1024


class Updater:
    def __init__(self, context: Context, receipts: Receipts) -> None:
        self._context = context
        self._receipts = receipts
        # Only to spare retries: updates of one id through one gateway take turns.
        self._locks = [threading.Lock() for _ in range(_LOCKS)]

    def update(self, request: UpdateRequest) -> Document:
        patch = parse_json(request.fields or "null")
        if not isinstance(patch, dict) or not patch:
            raise InvalidInput('`fields` is an object of what to change, such as {"price": 9}')
        if patch.pop("id", request.id) != request.id:
            raise InvalidInput("an id cannot change; ingest the document under the new one")
        # Writes that were acknowledged before this call come first.
        self._receipts.await_admitted()
        with self._locks[hash(request.id) % _LOCKS]:
            for _ in range(MAX_ATTEMPTS):
                stored = self._read(request)
                before = stored.document
                after = self._patched(before, patch)
                if all(getattr(after, name) == getattr(before, name) for name in SENT_FIELDS):
                    return before
                write = Write(document=after, version=stored.version + 1)
                receipt = self._context.intake.resubmit([write])
                self._receipts.wait_for(receipt)
                for letter in self._receipts.letters_of(write):
                    raise InvalidInput(f"the {letter.stage} could not take it: {letter.reason}")
        raise Overloaded("the document keeps changing; try again")

    def _read(self, request: UpdateRequest) -> Write:
        store, partitions = self._context.store, self._context.partitions
        for write in read_stored(store, partitions, [request.id], request.collection):
            return write
        raise NotFound(f"no document has the id {request.id[:200]!r}")

    def _patched(self, stored: Document, patch: Mapping[str, Any]) -> Document:
        record = {name: getattr(stored, name) for name in SENT_FIELDS} | {"links": stored.links[:]}
        metadata = parse_json(stored.metadata or "{}")
        try:
            for name, value in patch.items():
                if name not in SENT_FIELDS:
                    metadata = _merge(metadata, _nested(metadata, name, value))
                elif name == "metadata":
                    metadata = _merge(metadata, value) or {}
                else:
                    record[name] = value
        except RecursionError:
            raise InvalidInput("`fields` is nested too deeply") from None
        document = document_from(record | {"metadata": metadata})
        prepare(document, self._context.settings.timezone)
        document.ingested, document.collection = stored.ingested, stored.collection
        return document


def _nested(metadata: Mapping[str, Any], name: str, value: Any) -> dict[str, Any]:
    """A patch for one field, named as in queries: `price`, `author.name`, `metadata.source`."""
    if name not in metadata:
        name = name.removeprefix("metadata.")
    outer, _, inner = name.partition(".")
    if name not in metadata and inner and isinstance(metadata.get(outer), dict):
        return {outer: _nested(metadata[outer], inner, value)}
    return {name: value}


def _merge(target: Any, patch: Any) -> Any:
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _merge(merged.get(name), value)
    return merged
