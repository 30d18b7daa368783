"""A column of each document's value, for the dense, single-valued sections of the field table.

An item is 1 plus the value's place in its section, or 0 for none. Filters, facets and sorts read it
in one step, instead of scanning all the values of the document.
"""

import numpy as np

from wenliu.engine.query.arrays import fill
from wenliu.engine.query.segment_view import open_view
from wenliu.native.jit import I64, U16, U32, as_int64, inline, kernel

# A section is dense if one document in this many has it.
_DENSE_SHARE = 4


@kernel
def build_columns(section_starts: I64, starts: U32, documents: U16, size: int) -> tuple[I64, U16]:
    """Each section's column number or -1, and the columns, from the postings of the values."""
    numbers, capacity = np.empty(len(section_starts) - 1, np.int64), 0
    for index in range(len(numbers)):
        postings = as_int64(starts[section_starts[index + 1]] - starts[section_starts[index]])
        numbers[index] = 0 if postings <= size <= _DENSE_SHARE * postings else -1
        capacity += numbers[index] + 1
    columns, count = np.empty(capacity * size, np.uint16), 0
    for index in range(len(numbers)):
        if numbers[index] < 0:
            continue
        column, low, repeated = columns[count * size :][:size], section_starts[index], False
        fill(column, 0)
        for ordinal in range(low, section_starts[index + 1]):
            for document in documents[starts[ordinal] : starts[ordinal + 1]]:
                repeated |= column[document] > 0
                column[document] = ordinal - low + 1
        numbers[index] = -1 if repeated else count
        count += not repeated
    return numbers, columns[: count * size]


@inline
def column_of(table: I64, segment: int, index: int) -> U16:
    """That of the section with this index. It is empty if the section has none."""
    view = open_view(table, segment)
    number = view.column_numbers[index]
    return view.value_columns[max(number, 0) * view.max_doc : (number + 1) * view.max_doc]
