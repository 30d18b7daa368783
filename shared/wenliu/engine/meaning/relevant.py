"""The documents that are relevant to a question, as a snapshot in which all others are deleted.

Filters, facets, sorts and exports then work on it as on any snapshot. What is relevant depends on
the whole collection and not on the filter, so a facet's count is the total with that filter.
"""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from wenliu.engine.meaning.scoring import COVERAGE_PLACE, Scorer
from wenliu.engine.query.collector import BY_SCORE, collect, new_top_k
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_counts import find_matches
from wenliu.engine.query.field_search import FieldSearch
from wenliu.engine.query.ranking import Ranked
from wenliu.engine.query.segment_reader import SegmentReader
from wenliu.engine.query.segment_view import ROW_SIZE, SegmentView, open_view
from wenliu.engine.query.snapshot import Snapshot
from wenliu.native.checks import data_address
from wenliu.native.deadlines import check_deadline
from wenliu.native.jit import F32, I64, U16, U64, Records, as_int64, kernel
from wenliu.native.memory import from_bytes, to_bytes

# A match scores this share of the best of the leaders, within these bounds.
CUTOFF_SHARE, LOWEST_CUTOFF, HIGHEST_CUTOFF = 0.35, 0.12, 0.4
# The best match of a passage is often the passage itself.
PASSAGE_CUTOFF_SHARE = 0.2

LEADER = np.dtype([("coverage", "f4"), ("score", "f4")])


def _column(name: str) -> int:
    """Where a field is in a row of the table. It must be among the last, which are not nested."""
    kinds = [*SegmentView.__annotations__.values()][SegmentView._fields.index(name) :]
    return ROW_SIZE - sum(1 if kind in (int, float) else 2 for kind in kinds)


_LIVE_DOCS, _NUM_DOCS = _column("live_docs"), _column("num_docs")


class Relevance:
    """Keeps each segment's candidates, since the phases of a search all need them."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self._known = WeakKeyDictionary[SegmentReader, Records]()

    def candidates(self, reader: SegmentReader) -> Records:
        if (rows := self._known.get(reader)) is None:
            rows = self.scorer.candidates(reader)
            # A kernel that was stopped leaves wrong scores, which must not be kept.
            check_deadline()
            self._known[reader] = rows
        return rows

    def leaders(self, snapshot: Snapshot) -> Records:
        """The documents of the highest coverage, which settle the cut-offs."""
        leaders = np.zeros(COVERAGE_PLACE, LEADER)
        for reader in snapshot.readers:
            _add_leaders(self.candidates(reader), leaders)
        return leaders

    def cutoffs(self, of_shards: Iterable[Records]) -> tuple[float, float]:
        """The least score and the least coverage of a match."""
        leaders = np.sort(np.concatenate([*of_shards]))[-COVERAGE_PLACE:]
        share = PASSAGE_CUTOFF_SHARE if self.scorer.mix.is_passage else CUTOFF_SHARE
        score = np.clip(share * leaders["score"].max(), LOWEST_CUTOFF, HIGHEST_CUTOFF)
        return float(score), self.scorer.mix.coverage_share * float(leaders["coverage"][0])


class RelevantSnapshot(Snapshot):
    """Its queries are only filters."""

    def __init__(
        self, whole: Snapshot, relevance: Relevance, score: float, coverage: float = 0.0
    ) -> None:
        self.relevance, self.readers, self.table = relevance, whole.readers, whole.table.copy()
        self.group_table = whole.group_table
        self._candidates = [relevance.candidates(reader) for reader in self.readers]
        # The table holds their addresses.
        self._live_docs = [np.zeros(size, np.uint64) for size in self.table[:, _LIVE_DOCS + 1]]
        for row, rows, bits in zip(self.table, self._candidates, self._live_docs, strict=True):
            row[_LIVE_DOCS] = data_address(bits, U64)
            row[_NUM_DOCS] = _set_relevant(rows, score, coverage, bits)
        self.fields = FieldSearch(self.table, [reader.core.fields for reader in self.readers])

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
        documents, bounds = find_matches(self.table, query.packed)
        scores = np.empty(len(documents), np.float32)
        for rows, first, last in zip(self._candidates, bounds, bounds[1:], strict=False):
            _copy_scores(rows, documents[first:last], scores[first:last])
        top = _rank_scored(self.table, documents, bounds, scores, depth, order, collapse, excluded)
        return top, len(documents), statistics


@kernel
def _add_leaders(rows: Records, leaders: Records) -> None:
    """Insertion-sort into `leaders`, which descend by coverage and then by score."""
    for row in rows:
        own, at = (row["coverage"], row["score"]), len(leaders)
        while at and own > (leaders[at - 1]["coverage"], leaders[at - 1]["score"]):
            at -= 1
            if at + 1 < len(leaders):
                leaders[at + 1] = leaders[at]
            leaders[at]["coverage"], leaders[at]["score"] = own


@kernel
def _set_relevant(rows: Records, score: float, coverage: float, bitset: U64) -> int:
    """Set the bits of the candidates that reach both cut-offs, and count them."""
    count = 0
    for row in rows:
        relevant = (row["score"] >= score) & (row["coverage"] >= coverage)
        bitset[row["document"] >> 6] |= np.uint64(relevant) << np.uint64(row["document"] & 63)
        count += relevant
    return count


@kernel
def _copy_scores(rows: Records, documents: U16, scores: F32) -> None:
    """Both ascend by document, and `rows` has all of `documents`."""
    at = 0
    for row in rows:
        if at < len(documents):
            scores[at] = row["score"]
            at += row["document"] == documents[at]


@kernel
def _rank_scored(
    table: I64,
    documents: U16,
    bounds: I64,
    scores: F32,
    depth: int,
    order: int,
    collapse: bool,
    excluded: bytes,
) -> bytes:
    """The packed top candidates of the matches, which have these scores before their boosts."""
    top_k = new_top_k(depth, order, collapse, from_bytes(excluded, np.int64))
    for segment in range(len(table) if depth else 0):
        own = slice(bounds[segment], bounds[segment + 1])
        collect(table, segment, documents[own], scores[own], top_k)
    rows = top_k.rows[: top_k.used[0]]
    for at in range(len(rows)):
        row = rows[at]
        row["score"] *= open_view(table, as_int64(row["segment"])).boosts[row["document"]]
    return to_bytes(rows)
