"""Postings lists: building them from documents' terms, and merging them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wenliu.engine.index.terms import KEY_BITS
from wenliu.native import simd
from wenliu.native.checks import data_address
from wenliu.native.jit import I64, U8, U16, U32, U64, Bools, as_int64, kernel, noalloc
from wenliu.native.memory import array_at

# So that a document's number in its segment takes 16 bits.
MAX_DOCUMENTS = 65_535
_SEGMENT_BITS = 6
MAX_MERGE_SEGMENTS = 1 << _SEGMENT_BITS
_STRIDE = 16
# The columns of a merge's sources: three addresses and two sizes.
_STARTS, _DOCUMENTS, _PAYLOADS, _TERMS, _POSTINGS = range(5)
# While it is sorted, an entry is the low bits of a key above a document and a payload.
_LOW_BITS, _POSTING_BITS = 40, 24
_BIN_BITS = 13


class Postings(NamedTuple):
    """Term `t` has the key `keys[t]`, and owns `starts[t]` to `starts[t + 1]` of the other two."""

    keys: I64  # ascending
    starts: U32
    documents: U16  # ascending within a term
    payloads: U8


def invert(keys: I64, payloads: U8, bounds: I64) -> Postings:
    """Document `d` has the distinct `keys` and their `payloads` from `bounds[d]` to the next."""
    return Postings(*_invert(keys, payloads, bounds))


def merge_postings(segments: Sequence[Postings], keep: Sequence[Bools]) -> Postings:
    """Merge up to MAX_MERGE_SEGMENTS segments. The documents to keep are renumbered, in order."""
    segments = [
        _without_deleted(segment, mask) for segment, mask in zip(segments, keep, strict=True)
    ]
    # The kernel reads the segments in place, as concatenating them would cost as much again.
    sources = np.array(
        [
            (
                data_address(one.starts, U32),
                data_address(one.documents, U16),
                data_address(one.payloads, U8),
                len(one.keys),
                len(one.documents),
            )
            for one in segments
        ]
    )
    order = np.empty(sources[:, _TERMS].sum(), np.int64)
    for number, keys in enumerate(np.split(order, sources[:-1, _TERMS].cumsum())):
        np.left_shift(segments[number].keys, _SEGMENT_BITS, out=keys)
        keys |= number
    order.sort()
    counts = np.array([np.count_nonzero(mask) for mask in keep])
    return Postings(*_merge(order, sources, counts.cumsum() - counts))


def _without_deleted(segment: Postings, keep: Bools) -> Postings:
    if keep.all():
        return segment
    kept = keep[segment.documents]
    before = np.zeros(len(kept) + 1, np.uint32)
    np.cumsum(kept, out=before[1:])
    starts, numbers = before[segment.starts], (np.cumsum(keep) - 1).astype(np.uint16)
    used = starts[1:] > starts[:-1]
    starts = np.append(starts[:-1][used], starts[-1])
    return Postings(
        segment.keys[used], starts, numbers[segment.documents[kept]], segment.payloads[kept]
    )


@kernel
def _invert(keys: I64, payloads: U8, bounds: I64) -> tuple[I64, U32, U16, U8]:
    """Sort-based inversion by MSD radix sort. It returns the fields of `Postings`.

    The first pass scatters postings into cache-sized buckets by the key's bits above _LOW_BITS.
    That frees room to pack the rest of the key, the document and the payload into 64 bits, which
    each bucket then sorts. Keys must be below 2 ** KEY_BITS, and documents at most MAX_DOCUMENTS.
    """
    offsets = np.zeros((1 << KEY_BITS - _LOW_BITS) + 1, np.int64)
    for key in keys:
        offsets[np.uint64((key >> _LOW_BITS) + 1)] += 1
    offsets = offsets.cumsum()
    entries, ends = np.empty(len(keys), np.uint64), offsets.copy()
    for document in range(len(bounds) - 1):
        for at in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            top = np.uint64(keys[at] >> _LOW_BITS)
            entries[np.uint64(ends[top])] = keys[at] << _POSTING_BITS | document << 8 | payloads[at]
            ends[top] += 1

    terms, starts = np.empty(len(keys), np.int64), np.empty(len(keys) + 1, np.uint32)
    documents, sorted_payloads = np.empty(len(keys), np.uint16), np.empty(len(keys), np.uint8)
    ordered, bins = np.empty(len(keys), np.uint64), np.empty((1 << _BIN_BITS) + 1, np.uint32)
    count, previous = 0, -1
    for bucket in range(len(offsets) - 1):
        first, size = offsets[bucket], offsets[bucket + 1] - offsets[bucket]
        _sort_bucket(entries[first : first + size], ordered, bins)
        for done in range(size):
            entry, place = ordered[done], np.uint64(first + done)
            key = bucket << _LOW_BITS | as_int64(entry >> np.uint64(_POSTING_BITS))
            terms[np.uint64(count)], starts[np.uint64(count)] = key, place
            count += key != previous
            previous = key
            documents[place], sorted_payloads[place] = entry >> np.uint64(8), entry
    starts[count] = len(keys)
    # Copies, since a segment is kept and most of these arrays is unused.
    return terms[:count].copy(), starts[: count + 1].copy(), documents, sorted_payloads


@noalloc
def _sort_bucket(entries: U64, ordered: U64, bins: U32) -> None:
    """Sort `entries` into `ordered`: a counting sort on the top bits, then an insertion sort.

    It is fast because keys are hashes, so few share a bin. `bins` is scratch space for
    2 ** _BIN_BITS + 1 counters.
    """
    bits = 1
    while bits < _BIN_BITS and 1 << bits < 2 * len(entries):
        bits += 1
    shift, total = np.uint64(64 - bits), 0
    for at in range((1 << bits) + 1):
        bins[at] = 0
    for entry in entries:
        bins[(entry >> shift) + np.uint64(1)] += 1
    for at in range(1 << bits):
        bins[at] = total = total + bins[at]
    for entry in entries:
        ordered[bins[entry >> shift]] = entry
        bins[entry >> shift] += 1
    for end in range(1, len(entries)):
        entry, at = ordered[end], end
        while at and ordered[np.uint64(at - 1)] > entry:
            ordered[np.uint64(at)], at = ordered[np.uint64(at - 1)], at - 1
        ordered[np.uint64(at)] = entry


@kernel
def _merge(order: I64, sources: I64, doc_bases: I64) -> tuple[I64, U32, U16, U8]:
    """Concatenate each term's postings lists in segment order. Returns the fields of `Postings`.

    `order` is `key << _SEGMENT_BITS | segment` for every term, ascending; the new keys overwrite
    it. `sources[s]` has the addresses and sizes of segment s's arrays, and `doc_bases[s]` is the
    new number of its first document.
    """
    capacity = sources[:, _POSTINGS].sum() + _STRIDE
    new_starts, cursors = np.empty(len(order) + 1, np.uint32), np.zeros(len(sources), np.uint64)
    new_documents, new_payloads = np.empty(capacity, np.uint16), np.empty(capacity, np.uint8)
    terms = count = 0
    previous = -1
    for at in range(len(order)):
        key, segment = order[at] >> _SEGMENT_BITS, np.uint64(order[at] & (MAX_MERGE_SEGMENTS - 1))
        order[np.uint64(terms)], new_starts[np.uint64(terms)] = key, count
        terms += key != previous
        previous = key
        size, doc_base, term = sources[segment, _POSTINGS], doc_bases[segment], cursors[segment]
        starts = array_at(sources[segment, _STARTS], sources[segment, _TERMS] + 1, np.uint32)
        documents = array_at(sources[segment, _DOCUMENTS], size, np.uint16)
        payloads = array_at(sources[segment, _PAYLOADS], size, np.uint8)
        cursors[segment] = following = term + np.uint64(1)
        old, end = as_int64(starts[term]), as_int64(starts[following])
        new, count = count, count + end - old
        if end + _STRIDE <= size:
            # Copy whole strides even past the list's end. The next list overwrites the excess.
            while old < end:
                lanes = simd.load(documents, old, _STRIDE, np.uint16)
                simd.store(new_documents, new, simd.add(lanes, doc_base))
                simd.store(new_payloads, new, simd.load(payloads, old, _STRIDE, np.uint8))
                old, new = old + _STRIDE, new + _STRIDE
        else:
            for step in range(end - old):
                new_documents[new + step] = documents[old + step] + doc_base
                new_payloads[new + step] = payloads[old + step]
    new_starts[terms] = count
    return order[:terms], new_starts[: terms + 1], new_documents[:count], new_payloads[:count]
