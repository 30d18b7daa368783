"""Reads the field values of a query's matches, for facets and statistics."""

import numpy as np

from wenliu.engine.index.field_values import MAJOR, MINOR, NUMBER, OBJECT, SECTION, TYPE_MASK
from wenliu.engine.query.arrays import PADDING, indices_at_least
from wenliu.engine.query.field_matching import first_ordinal, ordinal_bounds, section_index
from wenliu.engine.query.matching import match_set
from wenliu.engine.query.program import open_program
from wenliu.engine.query.segment_view import open_view
from wenliu.engine.query.term_dictionary import find_terms
from wenliu.engine.query.value_columns import column_of
from wenliu.native.intrinsics import trailing_zeros
from wenliu.native.jit import I64, U16, as_int64, kernel, noalloc
from wenliu.native.memory import from_bytes
from wenliu.native.overdue import is_overdue
from wenliu.native.rows import sum_rows

# The column that follows a value's key.
COUNT = 3
# Reading a document's values costs about as much as this many postings.
_POSTINGS_A_DOCUMENT = 16
# `indices_at_least` gives 16-bit indices.
_MOST_PLACES = 1 << 15
# Documents and bounds: segment `s` has `documents[bounds[s] : bounds[s + 1]]`. A match is known by
# its index in `documents`.
Matches = tuple[U16, I64]


@kernel
def find_matches(table: I64, packed: bytes) -> Matches:
    """The live matches of a packed program."""
    program = open_program(from_bytes(packed, np.int64))
    infos, capacity = find_terms(table, program.keys), 0
    for segment in range(len(table)):
        capacity += open_view(table, segment).max_doc
    documents, bounds = np.empty(capacity, np.uint16), np.zeros(len(table) + 1, np.int64)
    count = 0
    for segment in range(len(table)):
        matches = match_set(table, segment, program.steps, infos[segment], program.codes)
        for word in range(len(matches)):
            bits = matches[word]
            while bits:
                documents[count] = 64 * word + trailing_zeros(bits)
                bits &= bits - np.uint64(1)
                count += 1
        bounds[segment + 1] = count
    return documents[:count], bounds


@kernel
def match_times(table: I64, documents: U16, bounds: I64) -> I64:
    times = np.empty(len(documents), np.int64)
    for segment in range(len(table)):
        column = open_view(table, segment).columns.times
        for match in range(bounds[segment], bounds[segment + 1]):
            times[match] = column[documents[match]]
    return times


@kernel
def count_values(table: I64, documents: U16, bounds: I64, field: int) -> I64:
    """A row of key and count for each of the field's values that a match has."""
    capacity = 0
    for segment in range(len(table)):
        low, high = ordinal_bounds(open_view(table, segment).fields, field, field + OBJECT)
        capacity += high - low
    rows, count = np.empty((capacity, COUNT + 1), np.int64), 0
    for segment in range(len(table)):
        fields = open_view(table, segment).fields
        own = documents[bounds[segment] : bounds[segment + 1]]
        for index in range(section_index(fields, field), section_index(fields, field + OBJECT)):
            if not len(own) or is_overdue():
                break
            counts, low = _count_section(table, segment, own, index), fields.section_starts[index]
            places = np.empty(len(counts) + PADDING, np.uint16)
            for first in range(0, len(counts), _MOST_PLACES):
                some = counts[first : first + _MOST_PLACES]
                for place in places[: indices_at_least(some, np.uint16(1), places)]:
                    row, ordinal = rows[count], low + first + place
                    row[SECTION], row[COUNT] = fields.sections[index], some[place]
                    row[MAJOR], row[MINOR] = fields.majors[ordinal], fields.minors[ordinal]
                    count += 1
    return sum_rows(rows[:count])


@kernel
def _count_section(table: I64, segment: int, documents: U16, index: int) -> U16:
    """How many of the documents have each value of the section with this index."""
    view, column = open_view(table, segment), column_of(table, segment, index)
    low, high = view.fields.section_starts[index], view.fields.section_starts[index + 1]
    postings = as_int64(view.value_starts[high] - view.value_starts[low])
    # The first item counts the documents that have none.
    counts = np.zeros(1 + high - low, np.uint16)
    if len(column):
        for document in documents:
            counts[column[document]] += 1
    elif postings + high - low < _POSTINGS_A_DOCUMENT * len(documents):
        _count_by_value(table, segment, documents, low, counts[1:])
    else:
        _count_by_document(table, segment, documents, low, counts[1:])
    return counts[1:]


@kernel
def _count_by_value(table: I64, segment: int, documents: U16, low: int, counts: U16) -> None:
    """Count the documents that have each ordinal from `low` on, in the values' postings."""
    view = open_view(table, segment)
    matched = np.zeros(view.max_doc, np.uint8)
    for document in documents:
        matched[document] = 1
    for value in range(len(counts)):
        count, previous = 0, -1
        for at in range(view.value_starts[low + value], view.value_starts[low + value + 1]):
            document = view.value_documents[np.uint64(at)]
            count += matched[document] * (document != previous)  # a list may repeat a value
            previous = as_int64(document)
        counts[value] = count


