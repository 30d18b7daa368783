"""A point-in-time, immutable set of segment readers, like tantivy's Searcher."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from wenliu.core.batch import Batch
from wenliu.engine.index.batch_segment import index_for_matching
from wenliu.engine.query.collector import BY_SCORE
from wenliu.engine.query.compiler import Query
from wenliu.engine.query.field_search import FieldSearch
from wenliu.engine.query.ranking import Ranked, rank, term_statistics
from wenliu.engine.query.scoring import DOCUMENTS, FIRST_TERM
from wenliu.engine.query.segment_reader import SegmentCore, SegmentReader, forward_index
from wenliu.engine.query.segment_view import ROW_SIZE
from wenliu.errors import InvalidInput
from wenliu.native.jit import I64, entry_point


class Snapshot:
    def __init__(self, readers: Sequence[SegmentReader]) -> None:
        # The largest first: its hits raise the threshold, which saves work in the others.
        self.readers = sorted(readers, key=lambda reader: -reader.num_docs)
        self.table = _table([reader.row for reader in self.readers])
        self.group_table = _table([reader.group_row for reader in self.readers])
        self.fields = FieldSearch(self.table, [reader.core.fields for reader in self.readers])

    def term_statistics(self, query: Query) -> bytes:
        """The statistics of the query's terms. Those of several snapshots add up."""
        return term_statistics(self.table, query.packed)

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
        """The top `depth` matches, scored by its own statistics unless it is given others.

        `collapse` keeps one hit for each duplicate group, and `excluded` groups give none. With
        `rescore`, hits are chosen by the rarest terms and then scored in full. Without `total`,
        matches are counted only where that costs nothing.
        """
        if statistics:
            check_statistics(statistics, len(query.program.payloads))
        return _rank()(
            self.table,
            query.packed,
            depth,
            order,
            collapse,
            cosine,
            rescore,
            total,
            statistics,
            excluded,
        )


def _table(rows: list[I64]) -> I64:
    return np.array(rows, np.int64).reshape(-1, ROW_SIZE)


def check_statistics(packed: bytes, terms: int) -> None:
    """They may come from a page token. Impossible counts would give scores that are not numbers."""
    counts = memoryview(packed).cast("q") if len(packed) == 8 * (FIRST_TERM + terms) else [-1]
    in_range = min(counts) >= 0 and max(counts) < 1 << 48 and counts[DOCUMENTS] < 1 << 32
    if not in_range or max(counts[FIRST_TERM:], default=0) > counts[DOCUMENTS]:
        raise InvalidInput("the page token is not from this search")


def snapshot_of(batch: Batch) -> Snapshot:
    """For matching only: it holds no records."""
    _, tokens, segment = index_for_matching(batch)
    core = SegmentCore(segment, forward_index(tokens))
    return Snapshot([SegmentReader(core, np.array([not write.delete for write in batch.writes]))])


@cache
def _rank() -> Callable[..., Ranked]:
    return entry_point(rank, Snapshot([]).table, b"", 0, 0, *[True] * 4, b"", b"")
