"""Runs each kernel of a search once, so that none is compiled or loaded while a user waits."""

import numpy as np

from wenliu.core.batch import Batch
from wenliu.engine.query.collector import CANDIDATE, merge_top
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.explanation import explain
from wenliu.engine.query.highlights import warm_highlights
from wenliu.engine.query.matching import list_labels, list_matches
from wenliu.engine.query.rescore import rescore_window, window_suffices
from wenliu.engine.query.snapshot import snapshot_of
from wenliu.v1.document_pb2 import Document


def warm_search() -> None:
    document = Document(text="one two three")
    snapshot, query = snapshot_of(Batch.of([document])), Query(document.text)
    statistics = np.frombuffer(bytearray(snapshot.term_statistics(query)), np.int64)
    top_k = np.frombuffer(bytearray(snapshot.rank(query, 1)[0]), CANDIDATE)
    window_suffices(merge_top(top_k, rescore_window(1), True), 1)
    list_labels(snapshot.table, list_matches(snapshot.table, query.program), 0)
    explain(snapshot, query, statistics, False, 0, 0)
    warm_highlights()
