"""How a kernel reaches every segment in one call: through a table of their arrays' addresses."""

from typing import Any, NamedTuple

import numpy as np

from wenliu.index.loops import accessor, wide
from wenliu.index.terms import KEY_BITS
from wenliu.kernels import F32, I64, U8, U16, U32, U64, Bools, kernel
from wenliu.query.machine import array_at, prefetch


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
    top_boost: F32  # one number


def address_row(view: View) -> I64:
    """One segment's row of the table. It is valid only while `view` is kept."""
    return np.array(
        [(array.__array_interface__["data"][0], array.size) for array in view], np.int64
    )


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
        array_at(row[20, 0], row[20, 1], np.float32),
    )


# What a segment has of a term: the bounds of its postings, and its dense row or -1.
START, END, DENSE = range(3)
# A term is dense if one document in this many has it: its row is then at most twice its postings.
DENSE_SHARE = 6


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


@kernel
def find_terms(table: I64, keys: I64) -> I64:
    """For each segment and key: START, END and DENSE."""
    found = np.zeros((len(table), len(keys), 3), np.int64)
    for segment in range(len(table)):
        view, places = open_view(table, segment), found[segment]
        last = len(view.keys) - 1
        # Keys are spread evenly, so how far a key is off says how far to jump. All terms take each
        # jump together, which lets their cache misses overlap.
        density = len(view.keys) / (1 << KEY_BITS)
        for _ in range(4):
            for term in range(len(keys)):
                place = places[term, START]
                place += wide((keys[term] - view.keys[place]) * density)
                place = places[term, START] = min(max(place, 0), last)
                prefetch(view.starts, place)
        for term in range(len(keys)):
            place = places[term, START]
            while place > 0 and view.keys[place] > keys[term]:
                place -= 1
            while place < last and view.keys[place] < keys[term]:
                place += 1
            places[term, DENSE] = place if view.keys[place] == keys[term] else -1
        for term in range(len(keys)):
            place = places[term, DENSE]
            places[term, START], places[term, DENSE] = 0, -1
            if place >= 0:
                start, end = wide(view.starts[place]), wide(view.starts[place + 1])
                places[term, START], places[term, END] = start, end
                if len(view.dense_terms) and (end - start) * DENSE_SHARE >= len(view.stamps):
                    places[term, DENSE] = lower_bound(view.dense_terms, place)
                else:
                    for posting in range(start, min(end, start + 128), 32):
                        prefetch(view.documents, posting)
                        prefetch(view.payloads, posting)
    return found


@kernel
def spread_terms(starts: U32, documents: U16, payloads: U8, terms: I64, size: int) -> U8:
    """The dense rows of these terms."""
    rows = np.zeros((len(terms), size), np.uint8)
    for number in range(len(terms)):
        row = rows[number]
        for posting in range(starts[terms[number]], starts[terms[number] + 1]):
            row[documents[np.uint64(posting)]] = payloads[np.uint64(posting)]
    return rows
