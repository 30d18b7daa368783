"""Reads a page's hits from a snapshot, which may have changed since the page was ranked."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wenliu.core.text.utf16 import Unfolded
from wenliu.engine.index.stored_fields import read_texts
from wenliu.engine.query.collector import CANDIDATE
from wenliu.engine.query.marking import PIECE
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.snapshot import Snapshot
from wenliu.native.deadlines import needs_thread
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I32, I64, U8, U32, U64, as_int64, kernel, noalloc_inline
from wenliu.native.memory import from_bytes
from wenliu.native.protobuf import write_bytes
from wenliu.native.ragged import Ragged

# Hits are read in portions of about this size, so that long texts are let go.
_PORTION_BYTES = 8 * PIECE
# The columns of a hit's row: its place in the page, where it is now, and its bytes.
PLACE, SEGMENT, NUMBER, _SIZE = range(4)


class Portion(NamedTuple):
    rows: I64
    identities: U64
    scores: F32
    documents: Ragged  # serialized
    texts: Unfolded  # each one's title and body


def fetch(snapshot: Snapshot, candidates: bytes) -> Iterator[Portion]:
    """The hits that are here and still have their stored fields, in order."""
    rows, size, is_whole = _locate(snapshot.table, candidates)
    if not is_whole:
        rows, size, _ = _locate(snapshot.table, _relocated(snapshot, candidates))
    portions = [rows]
    if size > _PORTION_BYTES:
        needs_thread()
        numbers = rows[:, _SIZE].cumsum() // _PORTION_BYTES
        portions = np.split(rows, np.flatnonzero(np.diff(numbers)) + 1)
    for own in portions if size else ():
        identities, scores, items, bounds, chars, lengths = _read(snapshot.table, candidates, own)
        yield Portion(own, identities, scores, Ragged(items, bounds), Unfolded(chars, lengths))


def _relocated(snapshot: Snapshot, candidates: bytes) -> bytes:
    page = np.frombuffer(bytearray(candidates), CANDIDATE)
    for segment, reader in enumerate(snapshot.readers):
        numbers = reader.core.stamps.find(page["stamp"])
        found = numbers >= 0
        page["segment"][found], page["document"][found] = segment, numbers[found]
    return page.tobytes()


@noalloc_inline
def _stored(table: I64, segment: int, number: int) -> tuple[U8, U8]:
    view = open_view(table, segment)
    document = view.documents[view.document_bounds[number] : view.document_bounds[number + 1]]
    return document, view.bodies[view.body_bounds[number] : view.body_bounds[number + 1]]


@kernel
def _locate(table: I64, candidates: bytes) -> tuple[I64, int, bool]:
    """Rows of the hits that are where they were ranked, their bytes, and whether that is all."""
    page = from_bytes(candidates, CANDIDATE)
    rows, count, size = np.empty((len(page), 4), np.int64), 0, 0
    for place in range(len(page)):
        segment, number = as_int64(page[place]["segment"]), as_int64(page[place]["document"])
        if segment >= len(table):
            continue
        stamps = open_view(table, segment).columns.stamps
        if number < len(stamps) and stamps[number] == page[place]["stamp"]:
            document, body = _stored(table, segment, number)
            # So that the cache misses overlap.
            prefetch(document, 0)
            prefetch(body, 0)
            rows[count] = place, segment, number, len(document) + len(body)
            count, size = count + (len(document) > 0), size + rows[count, _SIZE]
    return rows[:count], size, count == len(page)


@kernel
def _read(table: I64, candidates: bytes, rows: I64) -> tuple[U64, F32, U8, I64, U32, I32]:
    page, size = from_bytes(candidates, CANDIDATE), rows[:, _SIZE].sum()
    identities, scores = np.empty(len(rows), np.uint64), np.empty(len(rows), np.float32)
    documents, bounds = np.empty(size, np.uint8), np.zeros(len(rows) + 1, np.int64)
    chars, lengths, count = np.empty(size, np.uint32), np.empty(2 * len(rows), np.int32), 0
    for hit in range(len(rows)):
        candidate = page[rows[hit, PLACE]]
        identities[hit], scores[hit] = candidate["identity"], candidate["score"]
        document, body = _stored(table, rows[hit, SEGMENT], rows[hit, NUMBER])
        bounds[hit + 1] = write_bytes(documents, bounds[hit], document)
        count += read_texts(document, body, chars[count:], lengths[2 * hit :])
    return identities, scores, documents[: bounds[-1]], bounds, chars[:count], lengths
