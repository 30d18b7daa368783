"""Segments in memory, as they stood at one moment. Nothing in a snapshot ever changes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wenliu.index.ragged import Ragged
from wenliu.index.segment import Segment
from wenliu.index.stamps import Stamps
from wenliu.index.stored import document_of
from wenliu.index.tokens import Tokens, spell
from wenliu.kernels import F32, I64, U64, Bools, Records
from wenliu.query.compiler import Query
from wenliu.query.ranking import measure
from wenliu.query.views import DENSE_SHARE, View, address_row, find_terms, spread_terms
from wenliu.v1.document_pb2 import Document

# In a smaller segment, postings are short enough as they are.
DENSE_DOCUMENTS = 512
NO_KEYS = np.zeros(0, np.int64)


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

    def __init__(self, segment: Segment, units: Ragged, records: Ragged) -> None:
        self.segment, self.units, self.records = segment, units, records
        self.tokens = int(segment.columns.lengths.sum(dtype=np.float64))
        _, starts, documents, payloads = segment.postings
        terms = NO_KEYS
        if segment.size >= DENSE_DOCUMENTS:
            terms = np.flatnonzero(np.diff(starts) >= -(-segment.size // DENSE_SHARE))
        rows = spread_terms(starts, documents, payloads, terms, segment.size)
        self.dense = terms, rows, _as_sets(rows)

    @cached_property
    def stamps(self) -> Stamps:
        return Stamps(self.segment.columns.stamps)

    @property
    def filled(self) -> Bools:
        return np.diff(self.records.bounds) > 0

    def has(self, documents: Bools) -> bool:
        return bool(self.filled[documents].all())

    def document(self, number: int) -> Document:
        return document_of(self.records.row(number).data)


class Part:
    """A loaded segment with what changes: who is alive, and by what PageRank multiplies a score."""

    def __init__(self, loaded: Loaded, alive: Bools, boosts: F32 | None = None) -> None:
        self.loaded, self.alive = loaded, alive
        self.boosts = np.ones(len(alive), np.float32) if boosts is None else boosts
        self.count = int(np.count_nonzero(alive))
        postings, columns, _, facets = loaded.segment
        changing = _as_sets(alive[None]), self.boosts, self.boosts.max(keepdims=True)
        self._view = View._make(
            [*postings, *loaded.dense, *columns, *facets, *loaded.units, *changing]
        )
        self.row = address_row(self._view)


class Snapshot:
    def __init__(self, parts: Sequence[Part]) -> None:
        # The largest first: its best set a bar that spares work in the others.
        self.parts = sorted(parts, key=lambda part: -part.count)
        rows = [part.row for part in self.parts]
        self.table: I64 = np.array(rows, np.int64).reshape(-1, len(View._fields), 2)
        # With the dead, as in the counts of each term.
        self._documents = sum(len(part.alive) for part in parts)
        self._tokens = sum(part.loaded.tokens for part in parts)

    def measure(self, query: Query) -> tuple[I64, I64]:
        """Where the query's terms are, and their statistics."""
        found = find_terms(self.table, query.program.keys)
        return found, measure(found, len(query.program.payloads), self._documents, self._tokens)
