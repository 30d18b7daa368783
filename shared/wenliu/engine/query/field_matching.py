"""Finds values in a segment's field table, and the documents that have them."""

import numpy as np

from wenliu.engine.index.columns import FieldTable
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.value_columns import column_of
from wenliu.native.intrinsics import popcount, trailing_zeros
from wenliu.native.jit import I64, U16, U32, U64, Records, as_int64, kernel, noalloc, noalloc_inline

_ONE = np.uint64(1)
# Reading one document's values costs about as much as setting the bits of this many postings,
# or of that many if they are in a column.
_POSTINGS_PER_CHECK, _POSTINGS_PER_ITEM = 24, 3


@kernel
def invert_values(ordinals: U32, bounds: I64, values: int) -> tuple[U32, U16]:
    """Where each value's documents start, and the documents: a counting sort."""
    starts = np.zeros(values + 2, np.uint32)
    for ordinal in ordinals:
        starts[ordinal + 2] += 1
    for value in range(values):
        starts[value + 2] += starts[value + 1]
    documents = np.empty(len(ordinals), np.uint16)
    for document in range(len(bounds) - 1):
        for ordinal in ordinals[bounds[document] : bounds[document + 1]]:
            documents[starts[ordinal + 1]] = document
            starts[ordinal + 1] += 1
    return starts[: values + 1], documents


@noalloc_inline
def section_index(fields: FieldTable, section: int) -> int:
    """The index of the first section that is this one or later, or else the count of sections."""
    low, high = 0, len(fields.sections)
    while low < high:
        middle = (low + high) >> 1
        if fields.sections[middle] < section:
            low = middle + 1
        else:
            high = middle
    return low


@noalloc_inline
def ordinal_bounds(fields: FieldTable, section: int, end: int) -> tuple[int, int]:
    """The ordinals of the sections from `section` until `end`."""
    starts = fields.section_starts
    return starts[section_index(fields, section)], starts[section_index(fields, end)]


@noalloc_inline
def first_ordinal(fields: FieldTable, low: int, high: int, major: int, minor: int) -> int:
    """The first ordinal from `low` until `high`, in one section, with this key or a later one."""
    while low < high:
        middle = (low + high) >> 1
        own = fields.majors[middle]
        if own < major or (own == major and fields.minors[middle] < minor):
            low = middle + 1
        else:
            high = middle
    return low


@noalloc
def push_field_range(table: I64, segment: int, step: Records, sets: U64, unverified: U64) -> None:
    """Fill the bitsets `sets[0]` and `sets[1]` with a FIELD_RANGE's possible and sure matches.

    Both must start empty. A range with few postings is read from them. Otherwise it waits for other
    clauses to narrow `unverified`, and reads the values of those documents, like Lucene's
    IndexOrDocValuesQuery.
    """
    view, possible, sure = open_view(table, segment), sets[0], sets[1]
    fields, section, minors = view.fields, as_int64(step["flags"]), as_int64(step["slop"])
    first, high = ordinal_bounds(fields, section, section + 1)
    low = first_ordinal(fields, first, high, as_int64(step["first"]), minors >> 32)
    high = first_ordinal(fields, low, high, as_int64(step["last"]), (minors << 32 >> 32) + 1)
    documents = view.value_documents[view.value_starts[low] : view.value_starts[high]]
    if not len(documents):
        return
    column, checks = column_of(table, segment, section_index(fields, section)), 0
    for word in range(len(sure)):
        checks += popcount(unverified[word])
    cost = _POSTINGS_PER_ITEM if len(column) else _POSTINGS_PER_CHECK
    if len(documents) <= cost * checks + 4 * len(sure):
        for document in documents:
            sure[np.uint64(document) >> np.uint64(6)] |= _ONE << np.uint64(document & 63)
        for word in range(len(sure)):
            possible[word] = sure[word]
        return
    least, span = np.uint64(low - first + 1), np.uint64(high - low)
    for word in range(len(sure) if checks else 0):
        bits, matches = unverified[word], np.uint64(0)
        while bits:
            place = np.uint64(trailing_zeros(bits))
            bits &= bits - _ONE
            document, found = np.uint64(64 * word) + place, False
            if len(column):
                found = column[document] - least < span
            else:
                for at in range(fields.bounds[document], fields.bounds[document + _ONE]):
                    ordinal = fields.ordinals[np.uint64(at)]
                    found |= (ordinal >= low) & (ordinal < high)
            matches |= np.uint64(found) << place
        sure[word] = matches
    for word in range(len(sure)):
        possible[word] = sure[word] | ~unverified[word]
