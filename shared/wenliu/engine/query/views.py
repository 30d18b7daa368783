"""How a kernel reaches every segment in one call: through a table of their arrays' addresses."""

from typing import Any, NamedTuple

import numpy as np

from wenliu.engine.index.terms import KEY_BITS
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import F32, I64, U8, U16, U32, U64, Bools, accessor, as_int64, kernel, loop
from wenliu.native.memory import array_at


class View(NamedTuple):
    """A segment in memory. A set of documents has a bit for each, in 64-bit words."""

    keys: I64
    starts: U32
    documents: U16
    payloads: U8
    # Common terms also have a row with a payload for every document, and a set.
    dense_terms: I64
    dense_rows: U8
    dense_sets: U64
    stamps: I64
    identities: I64
    groups: I64
    times: I64
    lengths: F32
    norms: F32
    spam: Bools
    facets: I64
    facet_bounds: I64
    units: U16  # each document's title and body, spelled out
    unit_bounds: I64
    alive: U64
    boosts: F32
    top_boost: float
    living: int
    tokens: int  # of all documents, as the dead are in the counts of each term too


_ARRAYS = View._fields.index("top_boost")
ROW_SHAPE = _ARRAYS + 2, 2


def address_row(view: View) -> I64:
    """One segment's row of the table. It is valid only while `view` is kept."""
    arrays: tuple[Any, ...] = view[:_ARRAYS]
    places = [(array.__array_interface__["data"][0], array.size) for array in arrays]
    numbers = (np.float64(view.top_boost).view(np.int64), view.living), (view.tokens, 0)
    return np.array([*places, *numbers], np.int64)


@accessor
def open_view(table: I64, segment: int) -> View:
    row = table[segment]
    return View(
        array_at(row[0, 0], row[0, 1], np.int64),
        array_at(row[1, 0], row[1, 1], np.uint32),
        array_at(row[2, 0], row[2, 1], np.uint16),
        array_at(row[3, 0], row[3, 1], np.uint8),
        array_at(row[4, 0], row[4, 1], np.int64),
        array_at(row[5, 0], row[5, 1], np.uint8),
        array_at(row[6, 0], row[6, 1], np.uint64),
        array_at(row[7, 0], row[7, 1], np.int64),
        array_at(row[8, 0], row[8, 1], np.int64),
        array_at(row[9, 0], row[9, 1], np.int64),
        array_at(row[10, 0], row[10, 1], np.int64),
        array_at(row[11, 0], row[11, 1], np.float32),
        array_at(row[12, 0], row[12, 1], np.float32),
        array_at(row[13, 0], row[13, 1], np.bool_),
        array_at(row[14, 0], row[14, 1], np.int64),
        array_at(row[15, 0], row[15, 1], np.int64),
        array_at(row[16, 0], row[16, 1], np.uint16),
        array_at(row[17, 0], row[17, 1], np.int64),
        array_at(row[18, 0], row[18, 1], np.uint64),
        array_at(row[19, 0], row[19, 1], np.float32),
        np.int64(row[20, 0]).view(np.float64),
        row[20, 1],
        row[21, 0],
    )


# What a segment has of a term: the bounds of its postings, and its dense row or -1.
START, END, DENSE = range(3)
# A term is dense if one document in this many has it: its row is then at most twice its postings.
DENSE_SHARE = 6
_JUMPS = 4


@accessor
def is_member(documents: U64, document: np.uint16) -> bool:
    place = np.uint64(document)
    return bool(documents[place >> np.uint64(6)] >> (place & np.uint64(63)) & np.uint64(1))


@accessor
def lower_bound(values: Any, value: int) -> int:
    """The first place that holds `value` or more, or else the last. `values` is not empty."""
    first, size = 0, len(values)
    while size > 1:
        half = size >> 1
        first += half * (values[np.uint64(first + half - 1)] < value)
        size -= half
    return first


@accessor
def fill(values: Any, value: Any) -> None:
    for at in range(len(values)):
        values[at] = value


@accessor
def fetch(values: Any) -> None:
    """Start to bring these items into the cache."""
    for at in range(0, len(values), 64 // values.itemsize):
        prefetch(values, at)


@kernel
def find_terms(table: I64, keys: I64) -> I64:
    found = np.empty((len(table), len(keys), 3), np.int64)
    locate_terms(table, keys, found)
    return found


@loop
def locate_terms(table: I64, keys: I64, found: I64) -> None:
    """For each segment and key: START, END and DENSE."""
    # Keys are spread evenly, so how far a key is off says how far to jump. All terms of all
    # segments take each step together, which lets their cache misses overlap.
    for jump in range(_JUMPS):
        for segment in range(len(table)):
            view, places = open_view(table, segment), found[segment]
            density = len(view.keys) / (1 << KEY_BITS)
            for term in range(len(keys)):
                place = places[term, START] if jump else 0
                off = keys[term] - view.keys[np.uint64(place)] if jump else keys[term]
                place = min(max(place + as_int64(off * density), 0), len(view.keys) - 1)
                places[term, START] = place
                prefetch(view.keys, place)
                if jump >= _JUMPS - 2:
                    prefetch(view.starts, place)
    for segment in range(len(table)):
        view, places = open_view(table, segment), found[segment]
        for term in range(len(keys)):
            place = _place_near(view.keys, places[term, START], keys[term])
            places[term, START], places[term, END], places[term, DENSE] = 0, 0, -1
            if view.keys[place] == keys[term]:
                start, end = as_int64(view.starts[place]), as_int64(view.starts[place + 1])
                places[term, START], places[term, END] = start, end
                if len(view.dense_terms) and (end - start) * DENSE_SHARE >= len(view.stamps):
                    places[term, DENSE] = lower_bound(view.dense_terms, place)
                else:
                    for posting in range(0, 128, 32):
                        prefetch(view.documents, min(start + posting, end - 1))
                        prefetch(view.payloads, min(start + posting, end - 1))


@accessor
def _place_near(keys: I64, place: int, key: int) -> int:
    """Of the key, if it is there."""
    while place > 0 and keys[place] > key:
        place -= 1
    while place < len(keys) - 1 and keys[place] < key:
        place += 1
    return place


@kernel
def spread_terms(starts: U32, documents: U16, payloads: U8, terms: I64, size: int) -> U8:
    """The dense rows of these terms."""
    rows = np.zeros((len(terms), size), np.uint8)
    for number in range(len(terms)):
        row = rows[number]
        for posting in range(starts[terms[number]], starts[terms[number] + 1]):
            row[documents[np.uint64(posting)]] = payloads[np.uint64(posting)]
    return rows
