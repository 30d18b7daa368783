"""Segments in memory, as they stood at one moment. Nothing in a snapshot ever changes."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from wenliu.core.batch import Batch
from wenliu.engine.index.fresh import index_for_matching
from wenliu.engine.index.segment import Segment
from wenliu.engine.index.stamps import Stamps
from wenliu.engine.index.stored import document_of
from wenliu.engine.index.tokens import Tokens, spell
from wenliu.engine.query.collector import BY_SCORE
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.ranking import Ranked, measure, rank
from wenliu.engine.query.scoring import FIRST_TERM
from wenliu.engine.query.views import DENSE_SHARE, ROW_SHAPE, View, address_row, spread_terms
from wenliu.errors import InvalidInput
from wenliu.native.jit import F32, I64, U64, Bools, Records, entry_point
from wenliu.native.ragged import Ragged
from wenliu.v1.document_pb2 import Document

# In a smaller segment, postings are short enough as they are.
DENSE_DOCUMENTS = 512


def spell_documents(tokens: Tokens) -> Ragged:
    """The units of each document, from the tokens of its two texts."""
    units, bounds = spell(tokens.ids, tokens.bounds)
    return Ragged(units, bounds[::2].copy())


def _as_sets(rows: Records) -> U64:
    """Each row's nonzero places, as bits."""
    sets = np.zeros((len(rows), -(-rows.shape[1] // 64) * 8), np.uint8)
    sets[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1, bitorder="little")
    return sets.view(np.uint64)


class Loaded:
    """A segment with its documents' units and records, which are empty for any that were dead."""

    def __init__(self, segment: Segment, units: Ragged, records: Records) -> None:
        """`records` holds `bytes`, which a merged segment shares with its parts."""
        self.segment, self.units, self.records = segment, units, records
        self.tokens = int(segment.columns.lengths.sum(dtype=np.float64))
        _, starts, documents, payloads = segment.postings
        terms = np.zeros(0, np.int64)
        if segment.size >= DENSE_DOCUMENTS:
            terms = np.flatnonzero(np.diff(starts) >= -(-segment.size // DENSE_SHARE))
        rows = spread_terms(starts, documents, payloads, terms, segment.size)
        self.dense = terms, rows, _as_sets(rows)

    @cached_property
    def stamps(self) -> Stamps:
        return Stamps(self.segment.columns.stamps)

    @property
    def filled(self) -> Bools:
        return np.diff(self.units.bounds) > 0

    def has(self, documents: Bools) -> bool:
        return bool(self.filled[documents].all())

    def document(self, number: int) -> Document:
        return document_of(self.records[number])


class Part:
    """A loaded segment with what changes: who is alive, and by what PageRank multiplies a score."""

    def __init__(self, loaded: Loaded, alive: Bools, boosts: F32 | None = None) -> None:
        self.loaded, self.alive = loaded, alive
        self.boosts = np.ones(len(alive), np.float32) if boosts is None else boosts
        self.count = int(np.count_nonzero(alive))
        postings, columns, _, facets = loaded.segment
        changing = _as_sets(alive[None]), self.boosts, self.boosts.max(), self.count
        self._view = View._make(
            [*postings, *loaded.dense, *columns, *facets, *loaded.units, *changing, loaded.tokens]
        )
        self.row = address_row(self._view)


class Snapshot:
    def __init__(self, parts: Sequence[Part]) -> None:
        # The largest first: its best set a bar that spares work in the others.
        self.parts = sorted(parts, key=lambda part: -part.count)
        rows = [part.row for part in self.parts]
        self.table: I64 = np.array(rows, np.int64).reshape(-1, *ROW_SHAPE)

    def measure(self, query: Query) -> bytes:
        """The statistics of the query's terms. Those of several snapshots add up."""
        return measure(self.table, query.packed)

    def rank(
        self,
        query: Query,
        depth: int,
        order: int = BY_SCORE,
        fold: bool = True,
        cosine: bool = False,
        shortlist: bool = False,
        total: bool = True,
        statistics: bytes = b"",
        excluded: bytes = b"",
    ) -> Ranked:
        """By its own statistics, unless it is given others. `excluded` groups are no candidates.

        Without `total`, matches are counted only where that costs nothing.
        """
        if statistics and len(statistics) != 8 * (FIRST_TERM + len(query.program.payloads)):
            raise InvalidInput("the page token is not from this search")
        return _rank()(
            self.table,
            query.packed,
            depth,
            order,
            fold,
            cosine,
            shortlist,
            total,
            statistics,
            excluded,
        )


def snapshot_of(batch: Batch) -> Snapshot:
    """For matching only: it holds no records."""
    tokens, segment = index_for_matching(batch)
    units = spell_documents(tokens)
    loaded = Loaded(segment, units, records=np.empty(0, object))
    return Snapshot([Part(loaded, np.array([not write.delete for write in batch.writes]))])


@cache
def _rank() -> Callable[..., Ranked]:
    return entry_point(rank, Snapshot([]).table, b"", 0, 0, *[True] * 4, b"", b"")
