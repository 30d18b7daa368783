"""Runs each kernel of a search once, so that none is compiled or loaded while a user waits."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.engine.index.packing import pack_segment, unpack_segment
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.query.collector import CANDIDATE, merge_top
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.fetching import fetch
from wenliu.engine.query.field_counts import (
    COUNT,
    count_values,
    find_matches,
    list_numbers,
    list_values,
    match_times,
)
from wenliu.engine.query.field_sorting import Ordering
from wenliu.engine.query.group_sizes import count_copies
from wenliu.engine.query.highlights import warm_highlights
from wenliu.engine.query.matching import list_matches
from wenliu.engine.query.rescore import rescore_window, window_suffices
from wenliu.engine.query.segment_reader import SegmentCore, SegmentReader
from wenliu.engine.query.snapshot import Snapshot, snapshot_of
from wenliu.native.rows import sum_rows
from wenliu.v1.document_pb2 import Document


def warm_search() -> None:
    document = Document(text="one two three")
    snapshot, query = snapshot_of(Batch.of([document])), Query(document.text)
    unpack_segment(pack_segment(snapshot.readers[0].core.segment, False))
    statistics = np.frombuffer(bytearray(snapshot.term_statistics(query)), np.int64)
    top_k = np.frombuffer(bytearray(snapshot.rank(query, 1)[0]), CANDIDATE)
    window_suffices(merge_top(top_k, rescore_window(1), True), 1)
    list_matches(snapshot.table, query.program)
    count_copies(snapshot.table, snapshot.group_table, query.packed, top_k.tobytes())
    _warm_fetch(snapshot, top_k.tobytes())
    _warm_fields(snapshot, query)
    explain(snapshot, query, statistics, False, 0, 0)
    warm_highlights()


def _warm_fetch(snapshot: Snapshot, candidates: bytes) -> None:
    [reader], stored = (
        snapshot.readers,
        StoredFields.of([(Document(id="1").SerializeToString(), b"")]),
    )
    core = SegmentCore(reader.core.segment, reader.core.forward, stored)
    list(fetch(Snapshot([SegmentReader(core, reader.live_docs)]), candidates))


def _warm_fields(snapshot: Snapshot, query: Query) -> None:
    matches = find_matches(snapshot.table, query.packed)
    match_times(snapshot.table, *matches)
    keys = sum_rows(count_values(snapshot.table, *matches, 0))[:, :COUNT].copy()
    list_values(snapshot.table, *matches, keys)
    list_numbers(snapshot.table, *matches, 0)
    snapshot.fields.texts(keys)
    snapshot.fields.top(matches, Ordering(0, False), 1, True, b"")
    snapshot.fields.listing(1, [])
