"""Runs each kernel of a search once, so that none is compiled or loaded while a user waits."""

from wenliu.query.collecting import combine
from wenliu.query.compiler import compile_query
from wenliu.query.explanation import explain
from wenliu.query.highlights import describe
from wenliu.query.matching import list_labels, list_matches
from wenliu.query.ranking import Wanted, rank
from wenliu.query.shortlist import is_enough, shortlist_depth
from wenliu.query.snapshot import NO_KEYS
from wenliu.query.standing import snapshot_of
from wenliu.stream.batch import Batch
from wenliu.v1.document_pb2 import Document


def warm_search() -> None:
    document = Document(text="one two three")
    snapshot, query = snapshot_of(Batch.of([document])), compile_query(document.text)
    found, statistics = snapshot.measure(query)
    best, _ = rank(snapshot.table, query.program, found, statistics, Wanted(1), NO_KEYS)
    is_enough(combine(best, shortlist_depth(1), True), 1)
    list_labels(snapshot.table, list_matches(snapshot.table, query.program), 0)
    explain(snapshot, query, statistics, False, 0, 0)
    describe(query, [document])
