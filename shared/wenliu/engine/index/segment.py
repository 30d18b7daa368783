"""A segment: the immutable index of some documents of one partition and one collection."""

import os
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.ids import id_hashes
from wenliu.core.text.folding import Folded
from wenliu.engine.index.columns import Columns, FieldTable
from wenliu.engine.index.field_table import build_field_table, merge_field_tables
from wenliu.engine.index.labels import batch_labels
from wenliu.engine.index.metadata import own_values
from wenliu.engine.index.postings import MAX_DOCUMENTS, Postings, invert, merge_postings
from wenliu.engine.index.searched import Weights, indexed_text, indexed_word_sizes
from wenliu.engine.index.terms import KIND_MASK, count_terms
from wenliu.engine.index.tokens import Tokens, tokenize
from wenliu.engine.index.vectors import document_vectors, no_vectors
from wenliu.engine.index.weights import COSINE_WEIGHTS, LOG_FREQUENCIES
from wenliu.errors import InvalidInput
from wenliu.native.jit import F32, I64, U8, Bools, kernel
from wenliu.native.ragged import Ragged, take_rows
from wenliu.v1.document_pb2 import Document


class Segment(NamedTuple):
    postings: Postings
    columns: Columns
    ids: Ragged  # qualified, in UTF-8
    fields: FieldTable
    searched: Ragged  # the text that was indexed after each body, in UTF-16
    vectors: Ragged  # quantised; the rows are empty if the segment is not scored

    @property
    def size(self) -> int:
        return len(self.columns.stamps)


class Indexed(NamedTuple):
    """A batch's segment, with the text that it was made from."""

    folded: Folded
    tokens: Tokens
    segment: Segment


def build_segment(batch: Batch, weights: Weights, scored: bool = True) -> Indexed:
    """Index every write of the batch, in order. Only a `scored` segment needs the WORDS column."""
    _check_size(len(batch.writes))
    documents, own = batch.documents, own_values(batch.documents)
    text = indexed_text(batch, own, weights)
    tokens = tokenize(text.folded)
    sizes = (
        indexed_word_sizes(batch, text, tokens) if scored else np.zeros(len(tokens.ids), np.uint8)
    )
    labels = batch_labels(batch)
    keys, payloads, bounds = count_terms(
        tokens.ids, sizes, tokens.bounds, labels.keys, labels.bounds
    )
    columns = Columns(
        stamps=np.frombuffer(bytearray(os.urandom(8 * len(documents))), np.int64),
        identities=id_hashes(batch.qualified_ids).view(np.int64),
        groups=labels.groups,
        times=np.array([_time(document) for document in documents], np.int64),
        lengths=np.diff(tokens.bounds[::2]).astype(np.float32),
        norms=_norms(keys, payloads, bounds),
        spam=np.array([document.spam for document in documents], np.bool_),
    )
    ids = list(map(str.encode, batch.qualified_ids))
    segment = Segment(
        invert(keys, payloads, bounds),
        columns,
        Ragged.of_bytes(ids),
        build_field_table(own, labels),
        text.searched,
        document_vectors(tokens, sizes) if scored else no_vectors(len(documents)),
    )
    return Indexed(text.folded, tokens, segment)


def merge_segments(segments: Sequence[Segment], keep: Sequence[Bools]) -> Segment:
    """Concatenate the segments, with only the documents that are set in each one's `keep`."""
    kept = np.concatenate(keep)
    _check_size(int(kept.sum()))
    sizes = [segment.size for segment in segments]
    source_of = np.repeat(np.arange(len(segments)), sizes)[kept]
    rows = np.concatenate([np.flatnonzero(own) for own in keep])
    postings, columns, ids, fields, searched, vectors = zip(*segments, strict=True)
    return Segment(
        merge_postings(postings, keep),
        Columns(*(np.concatenate(column)[kept] for column in zip(*columns, strict=True))),
        take_rows(ids, source_of, rows),
        merge_field_tables(fields, keep),
        take_rows(searched, source_of, rows),
        take_rows(vectors, source_of, rows),
    )


def _check_size(documents: int) -> None:
    if documents > MAX_DOCUMENTS:
        raise InvalidInput(f"a segment holds {MAX_DOCUMENTS:,} documents, not {documents:,}")


def _time(document: Document) -> int:
    written = document.published or document.ingested
    return round(datetime.fromisoformat(written).timestamp() * 1000) if written else 0


@kernel
def _norms(keys: I64, payloads: U8, bounds: I64) -> F32:
    """The L2 norm of each document's log term frequencies, or 1 if it has no terms.

    Document `d` has the terms `bounds[d]` to `bounds[d + 1]` of `keys` and `payloads`.
    """
    norms = np.empty(len(bounds) - 1, np.float32)
    for document in range(len(norms)):
        total = np.float32(0)
        for term in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            weight = COSINE_WEIGHTS[keys[term] & KIND_MASK] * LOG_FREQUENCIES[payloads[term]]
            total += weight * weight
        norms[document] = np.sqrt(total) if total else 1
    return norms
