"""A loaded segment: an immutable core, and a reader that adds deletions and boosts."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wenliu.engine.index.postings import Postings, invert
from wenliu.engine.index.segment import Segment
from wenliu.engine.index.stamps import StampIndex
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.index.tokens import Tokens, encode_forward
from wenliu.engine.query.field_matching import invert_values
from wenliu.engine.query.field_reader import FieldReader
from wenliu.engine.query.segment_view import SegmentView, address_row
from wenliu.engine.query.term_dictionary import DENSE_SHARE, build_dense_rows
from wenliu.engine.query.value_columns import build_columns
from wenliu.engine.query.vocabulary import NO_WORDS, Vocabulary
from wenliu.native.jit import F32, I64, U8, U16, U32, U64, Bools, Records
from wenliu.native.ragged import Ragged

# A smaller segment gets no dense rows: its postings are short enough.
DENSE_DOCUMENTS = 512
# One empty row.
NOT_STORED = StoredFields.of([(b"", b"")])


def forward_index(tokens: Tokens) -> Ragged:
    """A row of token codes for each document, from the tokens of its title and body."""
    codes, bounds = encode_forward(tokens.ids, tokens.bounds)
    return Ragged(codes, bounds[::2].copy())


def _as_bitsets(rows: Records) -> U64:
    """For each row, a bitset of its nonzero items."""
    sets = np.zeros((len(rows), -(-rows.shape[1] // 64) * 8), np.uint8)
    sets[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1, bitorder="little")
    return sets.view(np.uint64)


class Derived(NamedTuple):
    """The arrays that search computes from a segment. `SegmentView` describes them."""

    dense_terms: I64
    dense_rows: U8
    dense_sets: U64
    value_starts: U32
    value_documents: U16
    column_numbers: I64
    value_columns: U16
    # The postings of the duplicate groups alone: see `SegmentReader.group_row`.
    groups: I64
    group_starts: U32
    group_documents: U16


def derive(segment: Segment) -> Derived:
    (_, starts, documents, payloads), fields = segment.postings, segment.fields
    terms = np.zeros(0, np.int64)
    if segment.size >= DENSE_DOCUMENTS:
        terms = np.flatnonzero(np.diff(starts) >= -(-segment.size // DENSE_SHARE))
    rows = build_dense_rows(starts, documents, payloads, terms, segment.size)
    values = invert_values(fields.ordinals, fields.bounds, len(fields.majors))
    columns = build_columns(fields.section_starts, *values, segment.size)
    one_each = np.zeros(segment.size, np.uint8), np.arange(segment.size + 1)
    groups = invert(segment.columns.groups, *one_each)[:3]
    derived: list[Records] = [terms, rows, _as_bitsets(rows), *values, *columns, *groups]
    return Derived(*derived)


class SegmentCore:
    """A segment with its forward index and stored fields, which all its readers share.

    Both are empty for a document that was already deleted when the core was built.
    """

    def __init__(
        self,
        segment: Segment,
        forward: Ragged,
        stored: StoredFields = NOT_STORED,
        vocabulary: Vocabulary = NO_WORDS,
        derived: Derived | None = None,
    ) -> None:
        self.segment, self.forward, self.stored = segment, forward, stored
        # The same stored fields, for reading many. In a file, these always have readahead.
        self.sequential = stored
        self.vocabulary = vocabulary
        self.derived = derived = derived or derive(segment)
        self.fields = FieldReader(segment.fields, derived.value_starts, derived.value_documents)
        self.total_tokens = int(segment.columns.lengths.sum(dtype=np.float64))

    @cached_property
    def stamps(self) -> StampIndex:
        return StampIndex(self.segment.columns.stamps)

    @property
    def loaded_docs(self) -> Bools:
        return np.diff(self.forward.bounds) > 0

    @cached_property
    def num_loaded(self) -> int:
        return int(np.count_nonzero(self.loaded_docs))

    def has(self, documents: Bools) -> bool:
        return bool(self.loaded_docs[documents].all())


class SegmentReader:
    """A core with its live documents and PageRank boosts. A change to those makes a new reader."""

    def __init__(self, core: SegmentCore, live_docs: Bools, boosts: F32 | None = None) -> None:
        self.core, self.live_docs = core, live_docs
        self.boosts = np.ones(len(live_docs), np.float32) if boosts is None else boosts
        self.num_docs = int(np.count_nonzero(live_docs))
        self._view = SegmentView(
            postings=core.segment.postings,
            columns=core.segment.columns,
            dense_terms=core.derived.dense_terms,
            dense_rows=core.derived.dense_rows,
            dense_sets=core.derived.dense_sets,
            fields=core.segment.fields,
            value_starts=core.fields.starts,
            value_documents=core.fields.documents,
            value_ranks=core.fields.ranks,
            column_numbers=core.derived.column_numbers,
            value_columns=core.derived.value_columns,
            forward=core.forward.items,
            forward_bounds=core.forward.bounds,
            documents=core.stored.documents.items,
            document_bounds=core.stored.documents.bounds,
            bodies=core.stored.bodies.items,
            body_bounds=core.stored.bodies.bounds,
            live_docs=_as_bitsets(live_docs[None]),
            boosts=self.boosts,
            max_boost=float(self.boosts.max()),
            num_docs=self.num_docs,
            max_doc=core.segment.size,
            total_tokens=core.total_tokens,
        )
        self.row = address_row(self._view)
        # Each hit's group is looked up in every segment. Unlike the whole term dictionary, this
        # one is small enough to stay in memory.
        own, payloads = core.derived, core.segment.postings.payloads
        groups = Postings(own.groups, own.group_starts, own.group_documents, payloads[:0])
        self.group_row = address_row(
            self._view._replace(postings=groups, dense_terms=own.dense_terms[:0])
        )
