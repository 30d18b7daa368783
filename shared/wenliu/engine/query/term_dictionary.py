"""Looks up terms by key in every segment."""

import numpy as np

from wenliu.engine.index.terms import KEY_BITS
from wenliu.engine.query.arrays import lower_bound
from wenliu.engine.query.segment_view import open_view
from wenliu.native.intrinsics import prefetch
from wenliu.native.jit import I64, U8, U16, U32, as_int64, kernel, noalloc, noalloc_inline

# A term info is three numbers: the bounds of the term's postings, and its dense row or -1. Kernels
# call one `info`, and an array of them, indexed like the program's keys, `infos`.
START, END, DENSE = range(3)
# A term is dense if one document in this many has it: its row is then at most twice its postings.
DENSE_SHARE = 6
_INTERPOLATION_STEPS = 4


@noalloc_inline
def doc_freq(info: I64) -> int:
    """How many documents of the segment have the term, deleted ones included."""
    return as_int64(info[END] - info[START])


@kernel
def find_terms(table: I64, keys: I64) -> I64:
    """`locate_terms`, into a new array."""
    infos = np.empty((len(table), len(keys), 3), np.int64)
    locate_terms(table, keys, infos)
    return infos


@noalloc
def locate_terms(table: I64, keys: I64, infos: I64) -> None:
    """Fill `infos[segment, term]` with the term info of each key in each segment.

    Interpolation search, then a linear scan. It assumes that each segment's keys are ascending,
    evenly spread and not empty. An absent term gets START == END.
    """
    # All terms of all segments take each step together, so that their cache misses overlap.
    for step in range(_INTERPOLATION_STEPS):
        for segment in range(len(table)):
            view, places = open_view(table, segment), infos[segment]
            density = len(view.postings.keys) / (1 << KEY_BITS)
            for term in range(len(keys)):
                place = places[term, START] if step else 0
                off = keys[term] - view.postings.keys[np.uint64(place)] if step else keys[term]
                place = min(max(place + as_int64(off * density), 0), len(view.postings.keys) - 1)
                places[term, START] = place
                prefetch(view.postings.keys, place)
                if step >= _INTERPOLATION_STEPS - 2:
                    prefetch(view.postings.starts, place)
    for segment in range(len(table)):
        view, places = open_view(table, segment), infos[segment]
        for term in range(len(keys)):
            place = _scan_to(view.postings.keys, places[term, START], keys[term])
            places[term, START], places[term, END], places[term, DENSE] = 0, 0, -1
            if view.postings.keys[place] == keys[term]:
                start, end = (
                    as_int64(view.postings.starts[place]),
                    as_int64(view.postings.starts[place + 1]),
                )
                places[term, START], places[term, END] = start, end
                if len(view.dense_terms) and (end - start) * DENSE_SHARE >= view.max_doc:
                    places[term, DENSE] = lower_bound(view.dense_terms, place)
                else:
                    for posting in range(0, 128, 32):
                        prefetch(view.postings.documents, min(start + posting, end - 1))
                        prefetch(view.postings.payloads, min(start + posting, end - 1))


@noalloc_inline
def _scan_to(keys: I64, place: int, key: int) -> int:
    """Scan from `place` to the index of the key, or of a neighbour if it is absent."""
    while place > 0 and keys[place] > key:
        place -= 1
    while place < len(keys) - 1 and keys[place] < key:
        place += 1
    return place


@kernel
def build_dense_rows(starts: U32, documents: U16, payloads: U8, terms: I64, size: int) -> U8:
    """For each of these terms, a row with its payload in each of `size` documents, or 0."""
    rows = np.zeros((len(terms), size), np.uint8)
    for number in range(len(terms)):
        row = rows[number]
        for posting in range(starts[terms[number]], starts[terms[number] + 1]):
            row[documents[np.uint64(posting)]] = payloads[np.uint64(posting)]
    return rows
