"""The documents that are relevant to a question, as a snapshot in which all others are deleted.

Filters, facets, sorts and exports then work on it as on any snapshot. What is relevant depends on
the whole collection and not on the filter, so a facet's count is the total with that filter.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from wenliu.engine.meaning.scoring import FirstPass, Scorer
from wenliu.engine.query.collector import BY_SCORE, collect, new_top_k
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_counts import find_matches
from wenliu.engine.query.ranking import Ranked
from wenliu.engine.query.segment_reader import SegmentReader
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.snapshot import Snapshot
from wenliu.native.jit import F32, I64, U16, as_int64, kernel
from wenliu.native.memory import from_bytes, to_bytes

# The cut-off is this share of the best first-pass score, within these bounds.
CUTOFF_SHARE, LOWEST_CUTOFF, HIGHEST_CUTOFF = 0.5, 0.12, 0.3
# A document needs this share of the cut-off from its first pass, so it always has a word to show.
FIRST_PASS_SHARE = 0.2


def cutoff_for(best: float) -> float:
    return min(max(CUTOFF_SHARE * best, LOWEST_CUTOFF), HIGHEST_CUTOFF)


class _Narrowed(NamedTuple):
    cutoff: float
    reader: SegmentReader  # its live documents are the relevant ones, and its boosts their scores


class Relevance:
    """Keeps each segment's scores, since the phases of a search all need them."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self._first = WeakKeyDictionary[SegmentReader, FirstPass]()
        self._narrowed = WeakKeyDictionary[SegmentReader, _Narrowed]()

    def best(self, snapshot: Snapshot) -> float:
        """The highest score of the first pass."""
        return max((float(self.first_pass(r).best.max()) for r in snapshot.readers), default=0)

    def first_pass(self, reader: SegmentReader) -> FirstPass:
        if not (first := self._first.get(reader)):
            first = self._first[reader] = self.scorer.first_pass(reader)
        return first

    def narrow(self, reader: SegmentReader, cutoff: float) -> SegmentReader:
        if not (known := self._narrowed.get(reader)) or known.cutoff != cutoff:
            first = self.first_pass(reader)
            documents = np.flatnonzero(first.best > FIRST_PASS_SHARE * cutoff).astype(np.uint16)
            scores = np.zeros_like(first.best)
            if len(documents):
                scores[documents] = self.scorer.parts(reader, first, documents).mixed()
            narrowed = SegmentReader(reader.core, scores >= cutoff, scores * reader.boosts)
            known = self._narrowed[reader] = _Narrowed(cutoff, narrowed)
        return known.reader


class RelevantSnapshot(Snapshot):
    """Its queries are only filters."""

    def __init__(self, snapshot: Snapshot, relevance: Relevance, cutoff: float) -> None:
        self.relevance = relevance
        self.originals = {reader.core: reader for reader in snapshot.readers}
        super().__init__([relevance.narrow(reader, cutoff) for reader in snapshot.readers])

    def rank(
        self,
        query: Query,
        depth: int,
        order: int = BY_SCORE,
        collapse: bool = True,
        cosine: bool = False,
        rescore: bool = False,
        total: bool = True,
        statistics: bytes = b"",
        excluded: bytes = b"",
    ) -> Ranked:
        matches = find_matches(self.table, query.packed)
        top = _rank_by_boost(self.table, *matches, depth, order, collapse, excluded)
        return top, len(matches[0]), statistics


@kernel
def _rank_by_boost(
    table: I64, documents: U16, bounds: I64, depth: int, order: int, collapse: bool, excluded: bytes
) -> bytes:
    """The packed top candidates of the matches, where a document's boost is its whole score."""
    top_k = new_top_k(depth, order, collapse, from_bytes(excluded, np.int64))
    ones: F32 = np.ones(len(documents), np.float32)
    for segment in range(len(table) if depth else 0):
        collect(table, segment, documents[bounds[segment] : bounds[segment + 1]], ones, top_k)
    rows = top_k.rows[: top_k.used[0]]
    for at in range(len(rows)):
        row = rows[at]
        row["score"] = open_view(table, as_int64(row["segment"])).boosts[row["document"]]
    return to_bytes(rows)
