"""How a kernel reaches every segment in one call: through a table of their arrays' addresses.

Kernels call it `table`. It has a row of int64 for each segment, which holds the fields of
`SegmentView` in order, depth first: an address and a size for an array, and one item for a number.
"""

from collections.abc import Iterator
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple

import numba
import numpy as np

from wenliu.engine.index.columns import Columns, FieldTable
from wenliu.engine.index.postings import Postings
from wenliu.native.checks import data_address, dtype_of
from wenliu.native.jit import F32, I64, U8, U16, U32, U64, llvm_intrinsic, noalloc_inline
from wenliu.native.memory import array_at


class SegmentView(NamedTuple):
    """What kernels see of a segment. The table's layout is derived from these annotations."""

    postings: Postings
    columns: Columns
    # Frequent terms also have a row with a payload for every document, and a bitset.
    dense_terms: I64  # ascending indices into `postings.keys`
    dense_rows: U8
    dense_sets: U64
    fields: FieldTable
    # By ordinal: the postings of each value, and its place in its field's sort order.
    value_starts: U32
    value_documents: U16
    value_ranks: U32
    column_numbers: I64  # by section: see value_columns.py
    value_columns: U16
    forward: U16  # the forward index: the token codes of each document's title and body
    forward_bounds: I64
    documents: U8  # these four are its `StoredFields`
    document_bounds: I64
    bodies: U8
    body_bounds: I64
    live_docs: U64  # a bitset
    boosts: F32
    max_boost: float
    num_docs: int  # live ones
    max_doc: int  # with deleted ones, as in `total_tokens` and in document frequencies
    total_tokens: int


def _fields(kind: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The path and the annotation of each array and number, depth first."""
    for name, annotation in kind.__annotations__.items():
        if hasattr(annotation, "_fields"):
            yield from _fields(annotation, (*path, name))
        else:
            yield (*path, name), annotation


_NUMBERS = {int: np.int64, float: np.float64}
_FIELDS = [(attrgetter(".".join(path)), annotation) for path, annotation in _fields(SegmentView)]
ROW_SIZE = sum(1 if annotation in _NUMBERS else 2 for _, annotation in _FIELDS)


def address_row(view: SegmentView) -> I64:
    """One segment's row of the table. It is valid only while `view` is kept."""
    row: list[Any] = []
    for get, annotation in _FIELDS:
        value = get(view)
        if number := _NUMBERS.get(annotation):
            row.append(number(value).view(np.int64))
        else:
            row += data_address(value, annotation), value.size
    return np.array(row, np.int64)


def _numba_type(kind: Any) -> Any:
    if hasattr(kind, "_fields"):
        fields = [*map(_numba_type, kind.__annotations__.values())]
        return numba.types.BaseTuple.from_types(fields, kind)
    item = numba.from_dtype(dtype_of(kind))
    return item if kind in _NUMBERS else item[::1]


@llvm_intrinsic
def _read_row(typing: Any, row: Any) -> Any:
    """The inverse of `address_row`. LLVM drops the loads of the fields that go unused."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(row)(context, builder, arguments[0]).data
        items = (
            builder.load(builder.gep(data, [context.get_constant(numba.intp, at)]))
            for at in count()
        )

        def read(kind: Any) -> Any:
            if hasattr(kind, "types"):
                return context.make_tuple(builder, kind, [read(field) for field in kind.types])
            if not isinstance(kind, numba.types.Array):
                return builder.bitcast(next(items), context.get_value_type(kind))
            function = typing.resolve_value_type(array_at)
            given = numba.int64, numba.int64, numba.types.NumberClass(kind.dtype)
            call = context.get_function(function, function.get_call_type(typing, given, {}))
            return call(builder, [next(items), next(items), context.get_dummy_value()])

        return read(signature.return_type)

    return _numba_type(SegmentView)(row), emit


@noalloc_inline
def open_view(table: I64, segment: int) -> SegmentView:
    view: SegmentView = _read_row(table[segment])
    return view
