"""Own fields that a collection searches as text. They are indexed as if they followed the body.

A weight repeats a field, which is how BM25F counts both its terms and its length.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.columns import WORDS
from wenliu.core.text.folding import Folded, fold
from wenliu.core.text.utf16 import to_utf16
from wenliu.engine.index.field_values import field_of, fields_of
from wenliu.engine.index.metadata import HOLDS_FIELDS, OwnValues
from wenliu.engine.index.stored_fields import StoredFields
from wenliu.engine.index.terms import word_sizes
from wenliu.engine.index.tokens import Tokens
from wenliu.native.jit import I64, U8
from wenliu.native.ragged import Ragged
from wenliu.nlp.segmenter.decoding import as_matrix
from wenliu.nlp.segmenter.segmenter import Segmenter

MAX_WEIGHT = 10
MAX_SEARCHED_FIELDS = 32
# Before each value. It is a token, so that no phrase runs from one value into the next.
_SEPARATOR = "\N{SYMBOL FOR RECORD SEPARATOR}"

# By the field's name.
Weights = Mapping[str, int]
NO_WEIGHTS: Weights = MappingProxyType({})


class IndexedText(NamedTuple):
    folded: Folded  # of the titles, and of the bodies with the weighted fields after them
    weighted: list[str]  # those fields, for each document; empty if no document has any
    searched: Ragged  # the same with each value once, in UTF-16


def indexed_text(batch: Batch, own: OwnValues, weights: Weights) -> IndexedText:
    size = len(batch.documents)
    by_field = {field_of(name): weight for name, weight in weights.items()}
    by_name = np.array([by_field.get(f, 0) for f in fields_of(own.names)] if weights else [], int)
    if not by_name.any():
        return IndexedText(batch.folded, [], Ragged.of(np.zeros(0, np.uint8), np.zeros(size, int)))
    once, weighted = [""] * size, [""] * size
    rows = np.column_stack([own.owners, own.text_of, by_name[own.name_of]])
    for owner, at, weight in rows[rows[:, -1] > 0].tolist():
        if own.texts[at] != HOLDS_FIELDS:
            once[owner] += _SEPARATOR + own.texts[at]
            weighted[owner] += (_SEPARATOR + own.texts[at]) * weight
    texts = batch.texts.copy()
    texts[1::2] = map(str.__add__, texts[1::2], weighted)
    return IndexedText(fold(texts), weighted, Ragged.of_bytes([*map(to_utf16, once)]))


def with_searched(stored: StoredFields, searched: Ragged, documents: I64) -> StoredFields:
    """The stored fields of these documents, with each body extended as when it was indexed."""
    if not len(searched.items):
        return stored
    own = enumerate(documents.tolist())
    bodies = [b"".join([stored.bodies.row(at).data, searched.row(n).data]) for at, n in own]
    return stored._replace(bodies=Ragged.of_bytes(bodies))


def indexed_word_sizes(batch: Batch, text: IndexedText, tokens: Tokens) -> U8:
    """`word_sizes` by the batch's WORDS column, and by the shipped segmenter in the fields."""
    places = tokens.starts, tokens.bounds, text.folded.bounds
    sizes = word_sizes(*places, as_matrix(batch[WORDS]), batch[WORDS].bounds)
    if text.weighted:
        fields = [""] * (2 * len(text.weighted))
        fields[1::2] = text.weighted
        words = Segmenter().words(fold(fields))
        rows = as_matrix(words).copy()
        rows[:, :2] += np.diff(batch.folded.bounds).repeat(np.diff(words.bounds))[:, None]
        sizes += word_sizes(*places, rows, words.bounds)
    return sizes