@noalloc
def _count_by_document(table: I64, segment: int, documents: U16, low: int, counts: U16) -> None:
    """The same, in the documents' ascending lists of ordinals."""
    fields, high = open_view(table, segment).fields, low + len(counts)
    for document in documents:
        wanted = low
        for at in range(fields.bounds[document], fields.bounds[document + 1]):
            ordinal = as_int64(fields.ordinals[np.uint64(at)])
            if ordinal >= high:
                break
            if ordinal >= wanted:
                counts[np.uint64(ordinal - low)] += 1
                wanted = ordinal + 1


@kernel
def find_values(table: I64, keys: I64) -> I64:
    """For each segment, the ordinal of each row of `keys`, or -1."""
    found = np.full((len(table), len(keys)), -1, np.int64)
    for segment in range(len(table)):
        fields = open_view(table, segment).fields
        for row in range(len(keys)):
            section, major, minor = keys[row, SECTION], keys[row, MAJOR], keys[row, MINOR]
            low, high = ordinal_bounds(fields, section, section + 1)
            at = first_ordinal(fields, low, high, major, minor)
            if at < high and fields.majors[at] == major and fields.minors[at] == minor:
                found[segment, row] = at
    return found


@kernel
def list_values(table: I64, documents: U16, bounds: I64, keys: I64) -> tuple[I64, I64]:
    """Each pair of a match and a row of `keys` that it has, by match. The keys are of one field."""
    found, capacity = find_values(table, keys), 0
    for segment in range(len(table)):
        starts = open_view(table, segment).value_starts
        for ordinal in found[segment]:
            if ordinal >= 0:
                capacity += as_int64(starts[ordinal + 1] - starts[ordinal])
    matches, rows, count = np.empty(capacity, np.int64), np.empty(capacity, np.int64), 0
    for segment in range(len(table) if len(keys) else 0):
        fields, field = open_view(table, segment).fields, keys[0, SECTION] & ~TYPE_MASK
        low, high = ordinal_bounds(fields, field, field + OBJECT)
        row_of = np.full(high - low, -1, np.int32)
        for row in range(len(keys)):
            if low <= found[segment, row] < high:
                row_of[found[segment, row] - low] = row
        for match in range(bounds[segment], bounds[segment + 1]):
            document, wanted = documents[match], low
            for at in range(fields.bounds[document], fields.bounds[document + 1]):
                ordinal = as_int64(fields.ordinals[np.uint64(at)])
                if wanted <= ordinal < high and row_of[ordinal - low] >= 0:
                    matches[count], rows[count] = match, row_of[ordinal - low]
                    count, wanted = count + 1, ordinal + 1
    return matches[:count], rows[:count]


@kernel
def list_numbers(table: I64, documents: U16, bounds: I64, field: int) -> tuple[I64, I64]:
    """Each pair of a match and the major part of one of its numbers in the field, by match."""
    capacity = 0
    for segment in range(len(table)):
        view = open_view(table, segment)
        low, high = ordinal_bounds(view.fields, field + NUMBER, field + NUMBER + 1)
        capacity += as_int64(view.value_starts[high] - view.value_starts[low])
    matches, majors, count = np.empty(capacity, np.int64), np.empty(capacity, np.int64), 0
    for segment in range(len(table)):
        fields = open_view(table, segment).fields
        low, high = ordinal_bounds(fields, field + NUMBER, field + NUMBER + 1)
        for match in range(bounds[segment], bounds[segment + 1]):
            document = documents[match]
            for at in range(fields.bounds[document], fields.bounds[document + 1]):
                ordinal = as_int64(fields.ordinals[np.uint64(at)])
                if low <= ordinal < high:
                    matches[count], majors[count] = match, fields.majors[ordinal]
                    count += 1
    return matches[:count], majors[:count]


@kernel
def count_sections(table: I64) -> I64:
    """Rows of a section and its count of live documents. For each field, the section
    `field + TYPE_MASK` counts the documents that have any of its types."""
    capacity = 0
    for segment in range(len(table)):
        capacity += 2 * len(open_view(table, segment).fields.sections)
    rows, count = np.zeros((capacity, 2), np.int64), 0
    for segment in range(len(table)):
        view = open_view(table, segment)
        sections, starts = view.fields.sections, view.fields.section_starts
        # The last section that each document was counted in.
        last = np.full(view.max_doc, -1, np.int64)
        for index in range(len(sections)):
            section = sections[index]
            rows[count, 0], rows[count + 1, 0] = section, section | TYPE_MASK
            first, end = view.value_starts[starts[index]], view.value_starts[starts[index + 1]]
            for document in view.value_documents[first:end]:
                if view.live_docs[document >> 6] >> np.uint64(document & 63) & np.uint64(1):
                    rows[count, 1] += last[document] != section
                    rows[count + 1, 1] += last[document] | TYPE_MASK != section | TYPE_MASK
                    last[document] = section
            count += 2
    return sum_rows(rows)
