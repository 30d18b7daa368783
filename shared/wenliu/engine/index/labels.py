"""The fields that filters and facets read. A value is indexed as a term, its field as the kind."""

from typing import NamedTuple

import numpy as np

from wenliu.core.batch import Batch
from wenliu.core.text.folding import code_points, fold_all, fold_table
from wenliu.core.text.hashing import span_hash
from wenliu.engine.index.label_values import END, OWNER, START, LabelValues
from wenliu.engine.index.terms import FIRST_LABEL, KIND_BITS, make_key
from wenliu.native.jit import I64, U32, kernel


class Field(NamedTuple):
    filter: str  # its name in queries, if it has one
    facet: str
    column: str  # of LabelValues
    # An id, in which case and script matter.
    exact: bool = False


# A field's position here is stored in its keys: add new ones at the end.
FIELDS = (
    # First, and one for every document: see `Labels.groups`.
    Field("group", "", "group", exact=True),
    Field("id", "", "id", exact=True),
    Field("story", "story", "story", exact=True),
    Field("category", "category", "category"),
    Field("source", "source", "source"),
    Field("lang", "language", "language"),
    Field("is", "", "spam"),
    Field("entity", "entity", "entities"),
    Field("place", "place", "places"),
    Field("", "", "short_places"),
    Field("event", "event", "events"),
    Field("sentiment", "sentiment", "sentiment"),
)
FILTERS = {field.filter: kind for kind, field in enumerate(FIELDS, FIRST_LABEL) if field.filter}
FACETS = {field.facet: kind for kind, field in enumerate(FIELDS, FIRST_LABEL) if field.facet}
# Those of `place` that are a name without its suffix. The facet shows 浙江省, and not also 浙江.
SHORT_PLACES = FACETS["place"] + 1
COUNTED = [*FACETS.values(), SHORT_PLACES]
_EXACT = np.array([False] * FIRST_LABEL + [field.exact for field in FIELDS])


class Labels(NamedTuple):
    """Document `d` owns `bounds[d]` to `bounds[d + 1]`: its distinct keys, by kind."""

    keys: I64
    bounds: I64
    spans: I64  # of each key's value in `text`
    text: str

    @property
    def groups(self) -> I64:
        return self.keys[self.bounds[:-1]]


def batch_labels(batch: Batch) -> Labels:
    values = LabelValues(batch)
    found = [values.columns[field.column] for field in FIELDS]
    rows = np.concatenate(found)
    kinds = np.repeat(np.arange(FIRST_LABEL, len(_EXACT)), [*map(len, found)])
    keys, owners = _keys(kinds, rows, values.chars, fold_table()), rows[:, OWNER]
    # Drop repeated keys within a document: different values may fold to the same key.
    order = np.argsort(owned := keys ^ owners << KIND_BITS)
    kept = np.ones(len(keys), np.bool_)
    kept[order[1:][np.diff(owned[order]) == 0]] = False
    order = np.flatnonzero(kept)
    order = order[np.argsort(owners[order].astype(np.uint16), kind="stable")]
    bounds = np.searchsorted(owners[order], np.arange(len(batch.writes) + 1))
    return Labels(keys[order], bounds, rows.take(order, axis=0)[:, START:], values.text)


def label_key(kind: int, value: str) -> int:
    rows = np.array([(0, 0, len(value))])
    return int(_keys(np.array([kind]), rows, code_points(value), fold_table())[0])


@kernel
def _keys(kinds: I64, rows: I64, text: U32, table: U32) -> I64:
    """Each row's term key: the hash of its span of `text`, folded unless its kind is exact.

    `rows` are (OWNER, START, END), with spans inside `text`. `table` is the fold table.
    """
    lengths = np.empty(len(rows), np.int32)
    size = 0
    for at in range(len(rows)):
        lengths[at] = rows[at, END] - rows[at, START]
        size += lengths[at]
    joined, size = np.empty(size, np.uint32), 0
    for row in rows:
        for code in text[row[START] : row[END]]:
            joined[size], size = code, size + 1
    chars, _, _, bounds = fold_all(joined, lengths, table)
    keys = np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        if _EXACT[kinds[at]]:
            state = span_hash(text, rows[at, START], rows[at, END])
        else:
            state = span_hash(chars, bounds[at], bounds[at + 1])
        keys[at] = make_key(state, kinds[at])
    return keys
