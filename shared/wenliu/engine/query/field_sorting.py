"""The top k by a field. Each segment orders its matches by rank, and sort keys merge the segments.

In either direction numbers and dates come first, then text, then documents without the field. A
list counts as its value that comes first. Ties go by identity, as they do for scores.
"""

import heapq
import struct
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wenliu.engine.query.collector import BY_VALUE, CANDIDATE, collect, new_top_k
from wenliu.engine.query.field_matching import ordinal_bounds, section_index
from wenliu.engine.query.field_reader import FIRST_TEXT, UNORDERED
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.value_columns import column_of
from wenliu.native.jit import I64, U16, Records, as_int64, kernel, noalloc_inline
from wenliu.native.memory import from_bytes

_NUMBER_KEY, _IDENTITY = struct.Struct(">BQQ").pack, struct.Struct(">Q").pack
_SIGN = 1 << 63
_INVERTED = bytes(range(255, -1, -1))
# Of a field's ordinals in a segment: the first, the first that is text, and the end.
Span = tuple[int, int, int]


class Ordering(NamedTuple):
    field: int
    descending: bool


class Sorted(NamedTuple):
    """A candidate. Its key is bytes that order it among those of any segment or shard."""

    key: bytes
    group: int
    row: int


def number_key(major: int, minor: int, descending: bool) -> bytes:
    if descending:
        major, minor = ~major, ~minor
    return _NUMBER_KEY(0, major + _SIGN, minor + _SIGN)


def text_key(folded: str, descending: bool) -> bytes:
    ended = folded.encode() + b"\0"
    return b"\1" + (ended.translate(_INVERTED) if descending else ended)


def with_identity(key: bytes, identity: int) -> bytes:
    """The key of a document without the field is empty."""
    return (key or b"\2") + _IDENTITY(identity + _SIGN)


def merge_sorted(lists: Iterable[Iterable[Sorted]], depth: int) -> list[Sorted]:
    """The first `depth` of sorted lists, with one for each group."""
    top: dict[int, Sorted] = {}
    for candidate in heapq.merge(*lists):
        if len(top) == depth:
            break
        top.setdefault(candidate.group, candidate)
    return [*top.values()]


@kernel
def top_by_field(
    table: I64,
    documents: U16,
    bounds: I64,
    field: int,
    descending: bool,
    depth: int,
    collapse: bool,
    excluded: bytes,
) -> tuple[Records, I64, I64]:
    """Each segment's top `depth` matches, the bounds of each segment's, and their values.

    A value is a row of its ordinal or -1, whether it is text, and its major and minor part. The
    field must have been ranked: see `FieldReader.rank`.
    """
    rows = np.empty(min(len(table) * depth, len(documents)), CANDIDATE)
    row_bounds, values = np.zeros(len(table) + 1, np.int64), np.zeros((len(rows), 4), np.int64)
    count = 0
    for segment in range(len(table)):
        own, fields = (
            documents[bounds[segment] : bounds[segment + 1]],
            open_view(table, segment).fields,
        )
        if len(own) and depth > 0:
            low, high = ordinal_bounds(fields, field, field + UNORDERED)
            text = ordinal_bounds(fields, field + FIRST_TEXT, field + UNORDERED)[0]
            index, column = section_index(fields, field), own[:0]
            if low < high and high == fields.section_starts[index + 1]:
                column = column_of(table, segment, index)
            merits, span = np.empty(len(own), np.float32), (low, text, high)
            for at in range(len(own)):
                merits[at] = _best(table, segment, own[at], column, span, descending)[0]
            top_k = new_top_k(depth, BY_VALUE, collapse, from_bytes(excluded, np.int64))
            collect(table, segment, own, merits, top_k)
            for place in range(top_k.used[0]):
                rows[count] = top_k.rows[place]
                document, rows[count]["score"] = rows[count]["document"], 0
                ordinal = _best(table, segment, document, column, span, descending)[1]
                values[count, 0], values[count, 1] = ordinal, ordinal >= text
                if ordinal >= 0:
                    values[count, 2] = fields.majors[ordinal]
                    values[count, 3] = fields.minors[ordinal]
                count += 1
        row_bounds[segment + 1] = count
    return rows[:count], row_bounds, values[:count]


@noalloc_inline
def _best(
    table: I64, segment: int, document: np.uint16, column: U16, span: Span, descending: bool
) -> tuple[int, int]:
    """The merit and ordinal of the document's first value in the order, or 0 and -1.

    `column` is empty unless it holds all the field's values.
    """
    view, best, chosen = open_view(table, segment), 0, -1
    low, _, high = span
    if len(column):
        if not column[document]:
            return best, chosen
        chosen = low + column[document] - 1
        return _merit(table, segment, chosen, span, descending), chosen
    for at in range(view.fields.bounds[document], view.fields.bounds[document + 1]):
        ordinal = as_int64(view.fields.ordinals[np.uint64(at)])
        if ordinal >= high:
            break
        merit = _merit(table, segment, ordinal, span, descending) if ordinal >= low else 0
        if merit > best:
            best, chosen = merit, ordinal
    return best, chosen


@noalloc_inline
def _merit(table: I64, segment: int, ordinal: int, span: Span, descending: bool) -> int:
    low, text, high = span
    rank = as_int64(open_view(table, segment).value_ranks[np.uint64(ordinal)])
    return (rank + 1 if descending else high - low - rank) + (high - low) * (ordinal < text)
