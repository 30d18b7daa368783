"""Runs each kernel of a search once, so that none is compiled or loaded while a user waits."""

import numpy as np

from wenliu.query.collecting import CANDIDATE, combine
from wenliu.query.compiler import Query
from wenliu.query.explanation import explain
from wenliu.query.highlights import warm_highlights
from wenliu.query.matching import list_labels, list_matches
from wenliu.query.shortlist import is_enough, shortlist_depth
from wenliu.query.standing import snapshot_of
from wenliu.stream.batch import Batch
from wenliu.v1.document_pb2 import Document


def warm_search() -> None:
    document = Document(text="one two three")
    snapshot, query = snapshot_of(Batch.of([document])), Query(document.text)
    statistics = np.frombuffer(bytearray(snapshot.measure(query)), np.int64)
    best = np.frombuffer(bytearray(snapshot.rank(query, 1)[0]), CANDIDATE)
    is_enough(combine(best, shortlist_depth(1), True), 1)
    list_labels(snapshot.table, list_matches(snapshot.table, query.program), 0)
    explain(snapshot, query, statistics, False, 0, 0)
    warm_highlights()
