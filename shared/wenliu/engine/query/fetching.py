"""Finds a page's hits in a snapshot, which may have changed since the page was ranked."""

import numpy as np

from wenliu.engine.query.collector import CANDIDATE
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.snapshot import Snapshot
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import I64, as_int64, kernel
from wenliu.native.memory import from_bytes

_MOVED = -1
_LINE_BYTES, _PREFETCHED_BYTES = 64, 256


def locate(snapshot: Snapshot, candidates: bytes) -> list[list[int]]:
    """Of each hit that is here with its record: its place in the page, segment and number."""
    rows: list[list[int]] = _in_place(snapshot.table, candidates).tolist()
    if not (moved := [place for place, segment, _ in rows if segment == _MOVED]):
        return rows
    rows = [row for row in rows if row[1] != _MOVED]
    stamps = np.frombuffer(candidates, CANDIDATE)["stamp"][moved]
    for segment, reader in enumerate(snapshot.readers):
        pairs = zip(moved, reader.core.stamps.find(stamps).tolist(), strict=True)
        rows += ([place, segment, n] for place, n in pairs if n >= 0 and reader.core.records[n])
    return sorted(rows)


@kernel
def _in_place(table: I64, candidates: bytes) -> I64:
    """A row for each hit. Their records are prefetched, so that the cache misses overlap."""
    page = from_bytes(candidates, CANDIDATE)
    rows = np.empty((len(page), 3), np.int64)
    for place in range(len(page)):
        segment, number = as_int64(page[place]["segment"]), as_int64(page[place]["document"])
        rows[place, 0], rows[place, 1], rows[place, 2] = place, _MOVED, number
        if segment < len(table):
            view = open_view(table, segment)
            if number < view.max_doc and view.columns.stamps[number] == page[place]["stamp"]:
                start, end = view.record_bounds[number], view.record_bounds[number + 1]
                rows[place, 1] = segment if start < end else _MOVED
                for at in range(start, start + _PREFETCHED_BYTES, _LINE_BYTES):
                    prefetch(view.records, at)
    return rows
